package dev.roundtrip.api.body;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.util.StdConverter;
import dev.roundtrip.conversation.UserContent;
import dev.roundtrip.service.Answer;
import java.util.HashSet;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

@Schema(name = "Answers", additionalProperties = Schema.False.class)
public record AnswersRequest(
        @Schema(type = SchemaType.ARRAY, implementation = AnswersRequest.AnswerFields.class, minItems = 1)
        @JsonDeserialize(contentConverter = AnswersRequest.ToAnswer.class)
        List<Answer> answers,

        @Nullable UserCredentials credentials)
        implements JsonBody {
    public static final int MAX_REASON = 2000;

    public AnswersRequest {
        if (answers.isEmpty()) {
            throw new BadField("answers", "wrong_type", "must be an array of at least one answer.");
        }
        var ids = new HashSet<String>();
        for (Answer answer : answers) {
            if (!ids.add(answer.toolUseId())) {
                throw new BadField("answers", "repeated_answer", "names " + answer.toolUseId() + " twice.");
            }
        }
    }

    @Schema(
            name = "Answer",
            description = "Either `approve` with an optional `reason`, or `content` with an optional `is_error`. For a"
                    + " call whose outcome is unknown, `content` is an approver's report of what really happened.",
            additionalProperties = Schema.False.class)
    record AnswerFields(
            String toolUseId,
            @Nullable Boolean approve,
            @Schema(maxLength = MAX_REASON) @Nullable String reason,

            @Schema(description = "Text, an array of content blocks, or any other JSON.") @Nullable
            JsonNode content,

            @Nullable Boolean isError) {}

    static final class ToAnswer extends StdConverter<AnswerFields, Answer> {
        @Override
        public Answer convert(AnswerFields given) {
            JsonNode content = given.content == null || given.content.isNull() ? null : given.content;
            if (given.approve != null) {
                if (content != null || given.isError != null) {
                    throw new BadField(
                            content != null ? "content" : "is_error", "unknown_field", "cannot go with `approve`.");
                }
                return new Answer.Approval(given.toolUseId, given.approve, given.reason);
            }
            if (given.reason != null) {
                throw new BadField("reason", "unknown_field", "goes only with `approve`.");
            }
            if (content == null) {
                throw new BadField("content", "missing_field", "is required.");
            }
            boolean isError = Boolean.TRUE.equals(given.isError);
            return new Answer.CallResult(given.toolUseId, UserContent.result(content, isError), isError);
        }
    }
}
