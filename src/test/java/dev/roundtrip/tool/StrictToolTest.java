package dev.roundtrip.tool;

import static dev.roundtrip.tool.Workbench.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.Schema;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.testing.ApiRules;
import dev.roundtrip.tool.catalog.Toolbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StrictToolTest {
    private static final String TOOL = "- {name: %s, client: true, strict: true, input_schema: {type: object, %s}}\n";

    @RegisterExtension
    final Workbench bench = new Workbench();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            properties: {}                                                              | {}
            properties: {a: {type: array, minItems: 2, items: {type: string, maxLength: 3}}} | {'a': ['x', 'y']}
            properties: {a: {allOf: [{$ref: '#/$defs/b'}, {properties: {y: {type: string}}}, {required: [x]}]}}, $defs: {b: {type: object, properties: {x: {minimum: 1}}}} | {'a': {'x': 1, 'y': 'z'}}
            properties: {a: {type: object, properties: {k: {}}, oneOf: [{properties: {x: {}}, required: [x]}, {properties: {y: {}}, required: [y]}]}} | {'a': {'k': 1, 'y': 2}}
            $ref: '#/$defs/b', $defs: {b: {properties: {x: {}}}, unused: {type: object}} | {'x': 1}
            properties: {a: {$ref: '#/$defs/b'}}, $defs: {b: {items: {$ref: '#/$defs/c'}}, c: {type: object, properties: {x: {}}}} | {'a': [{'x': 1}]}
            """)
    void theApiTakesTheAdaptedSchemaAndValidInputStillFitsIt(String keywords, String input) {
        Toolbox toolbox = bench.toolbox(TOOL.formatted("t", keywords));

        assertThat(new Schema(offered(toolbox)).violations(json(input))).isEmpty();
        assertThat(bench.judge(toolbox, "t", input)).isEqualTo(Verdict.ALLOW);
    }

    @Test
    void theApiRefusesAStrictSchemaThatIsNotAdapted() {
        assertThatThrownBy(() -> send(json("[{'name': 't', 'strict': true, 'input_schema': {'type': 'object'}}]")))
                .hasMessageContaining("additionalProperties");
    }

    @Test
    void anOperationCanBeStrict(@TempDir Path folder) throws IOException {
        Path spec = Files.writeString(folder.resolve("api.yaml"), """
                openapi: 3.0.3
                info: {title: t, version: "1"}
                paths:
                  /a:
                    get:
                      operationId: t
                      parameters: [{name: n, in: query, schema: {type: integer, minimum: 1}}]
                      responses: {"200": {description: ok}}
                """);
        Toolbox toolbox =
                bench.toolbox("- {openapi: {spec: '%s', url: '${URL}', include: [t]}, strict: true}".formatted(spec));

        assertThat(offered(toolbox).at("/properties/n/description").asText()).contains("minimum");
        assertThat(bench.judge(toolbox, "t", "{'n': 0}")).isInstanceOf(Verdict.Invalid.class);
    }

    @Test
    void anMcpToolIsAdaptedOrRefusedOnceItIsListed() {
        var mcp = new StandInMcp(true);
        mcp.tools = List.of(
                "{'name': 't', 'inputSchema': {'type': 'object', 'properties': {'n': {'type': 'integer', 'minimum': 1}}}}",
                "{'name': 'u', 'inputSchema': {'type': 'object', 'properties': {'map': {'type': 'object'}}}}");
        bench.server = mcp;
        String server = "- {mcp: {url: '${URL}'}, strict: true, overrides: {u: {strict: %s}}}";
        Toolbox toolbox = bench.toolbox(server.formatted(false));

        assertThat(offered(toolbox).at("/properties/n/description").asText()).contains("minimum");
        assertThat(bench.judge(toolbox, "t", "{'n': 0}")).isInstanceOf(Verdict.Invalid.class);
        assertThatThrownBy(() -> offered(bench.toolbox(server.formatted(true))))
                .isInstanceOf(Problem.class)
                .hasMessageContainingAll("u cannot be strict", "#/properties/map");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            title: Anything                                          | for a tool that takes none, write properties: {}
            properties: {a: {type: object}}                          | the object at #/properties/a must name
            properties: {a: {}}, additionalProperties: {type: string} | the object at # must name
            properties: {a: {items: {$ref: '#'}}}                    | is recursive
            properties: {a: {allOf: [{$ref: '#'}]}}                  | is recursive
            properties: {a: {$ref: '#b'}, b: {$anchor: b}}           | take no anchors
            """)
    void aSchemaThatCannotBeAdaptedStopsTheStart(String keywords, String cause) {
        assertThatThrownBy(() -> bench.toolbox(TOOL.formatted("t", keywords)))
                .hasMessageStartingWith("agent.yaml:4: tools[0]: t cannot be strict: ")
                .hasMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            20 | properties: {}                                   | at most 20 strict tools
            12 | properties: {a: {}, b: {}}                       | at most 24 optional fields
            16 | properties: {a: {type: [string, 'null']}}, required: [a] | at most 16 fields of several types
            """)
    void theLimitsOfTheApiStopTheStart(int most, String keywords, String cause) {
        String tools = IntStream.range(0, most)
                .mapToObj(i -> TOOL.formatted("t" + i, keywords))
                .collect(Collectors.joining());
        send(bench.toolbox(tools).prompt().tools().tree());

        assertThatThrownBy(() -> bench.toolbox(tools + TOOL.formatted("last", keywords)))
                .hasMessageContainingAll("last cannot be strict", cause);
    }

    @Test
    void theOutputSchemaCountsAgainstTheSameLimits() {
        String fields = IntStream.range(0, 24).mapToObj(i -> "f" + i + ": {}").collect(Collectors.joining(", "));
        String output = "output_schema: {properties: {%s}}";

        assertThatThrownBy(() -> bench.toolbox(TOOL.formatted("t", "properties: {a: {}}") + output.formatted(fields)))
                .hasMessageContainingAll("t cannot be strict", "this makes 25");
        assertThatThrownBy(() -> bench.toolbox(output.formatted(fields + ", more: {}")))
                .hasMessageContainingAll("output_schema: ", "this makes 25");
    }

    /** The schema that the model is given for the first tool, once the API has taken them all. */
    private static JsonNode offered(Toolbox toolbox) {
        JsonNode tools = Workbench.await(toolbox.discovered()).tools().tree();
        send(tools);
        return tools.at("/0/input_schema");
    }

    private static void send(JsonNode tools) {
        var request = (ObjectNode) json(
                "{'model': 'm', 'max_tokens': 1, 'stream': true, 'messages': [{'role': 'user', 'content': 'Hi'}]}");
        new ApiRules().check(request.<ObjectNode>set("tools", tools));
    }
}
