package dev.roundtrip.api.body;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.roundtrip.conversation.Message;
import dev.roundtrip.transcript.check.Imports;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

@Schema(name = "NewSession", additionalProperties = Schema.False.class)
public record SessionRequest(
        @Schema(ref = "SessionId") @Nullable String id,
        String agent,
        @Nullable Vars vars,

        @Schema(ref = "Messages", description = "A history to go on from.") @Nullable
        ImportedHistory messages)
        implements JsonBody {

    record ImportedHistory(List<Message> checked) {
        @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
        static ImportedHistory of(ArrayNode given) {
            return new ImportedHistory(given.isEmpty() ? List.of() : Imports.messages(given));
        }
    }

    public List<Message> history() {
        return messages == null ? List.of() : messages.checked();
    }
}
