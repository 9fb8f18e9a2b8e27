package dev.roundtrip.tool;

import static dev.roundtrip.tool.Workbench.content;
import static dev.roundtrip.tool.Workbench.json;
import static dev.roundtrip.tool.Workbench.ok;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.conversation.CallOutcome;
import dev.roundtrip.conversation.Prompt;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.tool.ToolOutcome.ToolResult;
import dev.roundtrip.tool.catalog.Toolbox;
import io.smallrye.mutiny.subscription.Cancellable;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass(name = "stateless: {0}")
@ValueSource(booleans = {true, false})
class McpToolTest {
    static final String SERVER = "- mcp: {url: '${URL}/mcp'}\n";
    private static final String PAGE_WITH_EMPTY_CURSOR = "{'tools': [" + tool("t") + "], 'nextCursor': ''}";

    @RegisterExtension
    final Workbench bench = new Workbench();

    private final StandInMcp mcp;

    McpToolTest(boolean stateless) {
        mcp = new StandInMcp(stateless);
        bench.server = mcp;
    }

    private Toolbox discovered(String tools) {
        Toolbox toolbox = bench.toolbox(tools);
        Workbench.await(toolbox.discovered());
        return toolbox;
    }

    private static String tool(String name) {
        return tool(name, "{'type': 'object'}");
    }

    private static String tool(String name, String schema) {
        return "{'name': '" + name + "', 'inputSchema': " + schema + "}";
    }

    private static List<String> names(Toolbox toolbox) {
        return toolbox.describe().stream().map(ToolInfo::name).toList();
    }

    private ToolOutcome answered(String result) {
        mcp.onCall = call -> call.result(result);
        return bench.run(discovered(SERVER), "t", "{}");
    }

    @Test
    void sendsTheInputThatWasJudged() {
        String input = "{'amount':49.990000000000000001,'id':12345678901234567890123,'note':null,'camelCase':[{}]}";

        assertThat(bench.run(discovered(SERVER), "t", input)).isEqualTo(ok("ok"));
        assertThat(mcp.calls.get(0).message.at("/params/arguments")).isEqualTo(json(input));
        assertThat(mcp.calls.get(0).http.headers().get("Idempotency-Key")).isEqualTo("key-1");
    }

    @Test
    void thePromptIsTheSameBytesInWhateverOrderTheServerLists() {
        mcp.tools = List.of(
                tool("a", "{'type': 'object', 'properties': {'x': {'maximum': 100, 'type': 'number'}, 'y': {}}}"),
                tool("b"));
        Prompt first = discovered(SERVER).prompt();
        mcp.tools = List.of(
                tool("b"),
                tool("a", "{'properties': {'y': {}, 'x': {'type': 'number', 'maximum': 100}}, 'type': 'object'}"));

        assertThat(discovered(SERVER).prompt()).isEqualTo(first);
        assertThat(first.tools().toString()).contains("\"maximum\":100", "\"b\"");
    }

    @Test
    void aSchemaThatTheApiWouldRefuseIsAdaptedOrLeftOut() {
        mcp.tools = List.of(
                tool(
                        "either",
                        "{'anyOf': [{'properties': {'id': {'type': 'integer'}}, 'required': ['id']}, {'properties': {'url': {}}, 'required': ['url']}]}"),
                tool(
                        "keys",
                        "{'type': 'object', 'properties': {'$filter': {'pattern': '(?=a)'}}, 'required': ['$filter']}"),
                tool("broken", "{'type': 'object', 'properties': {'a': {'$ref': '#/nowhere'}}}"),
                tool("t"));
        Toolbox toolbox = discovered(SERVER);

        assertThat(names(toolbox)).containsExactly("either", "keys", "t");
        JsonNode either = toolbox.prompt().tools().tree().at("/0/input_schema");
        assertThat(either.fieldNames()).toIterable().containsExactlyInAnyOrder("type", "properties", "description");
        assertThat(bench.judge(toolbox, "either", "{'id': 1}")).isEqualTo(Verdict.ALLOW);
        assertThat(bench.judge(toolbox, "either", "{}")).isInstanceOf(Verdict.Invalid.class);

        assertThat(bench.judge(toolbox, "keys", "{'filter': 'x', '$filter': 'y'}"))
                .isInstanceOf(Verdict.Invalid.class);
        assertThat(bench.run(toolbox, "keys", "{'filter': 'x'}")).isEqualTo(ok("ok"));
        assertThat(mcp.calls.get(0).message.at("/params/arguments")).isEqualTo(json("{'$filter': 'x'}"));
    }

