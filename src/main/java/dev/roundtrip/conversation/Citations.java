package dev.roundtrip.conversation;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.RawJson;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Switches citations. The API refuses them beside an output format, refuses documents that differ in having them, and
 * refuses a reply that cites a document which is not there.
 */
public final class Citations {
    private static final String FIELD = "citations";

    private Citations() {}

    /** Whether a document, a search result or the web fetch tool has them on. */
    public static boolean areOn(Prompt prompt, Context context) {
        return Stream.concat(
                        Stream.ofNullable(prompt.tools()),
                        context.parts().stream().map(Part::content))
                .anyMatch(blocks -> Blocks.hold(blocks, "\"enabled\":true")
                        && allBlocks(blocks).stream().anyMatch(Citations::isOn));
    }

    public static Prompt off(Prompt prompt) {
        return prompt.tools() == null ? prompt : new Prompt(prompt.version(), prompt.system(), off(prompt.tools()));
    }

    /** Every document stays, with all its content. */
    public static List<Message> off(List<Message> messages) {
        return messages.stream()
                .map(message -> new Message(message.role(), off(message.content())))
                .toList();
    }

    /**
     * Makes all documents agree with those in the turn's message on whether citations are on. If that message has none,
     * they are on if any document has them on.
     */
    static Context alike(Context context, String turn) {
        List<Part> parts = context.parts();
        List<ObjectNode> own = documents(parts.stream().filter(part -> part.isMessageOf(turn)));
        boolean on = (own.isEmpty() ? documents(parts.stream()) : own).stream().anyMatch(Citations::isOn);
        Consumer<ObjectNode> set = source -> {
            if (isDocument(source) && isOn(source) != on) {
                source.putObject(FIELD).put("enabled", on);
            }
        };
        List<Part> alike = parts.stream()
                .map(part -> part.isReply() || part.isMessageOf(turn) ? part : part.with(edit(part.content(), set)))
                .toList();
        return withoutReferences(Context.of(alike)).withoutThinking();
    }

    /** Replies cite documents by their number, which is wrong once a document has left. Their words stay. */
    static Context withoutReferences(Context context) {
        return Context.of(context.parts().stream()
                .map(part -> part.isReply() ? part.with(edit(part.content(), Citations::dropReferences)) : part)
                .toList());
    }

    private static RawJson off(RawJson blocks) {
        return !Blocks.hold(blocks, '"' + FIELD + '"')
                ? blocks
                : edit(blocks, block -> {
                    if (isOn(block)) {
                        block.remove(FIELD);
                    }
                    dropReferences(block);
                });
    }

    /** Citations of a web search depend on no setting, and on no document. */
    private static void dropReferences(ObjectNode block) {
        if (block.get(FIELD) instanceof ArrayNode references) {
            references.removeIf(reference -> !reference.path("type").asText().equals("web_search_result_location"));
            if (references.isEmpty()) {
                block.remove(FIELD);
            }
        }
    }

    /** Changes each block and those inside it. One that is left as it was keeps its bytes. */
    private static RawJson edit(RawJson blocks, Consumer<ObjectNode> change) {
        var edited = new ArrayList<RawJson>();
        for (RawJson block : Blocks.split(blocks)) {
            JsonNode before = block.tree();
            JsonNode after = before.deepCopy();
            visit(after, change);
            edited.add(after.equals(before) ? block : RawJson.of(after));
        }
        return RawJson.of(edited);
    }

    private static List<ObjectNode> documents(Stream<Part> parts) {
        return parts.flatMap(part -> allBlocks(part.content()).stream())
                .filter(Citations::isDocument)
                .toList();
    }

    private static List<ObjectNode> allBlocks(RawJson blocks) {
        var all = new ArrayList<ObjectNode>();
        visit(blocks.tree(), all::add);
        return all;
    }

    /** Only along {@code content}, since a tool's input may have fields of any name. */
    private static void visit(JsonNode content, Consumer<ObjectNode> visitor) {
        if (content instanceof ObjectNode block) {
            visitor.accept(block);
            visit(block.path("content"), visitor);
        } else {
            content.forEach(block -> visit(block, visitor));
        }
    }

    private static boolean isDocument(JsonNode block) {
        return block.path("type").asText().equals("document");
    }

    private static boolean isOn(JsonNode block) {
        return block.path(FIELD).path("enabled").booleanValue();
    }
}
