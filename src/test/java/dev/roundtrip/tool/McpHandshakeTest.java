package dev.roundtrip.tool;

import static dev.roundtrip.tool.McpToolTest.SERVER;
import static dev.roundtrip.tool.Workbench.ok;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Named.named;

import dev.roundtrip.conversation.CallOutcome;
import dev.roundtrip.tool.StandInMcp.Call;
import dev.roundtrip.tool.Workbench.Received;
import dev.roundtrip.tool.catalog.Toolbox;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Finding a server's revision and address, at first and after they change. */
class McpHandshakeTest {
    private static final String PROBE = "server/discover";
    /** A third of the timeout is how long the probe may go unanswered. */
    private static final String IMPATIENT = SERVER + "  timeout: 3s";

    @RegisterExtension
    final Workbench bench = new Workbench();

    private final StandInMcp mcp = new StandInMcp(false);

    @BeforeEach
    void serve() {
        bench.server = mcp;
    }

    private ToolOutcome run(Toolbox toolbox) {
        return bench.run(toolbox, "t", "{}");
    }

    private Toolbox working(String tools) {
        Toolbox toolbox = bench.toolbox(tools);
        assertThat(run(toolbox)).isEqualTo(ok("ok"));
        mcp.calls.clear();
        return toolbox;
    }

    static Stream<Named<Consumer<Call>>> badAnswersToTheProbe() {
        return Stream.of(
                named("silence", call -> {}),
                named("a silent stream", call -> call.stream().write(": open\n\n")),
                named("an empty stream", call -> call.stream().end()),
                named(
                        "a closed connection",
                        call -> call.http.request().connection().close()),
                named("an error under 200", call -> call.error(200, -32601, "Method not found")),
                named("an empty result", call -> call.result("{}")),
                named("only older revisions", call -> call.result("{'supportedVersions': ['2025-06-18']}")),
                named("the newer revision's refusal", call -> call.error(400, -32022, "Unsupported")),
                named("HTML", call -> call.http.answer(200, "<html>Welcome</html>")),
                named("202", call -> call.http.answer(202, "")),
                named("403", call -> call.http.answer(403, "")),
                named("404", call -> call.http.answer(404, "<html>Not found</html>")),
                named("405", call -> call.http.answer(405, "")),
                named("406", call -> call.error(406, -32000, "Not Acceptable", false)),
                named("500", call -> call.http.answer(500, "Internal Server Error")));
    }

    @ParameterizedTest
    @MethodSource("badAnswersToTheProbe")
    void anOlderServerIsFoundHoweverItHandlesTheProbe(Consumer<Call> answer) {
        bench.server = mcp.except(PROBE, answer);

        assertThat(run(bench.toolbox(IMPATIENT))).isEqualTo(ok("ok"));
        assertThat(mcp.methods).containsOnlyOnce(PROBE);
    }

    @Test
    void aServerThatTheProbeCrashesIsNotProbedAgainOnceItIsBack() {
        Consumer<Received> down = request -> request.request().connection().close();
        Consumer<Received> fragile = mcp.except(PROBE, call -> {
            bench.server = down;
            down.accept(call.http);
        });
        bench.server = fragile;
        Toolbox toolbox = bench.toolbox(SERVER);
        assertThat(Workbench.outcome(run(toolbox))).isEqualTo(CallOutcome.NOT_RUN);

        bench.server = fragile;

        await().untilAsserted(() -> assertThat(run(toolbox)).isEqualTo(ok("ok")));
        assertThat(mcp.methods).containsOnlyOnce(PROBE);
    }

    @Test
    void anOlderServerThatLetsAnyRequestInIsNeverProbed() {
        bench.server = mcp.except("ping", call -> call.result("{}"));

        assertThat(run(bench.toolbox(SERVER))).isEqualTo(ok("ok"));
        assertThat(mcp.methods).doesNotContain(PROBE);
    }

    @Test
    void aNewerServerThatAnswersAPingAsAnOlderOneIsFound() {
        mcp.stateless = true;
        bench.server = mcp.except(
                "ping",
                call -> call.http.answer(
                        200, call.reply("result", Workbench.json("{}")).toString()));

        assertThat(run(bench.toolbox(SERVER))).isEqualTo(ok("ok"));
    }