    @Test
    void namesBecomeLegalAndUniqueAndAreMappedBack() {
        List<String> own = List.of("a.b", "a/b", "a_b", "x".repeat(200), "x".repeat(201));
        mcp.tools = own.stream().map(McpToolTest::tool).toList();
        Toolbox toolbox = discovered(SERVER + SERVER);

        assertThat(names(toolbox))
                .hasSize(10)
                .doesNotHaveDuplicates()
                .allMatch(name -> name.matches("[a-zA-Z0-9_-]{1,128}"));
        assertThat(names(discovered(SERVER + SERVER))).isEqualTo(names(toolbox));
        names(toolbox).forEach(name -> bench.run(toolbox, name, "{}"));
        List<String> called = mcp.calls.stream()
                .map(call -> call.message.at("/params/name").asText())
                .toList();
        assertThat(called.subList(0, 5)).isEqualTo(called.subList(5, 10)).isEqualTo(own);
    }

    @Test
    void includeAndOverridesUseTheServersNames() {
        mcp.tools = List.of(tool("search"), tool("ops.rollback"), tool("drop"));
        Toolbox toolbox = discovered("""
                - mcp: {url: "${URL}", include: [search, ops.rollback]}
                  repeatable: true
                  guards: [{when: "has(input.force)", deny: No force.}]
                  overrides: {ops.rollback: {name: rollback, repeatable: false, guards: [{when: "true", ask: Confirm.}]}}
                """);

        assertThat(names(toolbox)).containsExactly("rollback", "search");
        assertThat(List.of("rollback", "search"))
                .map(name -> toolbox.traits(name).repeatable())
                .containsExactly(false, true);
        assertThat(bench.judge(toolbox, "rollback", "{}")).isEqualTo(new Verdict.Ask("Confirm."));
        assertThat(bench.judge(toolbox, "rollback", "{'force': 1}")).isEqualTo(new Verdict.Deny("No force."));
        assertThat(bench.judge(toolbox, "drop", "{}")).isInstanceOf(Verdict.Invalid.class);
    }

    @Test
    void aMisspeltOverrideDoesNotLeaveItsToolUnguarded() {
        assertThatThrownBy(() -> discovered(SERVER + "  overrides: {tt: {guards: [{when: 'true', deny: Never.}]}}"))
                .isInstanceOf(Problem.class)
                .hasMessageContaining("did you mean t?");
    }

    @Test
    void thereIsNoPromptUntilTheServerHasListedEveryPage() {
        mcp.tools = List.of(tool("t"), tool("u"));
        bench.server = call -> {
            if (call.body().contains("\"cursor\":\"1\"")) {
                call.answer(503, "");
            } else {
                mcp.accept(call);
            }
        };
        Toolbox toolbox = bench.toolbox(SERVER + "- {name: own, client: true}");

        assertThatThrownBy(() -> Workbench.await(toolbox.discovered()))
                .isInstanceOfSatisfying(
                        Problem.class, problem -> assertThat(problem.code()).isEqualTo("tools_unavailable"))
                .hasMessageNotContaining("127.0.0.1");
        assertThat(toolbox.prompt()).isNull();
        assertThat(bench.judge(toolbox, "own", "{}")).isEqualTo(Verdict.ALLOW);
        assertThat(bench.judge(toolbox, "t", "{}")).asString().contains("Invalid", "HTTP 503");

        bench.server = mcp;
        await().until(() -> bench.judge(toolbox, "t", "{}").equals(Verdict.ALLOW));
        assertThat(names(toolbox)).containsExactly("own", "t", "u");
    }

    @Test
    void anEmptyCursorLeadsToTheNextPage() {
        bench.server = mcp.except(
                "tools/list",
                call -> call.result(
                        call.message.at("/params/cursor").isTextual()
                                ? "{'tools': [" + tool("u") + "]}"
                                : PAGE_WITH_EMPTY_CURSOR));

        assertThat(names(discovered(SERVER))).containsExactly("t", "u");
    }

    @Test
    void aServerThatMeansTheEndByAnEmptyCursorIsListedToo() {
        bench.server = mcp.except("tools/list", call -> call.result(PAGE_WITH_EMPTY_CURSOR));
        assertThat(names(discovered(SERVER))).containsExactly("t");

        bench.server = mcp.except("tools/list", call -> {
            if (call.message.at("/params/cursor").isTextual()) {
                call.error(200, -32602, "Invalid cursor");
            } else {
                call.result(PAGE_WITH_EMPTY_CURSOR);
            }
        });
        assertThat(names(discovered(SERVER))).containsExactly("t");
    }

