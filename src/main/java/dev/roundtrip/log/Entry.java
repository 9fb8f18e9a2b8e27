package dev.roundtrip.log;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.conversation.CallOutcome;
import dev.roundtrip.conversation.Message;
import dev.roundtrip.conversation.Prompt;
import dev.roundtrip.conversation.Repair;
import dev.roundtrip.conversation.Reply;
import dev.roundtrip.conversation.Usage;
import dev.roundtrip.json.RawJson;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One thing that happened in a session. These records are the stored format: a rename needs a migration. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
    @JsonSubTypes.Type(value = Entry.SessionCreated.class, name = "session.created"),
    @JsonSubTypes.Type(value = Entry.SessionForked.class, name = "session.forked"),
    @JsonSubTypes.Type(value = Entry.MessageImported.class, name = "message.imported"),
    @JsonSubTypes.Type(value = Entry.TurnAccepted.class, name = "turn.accepted"),
    @JsonSubTypes.Type(value = Entry.TurnStarted.class, name = "turn.started"),
    @JsonSubTypes.Type(value = Entry.TurnResumed.class, name = "turn.resumed"),
    @JsonSubTypes.Type(value = Entry.CancelRequested.class, name = "cancel.requested"),
    @JsonSubTypes.Type(value = Entry.ModelStarted.class, name = "model.started"),
    @JsonSubTypes.Type(value = Entry.ModelDiscarded.class, name = "model.discarded"),
    @JsonSubTypes.Type(value = Entry.ModelCompleted.class, name = "model.completed"),
    @JsonSubTypes.Type(value = Entry.ContextCompacted.class, name = "context.compacted"),
    @JsonSubTypes.Type(value = Entry.ContextRepaired.class, name = "context.repaired"),
    @JsonSubTypes.Type(value = Entry.OutputRejected.class, name = "output.rejected"),
    @JsonSubTypes.Type(value = Entry.ToolStarted.class, name = "tool.started"),
    @JsonSubTypes.Type(value = Entry.ToolAsked.class, name = "tool.asked"),
    @JsonSubTypes.Type(value = Entry.ToolAnswered.class, name = "tool.answered"),
    @JsonSubTypes.Type(value = Entry.ToolCompleted.class, name = "tool.completed"),
    @JsonSubTypes.Type(value = Entry.ToolReported.class, name = "tool.reported"),
    @JsonSubTypes.Type(value = Entry.TurnWaiting.class, name = "turn.waiting"),
    @JsonSubTypes.Type(value = Entry.TurnEnded.class, name = "turn.ended")
})
public sealed interface Entry {
    /**
     * One constant for each record. Java 17 cannot check that a chain of {@code instanceof} tests covers a sealed type, but
     * it does check a switch expression over an enum. Every reader of the log has such a switch, with no default, so a
     * new entry does not compile until each reader says what to do with it.
     */
    enum Kind {
        SESSION_CREATED,
        SESSION_FORKED,
        MESSAGE_IMPORTED,
        TURN_ACCEPTED,
        TURN_STARTED,
        TURN_RESUMED,
        CANCEL_REQUESTED,
        MODEL_STARTED,
        MODEL_DISCARDED,
        MODEL_COMPLETED,
        CONTEXT_COMPACTED,
        CONTEXT_REPAIRED,
        OUTPUT_REJECTED,
        TOOL_STARTED,
        TOOL_ASKED,
        TOOL_ANSWERED,
        TOOL_COMPLETED,
        TOOL_REPORTED,
        TURN_WAITING,
        TURN_ENDED
    }

    Kind kind();

    /** The id of the entry's turn. It is empty for an entry that belongs to no turn, such as the session's creation. */
    default String turn() {
        return "";
    }

    /** In milliseconds since the epoch, by the clock of the replica that wrote it. */
    long at();

    /**
     * The stored retention, 0 for none, is used only if the agent has been removed. Otherwise the agent's current one
     * applies.
     */
    record SessionCreated(long at, String agent, JsonNode vars, Prompt prompt, long retentionMillis) implements Entry {
        @Override
        public Kind kind() {
            return Kind.SESSION_CREATED;
        }
    }

    /**
     * The last entry that a fork is created with. It lists the source's calls that hold back a tool in the fork too.
     */
    record SessionForked(long at, String source, List<UnknownCall> holding) implements Entry {
        @Override
        public Kind kind() {
            return Kind.SESSION_FORKED;
        }
    }

    record MessageImported(long at, Message message) implements Entry {
        @Override
        public Kind kind() {
            return Kind.MESSAGE_IMPORTED;
        }
    }

    /** With an {@code upgrade}, the session moves to that prompt when the turn starts. */
    record TurnAccepted(
            @Override String turn,
            long at,
            RawJson message,
            @Nullable Idempotency idempotency,
            @Nullable JsonNode outputSchema,
            @Nullable Prompt upgrade,
            @Nullable String traceparent)
            implements Entry {
        @Override
        public Kind kind() {
            return Kind.TURN_ACCEPTED;
        }
    }

    /** Digests of a request's {@code Idempotency-Key} and of its body. */
    record Idempotency(String key, String body) {}

    record TurnStarted(@Override String turn, long at) implements Entry {
        @Override
        public Kind kind() {
            return Kind.TURN_STARTED;
        }
    }

