package dev.roundtrip.tool.catalog;

import dev.roundtrip.outbound.HttpClients;
import dev.roundtrip.runtime.EventLoop;
import dev.roundtrip.tool.guard.PolicyService;
import dev.roundtrip.tool.http.ToolClient;
import dev.roundtrip.tool.http.WatchedCall;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;

/** What the tools and guards of all agents share to make their calls. */
public record ToolClients(EventLoop loop, Duration connectTimeout, ToolClient http, PolicyService policy) {
    public static ToolClients of(EventLoop loop, Duration connectTimeout, int maxConnections) {
        // A tool's result is inflated by WatchedCall. A policy's answer that is cut short is no JSON, and so denies.
        var http = WatchedCall.hooked(HttpClients.forTools(connectTimeout, maxConnections, false));
        var policy = WatchedCall.hooked(HttpClients.forTools(connectTimeout, maxConnections, true));
        return new ToolClients(loop, connectTimeout, http.build(ToolClient.class), PolicyService.of(policy));
    }

    /** Every REST client is {@link Closeable}, whatever its interface. */
    public void close() throws IOException {
        ((Closeable) http).close();
        ((Closeable) policy).close();
    }
}
