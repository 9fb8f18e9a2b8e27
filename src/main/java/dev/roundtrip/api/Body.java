package dev.roundtrip.api;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.roundtrip.conversation.UserContent;
import dev.roundtrip.json.Json;
import dev.roundtrip.problem.Problem;
import io.smallrye.mutiny.Uni;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A JSON object from a caller. Nothing is coerced, and each refusal names its field. A null counts as absent. */
public final class Body {
    /** Larger bodies are read off the event loop. */
    private static final int SMALL = 128 << 10;

    /** Leaves room for the stored entry, and the model request, that wrap a value. */
    private static final int MAX_DEPTH = 100;

    /** A tree of tiny values takes thirty times the size of its text. */
    private static final int MAX_TOKENS = 500_000;

    /** Jackson goes on to name its own settings, or to quote the input, which may be a credential. */
    private static final Pattern PARSER_ASIDE = Pattern.compile(
            "(?s)((?<=token) '| \\((start marker|for \\w+ starting|not recognized|bound as)|: enable `).*");

    private static final ObjectReader READER = Json.STRICT.with(JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_DEPTH)
                    .maxTokenCount(MAX_TOKENS)
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build());

    /** One thread, so that there is one large tree at a time. It lives only while it has work. */
    private static final Executor LARGE_BODIES =
            new ThreadPoolExecutor(0, 1, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>());

    private final JsonNode json;
    private final String path;

    private Body(JsonNode json, String path) {
        this.json = json;
        this.path = path;
    }

    /** Reads the request's body, and makes of them what the reader does. No body reads as an empty object. */
    public static <T> Uni<T> read(RoutingContext http, Function<JsonNode, T> reader) {
        return Uploads.bodyOf(http).chain(bytes -> read(bytes, reader));
    }

    /** Says that the request no longer holds this much of its body, which makes room for other uploads. */
    public static void release(RoutingContext http, long bytes) {
        Uploads.release(http, bytes);
    }

    private static <T> Uni<T> read(byte[] bytes, Function<JsonNode, T> reader) {
        if (bytes.length <= SMALL) {
            return Uni.createFrom().item(reader.apply(parse(bytes)));
        }
        // The subscription lasts as long as the response, and must not keep the bytes.
        var unread = new AtomicReference<>(bytes);
        return Uni.createFrom()
                .item(() -> reader.apply(parse(unread.getAndSet(new byte[0]))))
                .runSubscriptionOn(LARGE_BODIES);
    }

    public static Body of(JsonNode json, String... fields) {
        return nested(json, "", fields);
    }

    /** The path ends with a dot, unless it is empty. */
    public static Body nested(JsonNode json, String path, String... fields) {
        if (!json.isObject()) {
            String what = path.isEmpty() ? "The body" : "`" + path.substring(0, path.length() - 1) + "`";
            throw Problem.invalid("wrong_type", what + " must be a JSON object.");
        }
        List<String> known = List.of(fields);
        json.fieldNames().forEachRemaining(name -> {
            if (!known.contains(name)) {
                throw Problem.invalid(
                        "unknown_field",
                        "There is no field `" + path + name + "`. "
                                + (known.isEmpty() ? "This request takes none." : "The fields are: " + known + "."));
            }
        });
        return new Body(json, path);
    }

    public @Nullable JsonNode value(String field) {
        return json.hasNonNull(field) ? json.get(field) : null;
    }

    public <T> T required(String field, @Nullable T value) {
        if (value == null) {
            throw Problem.invalid("missing_field", "`" + path + field + "` is required.");
        }
        return value;
    }

    public @Nullable String text(String field, int maxLength) {
        JsonNode text = typed(field, JsonNode::isTextual, "a string");
        if (text != null && text.textValue().length() > maxLength) {
            throw Problem.invalid("too_long", "`" + path + field + "` is longer than " + maxLength + " characters.");
        }
        return text == null ? null : text.textValue();
    }

    public boolean flag(String field) {
        JsonNode flag = typed(field, JsonNode::isBoolean, "true or false");
        return flag != null && flag.booleanValue();
    }

    public @Nullable JsonNode typed(String field, Predicate<JsonNode> fits, String expected) {
        JsonNode value = value(field);
        if (value != null && !fits.test(value)) {
            throw Problem.invalid("wrong_type", "`" + path + field + "` must be " + expected + ".");
        }
        return value;
    }

    private static JsonNode parse(byte[] bytes) {
        if (bytes.length == 0) {
            return Json.object();
        }
        try {
            JsonNode json = READER.readTree(bytes);
            Json.requireModest(json);
            if (UserContent.hasLoneSurrogate(json)) {
                throw Problem.invalid(
                        "malformed_json", "The body holds a lone surrogate, which is half of a character.");
            }
            return json;
        } catch (StreamConstraintsException e) {
            String cause = e.getOriginalMessage().replaceFirst(", from `.*`", "");
            throw Problem.invalid("too_complex", "The body is beyond a limit: " + cause + ".");
        } catch (JsonProcessingException e) {
            String cause =
                    PARSER_ASIDE.matcher(String.valueOf(e.getOriginalMessage())).replaceFirst("");
            JsonLocation at = e.getLocation();
            String where = at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr();
            throw Problem.invalid("malformed_json", "The body is not valid JSON" + where + ": " + cause);
        } catch (IOException | NumberFormatException e) {
            throw Problem.invalid("malformed_json", "The body is not valid JSON: " + e.getMessage());
        } catch (IllegalArgumentException e) {
            throw Problem.invalid("too_complex", "The body is beyond a limit: " + e.getMessage() + ".");
        }
    }
}
