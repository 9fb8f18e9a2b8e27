package dev.roundtrip.api;

import dev.roundtrip.stream.EventId;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jboss.resteasy.reactive.RestHeader;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** The last event that a caller has seen. */
public record Resumption(
        @Parameter(description = "Events begin after this one.") @RestHeader("Last-Event-ID") @Nullable
        String lastEventId,

        @Parameter(description = "As `Last-Event-ID`, which wins over it.") @RestQuery @Nullable
        String after) {

    /** The header wins, since an {@code EventSource} that reconnects sends it with the URL that it began with. */
    EventId place() {
        String id = lastEventId == null ? after : lastEventId;
        return id == null ? EventId.START : EventId.parse(id);
    }
}
