package dev.roundtrip.tool.http;

import jakarta.ws.rs.client.Entity;
import java.net.URI;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A request to a tool or a policy service, with its templates filled in. */
public record OutgoingRequest(
        String method,
        URI uri,
        Map<String, String> headers,
        @Nullable Entity<byte[]> body) {}
