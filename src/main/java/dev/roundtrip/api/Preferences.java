package dev.roundtrip.api;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jboss.resteasy.reactive.RestHeader;

/** The {@code Prefer} header of RFC 7240. */
public record Preferences(
        @Parameter(
                description = "`respond-async` answers at once; `wait=N` waits at most N seconds, up to an hour.",
                schema = @Schema(type = SchemaType.STRING, implementation = String.class))
        @RestHeader("Prefer")
        List<String> prefer) {
    static final long LONGEST_WAIT_MILLIS = 3_600_000;

    private static final Pattern WAIT = Pattern.compile("(?:^|[,;\\s])wait\\s*=\\s*\"?(\\d{1,9})");

    boolean async() {
        return all().contains("respond-async");
    }

    long waitMillis(long otherwise) {
        Matcher wait = WAIT.matcher(all());
        return wait.find() ? Math.min(1000 * Long.parseLong(wait.group(1)), LONGEST_WAIT_MILLIS) : otherwise;
    }

    private String all() {
        return String.join(",", prefer).toLowerCase(Locale.ROOT);
    }
}
