package dev.roundtrip.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.comments.CommentLine;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;

/** Builds a {@link Yaml} tree. Scalars are typed as in JSON, so {@code no} and {@code 007} stay text. */
final class YamlParser {
    private static final Pattern NUMBER = Pattern.compile("-?(0|[1-9]\\d{0,99})(\\.\\d{1,99})?([eE][-+]?\\d{1,3})?");

    private final String file;
    private final YamlLimits limits;
    private int values;

    /** Tags are allowed only in generated documents, where they are meant as tags. */
    record YamlLimits(int characters, int values, int depth, boolean allowsTags) {
        static final YamlLimits FILE = new YamlLimits(3 << 20, 500_000, 50, false);

        static YamlLimits of(String text) {
            return new YamlLimits(Integer.MAX_VALUE, Math.max(FILE.values, text.length() / 8), 200, true);
        }
    }

    YamlParser(String file, YamlLimits limits) {
        this.file = file;
        this.limits = limits;
    }

    Yaml parse(Reader text) {
        var options = new LoaderOptions();
        options.setCodePointLimit(limits.characters());
        options.setNestingDepthLimit(limits.depth());
        options.setMaxAliasesForCollections(limits.values());
        try {
            Node root = composer(text, options).getSingleNode();
            return root == null ? leaf(1, "", MissingNode.getInstance(), "") : build(root, line(root), "");
        } catch (MarkedYAMLException e) {
            String context = e.getContext() == null ? "" : e.getContext() + ", ";
            String hint =
                    context.contains("flow") ? "; inside { } or [ ], quote a value that holds any of { } [ ] , ?" : "";
            throw new InvalidFile(
                    file, e.getProblemMark().getLine() + 1, "not valid YAML: " + context + e.getProblem() + hint);
        } catch (YAMLException e) {
            throw new InvalidFile(file + ": not valid YAML: " + e.getMessage());
        } catch (NumberFormatException e) {
            // SnakeYAML lets this one through.
            throw new InvalidFile(file + ": not valid YAML: a \\U escape names no character");
        }
    }

    /** YAML takes a leading {@code !} for a tag and drops it, which would turn a guard's condition around. */
    private Composer composer(Reader text, LoaderOptions options) {
        return new Composer(new ParserImpl(new StreamReader(text), options), new Resolver(), options) {
            @Override
            protected Node composeScalarNode(String anchor, List<CommentLine> comments) {
                var scalar = (ScalarEvent) parser.peekEvent();
                if (!limits.allowsTags()
                        && scalar.getTag() != null
                        && !scalar.getTag().startsWith(Tag.PREFIX)) {
                    throw new InvalidFile(
                            file, scalar.getStartMark().getLine() + 1, "quote a value that starts with !");
                }
                return super.composeScalarNode(anchor, comments);
            }
        };
    }

    private Yaml build(Node node, int line, String path) {
        if (node.isTwoStepsConstruction() || ++values > limits.values()) {
            throw new InvalidFile(
                    file, line, "aliases make this file endless, or larger than " + limits.values() + " values");
        }
        if (node instanceof MappingNode mapping) {
            return mapping(mapping, line, path);
        }
        if (node instanceof SequenceNode sequence) {
            var items = new ArrayList<Yaml>();
            var json = Json.array();
            for (Node child : sequence.getValue()) {
                Yaml item = build(child, line(child), path + "[" + items.size() + "]");
                items.add(item);
                json.add(item.json());
            }
            return new Yaml(file, line, path, json, "", Map.of(), items);
        }
        var scalar = (ScalarNode) node;
        return leaf(line, path, typed(scalar), scalar.getValue());
    }

    private Yaml mapping(MappingNode mapping, int line, String path) {
        var fields = new LinkedHashMap<String, Yaml>();
        for (NodeTuple entry : mapping.getValue()) {
            int keyLine = line(entry.getKeyNode());
            if (!(entry.getKeyNode() instanceof ScalarNode scalar)) {
                throw new InvalidFile(file, keyLine, "a key must be text; quote a value that starts with {");
            }
            String key = scalar.getValue();
            Yaml field = build(entry.getValueNode(), keyLine, Yaml.child(path, key));
            Yaml earlier = fields.put(key, field);
            if (earlier != null) {
                throw field.error("duplicate key, first given on line " + earlier.line());
            }
        }
        // SnakeYAML can merge too, but never returns from some damaged files.
        Yaml merge = fields.remove("<<");
        if (merge != null) {
            (merge.json().isArray() ? merge.items() : List.of(merge))
                    .forEach(base -> base.fields().forEach(fields::putIfAbsent));
        }
        var json = Json.object();
        fields.forEach((key, field) -> json.set(key, field.json()));
        return new Yaml(file, line, path, json, "", fields, List.of());
    }

    private Yaml leaf(int line, String path, JsonNode json, String literal) {
        return new Yaml(file, line, path, json, literal, Map.of(), List.of());
    }

    private static JsonNode typed(ScalarNode scalar) {
        String text = scalar.getValue();
        if (!scalar.isPlain() || scalar.getTag().equals(Tag.STR)) {
            return TextNode.valueOf(text);
        }
        if (scalar.getTag().equals(Tag.NULL)) {
            return NullNode.getInstance();
        }
        if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
            return BooleanNode.valueOf(Boolean.parseBoolean(text));
        }
        return NUMBER.matcher(text).matches()
                ? Json.read(text.getBytes(StandardCharsets.UTF_8), JsonNode.class)
                : TextNode.valueOf(text);
    }

    private static int line(Node node) {
        return node.getStartMark().getLine() + 1;
    }
}
