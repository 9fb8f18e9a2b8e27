package dev.roundtrip.api.agui;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.api.body.AnswersRequest;
import dev.roundtrip.api.body.UserCredentials;
import dev.roundtrip.api.body.Vars;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** The body of a run. The protocol asks that unknown fields be ignored. */
@Schema(description = "As AG-UI defines it. Other fields are ignored.", additionalProperties = Schema.True.class)
@JsonIgnoreProperties(ignoreUnknown = true)
@JsonNaming(PropertyNamingStrategies.LowerCamelCaseStrategy.class)
record RunAgentInput(
        @Schema(ref = "SessionId") String threadId,
        String runId,
        @Schema(ref = "JsonObjects") List<ObjectNode> messages,
        @Schema(ref = "JsonObjects") @Nullable List<ResumeEntry> resume,

        @Schema(description = "May hold `vars` and `credentials`.") @Nullable
        JsonNode forwardedProps) {

    /** The fields that every message must have. */
    @JsonIgnoreProperties(ignoreUnknown = true)
    record MessageHead(String id, String role) {}

    @JsonIgnoreProperties(ignoreUnknown = true)
    @JsonNaming(PropertyNamingStrategies.LowerCamelCaseStrategy.class)
    record ResumeEntry(
            String interruptId,
            @Schema(enumeration = {"resolved", "cancelled"}) String status,
            @Nullable JsonNode payload) {}

    /** Unknown fields are refused here, since an approver who edits the arguments must not have the original ones run. */
    record ApprovalPayload(
            boolean approved,

            @Schema(maxLength = AnswersRequest.MAX_REASON) @Nullable
            String reason) {}

    @JsonIgnoreProperties(ignoreUnknown = true)
    record ForwardedProps(@Nullable Vars vars, @Nullable UserCredentials credentials) {}
}