    @Test
    void aListThatNeverEndsIsRefused() {
        bench.server = mcp.except(
                "tools/list", call -> call.result("{'tools': [], 'nextCursor': '" + mcp.methods.size() + "'}"));

        assertThatThrownBy(() -> discovered(SERVER)).hasMessageContaining("more than 100 pages");
    }

    @Test
    void anOddToolTakesNoOtherWithIt() {
        mcp.tools = List.of(
                "{'name': 'hints', 'inputSchema': {'type': 'object'}, 'annotations': {'readOnlyHint': 'maybe'}, 'icons': 1}",
                "{'description': 'It has no name.'}",
                "{'name': 'bare'}",
                tool("t"));

        assertThat(names(discovered(SERVER))).containsExactly("bare", "hints", "t");
    }

    @Test
    void eachCallerSendsOnlyItsOwnCredentials() {
        Toolbox toolbox = discovered(
                "- mcp: {url: '${URL}', headers: {Authorization: 'Bearer {credentials.orders}'}, discovery_headers: {Authorization: lister}}");
        assertThat(bench.received)
                .map(call -> call.headers().get("Authorization"))
                .containsOnly("lister");

        for (String user : List.of("first", "second")) {
            bench.received.clear();
            bench.credentials = Map.of("orders", user);
            bench.run(toolbox, "t", "{}");
            assertThat(bench.received)
                    .map(call -> call.headers().get("Authorization"))
                    .containsOnly("Bearer " + user);
        }
    }

    @Test
    void everyKindOfContentReachesTheModelOrIsNamed() {
        String png = Base64.getEncoder().encodeToString(Pictures.png(4));
        JsonNode blocks = content(answered("""
                {'content': [{'type': 'text', 'text': ' '}, {'type': 'text', 'text': 'user-token/42'},
                   {'type': 'image', 'mimeType': 'image/gif', 'data': '%s'}, {'type': 'audio', 'mimeType': 'audio/wav', 'data': 'AAAA'},
                   {'type': 'resource', 'resource': {'uri': 'a:b', 'text': 'inside'}},
                   {'type': 'resource', 'resource': {'uri': 'a:c', 'blob': 'aGk='}},
                   {'type': 'resource_link', 'uri': 'a:d', 'name': 'D'}],
                 'structuredContent': {'n': 1}}""".formatted(png)));

        assertThat(blocks.valueStream()
                        .map(block -> block.path("text")
                                .asText(block.at("/source/media_type").asText())))
                .containsExactly(
                        "[redacted]",
                        "image/png",
                        "[A file that the tool returned is left out: the model cannot take audio.]",
                        "Resource at a:b:\ninside",
                        "Resource at a:c:",
                        "hi",
                        "Resource D at a:d",
                        "{\"n\":1}");
    }

    @Test
    void aBlockOfAnUnknownTypeIsNamedAndTheCallStillSucceeds() {
        ToolOutcome outcome =
                answered("{'content': [{'type': 'video', 'data': 'AAAA'}, {'type': 'text', 'text': 'paid'}]}");

        assertThat(Workbench.outcome(outcome)).isEqualTo(CallOutcome.OK);
        assertThat(content(outcome).findValuesAsText("text"))
                .containsExactly("[Content of the unknown type video is left out.]", "paid");
    }

    @Test
    void contentForTheUserAloneDoesNotReachTheModel() {
        ToolOutcome outcome = answered("""
                {'content': [{'type': 'text', 'text': 'PIN 1234', 'annotations': {'audience': ['user']}},
                   {'type': 'text', 'text': 'both', 'annotations': {'audience': ['user', 'assistant']}},
                   {'type': 'text', 'text': 'anyone', 'annotations': {'audience': []}}]}""");

        assertThat(content(outcome).findValuesAsText("text"))
                .containsExactly("[Content that the tool meant only for the user is left out.]", "both", "anyone");
    }

    @Test
    void aStructuredResultIsNotGivenTwice() {
        assertThat(answered("{'content': [{'type': 'text', 'text': '[1, 2]'}], 'structuredContent': [1, 2]}"))
                .isEqualTo(ok("[1, 2]"));
    }

