package dev.roundtrip.api.body;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.conversation.UserContent;
import dev.roundtrip.json.AnswerSchema;
import dev.roundtrip.json.RawJson;
import dev.roundtrip.log.Entry;
import dev.roundtrip.service.NewTurn;
import java.util.Locale;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

@Schema(name = "NewTurn", additionalProperties = Schema.False.class)
public record TurnRequest(
        @Schema(description = "Required when this turn creates the session.") @Nullable
        String agent,

        @Schema(ref = "Content") MessageBlocks message,
        @Nullable Vars vars,
        @Nullable UserCredentials credentials,

        @Schema(
                enumeration = {"queue", "reject", "interrupt"},
                defaultValue = "queue")
        @Nullable
        String onBusy,

        @Schema(ref = "AnyJson", description = "A JSON Schema for the answer.") @Nullable
        OutputSchema outputSchema,

        @Schema(description = "Moves the session to the agent's current prompt and tools.") @Nullable
        Boolean upgrade)
        implements JsonBody {

    /** A user message, as checked content blocks. */
    record MessageBlocks(RawJson blocks) {
        @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
        static MessageBlocks of(JsonNode given) {
            return new MessageBlocks(UserContent.message(given));
        }
    }

    record OutputSchema(JsonNode source) {
        @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
        static OutputSchema of(JsonNode given) {
            BadField.requireSmallObject(given, keyword -> true, "a JSON Schema object");
            try {
                return new OutputSchema(AnswerSchema.of(given).source());
            } catch (IllegalArgumentException e) {
                throw new BadField("invalid_schema", "is no usable JSON Schema: " + e.getMessage());
            }
        }
    }

    public NewTurn toNewTurn(Entry.@Nullable Idempotency idempotency, @Nullable String traceparent) {
        return new NewTurn(
                agent,
                message.blocks(),
                Vars.valuesOf(vars),
                UserCredentials.valuesOf(credentials),
                onBusy == null ? NewTurn.OnBusy.QUEUE : NewTurn.OnBusy.valueOf(onBusy.toUpperCase(Locale.ROOT)),
                outputSchema == null ? null : outputSchema.source(),
                Boolean.TRUE.equals(upgrade),
                idempotency,
                traceparent);
    }
}
