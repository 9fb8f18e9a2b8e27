package dev.roundtrip.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.api.body.BodyBinder;
import dev.roundtrip.api.body.CheckedHistory;
import dev.roundtrip.api.body.JsonBody;
import dev.roundtrip.json.Digest;
import dev.roundtrip.json.Json;
import dev.roundtrip.log.Entry;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.transcript.check.TranscriptCheck;
import io.smallrye.mutiny.Uni;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.ConstrainedTo;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.RuntimeType;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.MultivaluedMap;
import jakarta.ws.rs.ext.Provider;
import java.io.InputStream;
import java.lang.annotation.Annotation;
import java.lang.reflect.Type;
import java.util.Iterator;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jboss.resteasy.reactive.server.spi.ResteasyReactiveResourceInfo;
import org.jboss.resteasy.reactive.server.spi.ServerMessageBodyReader;
import org.jboss.resteasy.reactive.server.spi.ServerRequestContext;
import org.jspecify.annotations.Nullable;

/**
 * Gives a resource its {@link JsonBody}. A message body reader cannot wait, so a filter does the work beforehand: it
 * reads the bytes within the budget of {@link Uploads}, and parses and binds a large body off the event loop.
 */
@Provider
@ConstrainedTo(RuntimeType.SERVER)
@Consumes(MediaType.APPLICATION_JSON)
public class RequestBodies implements ServerMessageBodyReader<JsonBody> {
    static final String IDEMPOTENCY_KEY = "Idempotency-Key";

    private static final String KEY = RequestBodies.class.getName();
    private static final int MAX_KEY_LENGTH = 256;
    private static final int LARGEST_ON_LOOP = 128 << 10;

    /** Has one thread, so that there is one large JSON tree at a time. The thread lives only while it has work. */
    private static final Executor LARGE_BODIES =
            new ThreadPoolExecutor(0, 1, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>());

    private record BoundBody(@Nullable JsonBody value, Entry.@Nullable Idempotency idempotency) {}

    private final RoutingContext currentRequest;

    RequestBodies(RoutingContext currentRequest) {
        this.currentRequest = currentRequest;
    }

    static Uni<Void> read(RoutingContext http, RouteInputs route) {
        String key = route.idempotent() ? http.request().getHeader(IDEMPOTENCY_KEY) : null;
        return Uploads.bodyOf(http)
                .chain(bytes -> {
                    // The subscription lasts as long as the response, and must not keep the bytes.
                    var unread = new AtomicReference<>(bytes);
                    Uni<BoundBody> bound =
                            Uni.createFrom().item(() -> bind(unread.getAndSet(new byte[0]), route.body(), key));
                    return bytes.length <= LARGEST_ON_LOOP ? bound : bound.runSubscriptionOn(LARGE_BODIES);
                })
                .invoke(bound -> http.put(KEY, bound))
                .replaceWithVoid();
    }

    /** The digests of the request's {@code Idempotency-Key} and of its body, if it has such a key. */
    static Entry.@Nullable Idempotency idempotencyOf(RestExchange exchange) {
        return exchange.http().<BoundBody>get(KEY).idempotency();
    }

    private static BoundBody bind(byte[] bytes, @Nullable Class<? extends JsonBody> type, @Nullable String key) {
        JsonNode json = BodyParser.parse(bytes);
        if (type == null) {
            requireEmpty(json);
            return new BoundBody(null, null);
        }
        JsonBody value = type == CheckedHistory.class
                ? new CheckedHistory(TranscriptCheck.of(json))
                : BodyBinder.bind(json, type, "");
        return new BoundBody(value, key == null ? null : idempotency(key, json));
    }

    private static void requireEmpty(JsonNode json) {
        Iterator<String> fields = BodyBinder.bind(json, ObjectNode.class, "").fieldNames();
        if (fields.hasNext()) {
            throw Problem.invalid(
                    "unknown_field", "There is no field `" + fields.next() + "`. This request takes none.");
        }
    }

    /**
     * The digest is stored, and is of the JSON as it was sent, not of the record. Credentials are left out of it: they
     * are secret, and a retry may bring fresher ones.
     */
    private static Entry.Idempotency idempotency(String key, JsonNode body) {
        if (key.isBlank() || key.length() > MAX_KEY_LENGTH) {
            throw Problem.invalid(
                    "invalid_header", "`Idempotency-Key` must be 1 to " + MAX_KEY_LENGTH + " characters.");
        }
        ObjectNode canonical = (ObjectNode) Json.canonical(body);
        return new Entry.Idempotency(Digest.of(key), Digest.of(canonical.without("credentials")));
    }

    /** Quarkus calls this pair of methods. For the plain JAX-RS pair, it would parse annotations on every request. */
    @Override
    public boolean isReadable(Class<?> type, Type generic, ResteasyReactiveResourceInfo route, MediaType media) {
        return JsonBody.class.isAssignableFrom(type);
    }

    @Override
    public @Nullable JsonBody readFrom(
            Class<JsonBody> type, Type generic, MediaType media, ServerRequestContext unused) {
        return currentRequest.<BoundBody>get(KEY).value();
    }

    @Override
    public boolean isReadable(Class<?> type, Type generic, Annotation[] annotations, MediaType media) {
        return JsonBody.class.isAssignableFrom(type);
    }

    @Override
    public @Nullable JsonBody readFrom(
            Class<JsonBody> type,
            Type generic,
            Annotation[] annotations,
            MediaType media,
            MultivaluedMap<String, String> headers,
            InputStream unused) {
        return currentRequest.<BoundBody>get(KEY).value();
    }
}
