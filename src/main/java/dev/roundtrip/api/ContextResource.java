package dev.roundtrip.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.roundtrip.conversation.Message;
import dev.roundtrip.json.RawJson;
import dev.roundtrip.log.SessionKey;
import dev.roundtrip.log.SessionState;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.security.Scope;
import dev.roundtrip.store.Session;
import dev.roundtrip.stream.EventId;
import dev.roundtrip.stream.EventReader;
import dev.roundtrip.tool.catalog.Agents;
import dev.roundtrip.tool.catalog.Toolbox;
import dev.roundtrip.transcript.TranscriptReader;
import dev.roundtrip.transcript.check.TranscriptCheck;
import io.smallrye.mutiny.Uni;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.util.List;
import java.util.function.Supplier;
import org.jboss.resteasy.reactive.RestPath;
import org.jspecify.annotations.Nullable;

/** Shows a session's context, and checks anyone's. */
@Path("/v1")
public class ContextResource {
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Messages(@Nullable RawJson system, @Nullable RawJson tools, List<Message> messages) {
        static Messages of(SessionState state, boolean withPrompt) {
            return new Messages(
                    withPrompt ? state.prompt().system() : null,
                    withPrompt ? state.promptAsSent().tools() : null,
                    state.asSent(state.context().messages()));
        }
    }

    private final SessionAccess sessions;
    private final Agents agents;

    ContextResource(SessionAccess sessions, Agents agents) {
        this.agents = agents;
        this.sessions = sessions;
    }

    @GET
    @Path("/sessions/{id}/messages")
    @QueryParameters({"before", "prompt"})
    public Uni<Response> messages(@RestPath String id, RoutingContext http) {
        Exchange exchange = Exchange.of(http);
        SessionKey key = exchange.sessionOfService(id, Scope.READ);
        String before = exchange.parameter("before");
        boolean withPrompt = flag(exchange, "prompt");
        return sessions.read(
                exchange,
                key,
                session -> (before == null ? Uni.createFrom().item(session.state()) : stateBefore(session, before))
                        .map(state -> Responses.ok(Messages.of(state, withPrompt))));
    }

    @GET
    @Path("/sessions/{id}/transcript")
    @QueryParameters({"cursor", "limit"})
    public Uni<Response> transcript(@RestPath String id, RoutingContext http) {
        Exchange exchange = Exchange.of(http);
        SessionKey key = exchange.sessionOfService(id, Scope.READ);
        int limit = Requests.limit(exchange.parameter("limit"), 50, 500);
        return sessions.read(
                exchange,
                key,
                session -> TranscriptReader.page(session, exchange.parameter("cursor"), limit, compactAt(session))
                        .map(page -> reply(exchange, page, page::text)));
    }

    @POST
    @Path("/transcripts/check")
    public Uni<Response> check(RoutingContext http) {
        Exchange exchange = Exchange.of(http);
        exchange.caller().require(Scope.READ);
        return Body.read(http, json -> {
            TranscriptCheck report = TranscriptCheck.of(json);
            return reply(exchange, report, report::text);
        });
    }

    private static Uni<SessionState> stateBefore(Session session, String event) {
        EventId id = EventId.parse(event);
        if (id.position() < 2 || id.offset() > 0) {
            throw Problem.invalid(
                    "invalid_event_id", "`before` must be the id of one of the session's events, other than a delta.");
        }
        return EventReader.requireKnown(session, id)
                .chain(() -> session.entries(0, id.position() - 1)
                        .collect()
                        .in(() -> new SessionState(session.key()), SessionState::apply));
    }

    /** Null where the API compacts, or the agent is gone. */
    private @Nullable Long compactAt(Session session) {
        Toolbox toolbox = agents.find(session.state().created().agent());
        return toolbox == null || toolbox.agent().compactAt() == Long.MAX_VALUE
                ? null
                : toolbox.agent().compactAt();
    }

    private static boolean flag(Exchange exchange, String name) {
        String value = exchange.parameter(name);
        if (value != null && !value.equals("true") && !value.equals("false")) {
            throw Problem.invalid("invalid_parameter", "`" + name + "` must be true or false.");
        }
        return "true".equals(value);
    }

    /** Some clients accept JSON and plain text by default, and expect JSON. */
    private static Response reply(Exchange exchange, Object json, Supplier<String> text) {
        return exchange.accepts(MediaType.TEXT_PLAIN) && !exchange.accepts(MediaType.APPLICATION_JSON)
                ? Response.ok(text.get().getBytes(UTF_8), MediaType.TEXT_PLAIN_TYPE.withCharset("utf-8"))
                        .build()
                : Responses.ok(json);
    }
}
