package dev.roundtrip.api.agui;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.api.body.BodyBinder;
import dev.roundtrip.api.body.JsonBody;
import dev.roundtrip.api.body.UserCredentials;
import dev.roundtrip.api.body.Vars;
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
import org.jspecify.annotations.Nullable;

/**
 * A checked {@link RunAgentInput}. A client sends the whole conversation with every run, so its messages are compared
 * with the session's log to find the new ones.
 *
 * @param prompts the last user message, after any others that the assistant has not replied to
 * @param replied whether an assistant message follows them
 */
public record RunInput(
        String threadId,
        String runId,
        List<ObjectNode> messages,
        List<UserPrompt> prompts,
        boolean replied,
        List<Resume> resume,
        @Nullable JsonNode vars,
        Map<String, String> credentials)
        implements JsonBody {
    /** A user message. Its id serves as the idempotency key of its turn. */
    record UserPrompt(Idempotency idempotency, RawJson blocks) {}

    /** An answer to an interrupt. If it is neither a decision nor cancelled, it only asks for the turn's state. */
    record Resume(
            String interruptId,
            boolean cancelled,
            @Nullable Boolean approved,
            @Nullable String reason) {}

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static RunInput of(RunAgentInput given) {
        List<ObjectNode> messages = given.messages();
        for (int i = 0; i < messages.size(); i++) {
            BodyBinder.bind(messages.get(i), RunAgentInput.MessageHead.class, "messages[" + i + "]");
        }
        var resume = new ArrayList<Resume>();
        if (given.resume() != null) {
            given.resume().forEach(entry -> resume.add(resume(entry, "resume[" + resume.size() + "].payload")));
        }
        JsonNode props = given.forwardedProps();
        var forwarded = BodyBinder.bind(
                props != null && props.isObject() ? props : Json.object(),
                RunAgentInput.ForwardedProps.class,
                "forwardedProps");
        int lastUser = lastIndex(messages, "user", messages.size());
        return new RunInput(
                given.threadId(),
                given.runId(),
                messages,
                prompts(messages, lastUser),
                lastIndex(messages, "assistant", messages.size()) > lastUser,
                resume,
                Vars.valuesOf(forwarded.vars()),
                UserCredentials.valuesOf(forwarded.credentials()));
    }

    /** Removes the inline files from the messages that come before the prompts, and returns their total size. */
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

    /** Whether the input cancels every interrupt that it names. */
    boolean abandons() {
        return !resume.isEmpty() && resume.stream().allMatch(Resume::cancelled);
    }

    /** A cancelled interrupt counts as a denial if the same input answers another interrupt. */
    List<Answer.Approval> approvals() {
        return resume.stream()
                .filter(entry -> entry.cancelled() ? !abandons() : entry.approved() != null)
                .map(entry ->
                        new Answer.Approval(entry.interruptId(), Boolean.TRUE.equals(entry.approved()), entry.reason()))
                .toList();
    }

    /** The result that the client gave for this call, in a tool message. */
    Optional<Answer.CallResult> result(String toolCallId) {
        return messages.stream()
                .filter(message -> hasRole(message, "tool")
                        && message.path("toolCallId").asText().equals(toolCallId))
                .findFirst()
                .map(message -> {
                    String error = message.path("error").asText("");
                    JsonNode content = error.isEmpty()
                            ? Parts.toBlocks(message.path("content"))
                            : message.textNode((error + "\n" + Parts.text(message.path("content"))).strip());
                    return new Answer.CallResult(
                            toolCallId, UserContent.result(content, !error.isEmpty()), !error.isEmpty());
                });
    }

    /** Leaves the credentials out. */
    @Override
    public String toString() {
        return "run " + runId;
    }

    private static List<UserPrompt> prompts(List<ObjectNode> messages, int last) {
        var prompts = new ArrayList<UserPrompt>();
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

    private static UserPrompt prompt(JsonNode message) {
        RawJson blocks = UserContent.message(Parts.toBlocks(message.path("content")));
        return new UserPrompt(new Idempotency(keyOf(message), Digest.of(blocks)), blocks);
    }

    private static String keyOf(JsonNode message) {
        return Digest.of(List.of("ag-ui", message.path("id").asText()));
    }

    private static Resume resume(RunAgentInput.ResumeEntry entry, String payloadPath) {
        boolean cancelled = entry.status().equals("cancelled");
        if (cancelled || entry.payload() == null || entry.payload().isNull()) {
            return new Resume(entry.interruptId(), cancelled, null, null);
        }
        var payload = BodyBinder.bind(entry.payload(), RunAgentInput.ApprovalPayload.class, payloadPath);
        return new Resume(entry.interruptId(), false, payload.approved(), payload.reason());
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
}