    /** Another replica goes on with the turn; in a takeover, the last one did not hand it back. */
    record TurnResumed(@Override String turn, long at, boolean takeover) implements Entry {
        @Override
        public Kind kind() {
            return Kind.TURN_RESUMED;
        }
    }

    record CancelRequested(@Override String turn, long at) implements Entry {
        @Override
        public Kind kind() {
            return Kind.CANCEL_REQUESTED;
        }
    }

    /** A call for a {@code summary} is no part of the conversation, and viewers do not see it. */
    record ModelStarted(@Override String turn, long at, boolean summary) implements Entry {
        @Override
        public Kind kind() {
            return Kind.MODEL_STARTED;
        }
    }

    record ModelDiscarded(
            @Override String turn,
            long at,
            boolean summary,
            String reason,
            Usage usage,
            @Nullable BigDecimal cost) implements Entry {
        @Override
        public Kind kind() {
            return Kind.MODEL_DISCARDED;
        }
    }

    record ModelCompleted(
            @Override String turn,
            long at,
            Reply reply,
            @Nullable BigDecimal cost) implements Entry {
        @Override
        public Kind kind() {
            return Kind.MODEL_COMPLETED;
        }
    }

    record ContextCompacted(
            @Override String turn,
            long at,
            String summary,
            int kept,
            Usage usage,
            @Nullable BigDecimal cost) implements Entry {
        @Override
        public Kind kind() {
            return Kind.CONTEXT_COMPACTED;
        }
    }

    /** With {@code paths}, the repair takes only those blocks. */
    record ContextRepaired(
            @Override String turn,
            long at,
            Repair repair,
            @Nullable List<String> paths) implements Entry {
        @Override
        public Kind kind() {
            return Kind.CONTEXT_REPAIRED;
        }
    }

    /** The answer broke the output schema, and the model is told how. */
    record OutputRejected(@Override String turn, long at, String feedback) implements Entry {
        @Override
        public Kind kind() {
            return Kind.OUTPUT_REJECTED;
        }
    }

    /** Committed before the call is sent: from here on it may have taken effect. */
    record ToolStarted(@Override String turn, long at, String toolUseId, String name, RawJson input, boolean async)
            implements Entry {
        @Override
        public Kind kind() {
            return Kind.TOOL_STARTED;
        }
    }

    /** The {@code reason} is a guard's. A call is asked about again when its {@code risk} changes. */
    record ToolAsked(
            @Override String turn,
            long at,
            String toolUseId,
            Turn.Needs needs,
            @Nullable String reason,
            @Nullable RepeatRisk risk)
            implements Entry {
        @Override
        public Kind kind() {
            return Kind.TOOL_ASKED;
        }
    }

    /** Why a call might repeat a side effect: in words for the approver, and as the ids of unknown calls. */
    record RepeatRisk(String question, List<String> afterUnknown) {}

    /**
     * An approval or a denial or, if {@code approve} is null, a posted result. The {@code digest} shows whether a later
     * answer only repeats this one.
     */
    record ToolAnswered(
            @Override String turn,
            long at,
            String toolUseId,
            String by,

            @Nullable Boolean approve,

            @Nullable String reason,
            String digest)
            implements Entry {
        @Override
        public Kind kind() {
            return Kind.TOOL_ANSWERED;
        }

        public boolean approves() {
            return Boolean.TRUE.equals(approve);
        }
    }

    /**
     * The call's one result.
     *
     * @param unknown the call may or may not have taken effect
     * @param notRun it was denied, or provably never sent
     * @param client the caller ran the tool
     * @param approverNote the reason that came with its approval, which the model gets with the result
     */
    record ToolCompleted(
            @Override String turn,
            long at,
            String toolUseId,
            String name,
            RawJson content,
            boolean isError,
            boolean unknown,
            @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean notRun,
            boolean client,
            @Nullable String approverNote)
            implements Entry {
        @Override
        public Kind kind() {
            return Kind.TOOL_COMPLETED;
        }

        public CallOutcome outcome() {
            if (unknown) {
                return CallOutcome.UNKNOWN;
            }
            return notRun ? CallOutcome.NOT_RUN : isError ? CallOutcome.ERROR : CallOutcome.OK;
        }
    }

    /**
     * An approver says what became of a call whose outcome was unknown.
     *
     * @param turn the turn that the report was posted to, which may have ended and need not be the call's
     */
    record ToolReported(
            @Override String turn,
            long at,
            String toolUseId,
            String name,
            String by,
            String content,
            boolean isError,
            String digest)
            implements Entry {
        @Override
        public Kind kind() {
            return Kind.TOOL_REPORTED;
        }

        public CallOutcome outcome() {
            return isError ? CallOutcome.ERROR : CallOutcome.OK;
        }

        /** The report in one sentence for the model, without the approver's own words. */
        public String finding() {
            return "Call " + toolUseId + " to " + name + " had an unknown outcome. An approver has checked, and "
                    + (isError
                            ? "reports that it failed."
                            : "reports a result and no error. Take the call as done unless the report says otherwise.");
        }
    }

    record TurnWaiting(@Override String turn, long at, Turn state) implements Entry {
        @Override
        public Kind kind() {
            return Kind.TURN_WAITING;
        }
    }

    record TurnEnded(@Override String turn, long at, Ending ending) implements Entry {
        @Override
        public Kind kind() {
            return Kind.TURN_ENDED;
        }
    }
}
