package dev.roundtrip.tool;

import static dev.roundtrip.tool.Workbench.json;
import static dev.roundtrip.tool.Workbench.ok;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.conversation.CallOutcome;
import dev.roundtrip.tool.ToolOutcome.ToolResult;
import dev.roundtrip.tool.catalog.Toolbox;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only revision 2026-07-28 has. */
class McpStatelessTest {
    private static final String HALF_WAY = "{'resultType': 'input_required', 'requestState': 'half'}";

    @RegisterExtension
    final Workbench bench = new Workbench();

    private final StandInMcp mcp = new StandInMcp(true);

    @BeforeEach
    void serve() {
        bench.server = mcp;
    }

    private ToolOutcome run(String input) {
        return bench.run(bench.toolbox(McpToolTest.SERVER), "t", input);
    }

    private static String tool(String name, String properties) {
        return "{'name': '" + name + "', 'inputSchema': {'type': 'object', 'properties': " + properties + "}}";
    }

    @Test
    void aCallNamesItsRevisionAndRepeatsMarkedArgumentsInHeaders() {
        mcp.tools = List.of(tool("t", """
                {'city': {'type': 'string', 'x-mcp-header': 'City'}, 'gone': {'type': 'string', 'x-mcp-header': 'Gone'},
                 'page': {'type': 'object', 'properties': {'size': {'type': 'integer', 'x-mcp-header': 'Size'}}}}"""));

        run("{'city': 'a\\nb', 'page': {'size': 100.0}}");

        assertThat(bench.last().headers().entries())
                .map(header -> header.getKey() + ": " + header.getValue())
                .contains(
                        "Mcp-Method: tools/call",
                        "Mcp-Name: t",
                        "Mcp-Param-City: =?base64?YQpi?=",
                        "Mcp-Param-Size: 100")
                .noneMatch(header -> header.contains("Gone"));
        assertThat(mcp.calls.get(0).message.at("/params/_meta")).isEqualTo(json("""
                {'io.modelcontextprotocol/protocolVersion': '2026-07-28', 'io.modelcontextprotocol/clientCapabilities': {},
                 'io.modelcontextprotocol/clientInfo': {'name': 'roundtrip', 'version': '1'}}"""));
    }

    @Test
    void aToolThatAsksForAForbiddenHeaderIsLeftOut() {
        mcp.tools = List.of(tool("bad", "{'a': {'type': 'string', 'x-mcp-header': 'two words'}}"), tool("t", "{}"));
        Toolbox toolbox = bench.toolbox(McpToolTest.SERVER);
        Workbench.await(toolbox.discovered());

        assertThat(toolbox.describe()).map(ToolInfo::name).containsExactly("t");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aHeaderThatAnUpgradedServerWantsIsLearntOnce(boolean wasStateless) {
        mcp.stateless = wasStateless;
        Toolbox toolbox = bench.toolbox(McpToolTest.SERVER);
        bench.run(toolbox, "t", "{}");
        mcp.calls.clear();
        mcp.stateless = true;
        mcp.tools = List.of(tool("t", "{'city': {'type': 'string', 'x-mcp-header': 'City'}}"));
        mcp.onCall = call -> {
            if (call.http.headers().contains("Mcp-Param-City")) {
                call.result(StandInMcp.OK);
            } else {
                call.error(400, -32020, "Header mismatch");
            }
        };

        assertThat(bench.run(toolbox, "t", "{'city': 'Oslo'}")).isEqualTo(ok("ok"));
        assertThat(bench.run(toolbox, "t", "{'city': 'Rome'}")).isEqualTo(ok("ok"));
        assertThat(mcp.calls)
                .map(call -> call.http.headers().get("Mcp-Param-City"))
                .containsExactly(null, "Oslo", "Rome");
    }

    @Test
    void aCallGoesOnFromTheStateThatTheServerHandsOut() {
        mcp.onCall = call ->
                call.result(call.message.at("/params/requestState").asText().equals("half") ? StandInMcp.OK : HALF_WAY);

        assertThat(run("{}")).isEqualTo(ok("ok"));
    }

    @Test
    void aCallThatIsTurnedAwayHalfWayIsUnknownAndDoesNotStartOver() {
        mcp.onCall = call -> {
            mcp.onCall = next -> next.error(400, -32022, "Unsupported protocol version");
            call.result(HALF_WAY);
        };

        assertThat(Workbench.outcome(run("{}"))).isEqualTo(CallOutcome.UNKNOWN);
        assertThat(mcp.calls).hasSize(2);
    }

    @Test
    void aCallWhoseServerGoesAwayHalfWayIsUnknown() {
        mcp.onCall = call -> call.stream().end(call.event(HALF_WAY)).onComplete(ended -> bench.stopServer());

        assertThat(Workbench.outcome(run("{}"))).isEqualTo(CallOutcome.UNKNOWN);
    }

    @Test
    void aToolThatAsksForInputIsUnknownAndSaysWhy() {
        mcp.onCall = call -> call.result(
                "{'resultType': 'input_required', 'inputRequests': {'a': {'method': 'elicitation/create'}}}");

        assertThat(run("{}")).isEqualTo(ToolResult.unknown("it asked for more input, which Roundtrip cannot give"));
        assertThat(mcp.calls).hasSize(1);
    }
}
