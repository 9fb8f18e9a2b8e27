package dev.roundtrip.conversation;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.conversation.Part.PartKind;
import dev.roundtrip.json.RawJson;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** An edit that may make a rejected context acceptable, mildest first. None takes anything from a message that the turn has just brought. */
public enum Repair {
    /** Drops all thinking. */
    @JsonProperty("thinking")
    THINKING,
    /** Drops what replies have cited, and makes all documents alike in having citations or not. */
    @JsonProperty("earlier_citations")
    EARLIER_CITATIONS,
    /** Drops the images and documents that the model has already seen, unless an {@link Edit} names the blocks. */
    @JsonProperty("media")
    MEDIA,
    /** Drops what the model never replied to: earlier user messages, and the output of tools. */
    @JsonProperty("unanswered")
    UNANSWERED,
    /** Retells the history as plain text. */
    @JsonProperty("history")
    HISTORY,
    /** Keeps only the start and the end of a history that is too long, when the model writes no summary of it. */
    @JsonProperty("shortened")
    SHORTENED,
    /** Forgets the code container, which the API lets expire. The messages stay as they are. */
    @JsonProperty("container")
    CONTAINER,
    /**
     * Turns citations off in the rest of the turn's requests. The context keeps them for later turns, but not its
     * thinking, which is bound to what was sent.
     */
    @JsonProperty("citations")
    CITATIONS;

    private static final String REJECTED_OUTPUT = "[The tool ran, but its output is left out.]";
    private static final int LONGEST_ERROR = 1000;

    public Context apply(Context context, String turn) {
        List<Part> parts = context.parts();
        int settled = parts.size();
        while (settled > 0 && !parts.get(settled - 1).isReply()) {
            settled--;
        }
        return switch (this) {
            case THINKING, CITATIONS -> context.withoutThinking();
            case EARLIER_CITATIONS -> Citations.alike(context, turn);
            case UNANSWERED -> withoutUnanswered(parts, settled, turn);
            case MEDIA -> withoutMedia(parts, settled);
            case HISTORY -> retold(parts, turn);
            case CONTAINER -> context;
            case SHORTENED ->
                Compaction.of(context, turn, true)
                        .map(cut -> cut.shortened(context, turn))
                        .orElse(context);
        };
    }

    /** Whether it would make any difference. */
    public boolean changes(Context context, String turn) {
        boolean dropsThinkingAnyway = this == MEDIA || this == EARLIER_CITATIONS;
        Context unrepaired = dropsThinkingAnyway ? context.withoutThinking() : context;
        return !apply(context, turn).messages().equals(unrepaired.messages());
    }

    private static Context withoutUnanswered(List<Part> parts, int settled, String turn) {
        var kept = new ArrayList<>(parts.subList(0, settled));
        for (Part part : parts.subList(settled, parts.size())) {
            if (part.kind() == PartKind.RESULTS) {
                kept.add(edit(part, Repair::withoutOutput));
            } else if (part.kind() == PartKind.NOTE || part.turn().equals(turn)) {
                kept.add(part);
            }
        }
        return Context.of(kept);
    }

    /** An error may be all that says that a call was denied, never started or has an unknown outcome, so it stays. */
    private static void withoutOutput(ObjectNode block) {
        if (!isResult(block)) {
            return;
        }
        JsonNode content = block.path("content");
        if (!block.path("is_error").asBoolean()) {
            block.put("content", REJECTED_OUTPUT);
        } else if (content.toString().length() > LONGEST_ERROR) {
            block.put(
                    "content",
                    PlainTextHistory.shortened(
                            content.isTextual() ? content.asText() : content.toString(), LONGEST_ERROR / 2));
        }
    }

    private static Context withoutMedia(List<Part> parts, int settled) {
        var kept = new ArrayList<>(parts);
        kept.subList(0, settled)
                .replaceAll(part -> part.isReply() ? part.withoutThinking() : edit(part, Repair::asText));
        return Context.of(kept);
    }

    private static void asText(ObjectNode block) {
        String type = block.path("type").asText();
        if (isResult(block)) {
            block.path("content").forEach(nested -> asText((ObjectNode) nested));
        } else if (type.equals("image") || type.equals("document")) {
            block.removeAll().put("type", "text").put("text", "[An earlier " + type + " is no longer shown.]");
        }
    }

    private static Context retold(List<Part> parts, String turn) {
        Part last = parts.get(parts.size() - 1);
        boolean justAsked = last.isMessageOf(turn);
        if (justAsked && parts.size() == 1) {
            return Context.of(parts);
        }
        Part history = Part.note("", PlainTextHistory.of(justAsked ? parts.subList(0, parts.size() - 1) : parts));
        return Context.of(justAsked ? List.of(history, last) : List.of(history));
    }

    private static boolean isResult(JsonNode block) {
        return block.path("type").asText().equals("tool_result");
    }

    private static Part edit(Part part, Consumer<ObjectNode> change) {
        JsonNode before = part.content().tree();
        JsonNode after = before.deepCopy();
        after.forEach(block -> change.accept((ObjectNode) block));
        return after.equals(before) ? part : part.with(RawJson.of(after));
    }
}
