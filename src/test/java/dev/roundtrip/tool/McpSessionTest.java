package dev.roundtrip.tool;

import static dev.roundtrip.tool.Workbench.content;
import static dev.roundtrip.tool.Workbench.json;
import static dev.roundtrip.tool.Workbench.ok;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Named.named;

import dev.roundtrip.conversation.CallOutcome;
import dev.roundtrip.tool.catalog.Toolbox;
import io.smallrye.mutiny.Uni;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What only the revisions with {@code initialize} have. */
class McpSessionTest {
    @RegisterExtension
    final Workbench bench = new Workbench();

    private final StandInMcp mcp = new StandInMcp(false);
    private Toolbox toolbox;

    @BeforeEach
    void openSession() {
        bench.server = mcp;
        toolbox = bench.toolbox("- mcp: {url: '${URL}', headers: {X-User: '{credentials.orders}'}}");
        assertThat(run()).isEqualTo(ok("ok"));
        mcp.methods.clear();
    }

    private ToolOutcome run() {
        return bench.run(toolbox, "t", "{}");
    }

    private int handshakes() {
        return Collections.frequency(mcp.methods, "initialize");
    }

    @Test
    void aSessionIsKeptForItsCallerAndSharedWithNoOther() {
        run();
        assertThat(handshakes()).isZero();
        assertThat(bench.last().headers().get("MCP-Protocol-Version")).isEqualTo("2025-06-18");

        bench.credentials = Map.of("orders", "other");
        run();
        bench.session = "s2";
        run();
        assertThat(mcp.calls.stream()
                        .map(call -> call.http.headers().get("Mcp-Session-Id"))
                        .distinct())
                .hasSize(3);
    }

    @Test
    void afterARestartOneHandshakeServesAllRejectedCalls() {
        mcp.sessions.clear();

        var calls = Collections.nCopies(5, Workbench.sending(toolbox, bench.call("t", "{}")));

        assertThat(Workbench.await(Uni.join().all(calls).andFailFast())).containsOnly(ok("ok"));
        assertThat(handshakes()).isEqualTo(1);
        assertThat(mcp.calls).hasSize(1 + 5);
    }

    static Stream<Named<Consumer<StandInMcp.Call>>> answersToAnUnknownSession() {
        return Stream.of(
                named("404 and -32001", call -> call.error(404, -32001, "Session not found", false)),
                named("404 with the id", call -> call.error(404, -32600, "Session not found")),
                named("404 in plain text", call -> call.http.answer(404, "session not found")),
                named("an empty 404", call -> call.http.answer(404, "")),
                named("400 with the id", call -> call.error(400, -32000, "Bad Request: No valid session ID provided")),
                named("400 in plain text", call -> call.http.answer(400, "Invalid session ID")),
                named("401", call -> call.error(401, -32000, "Unauthorized: No valid session ID provided")));
    }

    @ParameterizedTest
    @MethodSource("answersToAnUnknownSession")
    void aCallThatALostSessionTurnedAwayRunsOnceInANewOne(Consumer<StandInMcp.Call> answer) {
        mcp.onUnknownSession = answer;
        mcp.sessions.clear();

        assertThat(run()).isEqualTo(ok("ok"));
        assertThat(mcp.calls).hasSize(1 + 1);
    }

    @Test
    void aCallThatRanIsNotSentAgainEvenIfItsSessionEndedWithIt() {
        mcp.onUnknownSession = call -> call.error(400, -32000, "No valid session ID");
        mcp.onCall = call -> {
            mcp.sessions.clear();
            call.error(400, -32000, "The receipt could not be printed");
        };
        assertThat(run()).isEqualTo(Workbench.error("HTTP 400: MCP error: The receipt could not be printed"));
        assertThat(mcp.calls).hasSize(1 + 1);
    }

    @Test
    void aToolsOwn404IsNotTakenForALostSession() {
        mcp.onCall = call -> call.http.answer(404, "No such receipt");

        assertThat(run()).isEqualTo(Workbench.error("HTTP 404: No such receipt"));
        assertThat(mcp.methods).containsOnlyOnce("tools/call");
    }

    @Test
    void aSessionOutlivesAToolsFailureAndABusyServer() {
        mcp.onCall = call -> call.error(400, -32000, "No valid session ID");
        run();
        bench.server = request -> request.answer(503, "");
        run();
        bench.server = mcp;
        mcp.onCall = call -> call.result(StandInMcp.OK);

        assertThat(run()).isEqualTo(ok("ok"));
        assertThat(handshakes()).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {200, 500})
    void aLostSessionThatProvesNothingCostsOnlyOneCall(int status) {
        mcp.onUnknownSession = call -> call.error(status, -32000, "Session not found");
        mcp.sessions.clear();

        assertThat(Workbench.outcome(run())).isEqualTo(CallOutcome.UNKNOWN);
        assertThat(mcp.calls).hasSize(1);
        assertThat(run()).isEqualTo(ok("ok"));
    }

