package dev.roundtrip.conversation;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.roundtrip.json.RawJson;
import org.eclipse.microprofile.openapi.annotations.media.Schema;

/** One element of the API's {@code messages}. Its content is always an array of blocks. */
public record Message(Role role, @Schema(ref = "Content") RawJson content) {
    public enum Role {
        @JsonProperty("user")
        USER,
        @JsonProperty("assistant")
        ASSISTANT
    }
}