    @Test
    void aNewerServerThatIsSlowToAnswerTheProbeIsFound() {
        mcp.stateless = true;
        var probe = new CompletableFuture<Received>();
        bench.server = request -> {
            if (!request.body().contains(PROBE) || !probe.complete(request)) {
                mcp.accept(request);
            }
            if (request.body().contains("\"initialize\"")) {
                mcp.accept(probe.join());
            }
        };

        assertThat(run(bench.toolbox(IMPATIENT))).isEqualTo(ok("ok"));
    }

    @Test
    void aServerThatPassesTheProbeButListsOnlyInASessionIsFound() {
        bench.server = mcp.except(PROBE, call -> call.result("{'supportedVersions': ['2026-07-28']}"));
        Toolbox toolbox = bench.toolbox(SERVER);

        await().untilAsserted(() -> assertThat(run(toolbox)).isEqualTo(ok("ok")));
    }

    @ParameterizedTest
    @CsvSource({"true, s1", "true, s2", "false, s1"})
    void aServerThatChangesItsRevisionIsFollowedWithoutLosingACall(boolean toStateless, String session) {
        mcp.stateless = !toStateless;
        Toolbox toolbox = working(SERVER);
        mcp.stateless = toStateless;
        bench.session = session;

        assertThat(run(toolbox)).isEqualTo(ok("ok"));
        assertThat(mcp.calls).hasSize(1);
    }

    @Test
    void aServerThatGoesBackAndDropsNewerRequestsCostsOnlyOneCall() {
        mcp.stateless = true;
        Toolbox toolbox = working(SERVER);
        mcp.stateless = false;
        bench.server = request -> {
            if (request.body().contains("2026-07-28")) {
                request.request().connection().close();
            } else {
                mcp.accept(request);
            }
        };

        assertThat(Workbench.outcome(run(toolbox))).isEqualTo(CallOutcome.UNKNOWN);
        assertThat(run(toolbox)).isEqualTo(ok("ok"));
        assertThat(mcp.calls).hasSize(1);
    }

    private void serveOnlyAt(String path, int status) {
        bench.server = request -> {
            if (request.request().path().equals(path)) {
                mcp.accept(request);
            } else {
                redirect(request, status, path);
            }
        };
    }

    private static void redirect(Received request, int status, String target) {
        request.request().response().putHeader("Location", target);
        request.answer(status, "");
    }

    @ParameterizedTest
    @CsvSource({"true, 307", "true, 308", "false, 307", "false, 308"})
    void aRedirectOnTheSameOriginIsFollowedWhileConnecting(boolean stateless, int status) {
        mcp.stateless = stateless;
        serveOnlyAt("/mcp/", status);

        assertThat(run(bench.toolbox(SERVER))).isEqualTo(ok("ok"));
        assertThat(bench.received)
                .filteredOn(request -> request.body().contains("tools/call"))
                .map(Received::line)
                .containsExactly("POST /mcp/");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anEndpointThatMovesIsFollowedWithoutLosingACall(boolean stateless) {
        mcp.stateless = stateless;
        Toolbox toolbox = working(SERVER);
        serveOnlyAt("/v2/mcp", 308);

        assertThat(run(toolbox)).isEqualTo(ok("ok"));
        assertThat(mcp.calls).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"true, 303", "true, 307", "false, 302", "false, 307"})
    void aRedirectThatAnswersOnlyTheCallIsNotFollowed(boolean stateless, int status) {
        mcp.stateless = stateless;
        Toolbox toolbox = working(SERVER);
        mcp.onCall = call -> redirect(call.http, status, "/receipt");

        assertThat(Workbench.content(run(toolbox)).asText()).contains("HTTP " + status);
        assertThat(mcp.calls).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"307, localhost", "302, 127.0.0.1"})
    void aRedirectThatIsNotFollowedIsNamedWithoutItsHostOrQuery(int status, String host) {
        String origin = bench.variables.get("URL").replace("127.0.0.1", host);
        bench.server = request -> redirect(request, status, origin + "/other?token=abc");

        assertThatThrownBy(() -> Workbench.await(bench.toolbox(SERVER).discovered()))
                .hasMessageContaining("HTTP " + status + ", a redirect to /other;")
                .hasMessageNotContainingAny(host, "abc");
        assertThat(bench.received).map(Received::line).containsOnly("POST /mcp");
    }

    @Test
    void aRedirectLoopIsRefused() {
        bench.server = request -> redirect(request, 307, "/mcp");

        assertThatThrownBy(() -> Workbench.await(bench.toolbox(SERVER).discovered()))
                .hasMessageContaining("it redirects more than 5 times");
    }
}