    @Test
    void aHugeResultIsCut() {
        assertThat(content(answered("{'content': [{'type': 'text', 'text': '" + "x".repeat(2 << 20) + "'}]}"))
                        .asText())
                .hasSize(1000)
                .endsWith("longer than 1000 bytes]");
    }

    @Test
    void errorsBecomeErrorResults() {
        assertThat(answered("{'content': [], 'isError': true}"))
                .isEqualTo(Workbench.error("The tool failed, and gave no reason."));
        Toolbox toolbox = discovered(SERVER);
        mcp.onCall = call -> call.error(200, -32602, "Bad city");
        assertThat(bench.run(toolbox, "t", "{}")).isEqualTo(Workbench.error("MCP error: Bad city"));
        mcp.onCall = call -> call.http.answer(403, "Forbidden");
        assertThat(bench.run(toolbox, "t", "{}")).isEqualTo(Workbench.error("HTTP 403: Forbidden"));
    }

    @ParameterizedTest
    @CsvSource({
        "200, -32001, UNKNOWN",
        "200, -32603, UNKNOWN",
        "200, -32000, UNKNOWN",
        "200, 7, UNKNOWN",
        "400, -32001, UNKNOWN",
        "400, -32603, UNKNOWN",
        "404, -32001, UNKNOWN",
        "500, -32602, UNKNOWN",
        "502, -32602, UNKNOWN",
        "503, -32601, UNKNOWN",
        "504, -32022, UNKNOWN",
        "504, -32020, UNKNOWN",
        "200, -32602, ERROR",
        "200, -32042, ERROR",
        "200, -32022, ERROR",
        "200, -32020, ERROR",
        "400, -32021, ERROR",
        "400, -32000, ERROR",
        "400, -32602, ERROR",
        "404, -32602, ERROR",
        "403, -32000, ERROR"
    })
    void aCallThatEndsInAnRpcErrorIsSentOnceAndIsUnknownUnlessItWasRefused(int status, int code, CallOutcome expected) {
        Toolbox toolbox = discovered(SERVER);
        mcp.onCall = call -> call.error(status, code, "The session of the payment is not valid");

        ToolOutcome outcome = bench.run(toolbox, "t", "{}");

        assertThat(Workbench.outcome(outcome)).isEqualTo(expected);
        assertThat(content(outcome).asText()).contains("The session of the payment is not valid");
        assertThat(mcp.calls).hasSize(1);
    }

    @Test
    void anAnswerThatHoldsNoResultIsUnknownAndTheCallIsNotSentAgain() {
        Toolbox toolbox = discovered(SERVER);
        List<Consumer<StandInMcp.Call>> answers = List.of(
                call -> call.http.answer(202, ""),
                call -> call.http.answer(200, "<html>Welcome</html>"),
                call -> call.http.answer(200, "{\"jsonrpc\": \"2.0\", \"id\": -1, \"result\": {}}"),
                call -> call.http.answer(200, "{\"jsonrpc\": \"2.0\", \"id\": -1, \"error\": {\"code\": -32602}}"),
                call -> call.result("{'resultType': 'task', 'taskId': 'a'}"));
        for (var answer : answers) {
            mcp.onCall = answer;
            assertThat(Workbench.outcome(bench.run(toolbox, "t", "{}"))).isEqualTo(CallOutcome.UNKNOWN);
        }
        assertThat(mcp.calls).hasSameSizeAs(answers);
    }

    @ParameterizedTest
    @ValueSource(ints = {200, 400, 500})
    void aServerThatFailsEveryRequestAlikeMayHaveRunTheCall(int status) {
        Toolbox toolbox = discovered(SERVER);
        mcp.onCall = call -> {
            bench.server = mcp.except("tools/list", list -> list.error(status, -32603, "Out of disk"));
            call.error(status, -32603, "Out of disk");
        };

        assertThat(Workbench.outcome(bench.run(toolbox, "t", "{}"))).isEqualTo(CallOutcome.UNKNOWN);
        assertThat(mcp.calls).hasSize(1);
    }

    @Test
    void anAnswerIsFoundAmongKeepAlivesAndWithoutItsLastBlankLine() {
        mcp.onCall = call -> call.stream()
                .end("event: ping\ndata: alive\n\n" + call.event(StandInMcp.OK).strip());

        assertThat(bench.run(discovered(SERVER), "t", "{}")).isEqualTo(ok("ok"));
    }

