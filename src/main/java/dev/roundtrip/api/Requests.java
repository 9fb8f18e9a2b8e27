package dev.roundtrip.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.conversation.UserContent;
import dev.roundtrip.json.AnswerSchema;
import dev.roundtrip.json.Digest;
import dev.roundtrip.json.Json;
import dev.roundtrip.log.Entry.Idempotency;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.service.Answer;
import dev.roundtrip.service.NewTurn;
import dev.roundtrip.service.NewTurn.OnBusy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads request bodies into the values that the loop takes. */
public final class Requests {
    static final int MAX_NAME = 256;

    public static final int MAX_REASON = 2000;
    private static final int MAX_SMALL_OBJECT = 64 << 10;

    /** The body of {@code /answers}. */
    record Answers(List<Answer> answers, Map<String, String> credentials) {
        /** Leaves the credentials out. */
        @Override
        public String toString() {
            return answers.size() + " answers";
        }
    }

    private Requests() {}

    static NewTurn turn(JsonNode json, @Nullable String idempotencyKey, @Nullable String traceparent) {
        Body body = Body.of(json, "agent", "message", "vars", "credentials", "on_busy", "output_schema", "upgrade");
        return new NewTurn(
                body.text("agent", MAX_NAME),
                UserContent.message(body.required("message", body.value("message"))),
                vars(body),
                credentials(body),
                onBusy(body.text("on_busy", MAX_NAME)),
                outputSchema(body),
                body.flag("upgrade"),
                idempotencyKey == null ? null : idempotency(idempotencyKey, json),
                traceparent);
    }

    static Answers answers(JsonNode json) {
        Body body = Body.of(json, "answers", "credentials");
        JsonNode given = body.required(
                "answers",
                body.typed("answers", list -> list.isArray() && !list.isEmpty(), "an array of at least one answer"));
        var answers = new ArrayList<Answer>();
        var ids = new HashSet<String>();
        for (JsonNode item : given) {
            Answer answer = answer(item, "answers[" + answers.size() + "].");
            if (!ids.add(answer.toolUseId())) {
                throw Problem.invalid("repeated_answer", "`answers` names " + answer.toolUseId() + " twice.");
            }
            answers.add(answer);
        }
        return new Answers(answers, credentials(body));
    }

    private static Answer answer(JsonNode json, String path) {
        boolean approval = json.hasNonNull("approve");
        Body body = approval
                ? Body.nested(json, path, "tool_use_id", "approve", "reason")
                : Body.nested(json, path, "tool_use_id", "content", "is_error", "approve");
        String id = body.required("tool_use_id", body.text("tool_use_id", MAX_NAME));
        if (approval) {
            return new Answer.Approval(id, body.flag("approve"), body.text("reason", MAX_REASON));
        }
        boolean isError = body.flag("is_error");
        return new Answer.Result(
                id, UserContent.result(body.required("content", body.value("content")), isError), isError);
    }

    public static @Nullable JsonNode vars(Body body) {
        return smallObject(
                body,
                "vars",
                value -> value.isTextual() || value.isNumber() || value.isBoolean(),
                "an object of strings, numbers and booleans");
    }

    public static Map<String, String> credentials(Body body) {
        JsonNode given = smallObject(body, "credentials", JsonNode::isTextual, "an object of strings");
        if (given == null) {
            return Map.of();
        }
        var credentials = new HashMap<String, String>();
        given.properties()
                .forEach(field ->
                        credentials.put(field.getKey(), field.getValue().textValue()));
        return credentials;
    }

    private static @Nullable JsonNode outputSchema(Body body) {
        JsonNode schema = smallObject(body, "output_schema", keyword -> true, "a JSON Schema object");
        try {
            return schema == null ? null : AnswerSchema.of(schema).source();
        } catch (IllegalArgumentException e) {
            throw Problem.invalid("invalid_schema", "`output_schema` is no usable JSON Schema: " + e.getMessage());
        }
    }

    private static @Nullable JsonNode smallObject(
            Body body, String field, Predicate<JsonNode> member, String expected) {
        JsonNode object = body.typed(
                field, value -> value.isObject() && value.valueStream().allMatch(member), expected);
        if (object != null && Json.bytes(object).length > MAX_SMALL_OBJECT) {
            throw Problem.invalid("too_long", "`" + field + "` is larger than " + MAX_SMALL_OBJECT + " bytes.");
        }
        return object;
    }

    private static OnBusy onBusy(@Nullable String word) {
        return switch (word == null ? "queue" : word) {
            case "queue" -> OnBusy.QUEUE;
            case "reject" -> OnBusy.REJECT;
            case "interrupt" -> OnBusy.INTERRUPT;
            default -> throw Problem.invalid("wrong_type", "`on_busy` must be queue, reject or interrupt.");
        };
    }

    /** Credentials are left out of the digest: they are secret, and a retry may bring fresher ones. */
    private static Idempotency idempotency(String key, JsonNode body) {
        if (key.isBlank() || key.length() > MAX_NAME) {
            throw Problem.invalid("invalid_header", "`Idempotency-Key` must be 1 to " + MAX_NAME + " characters.");
        }
        ObjectNode canonical = (ObjectNode) Json.canonical(body);
        return new Idempotency(Digest.of(key), Digest.of(canonical.without("credentials")));
    }

    static int limit(@Nullable String given, int usual, int most) {
        if (given == null) {
            return usual;
        }
        int limit = given.matches("\\d{1,9}") ? Integer.parseInt(given) : 0;
        if (limit < 1 || limit > most) {
            throw Problem.invalid("invalid_parameter", "`limit` must be a whole number from 1 to " + most + ".");
        }
        return limit;
    }
}
