package dev.roundtrip.tool.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.outbound.HttpClients;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import reactor.core.publisher.Mono;

/**
 * An MCP server, in whichever revision of the protocol it speaks at the moment. Tools and results are JSON as it sent
 * them. This is the only place that sends a call again, and it does so only if the call provably reached no tool.
 */
final class McpLink {
    private static final Duration LONGEST_PATIENCE = Duration.ofSeconds(3);

    private final Duration patience;
    private final Handshake handshake;
    private final Connections connections;
    /** By name, the tools that have come to want other arguments repeated in headers. */
    private final Map<String, JsonNode> relisted = new ConcurrentHashMap<>();

    private volatile boolean listedStateless;

    /** @param timeout of a listing or a call. A request that only tests the server is given a part of it */
    McpLink(URI uri, Duration connectTimeout, Duration timeout) {
        Duration part = timeout.dividedBy(3);
        patience = part.compareTo(LONGEST_PATIENCE) < 0 ? part : LONGEST_PATIENCE;
        handshake = new Handshake(HttpClients.forMcp(connectTimeout), uri, patience);
        connections = new Connections(handshake);
    }

    /** Lists the tools. After a failure the next attempt starts with {@code initialize}, which some servers need. */
    Mono<List<JsonNode>> tools(McpCaller caller) {
        return connections.use(caller, (connection, discard) -> {
            listedStateless = connection.isStateless();
            Runnable startOver = () -> {
                handshake.preferInitialize();
                discard.run();
            };
            return Abandonment.watch(new ToolListing(connection, caller).all(), startOver)
                    .doOnError(failure -> startOver.run());
        });
    }

    /** Throws {@link IllegalArgumentException} if the protocol forbids calling a tool that was listed. */
    void requireCallable(JsonNode tool) {
        if (listedStateless) {
            var unused = StatelessRevision.headerAnnotations(tool);
        }
    }

    /** A server that changes its revision may also want new headers, so there can be two refusals to get past. */
    Mono<JsonNode> call(JsonNode tool, JsonNode arguments, McpCaller caller) {
        Mono<JsonNode> attempt =
                Mono.defer(() -> attempt(relisted.getOrDefault(tool.path("name").asText(), tool), arguments, caller));
        return attempt.onErrorResume(
                        failure -> failure instanceof TurnedAway refusal && !refusal.answer.saysHeadersMismatch(),
                        refusal -> attempt)
                .onErrorResume(
                        failure -> failure instanceof TurnedAway refusal && refusal.answer.saysHeadersMismatch(),
                        refusal -> relist(tool, caller).then(attempt))
                .onErrorMap(TurnedAway.class, refusal -> refusal.answer);
    }

    private Mono<JsonNode> attempt(JsonNode tool, JsonNode arguments, McpCaller caller) {
        return connections.use(caller, (connection, discard) -> {
            Mono<JsonNode> result = new ToolRun(connection, tool, arguments, caller).result();
            if (connection.isStateless()) {
                // A server that has gone back to an older revision may hang or crash. A new probe loses no state.
                result = Abandonment.watch(result, discard).doOnError(IOException.class, broken -> discard.run());
            }
            return result.onErrorResume(
                    ErrorAnswer.class,
                    answer -> provesUnread(answer, connection, discard, caller)
                            .doOnNext(unread -> caller.onSent().accept(!unread))
                            .flatMap(unread -> Mono.error(unread ? new TurnedAway(answer) : answer)));
        });
    }

    /**
     * Many servers report a lost session or a change of revision in words of their own, under a status that a tool's
     * failure can have too. So a harmless request follows. If that is refused as well, the connection is of no more
     * use. If it is refused in the very same way, the refusal comes from a check that stands before every tool.
     */
    private Mono<Boolean> provesUnread(ErrorAnswer answer, Connection connection, Runnable discard, McpCaller caller) {
        boolean inSession = connection.sessionId() != null;
        boolean definedByProtocol = connection.isStateless()
                ? answer.saysRevisionUnsupported() || answer.saysHeadersMismatch()
                : inSession && answer.saysSessionEnded();
        if (definedByProtocol) {
            discard.run();
            return Mono.just(true);
        } else if (answer.saysBusy() || (answer.saysLoginRefused() && !inSession)) {
            return Mono.just(false);
        }
        return new ToolListing(connection, caller)
                .firstPage()
                .thenReturn(false)
                .onErrorResume(ErrorAnswer.class, control -> {
                    boolean same = answer.isSameAs(control);
                    // A caller may be allowed to call tools but not to list them.
                    if (same || !(control.saysBusy() || control.saysLoginRefused())) {
                        discard.run();
                    }
                    return Mono.just(same && answer.mayBeRefusal());
                })
                .timeout(patience)
                .onErrorReturn(false);
    }

    private Mono<Void> relist(JsonNode tool, McpCaller caller) {
        return connections
                .use(caller, (connection, discard) -> new ToolListing(connection, caller).all())
                .flatMapIterable(tools -> tools)
                .filter(listed -> listed.path("name").equals(tool.path("name")))
                .doOnNext(listed -> relisted.put(listed.path("name").asText(), listed))
                .then();
    }

    /** The call reached no tool. */
    private static final class TurnedAway extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final ErrorAnswer answer;

        TurnedAway(ErrorAnswer answer) {
            super(null, null, false, false);
            this.answer = answer;
        }
    }
}