    @Test
    void onlyTheCallCarriesTheIdempotencyKey() {
        mcp.onCall = call -> call.error(400, -32000, "No");
        bench.run(discovered(SERVER), "t", "{}");

        assertThat(bench.received)
                .filteredOn(request -> request.headers().contains("Idempotency-Key"))
                .containsExactly(mcp.calls.get(0).http);
    }

    @Test
    void aCompressedAnswerIsInflatedWhetherItIsJsonOrAStreamThatStaysOpen() {
        Toolbox toolbox = discovered(SERVER);
        mcp.onCall = call -> gzipped(
                        call.http.request().response(),
                        call.reply("result", json(StandInMcp.OK)).toString())
                .end();
        assertThat(bench.run(toolbox, "t", "{}")).isEqualTo(ok("ok"));
        mcp.onCall = call -> gzipped(call.stream(), call.event(StandInMcp.OK));
        assertThat(bench.run(toolbox, "t", "{}")).isEqualTo(ok("ok"));
        mcp.onCall = call -> gzipped(call.http.request().response().setStatusCode(403), "Forbidden")
                .end();
        assertThat(bench.run(toolbox, "t", "{}")).isEqualTo(Workbench.error("HTTP 403: Forbidden"));
    }

    @Test
    void theLimitOnAnAnswerCountsItsInflatedSize() {
        Toolbox toolbox = discovered(SERVER);
        String huge = "x".repeat(17 << 20);
        mcp.onCall = call -> gzipped(call.http.request().response(), huge).end();
        assertThat(bench.run(toolbox, "t", "{}")).isEqualTo(ToolResult.unknown("its answer is larger than 16 MB"));
        mcp.onCall = call -> gzipped(call.stream(), "data: " + huge);
        assertThat(bench.run(toolbox, "t", "{}")).isEqualTo(ToolResult.unknown("its answer is larger than 16 MB"));
    }

    private static HttpServerResponse gzipped(HttpServerResponse response, String body) {
        var bytes = new ByteArrayOutputStream();
        try (var gzip = new GZIPOutputStream(bytes)) {
            gzip.write(body.getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        response.setChunked(true).putHeader("Content-Encoding", "gzip").write(Buffer.buffer(bytes.toByteArray()));
        return response;
    }

    @Test
    void aBrokenStreamIsUnknownAndTheCallIsNotSentAgain() {
        Toolbox toolbox = discovered(SERVER);
        mcp.onCall = call -> call.stream()
                .write(": working\n\n")
                .onComplete(written -> call.http.request().connection().close());
        assertThat(bench.run(toolbox, "t", "{}")).isEqualTo(ToolResult.unknown("the connection broke"));
        mcp.onCall = call -> call.http.request().connection().close();
        assertThat(bench.run(toolbox, "t", "{}")).isEqualTo(ToolResult.unknown("the connection broke"));
        mcp.onCall = call -> call.stream().end();
        assertThat(bench.run(toolbox, "t", "{}")).isEqualTo(ToolResult.unknown("the connection broke"));
        assertThat(mcp.calls).hasSize(3);
    }

    @Test
    void aTimeoutIsUnknownAndClosesTheRequest() {
        Toolbox toolbox = discovered(SERVER + "  overrides: {t: {timeout: 1s}}");
        mcp.onCall = call -> {};

        assertThat(bench.run(toolbox, "t", "{}")).isEqualTo(ToolResult.unknown("it timed out after 1s"));
        await().until(() -> mcp.calls.get(0).http.request().response().closed());
    }

    @Test
    void callsThatStallHoldUpNoOther() {
        Toolbox toolbox = discovered(SERVER);
        var answer = mcp.onCall;
        mcp.onCall = call -> call.stream().write(": working\n\n");
        var stalled = Stream.generate(() -> Workbench.sending(toolbox, bench.call("t", "{}")))
                .limit(20)
                .map(call -> call.subscribe().with(outcome -> {}))
                .toList();
        await().until(() -> mcp.calls.size() == 20);
        mcp.onCall = answer;

        assertThat(bench.run(toolbox, "t", "{}")).isEqualTo(ok("ok"));
        stalled.forEach(Cancellable::cancel);
    }

    @Test
    void aServerThatHasGoneAwayWasNotCalled() {
        Toolbox toolbox = discovered(SERVER);
        bench.stopServer();

        await().untilAsserted(() -> assertThat(bench.run(toolbox, "t", "{}"))
                .isEqualTo(ToolResult.notRun("The call was not made: its server could not be reached.")));
    }
}
