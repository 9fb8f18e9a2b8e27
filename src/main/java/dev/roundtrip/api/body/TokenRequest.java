package dev.roundtrip.api.body;

import java.time.Duration;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

@Schema(name = "NewBrowserToken", additionalProperties = Schema.False.class)
public record TokenRequest(
        @Schema(minimum = "1", maximum = "" + LONGEST, defaultValue = "" + USUAL, description = "In seconds.") @Nullable
        Integer expiresIn)
        implements JsonBody {
    private static final int USUAL = 900;
    private static final int LONGEST = 86_400;

    public TokenRequest {
        if (expiresIn != null && (expiresIn < 1 || expiresIn > LONGEST)) {
            throw new BadField("expires_in", "wrong_type", "must be a number of seconds from 1 to " + LONGEST + ".");
        }
    }

    public Duration life() {
        return Duration.ofSeconds(expiresIn == null ? USUAL : expiresIn);
    }
}
