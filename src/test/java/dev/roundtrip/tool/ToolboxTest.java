package dev.roundtrip.tool;

import static dev.roundtrip.tool.Workbench.json;
import static dev.roundtrip.tool.Workbench.ok;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.json.RawJson;
import dev.roundtrip.tool.ToolOutcome.ToolResult;
import dev.roundtrip.tool.catalog.Toolbox;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import java.io.IOException;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ToolboxTest {
    private static final String TOOLS = """
            - name: find
              description: Finds.
              input_schema: {type: object, properties: {z: {type: string}, a: {}}, required: [z]}
              http: {url: "${URL}/private", headers: {X-Key: hunter22}}
              strict: true
              allowed_callers: [code_execution_20250825]
              repeatable: true
              guards: [{when: "false", deny: Never.}]
            - server: {type: web_search_20250305, name: web_search, max_uses: 3}
            - {name: pick, client: true, serial: true}
            """;

    @RegisterExtension
    final Workbench bench = new Workbench();

    record Bean(String name, Function<Invocation, Uni<?>> body) implements JavaTool {
        @Override
        public Uni<?> call(Invocation invocation) {
            return body.apply(invocation);
        }
    }

    record Order(String orderId) {}

    @Test
    void definitionsKeepTheOrderAndFieldsOfTheFile() {
        assertThat(bench.toolbox(TOOLS).prompt().tools()).isEqualTo(RawJson.of(json("""
                [{'name': 'find', 'description': 'Finds.',
                  'input_schema': {'type': 'object', 'properties': {'z': {'type': 'string'}, 'a': {}}, 'required': ['z'],
                                   'additionalProperties': false},
                  'strict': true, 'allowed_callers': ['code_execution_20250825']},
                 {'name': 'pick', 'input_schema': {'type': 'object'}},
                 {'type': 'web_search_20250305', 'name': 'web_search', 'max_uses': 3}]""")));
        assertThat(bench.toolbox("").prompt().tools()).isNull();
    }

    @Test
    void describesToolsWithoutAddressesOrSecrets() {
        Toolbox toolbox = bench.toolbox(TOOLS);

        assertThat(toolbox.describe()).map(ToolInfo::kind).containsExactly("http", "client", "server");
        assertThat(toolbox.describe()).map(ToolInfo::guarded).containsExactly(true, false, false);
        assertThat(RawJson.of(toolbox.describe()) + " " + toolbox.agent())
                .doesNotContain("127.0.0.1", "private", "hunter22");
        assertThat(toolbox.traits("pick")).isEqualTo(new Traits(false, true, true, false, false));
        assertThat(toolbox.traits("gone")).isEqualTo(Traits.UNKNOWN);
    }

    @Test
    void anInvalidCallTellsTheModelWhatToChange() {
        Toolbox toolbox = bench.toolbox(TOOLS);

        assertThat(bench.judge(toolbox, "fnd", "{}"))
                .isEqualTo(new Verdict.Invalid("There is no tool named fnd. The tools are: find, pick."));
        assertThat(bench.judge(toolbox, "find", "{'z': 1}"))
                .isEqualTo(new Verdict.Invalid(
                        "The input does not fit the tool's schema: $.z: integer found, string expected"));
    }

    @Test
    void aJavaToolRunsOffTheLoopAndItsItemIsTheResult() {
        assertThat(runBean(call -> Uni.createFrom().item("on the loop: " + Context.isOnEventLoopThread())))
                .isEqualTo(ok("on the loop: false"));
        assertThat(runBean(call -> Uni.createFrom().item(new Order(call.tenant()))))
                .isEqualTo(ok("{\"order_id\":\"shop\"}"));
        assertThat(runBean(call -> Uni.createFrom().nullItem())).isEqualTo(ok("(no content)"));
    }

    @Test
    void aJavaToolThatThrowsOrStallsMayHaveActed() {
        assertThat(runBean(call -> {
                    throw new IllegalStateException();
                }))
                .isEqualTo(ToolResult.unknown("it failed with IllegalStateException"));
        assertThat(runBean(call -> Uni.createFrom().failure(new IOException("Bad " + Workbench.CREDENTIAL))))
                .isEqualTo(ToolResult.unknown("it failed with IOException: Bad [redacted]"));
        assertThat(runBean(call -> Uni.createFrom().nothing())).isEqualTo(ToolResult.unknown("it timed out after 1s"));
    }

    @Test
    void aJavaToolsRefusalIsAnError() {
        assertThat(runBean(call -> {
                    throw new ToolRefusal("No order for " + Workbench.CREDENTIAL);
                }))
                .isEqualTo(Workbench.error("No order for [redacted]"));
    }

    @Test
    void aKeyInAnotherCaseThanItsPropertyIsInvalidAtAnyDepth() {
        Toolbox toolbox = bench.toolbox("""
                - name: t
                  client: true
                  input_schema:
                    type: object
                    properties: {tip: {}, labels: {type: object}, lines: {items: {$ref: "#/$defs/line"}}}
                    $defs: {line: {anyOf: [{properties: {sku: {}, part: {$ref: "#/$defs/line"}}}]}}
                """);

        assertThat(bench.judge(toolbox, "t", "{'Tip': 500}")).asString().contains("Invalid", "Tip must be written tip");
        assertThat(bench.judge(toolbox, "t", "{'lines': [{'part': {'\u017Fku': 1}}]}"))
                .isInstanceOf(Verdict.Invalid.class);
        assertThat(bench.judge(toolbox, "t", "{'tip': 1, 'labels': {'Tip': 1}, 'SKU': 1}"))
                .isEqualTo(Verdict.ALLOW);
    }

    @Test
    void aPostedResultLosesCredentialsAndFilesBeyondItsShare() {
        String document = "{'type': 'document', 'source': {'type': 'text', 'media_type': 'text/plain', 'data': '%s'}}"
                .formatted(Workbench.CREDENTIAL + "x".repeat(600));
        RawJson posted = RawJson.of(
                json("[{'type': 'text', 'text': '%s'}, %s, %s]".formatted(Workbench.CREDENTIAL, document, document)));

        var kept = Workbench.content(PostedResult.cleaned(posted, false, bench.credentials, 1000, 1000));

        assertThat(kept.at("/0/text").asText()).isEqualTo("[redacted]");
        assertThat(kept.at("/1/source/data").asText()).startsWith("[redacted]x");
        assertThat(kept.at("/2/text").asText()).contains("left out");
    }

    @Test
    void aMissingBeanStopsTheStart() {
        bench.beans.add(new Bean("lookup", call -> Uni.createFrom().nullItem()));
        assertThatThrownBy(() -> bench.toolbox("- java: lokup"))
                .hasMessage("agent.yaml:4: tools[0].java: no JavaTool bean has this name; did you mean lookup?");
    }

    private ToolOutcome runBean(Function<Invocation, Uni<?>> body) {
        bench.beans.clear();
        bench.beans.add(new Bean("lookup", body));
        return bench.run(bench.toolbox("- {java: lookup, timeout: 1s}"), "lookup", "{}");
    }
}
