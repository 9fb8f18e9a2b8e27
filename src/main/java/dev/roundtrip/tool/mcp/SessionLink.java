package dev.roundtrip.tool.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Scheduler;
import io.modelcontextprotocol.client.McpAsyncClient;
import io.modelcontextprotocol.client.McpClient;
import io.modelcontextprotocol.json.schema.JsonSchemaValidator;
import io.modelcontextprotocol.json.schema.jackson2.DefaultJsonSchemaValidator;
import io.modelcontextprotocol.spec.McpSchema;
import java.net.URI;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.util.retry.Retry;

/** The revisions with {@code initialize}. A session can hold state and a login, so each caller has its own. */
final class SessionLink implements McpLink {
    private static final int MAX_SESSIONS = 10_000;
    private static final Duration IDLE = Duration.ofMinutes(10);
    private static final Duration HANDSHAKE_TIMEOUT = Duration.ofSeconds(30);
    private static final JsonSchemaValidator VALIDATOR = new DefaultJsonSchemaValidator();

    private final URI uri;
    private final HttpClient http;
    private final Cache<String, Session> sessions = Caffeine.newBuilder()
            .maximumSize(MAX_SESSIONS)
            .expireAfterAccess(IDLE)
            .scheduler(Scheduler.systemScheduler())
            .<String, Session>removalListener((identity, session, cause) -> {
                if (session != null) {
                    session.release();
                }
            })
            .build();

    SessionLink(URI uri, Duration connectTimeout) {
        this.uri = uri;
        http = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .connectTimeout(connectTimeout)
                .executor(Sdk.oneThread())
                .build();
    }

    Mono<?> probe(McpCaller caller) {
        return inSession(caller, Mono::just);
    }

    @Override
    public Mono<List<JsonNode>> tools(McpCaller caller) {
        return inSession(
                caller,
                client -> client.getServerCapabilities().tools() == null
                        ? Mono.just(List.of())
                        : pages(client)
                                .flatMapIterable(McpSchema.ListToolsResult::tools)
                                .map(Sdk::tree)
                                .collectList());
    }

    /** The SDK would follow cursors without end. */
    private static Flux<McpSchema.ListToolsResult> pages(McpAsyncClient client) {
        var count = new AtomicInteger();
        return client.listTools(McpSchema.FIRST_PAGE).expand(page -> {
            if (page.nextCursor() == null || page.nextCursor().isEmpty()) {
                return Mono.empty();
            }
            return count.incrementAndGet() < Sdk.MAX_PAGES
                    ? client.listTools(page.nextCursor())
                    : Mono.error(new IllegalStateException("The list of tools has too many pages"));
        });
    }

    @Override
    public Mono<JsonNode> call(JsonNode tool, JsonNode arguments, McpCaller caller) {
        var request = McpSchema.CallToolRequest.builder(tool.path("name").asText())
                .arguments(Sdk.arguments(arguments))
                .build();
        return inSession(caller, client -> client.callTool(request)).map(Sdk::tree);
    }

    /** A request that the server turns away for its session did not run, so it is sent once more in a new one. */
    private <T> Mono<T> inSession(McpCaller caller, Function<McpAsyncClient, Mono<T>> request) {
        return Mono.defer(() -> {
                    Session session = sessions.asMap()
                            .compute(
                                    caller.identity(),
                                    (identity, known) -> (known == null ? new Session(caller) : known).retained());
                    Runnable forget = () -> sessions.asMap().remove(caller.identity(), session);
                    Sinks.Empty<Void> over = Sinks.empty();
                    return session.ready
                            .doOnError(failure -> forget.run())
                            .then(Mono.defer(() -> request.apply(session.client)))
                            .doOnError(SessionTransport.SessionGone.class, gone -> forget.run())
                            .contextWrite(new SessionTransport.Errand(caller, over.asMono())::addTo)
                            .doFinally(signal -> {
                                over.tryEmitEmpty();
                                session.release();
                            });
                })
                .retryWhen(Retry.max(1)
                        .filter(SessionTransport.SessionGone.class::isInstance)
                        .onRetryExhaustedThrow((retry, last) -> last.failure()));
    }

    /** It ends once it has left the cache and no request is using it. */
    private final class Session {
        private final McpAsyncClient client;
        private final Mono<?> ready;
        private final AtomicInteger users = new AtomicInteger(1);

        Session(McpCaller caller) {
            client = McpClient.async(new SessionTransport(http, uri, caller))
                    .clientInfo(McpSchema.Implementation.builder(Sdk.CLIENT_NAME, Sdk.CLIENT_VERSION)
                            .build())
                    .jsonSchemaValidator(VALIDATOR)
                    .requestTimeout(Sdk.NO_TIMEOUT)
                    .initializationTimeout(HANDSHAKE_TIMEOUT)
                    .build();
            // The handshake serves every call that waits for it, so it outlives the one that began it.
            ready = client.initialize()
                    .contextWrite(context -> context.delete(SessionTransport.Errand.class))
                    .cache();
        }

        Session retained() {
            users.incrementAndGet();
            return this;
        }

        void release() {
            if (users.decrementAndGet() == 0) {
                client.closeGracefully().onErrorComplete().subscribe();
            }
        }
    }
}
