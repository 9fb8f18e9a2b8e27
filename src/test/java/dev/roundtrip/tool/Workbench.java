package dev.roundtrip.tool;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.agent.AgentFiles;
import dev.roundtrip.agent.AgentSource;
import dev.roundtrip.conversation.CallOutcome;
import dev.roundtrip.conversation.ToolCall;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.RawJson;
import dev.roundtrip.runtime.EventLoop;
import dev.roundtrip.tool.catalog.Agents;
import dev.roundtrip.tool.catalog.PreparedCall;
import dev.roundtrip.tool.catalog.ToolClients;
import dev.roundtrip.tool.catalog.Toolbox;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Toolboxes as the service builds them, and a server on loopback at {@code ${URL}} for them to call. */
class Workbench implements AfterEachCallback {
    static final String CREDENTIAL = "user-token/42";
    static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);

    final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(2));
    final List<Received> received = new CopyOnWriteArrayList<>();
    final AtomicInteger openConnections = new AtomicInteger();
    final Map<String, String> variables = new HashMap<>();
    final List<JavaTool> beans = new ArrayList<>();
    volatile Consumer<Received> server = call -> call.answer(200, "ok");
    int maxConnections = 1000;
    int maxBytes = 1000;
    int maxMediaBytes = 16 << 20;
    String session = "s1";
    Map<String, String> credentials = Map.of("orders", CREDENTIAL);

    private final HttpServer listener;

    record Received(HttpServerRequest request, String line, MultiMap headers, String body) {
        void answer(int status, String text) {
            request.response().setStatusCode(status).end(text);
        }
    }

    Workbench() {
        listener = vertx.createHttpServer(new HttpServerOptions()
                        .setAcceptBacklog(1000)
                        .setMaxInitialLineLength(16_384)
                        .setHttp2ClearTextEnabled(false))
                .connectionHandler(connection -> {
                    openConnections.incrementAndGet();
                    connection.closeHandler(closed -> openConnections.decrementAndGet());
                })
                .requestHandler(request -> request.body().onSuccess(body -> {
                    var call = new Received(
                            request, request.method() + " " + request.uri(), request.headers(), body.toString());
                    received.add(call);
                    server.accept(call);
                }))
                .listen(0, "127.0.0.1")
                .toCompletionStage()
                .toCompletableFuture()
                .join();
        variables.put("URL", "http://127.0.0.1:" + listener.actualPort());
    }

    void stopServer() {
        listener.close();
    }

    /** Tests of the REST clients themselves extend {@link RestClientBench}. */
    ToolClients clients() {
        // Outside Quarkus, context propagation looks itself up through each thread's class loader, and the JDK's
        // shared threads keep that of an earlier Quarkus test. The service propagates nothing anyway.
        Infrastructure.clearInterceptors();
        return new ToolClients(
                new EventLoop(vertx), CONNECT_TIMEOUT, new PlainToolClient(vertx.createHttpClient()), question -> {
                    throw new UnsupportedOperationException("A policy service needs a RestClientBench");
                });
    }

    /** An agent with the var {@code customer} and these tools. */
    Toolbox toolbox(String tools) {
        var files =
                new AgentFiles().add(new AgentSource("agent.yaml", "name: test\nvars: [customer]\ntools:\n" + tools));
        return new Agents(files, name -> Optional.ofNullable(variables.get(name)), beans, clients())
                .all()
                .get(0);
    }

    /** In the input, ' stands for ". */
    Invocation call(String tool, String input) {
        JsonNode tree = json(input);
        return new Invocation(
                new ToolCall("toolu_1", tool, RawJson.of(tree), null),
                tree,
                "shop",
                session,
                "t1",
                json("{'customer': 'c/42'}"),
                credentials,
                "key-1",
                maxBytes,
                maxMediaBytes,
                "00-ab-cd-01");
    }

    Verdict judge(Toolbox toolbox, String tool, String input) {
        return await(toolbox.prepare(call(tool, input)).chain(PreparedCall::judge));
    }

    ToolOutcome run(Toolbox toolbox, String tool, String input) {
        return await(sending(toolbox, call(tool, input)));
    }

    /** Each subscription makes a call of its own. */
    static Uni<ToolOutcome> sending(Toolbox toolbox, Invocation call) {
        return Uni.createFrom()
                .deferred(() -> toolbox.prepare(call))
                .chain(prepared -> prepared.run(call.idempotencyKey(), call.traceparent()));
    }

    Received last() {
        return received.get(received.size() - 1);
    }

    static <T> T await(Uni<T> uni) {
        return uni.await().atMost(Duration.ofSeconds(30));
    }

    static JsonNode json(String text) {
        return Json.read(text.replace('\'', '"').getBytes(UTF_8), JsonNode.class);
    }

    static ToolOutcome ok(String text) {
        return new ToolOutcome.ToolResult(CallOutcome.OK, RawJson.of(text));
    }

    static ToolOutcome error(String text) {
        return new ToolOutcome.ToolResult(CallOutcome.ERROR, RawJson.of(text));
    }

    static CallOutcome outcome(ToolOutcome outcome) {
        return ((ToolOutcome.ToolResult) outcome).outcome();
    }

    static JsonNode content(ToolOutcome outcome) {
        return ((ToolOutcome.ToolResult) outcome).content().tree();
    }

    static String closedUrl() {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return "http://127.0.0.1:" + socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void afterEach(ExtensionContext context) {
        close();
    }

    void close() {
        vertx.close().toCompletionStage().toCompletableFuture().join();
    }
}
