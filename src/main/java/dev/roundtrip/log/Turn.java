package dev.roundtrip.log;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.roundtrip.conversation.Repair;
import dev.roundtrip.conversation.ToolCall;
import dev.roundtrip.conversation.Usage;
import dev.roundtrip.json.RawJson;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** A turn as callers see it. */
public record Turn(
        String id,
        String session,
        Status status,
        @Nullable String stopReason,
        @Nullable RawJson stopDetails,
        @Schema(description = "The final answer only.") String text,
        @Nullable RawJson output,
        List<Pending> pending,
        List<Unknown> unknownCalls,
        List<Repair> repairs,
        @Nullable String model,
        String agentVersion,
        int modelCalls,
        int toolCalls,
        Usage usage,
        @Nullable BigDecimal cost,
        @Nullable Failure error,
        @Schema(format = "date-time") String createdAt) {

    public Turn {
        pending = List.copyOf(pending);
        // A waiting turn is stored in the log, and format 1 began without these lists.
        unknownCalls = unknownCalls == null ? List.of() : unknownCalls;
        repairs = repairs == null ? List.of() : repairs;
    }

    public enum Status {
        QUEUED,
        RUNNING,
        WAITING,
        COMPLETED,
        INCOMPLETE,
        CANCELLED,
        FAILED;

        private final String word = name().toLowerCase(Locale.ROOT);

        @JsonValue
        public String word() {
            return word;
        }

        /** Whether the turn will do no more unless someone answers it. */
        public boolean isAtRest() {
            return this != QUEUED && this != RUNNING;
        }

        public boolean isFinal() {
            return isAtRest() && this != WAITING;
        }
    }

    public enum Needs {
        RESULT,
        APPROVAL;

        @JsonValue
        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * A call that waits for an answer.
     *
     * @param afterUnknown the ids of earlier calls whose effect it might repeat
     * @param client it is the caller's to run
     */
    @Schema(name = "PendingCall")
    public record Pending(
            String toolUseId,
            String name,
            @Nullable RawJson input,
            Needs needs,
            @Nullable String reason,
            List<String> afterUnknown,
            boolean client) {
        public Pending {
            afterUnknown = afterUnknown == null ? List.of() : afterUnknown;
        }

        static Pending of(ToolCall call, Entry.ToolAsked asked, boolean client) {
            Entry.RepeatRisk risk = asked.risk();
            String reason = risk == null
                    ? asked.reason()
                    : risk.question() + (asked.reason() == null ? "" : " " + asked.reason());
            return new Pending(
                    call.id(),
                    call.name(),
                    call.input(),
                    asked.needs(),
                    reason,
                    risk == null ? List.of() : risk.afterUnknown(),
                    client);
        }
    }

    /** A call that may or may not have taken effect. */
    @Schema(name = "UnknownCall")
    public record Unknown(
            String toolUseId, String name, @Nullable RawJson input) {}

    @Schema(name = "TurnError")
    public record Failure(
            String code,
            String detail,
            boolean retryable,
            @Nullable String requestId) {}

    /** Without the inputs of server-side tools, or the guards' reasons. */
    public Turn forBrowser() {
        List<Pending> visible = pending.stream()
                .map(call -> call.client()
                        ? call
                        : new Pending(
                                call.toolUseId(), call.name(), null, call.needs(), null, call.afterUnknown(), false))
                .toList();
        Failure cause = error == null
                ? null
                : new Failure(error.code(), "The turn failed.", error.retryable(), error.requestId());
        List<Unknown> unknown = unknownCalls.stream()
                .map(call -> new Unknown(call.toolUseId(), call.name(), null))
                .toList();
        return with(visible, unknown, cause);
    }

    /** Without the unknown calls that an approver has reported on. */
    Turn withoutReported(Predicate<String> isReported) {
        return unknownCalls.isEmpty()
                ? this
                : with(
                        pending,
                        unknownCalls.stream()
                                .filter(call -> !isReported.test(call.toolUseId()))
                                .toList(),
                        error);
    }

    private Turn with(List<Pending> visible, List<Unknown> unknown, @Nullable Failure cause) {
        return new Turn(
                id,
                session,
                status,
                stopReason,
                stopDetails,
                text,
                output,
                visible,
                unknown,
                repairs,
                model,
                agentVersion,
                modelCalls,
                toolCalls,
                usage,
                cost,
                cause,
                createdAt);
    }
}
