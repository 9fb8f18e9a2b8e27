package dev.roundtrip.stream;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.roundtrip.conversation.Blocks;
import dev.roundtrip.conversation.CallOutcome;
import dev.roundtrip.conversation.Repair;
import dev.roundtrip.conversation.Usage;
import dev.roundtrip.json.RawJson;
import dev.roundtrip.log.Turn;
import java.util.List;
import java.util.Optional;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** What viewers are told. Each record is an event's data; {@code at} is in milliseconds since the epoch. */
public sealed interface Event {
    String turn();

    /** The SSE {@code event:}. */
    String type();

    /** What a browser token may see of it. */
    default Optional<Event> forBrowser() {
        return Optional.of(this);
    }

    @Schema(name = "TurnAcceptedEvent", description = "The turn is stored.")
    record TurnAccepted(
            @Override String turn,
            long at,
            @Schema(ref = "Blocks") RawJson message) implements Event {
        @Override
        public String type() {
            return "turn.accepted";
        }
    }

    @Schema(name = "Moment")
    record TurnStarted(@Override String turn, long at) implements Event {
        @Override
        public String type() {
            return "turn.started";
        }
    }

    record ModelStarted(@Override String turn, long at) implements Event {
        @Override
        public String type() {
            return "model.started";
        }
    }

    @Schema(name = "DeltaEvent", description = "Joined, the deltas are exactly what the model wrote.")
    record TextDelta(@Override String turn, @JsonIgnore boolean thinking, String text) implements Event {
        @Override
        public String type() {
            return thinking ? "thinking.delta" : "text.delta";
        }

        @Override
        public Optional<Event> forBrowser() {
            return thinking ? Optional.empty() : Optional.of(this);
        }
    }

    @Schema(name = "ModelDiscardedEvent", description = "Forget the deltas since `model.started`.")
    record ModelDiscarded(@Override String turn, long at, String reason) implements Event {
        @Override
        public String type() {
            return "model.discarded";
        }
    }

    @Schema(name = "ModelCompletedEvent", description = "A whole reply. A browser token sees only its text.")
    record ModelCompleted(
            @Override String turn,
            long at,
            @Schema(ref = "Blocks") RawJson content,
            @Nullable String stopReason,
            Usage usage)
            implements Event {
        @Override
        public String type() {
            return "model.completed";
        }

        @Override
        public Optional<Event> forBrowser() {
            return Optional.of(new ModelCompleted(turn, at, Blocks.textOnly(content), stopReason, usage));
        }
    }

    @Schema(name = "ToolStartedEvent", description = "A call is being sent.")
    record ToolStarted(
            @Override String turn,
            long at,
            String toolUseId,
            String name,
            @Nullable RawJson input) implements Event {
        @Override
        public String type() {
            return "tool.started";
        }

        @Override
        public Optional<Event> forBrowser() {
            return Optional.of(new ToolStarted(turn, at, toolUseId, name, null));
        }
    }

    @Schema(name = "ToolAnsweredEvent", description = "A caller has approved, denied or answered a call.")
    record ToolAnswered(
            @Override String turn,
            long at,
            String toolUseId,
            @Nullable String by,
            @Nullable Boolean approve,
            @Nullable String reason)
            implements Event {
        @Override
        public String type() {
            return "tool.answered";
        }

        @Override
        public Optional<Event> forBrowser() {
            return Optional.of(new ToolAnswered(turn, at, toolUseId, null, approve, null));
        }
    }

    @Schema(name = "ToolCompletedEvent", description = "A call has its one result.")
    record ToolCompleted(
            @Override String turn,
            long at,
            String toolUseId,
            String name,
            @Nullable RawJson content,
            boolean isError,
            CallOutcome outcome,
            boolean client)
            implements Event {
        @Override
        public String type() {
            return "tool.completed";
        }

        @Override
        public Optional<Event> forBrowser() {
            return Optional.of(
                    client ? this : new ToolCompleted(turn, at, toolUseId, name, null, isError, outcome, false));
        }
    }

    @Schema(name = "ToolReportedEvent", description = "An approver has reported on a call of unknown outcome.")
    record ToolReported(
            @Override String turn,
            long at,
            String toolUseId,
            String name,
            @Nullable String by,
            @Nullable String content,
            CallOutcome outcome)
            implements Event {
        @Override
        public String type() {
            return "tool.reported";
        }

        @Override
        public Optional<Event> forBrowser() {
            return Optional.of(new ToolReported(turn, at, toolUseId, name, null, null, outcome));
        }
    }

    @Schema(name = "ContextCompactedEvent", description = "A summary has taken the place of older messages.")
    record ContextCompacted(
            @Override String turn, long at, @Nullable String summary, Usage usage) implements Event {
        @Override
        public String type() {
            return "context.compacted";
        }

        @Override
        public Optional<Event> forBrowser() {
            return Optional.of(new ContextCompacted(turn, at, null, usage));
        }
    }

    /** Without {@code paths}, the repair went through the whole context. */
    @Schema(name = "ContextRepairedEvent", description = "A repair has changed what the model sees.")
    record ContextRepaired(
            @Override String turn,
            long at,
            Repair repair,
            @Nullable List<String> paths) implements Event {
        @Override
        public String type() {
            return "context.repaired";
        }
    }

    @Schema(name = "TurnStoppedEvent", description = "The turn waits or has ended.")
    record TurnStopped(
            @Override String turn, long at, @JsonUnwrapped Turn state) implements Event {
        @Override
        public String type() {
            return "turn." + state.status().word();
        }

        @Override
        public Optional<Event> forBrowser() {
            return Optional.of(new TurnStopped(turn, at, state.forBrowser()));
        }
    }
}
