package dev.roundtrip.tool;

import static dev.roundtrip.tool.Workbench.content;
import static dev.roundtrip.tool.Workbench.ok;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.roundtrip.conversation.CallOutcome;
import io.smallrye.mutiny.Uni;
import java.util.Collections;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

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

        var calls = Collections.nCopies(5, toolbox.run(bench.call("t", "{}")));

        assertThat(Workbench.await(Uni.join().all(calls).andFailFast())).containsOnly(ok("ok"));
        assertThat(handshakes()).isEqualTo(1);
        assertThat(mcp.calls).hasSize(1 + 5);
    }

    @Test
    void aServerThatAnswersEverythingIsNotTakenForAStatelessOne() {
        bench.server = request -> {
            if (request.body().contains("server/discover")) {
                mcp.new Call(request, Workbench.json(request.body())).result("{}");
            } else {
                mcp.accept(request);
            }
        };
        assertThat(bench.run(bench.toolbox(McpToolTest.SERVER), "t", "{}")).isEqualTo(ok("ok"));
    }

    @Test
    void aSecondRejectionIsAnErrorResult() {
        mcp.onCall = call -> call.error(404, "No such session");

        assertThat(content(run()).asText()).startsWith("The call was not made: its server answered HTTP 404");
        assertThat(handshakes()).isEqualTo(1);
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
        var running = toolbox.run(bench.call("t", "{}")).subscribe().with(outcome -> {});
        await().until(() -> mcp.calls.size() == 3);

        running.cancel();

        await().untilAsserted(() ->
                assertThat(mcp.methods).containsExactly("tools/call", "tools/call", "notifications/cancelled"));
    }
}
