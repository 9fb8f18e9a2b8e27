package dev.roundtrip.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * A value in a YAML or JSON file that knows where it stands. Asking for the wrong type, or for a value that is absent,
 * throws an {@link InvalidFile} with file, line and cause. An absent list or mapping reads as an empty one.
 */
public final class Yaml {
    private static final Pattern DURATION = Pattern.compile("(\\d{1,9}) ?(ms|s|m|h|d)");
    private static final Map<String, Long> MILLIS =
            Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);
    private static final Duration LONGEST = Duration.ofDays(36_500);

    private final String file;
    private final int line;
    private final String path;
    private final JsonNode json;
    private final String literal;
    private final Map<String, Yaml> fields;
    private final List<Yaml> items;

    Yaml(
            String file,
            int line,
            String path,
            JsonNode json,
            String literal,
            Map<String, Yaml> fields,
            List<Yaml> items) {
        this.file = file;
        this.line = line;
        this.path = path;
        this.json = json;
        this.literal = literal;
        this.fields = fields;
        this.items = items;
    }

    public static Yaml read(Path file) {
        try (Reader text = new UnicodeReader(Files.newInputStream(file))) {
            var content = new StringWriter();
            text.transferTo(content);

            boolean json = file.toString().toLowerCase(Locale.ROOT).endsWith(".json");
            return parse(file.toString(), json ? jsonAsYaml(content.toString()) : content.toString());
        } catch (CharacterCodingException e) {
            throw new InvalidFile(file + ": not UTF-8 text; save it as UTF-8");
        } catch (NoSuchFileException e) {
            throw new InvalidFile(file + ": no such file");
        } catch (IOException e) {
            throw new InvalidFile(file + ": cannot be read (" + e + ")");
        }
    }

    /** JSON allows two things that the YAML parser does not: tabs between tokens, and an escaped slash. */
    private static String jsonAsYaml(String json) {
        return json.replace('\t', ' ').replaceAll("(\\\\\\\\)|\\\\(/)", "$1$2");
    }

    /** The name stands for the file in errors. */
    public static Yaml parse(String name, String text) {
        return new YamlParser(name, YamlParser.YamlLimits.FILE).parse(new StringReader(text));
    }

    /** For a generated document, whose size the caller has bounded. What aliases add is bounded by that size. */
    public static JsonNode parseLarge(String name, String text) {
        return new YamlParser(name, YamlParser.YamlLimits.of(text))
                .parse(new StringReader(text))
                .json();
    }

    public String file() {
        return file;
    }

    public int line() {
        return line;
    }

    /** False for a key that is left out or has no value. */
    public boolean present() {
        return !json.isMissingNode() && !json.isNull();
    }

    public boolean has(String key) {
        return get(key).present();
    }

    public Yaml get(String key) {
        Yaml field = fields().get(key);
        return field != null
                ? field
                : new Yaml(file, line, child(path, key), MissingNode.getInstance(), "", Map.of(), List.of());
    }

    /** Refuses any other key. */
    public Yaml only(String... keys) {
        return only(List.of(keys));
    }

    public Yaml only(Collection<String> keys) {
        fields().forEach((key, field) -> {
            if (!keys.contains(key)) {
                throw field.error("unknown key; " + Spelling.hint(key, keys));
            }
        });
        return this;
    }

    public Map<String, Yaml> fields() {
        expect(!present() || json.isObject(), "a mapping of keys to values");
        return fields;
    }

    public List<Yaml> items() {
        expect(!present() || json.isArray(), "a list");
        return items;
    }

    public <T> List<T> list(Function<Yaml, T> read) {
        return items().stream().map(read).toList();
    }

    public <T> T or(T fallback, Function<Yaml, T> read) {
        return present() ? read.apply(this) : fallback;
    }

    public <T> @Nullable T orNull(Function<Yaml, T> read) {
        return present() ? read.apply(this) : null;
    }

    public JsonNode json() {
        return json;
    }

    public ObjectNode object() {
        return fields().isEmpty() ? Json.object() : (ObjectNode) json.deepCopy();
    }

    /** Any scalar as it is written, unless it is blank. */
    public String text() {
        expect(present() && json.isValueNode(), "text");
        expect(!literal.isBlank(), "text that is not blank");
        return literal;
    }

    public boolean bool() {
        expect(json.isBoolean(), "true or false");
        return json.booleanValue();
    }

    public BigDecimal decimal() {
        expect(json.isNumber(), "a number");
        return json.decimalValue();
    }

    public long whole(long min, long max) {
        boolean fits = json.canConvertToExactIntegral() && json.canConvertToLong();
        String range = max == Long.MAX_VALUE ? "of at least " + min : "from " + min + " to " + max;
        expect(fits && json.longValue() >= min && json.longValue() <= max, "a whole number " + range);
        return json.longValue();
    }

    public int positiveInt() {
        return (int) whole(1, Integer.MAX_VALUE);
    }

    public long positiveLong() {
        return whole(1, Long.MAX_VALUE);
    }

    public Duration duration() {
        Matcher parts = DURATION.matcher(literal);
        expect(parts.matches(), "a duration such as 500ms, 10s, 15m, 24h or 30d");
        Duration duration = Duration.ofMillis(Long.parseLong(parts.group(1)) * MILLIS.getOrDefault(parts.group(2), 0L));
        expect(!duration.isZero() && duration.compareTo(LONGEST) <= 0, "a duration from 1ms to 36500d");
        return duration;
    }

    /** Builds something from this value, and puts this place before the cause of an {@link IllegalArgumentException}. */
    public <T> T checked(Supplier<T> build) {
        try {
            return build.get();
        } catch (IllegalArgumentException e) {
            throw error(String.valueOf(e.getMessage()));
        }
    }

    public InvalidFile error(String cause) {
        return new InvalidFile(file, line, path.isEmpty() ? cause : path + ": " + cause);
    }

    private void expect(boolean met, String what) {
        if (!met) {
            boolean quotedNumber = json.isTextual() && what.contains("number");
            throw error(present() ? "must be " + what + (quotedNumber ? ", not text" : "") : "is required");
        }
    }

    static String child(String path, String key) {
        return path.isEmpty() ? key : path + "." + key;
    }
}