    @Test
    void aCallThatIsTurnedAwayTwiceWasNotMade() {
        bench.server = mcp.except("tools/call", mcp.onUnknownSession);

        assertThat(content(run()).asText()).startsWith("The call was not made: its server answered HTTP 404");
        assertThat(handshakes()).isEqualTo(1);
    }

    @Test
    void whatTheServerAsksDuringACallIsAnswered() {
        mcp.onCall = call -> call.stream()
                .write("data: " + json("{'jsonrpc': '2.0', 'id': 'p', 'method': 'ping'}") + "\n\ndata: "
                        + json("{'jsonrpc': '2.0', 'id': 'r', 'method': 'roots/list'}") + "\n\n");
        var running =
                Workbench.sending(toolbox, bench.call("t", "{}")).subscribe().with(outcome -> {});

        await().untilAsserted(
                        () -> assertThat(bench.received)
                                .map(request -> json(request.body()))
                                .contains(
                                        json("{'jsonrpc': '2.0', 'id': 'p', 'result': {}}"),
                                        json(
                                                "{'jsonrpc': '2.0', 'id': 'r', 'error': {'code': -32601, 'message': 'Method not found'}}")));
        running.cancel();
    }

    private void offerATask(Consumer<StandInMcp.Call> onResult) {
        mcp.capabilities = "{'tools': {}, 'tasks': {'cancel': {}, 'requests': {'tools': {'call': {}}}}}";
        mcp.tools =
                List.of("{'name': 't', 'inputSchema': {'type': 'object'}, 'execution': {'taskSupport': 'required'}}");
        mcp.onCall = call -> call.result("{'task': {'taskId': 'k', 'status': 'working'}}");
        mcp.calls.clear();
        bench.server = mcp.except("tasks/result", onResult);
        toolbox = bench.toolbox(McpToolTest.SERVER);
    }

    @Test
    void aToolThatRequiresATaskRunsAsOne() {
        offerATask(call -> call.result(StandInMcp.OK));

        assertThat(run()).isEqualTo(ok("ok"));
        assertThat(mcp.calls.get(0).message.path("params").has("task")).isTrue();
        assertThat(json(bench.last().body()).path("params")).isEqualTo(json("{'taskId': 'k'}"));
    }

    @Test
    void aTaskWhoseResultIsLostIsUnknownAndIsNotStartedAgain() {
        offerATask(mcp.onUnknownSession);

        assertThat(Workbench.outcome(run())).isEqualTo(CallOutcome.UNKNOWN);
        assertThat(mcp.calls).hasSize(1);
    }

    @Test
    void cancellingACallCancelsItsTask() {
        offerATask(call -> {});
        var running =
                Workbench.sending(toolbox, bench.call("t", "{}")).subscribe().with(outcome -> {});
        await().until(() -> mcp.methods.contains("tasks/result"));

        running.cancel();

        await().untilAsserted(() -> assertThat(mcp.methods).endsWith("tools/call", "tasks/result", "tasks/cancel"));
    }

    @Test
    void aStreamWithIdsIsResumedWithoutSendingTheCallAgain() {
        mcp.onCall = call -> call.stream().end("id: 7\nretry: 100\ndata:\n\n");
        bench.server = request -> {
            if ("7".equals(request.headers().get("Last-Event-ID"))) {
                request.request().response().putHeader("Content-Type", "text/event-stream");
                request.answer(200, mcp.calls.get(1).event("{'content': [{'type': 'text', 'text': 'late'}]}"));
            } else {
                mcp.accept(request);
            }
        };
        assertThat(run()).isEqualTo(ok("late"));
        assertThat(mcp.methods).containsExactly("tools/call");
    }

    @Test
    void aStreamThatCannotBeResumedIsUnknown() {
        mcp.onCall = call -> call.stream().end("id: 7\nretry: 100\ndata:\n\n").onComplete(ended -> bench.stopServer());
        assertThat(Workbench.outcome(run())).isEqualTo(CallOutcome.UNKNOWN);
    }

    @Test
    void theServerIsToldOfACancelledCallAndOfNoOther() {
        run();
        mcp.onCall = call -> {};
        var running =
                Workbench.sending(toolbox, bench.call("t", "{}")).subscribe().with(outcome -> {});
        await().until(() -> mcp.calls.size() == 3);

        running.cancel();

        await().untilAsserted(() ->
                assertThat(mcp.methods).containsExactly("tools/call", "tools/call", "notifications/cancelled"));
    }
}
