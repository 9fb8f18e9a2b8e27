package dev.roundtrip.tool.mcp;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.Json;
import dev.roundtrip.tool.CallFailure;
import io.modelcontextprotocol.spec.ProtocolVersions;
import java.net.URI;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import reactor.core.Exceptions;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Finds the revision that a server speaks, and its address after redirects. */
final class Handshake {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final int MAX_REDIRECTS = 5;
    private static final Set<String> SESSION_REVISIONS = Set.of(
            ProtocolVersions.MCP_2024_11_05,
            ProtocolVersions.MCP_2025_03_26,
            ProtocolVersions.MCP_2025_06_18,
            ProtocolVersions.MCP_2025_11_25);

    private final HttpClient http;
    private final URI configured;
    private final Duration headStart;
    /** Some older servers crash on the probe, so once it has failed it is sent only if {@code initialize} fails. */
    private volatile boolean initializeFirst;

    /** @param headStart how long the probe may go unanswered before {@code initialize} is sent too */
    Handshake(HttpClient http, URI configured, Duration headStart) {
        this.http = http;
        this.configured = configured;
        this.headStart = headStart;
    }

    static ObjectNode clientInfo() {
        return Json.object().put("name", "roundtrip").put("version", "1");
    }

    Mono<Connection> connect(McpCaller caller) {
        Mono<Connection> probe = redirected(configured, uri -> probe(uri, caller), MAX_REDIRECTS);
        Mono<Connection> initialize = redirected(configured, uri -> initialize(uri, caller), MAX_REDIRECTS);
        return Mono.defer(() -> initializeFirst ? Mono.just(true) : answersAsOlderServer(caller))
                .flatMap(older -> older ? initializeOrElse(initialize, probe) : race(probe, initialize))
                .doOnNext(connection -> initializeFirst = !connection.isStateless())
                .timeout(TIMEOUT)
                .doOnError(TimeoutException.class, silence -> initializeFirst = false);
    }

    void preferInitialize() {
        initializeFirst = true;
    }

    /**
     * An older server without sessions lets the probe in, and some then fail until they are restarted. A ping is safe
     * with them all, and their result lacks the type that the stateless revision gives to each.
     */
    private Mono<Boolean> answersAsOlderServer(McpCaller caller) {
        return redirected(configured, uri -> stateless(uri).ask("ping", Json.object(), caller), MAX_REDIRECTS)
                .map(pong -> !pong.has("resultType"))
                .timeout(headStart)
                .onErrorReturn(false);
    }

    /** An older server may never answer the probe, and a newer one may only be slow, so the probe is not given up. */
    private Mono<Connection> race(Mono<Connection> probe, Mono<Connection> initialize) {
        Sinks.Empty<Void> probeFailed = Sinks.empty();
        return Mono.firstWithValue(
                        probe.doOnError(failure -> {
                            if (mayBeAboutRevision(failure)) {
                                preferInitialize();
                            }
                            probeFailed.tryEmitEmpty();
                        }),
                        probeFailed.asMono().take(headStart).then(initialize))
                .onErrorMap(both -> {
                    var failures = Exceptions.unwrapMultiple(both.getCause());
                    return clearer(failures.get(0), failures.get(1));
                });
    }

    private static Mono<Connection> initializeOrElse(Mono<Connection> initialize, Mono<Connection> probe) {
        return initialize.onErrorResume(
                Handshake::mayBeAboutRevision, refused -> probe.onErrorMap(failure -> clearer(failure, refused)));
    }

    private static boolean mayBeAboutRevision(Throwable failure) {
        return failure instanceof ErrorAnswer answer
                ? !answer.saysLoginRefused()
                : !RpcExchange.neverConnected(failure);
    }

    private static Throwable clearer(Throwable ofProbe, Throwable ofInitialize) {
        return ofInitialize instanceof ErrorAnswer answer && answer.saysRevisionUnsupported() ? ofProbe : ofInitialize;
    }

    /** Some older servers answer a request that they do not know with an empty result. */
    private Mono<Connection> probe(URI uri, McpCaller caller) {
        Connection connection = stateless(uri);
        return connection
                .ask("server/discover", Json.object(), caller)
                .filter(server -> server.path("supportedVersions")
                        .valueStream()
                        .anyMatch(revision -> revision.asText().equals(StatelessRevision.NAME)))
                .map(server -> connection)
                .switchIfEmpty(Mono.error(Handshake::noCommonRevision));
    }

    private Connection stateless(URI uri) {
        return new Connection(http, uri, StatelessRevision.NAME, null, Json.object());
    }

    private Mono<Connection> initialize(URI uri, McpCaller caller) {
        ObjectNode params = Json.object()
                .put("protocolVersion", ProtocolVersions.MCP_2025_11_25)
                .<ObjectNode>set("capabilities", Json.object())
                .set("clientInfo", clientInfo());
        var exchange = new RpcExchange(
                new Connection(http, uri, null, null, Json.object()),
                caller.unwatched(),
                "initialize",
                params,
                Map.of());
        return exchange.result()
                .filter(server -> SESSION_REVISIONS.contains(
                        server.path("protocolVersion").asText()))
                .switchIfEmpty(Mono.error(Handshake::noCommonRevision))
                .map(server -> exchange.connection()
                        .agreedOn(server.path("protocolVersion").asText(), server.path("capabilities")))
                .delayUntil(connection -> connection.announce("notifications/initialized", Json.object(), caller));
    }

    /** The headers hold credentials, so they go to no other origin. */
    private <T> Mono<T> redirected(URI uri, Function<URI, Mono<T>> request, int redirectsLeft) {
        return Mono.defer(() -> request.apply(uri)).onErrorResume(ErrorAnswer.class, answer -> {
            URI target = answer.location;
            if (target == null || !answer.asksToRepeatElsewhere() || !isSameOrigin(target)) {
                return Mono.error(answer);
            }
            return redirectsLeft == 0
                    ? Mono.error(new CallFailure("it redirects more than " + MAX_REDIRECTS + " times"))
                    : redirected(target, request, redirectsLeft - 1);
        });
    }

    private boolean isSameOrigin(URI target) {
        return configured.getScheme().equalsIgnoreCase(target.getScheme())
                && String.valueOf(configured.getHost()).equalsIgnoreCase(target.getHost())
                && port(configured) == port(target);
    }

    private static int port(URI uri) {
        int usual = uri.getScheme().equalsIgnoreCase("https") ? 443 : 80;
        return uri.getPort() < 0 ? usual : uri.getPort();
    }

    private static CallFailure noCommonRevision() {
        return new CallFailure("it speaks no revision of MCP that Roundtrip knows");
    }
}
