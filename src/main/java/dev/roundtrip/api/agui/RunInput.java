package dev.roundtrip.api.agui;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.api.Body;
import dev.roundtrip.api.Requests;
import dev.roundtrip.conversation.UserContent;
import dev.roundtrip.json.Digest;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.RawJson;
import dev.roundtrip.log.Entry.Idempotency;
import dev.roundtrip.log.SessionLog;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.service.Answer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * AG-UI's {@code RunAgentInput}. A client sends the whole conversation with every run, and the log tells what in it is
 * new. The protocol asks that unknown fields be ignored.
 *
 * @param prompts the last user message, after any others that the assistant has not replied to
 * @param replied whether an assistant message follows them
 */
record RunInput(
        String threadId,
        String runId,
        List<ObjectNode> messages,
        List<Prompt> prompts,
        boolean replied,
        List<Resume> resume,
        @Nullable JsonNode vars,
        Map<String, String> credentials) {
    private static final int MAX_ID = 256;

    /** A user message. Its id serves as the idempotency key of its turn. */
    record Prompt(Idempotency idempotency, RawJson blocks) {}

    /** With neither a decision nor {@code cancelled}, it only asks how things stand. */
    record Resume(
            String interruptId,
            boolean cancelled,
            @Nullable Boolean approved,
            @Nullable String reason) {}

    static RunInput of(JsonNode json) {
        Body body = lenient(json, "", "threadId", "runId", "messages", "resume");
        body.required("messages", body.value("messages"));
        List<ObjectNode> messages = list(body, "messages", RunInput::message);
        JsonNode props = json.path("forwardedProps");
        Body forwarded = lenient(props.isObject() ? props : Json.object(), "forwardedProps.", "vars", "credentials");
        int lastUser = lastIndex(messages, "user", messages.size());
        return new RunInput(
                id(body, "threadId"),
                id(body, "runId"),
                messages,
                prompts(messages, lastUser),
                lastIndex(messages, "assistant", messages.size()) > lastUser,
                list(body, "resume", RunInput::resume),
                Requests.vars(forwarded),
                Requests.credentials(forwarded));
    }

    /** Lets go of the files in messages that were replied to before the prompts, and tells their size. */
    long dropOldFiles() {
        int lastReply = lastIndex(messages, "assistant", lastIndex(messages, "user", messages.size()));
        return messages.subList(0, lastReply + 1).stream()
                .mapToLong(message -> Parts.dropFiles(message.path("content")))
                .sum();
    }

    /** The turn that the last user message began, if it has been taken. */
    @Nullable
    String turnIn(SessionLog log) {
        SessionLog.FirstUse first =
                prompts.isEmpty() ? null : log.firstUse(idempotency().key());
        if (first != null && !first.body().equals(idempotency().body())) {
            throw new Problem(
                    422,
                    "idempotency_key_reused",
                    "The last user message was first sent with other content. Give it a new `id`.");
        }
        return first == null ? null : first.turn();
    }

    /** Whether one of its messages began that turn. */
    boolean began(String turn, SessionLog log) {
        return messages.stream()
                .map(message -> log.firstUse(keyOf(message)))
                .anyMatch(first -> first != null && first.turn().equals(turn));
    }

    boolean hasUnansweredPrompt() {
        return !prompts.isEmpty() && !replied;
    }

    Idempotency idempotency() {
        return prompts.get(prompts.size() - 1).idempotency();
    }

    /** The user messages after the last one that began a turn, as one message. */
    RawJson newMessage(SessionLog log) {
        int first = prompts.size() - 1;
        while (first > 0 && log.firstUse(prompts.get(first - 1).idempotency().key()) == null) {
            first--;
        }
        if (first == prompts.size() - 1) {
            return prompts.get(first).blocks();
        }
        ArrayNode blocks = Json.array();
        prompts.subList(first, prompts.size())
                .forEach(prompt -> prompt.blocks().tree().forEach(blocks::add));
        return RawJson.of(blocks);
    }

    /** Whether the user has walked away from all that was asked. */
    boolean abandons() {
        return !resume.isEmpty() && resume.stream().allMatch(Resume::cancelled);
    }

    /** Beside an answer to another, a cancelled interrupt is a denial. */
    List<Answer.Approval> approvals() {
        return resume.stream()
                .filter(entry -> entry.cancelled() ? !abandons() : entry.approved() != null)
                .map(entry ->
                        new Answer.Approval(entry.interruptId(), Boolean.TRUE.equals(entry.approved()), entry.reason()))
                .toList();
    }

    /** What the client's tool message says to this call. */
    Optional<Answer.Result> result(String toolCallId) {
        return messages.stream()
                .filter(message -> hasRole(message, "tool")
                        && message.path("toolCallId").asText().equals(toolCallId))
                .findFirst()
                .map(message -> {
                    String error = message.path("error").asText("");
                    JsonNode content = error.isEmpty()
                            ? Parts.toBlocks(message.path("content"))
                            : message.textNode((error + "\n" + Parts.text(message.path("content"))).strip());
                    return new Answer.Result(
                            toolCallId, UserContent.result(content, !error.isEmpty()), !error.isEmpty());
                });
    }

    /** Leaves the credentials out. */
    @Override
    public String toString() {
        return "run " + runId;
    }

    private static List<Prompt> prompts(List<ObjectNode> messages, int last) {
        var prompts = new ArrayList<Prompt>();
        for (int i = lastIndex(messages, "assistant", last) + 1; i <= last; i++) {
            try {
                if (hasRole(messages.get(i), "user")) {
                    prompts.add(prompt(messages.get(i)));
                }
            } catch (Problem refusal) {
                // A client keeps a message that was refused, and that must not block all later ones.
                if (i == last) {
                    throw refusal;
                }
            }
        }
        return prompts;
    }

    private static Prompt prompt(JsonNode message) {
        RawJson blocks = UserContent.message(Parts.toBlocks(message.path("content")));
        return new Prompt(new Idempotency(keyOf(message), Digest.of(blocks)), blocks);
    }

    private static String keyOf(JsonNode message) {
        return Digest.of(List.of("ag-ui", message.path("id").asText()));
    }

    private static ObjectNode message(JsonNode json, String path) {
        Body message = lenient(json, path, "id", "role");
        id(message, "id");
        id(message, "role");
        return (ObjectNode) json;
    }

    private static Resume resume(JsonNode json, String path) {
        Body entry = lenient(json, path, "interruptId", "status", "payload");
        String id = id(entry, "interruptId");
        String status = id(entry, "status");
        if (!status.equals("resolved") && !status.equals("cancelled")) {
            throw Problem.invalid("wrong_type", "`" + path + "status` must be resolved or cancelled.");
        }
        JsonNode given = entry.value("payload");
        if (status.equals("cancelled") || given == null) {
            return new Resume(id, status.equals("cancelled"), null, null);
        }
        // Strict, since an approver who edits the arguments must not have the original ones run.
        Body payload = Body.nested(given, path + "payload.", "approved", "reason");
        payload.required("approved", payload.value("approved"));
        return new Resume(id, false, payload.flag("approved"), payload.text("reason", Requests.MAX_REASON));
    }

    private static <T> List<T> list(Body body, String field, BiFunction<JsonNode, String, T> reader) {
        JsonNode given = body.typed(field, JsonNode::isArray, "an array");
        var items = new ArrayList<T>();
        if (given != null) {
            given.forEach(item -> items.add(reader.apply(item, field + "[" + items.size() + "].")));
        }
        return items;
    }

    private static int lastIndex(List<ObjectNode> messages, String role, int before) {
        int index = before - 1;
        while (index >= 0 && !hasRole(messages.get(index), role)) {
            index--;
        }
        return Math.max(index, -1);
    }

    private static boolean hasRole(JsonNode message, String role) {
        return message.path("role").asText().equals(role);
    }

    private static String id(Body body, String field) {
        return body.required(field, body.text(field, MAX_ID));
    }

    /** Reads these fields, and ignores any others. */
    private static Body lenient(JsonNode json, String path, String... fields) {
        if (!json.isObject()) {
            return Body.nested(json, path);
        }
        ObjectNode known = Json.object();
        List.of(fields).forEach(field -> known.set(field, json.get(field)));
        return Body.nested(known, path, fields);
    }
}
