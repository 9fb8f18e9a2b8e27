package dev.roundtrip.tool;

import static dev.roundtrip.tool.Workbench.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.tool.catalog.Toolbox;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OpenApiToolTest {
    @RegisterExtension
    final Workbench bench = new Workbench();

    private Toolbox orders(String include, String overrides) {
        return bench.toolbox("""
                - openapi: {spec: src/test/resources/openapi/orders.yaml, url: "${URL}/v1/", include: [%s]}
                  overrides: {%s}
                """.formatted(include, overrides));
    }

    /** A 3.1 document in JSON, fetched from a URL. */
    private Toolbox served(String path, String parameter) {
        String document =
                json("{'openapi': '3.1.0', 'info': {'title': 't', 'version': '1'}, 'paths': {'%s': {'get': {'operationId': 't', 'parameters': [%s]}}}}"
                                .formatted(path, parameter))
                        .toString();
        bench.server = call -> call.answer(200, document);
        return bench.toolbox("- openapi: {spec: '${URL}/spec', url: '${URL}', include: [t]}");
    }

    @Test
    void onlyIncludedOperationsBecomeToolsAndReadsAreRepeatable() {
        Toolbox toolbox = orders("orders/get, 'DELETE /customers/{customer}/orders/{id}'", "");

        assertThat(toolbox.describe())
                .map(ToolInfo::name)
                .containsExactly("orders_get", "delete_customers_customer_orders_id");
        assertThat(toolbox.describe()).map(ToolInfo::repeatable).containsExactly(true, false);
        assertThat(toolbox.describe().get(0).description()).isEqualTo("Read an order.");
    }

    @Test
    void parametersGoToTheirPlacesAndAPinnedOneIsHidden() {
        Toolbox toolbox = orders("orders/get", "orders/get: {name: t, parameters: {customer: '{vars.customer}'}}");
        assertThat(toolbox.describe().get(0).inputSchema().get("properties").fieldNames())
                .toIterable()
                .containsExactly("id", "query_id", "expand", "extra", "where", "X-Trace");

        bench.run(
                toolbox,
                "t",
                "{'id': 'a b', 'query_id': 7, 'expand': ['x,', 'y'], 'where': {'a': 1}, 'X-Trace': 'on'}");

        assertThat(bench.last().line())
                .isEqualTo("GET /v1/customers/c%2F42/orders/a%20b?id=7&%24expand=x%2C,y&where=%7B%22a%22%3A1%7D");
        assertThat(bench.last().headers().get("X-Trace")).isEqualTo("on");
        for (String input :
                new String[] {"{'id': '1', 'customer': 'other'}", "{'id': '..'}", "{'id': '1', 'query_id': 0}"}) {
            assertThat(bench.judge(toolbox, "t", input)).isInstanceOf(Verdict.Invalid.class);
        }
    }

    @Test
    void anExplodedObjectCannotPoseAsAnotherParameter() {
        Toolbox toolbox = orders("orders/get", "orders/get: {name: t}");
        assertThat(bench.judge(toolbox, "t", "{'customer': 'c', 'id': '1', 'extra': {'page': 2}}"))
                .isEqualTo(Verdict.ALLOW);
        assertThat(bench.judge(toolbox, "t", "{'customer': 'c', 'id': '1', 'extra': {'id': 0}}"))
                .isInstanceOf(Verdict.Invalid.class);
    }

    @Test
    void aJsonBodyMayBeRecursiveAndNullableAndHaveAPinnedField() {
        Toolbox toolbox =
                orders("createOrder", "createOrder: {name: t, parameters: {body.customer: '{vars.customer}'}}");
        String input = "{'body': {'note': null, 'size': null, 'parts': [{'parts': [{'count': 1}]}]}}";

        assertThat(bench.judge(toolbox, "t", input)).isEqualTo(Verdict.ALLOW);
        assertThat(bench.judge(toolbox, "t", input.replace("1", "'1'")))
                .asString()
                .contains("Invalid", "$.body.parts[0].parts[0].count");
        assertThat(bench.judge(toolbox, "t", "{'body': {'parts': [], 'Customer': 'other'}}"))
                .isInstanceOf(Verdict.Invalid.class);
        bench.run(toolbox, "t", input);
        assertThat(json(bench.last().body()))
                .isEqualTo(
                        json("{'note': null, 'size': null, 'parts': [{'parts': [{'count': 1}]}], 'customer': 'c/42'}"));
    }

    @Test
    void aFormBodyIsEncodedAsTheDocumentSays() {
        bench.run(
                orders("charge", ""),
                "charge",
                "{'body': {'note': 'a&b', 'tags': [1, 2], 'ids': [3, 4], 'card': {'cvc': 5}}}");

        assertThat(bench.last().headers().get("Content-Type")).isEqualTo("application/x-www-form-urlencoded");
        assertThat(bench.last().body()).isEqualTo("note=a%26b&tags=1&tags=2&ids=3%7C4&card=%7B%22cvc%22%3A5%7D");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            path  | simple         | false | ['a', 'b']       | /x/a,b
            path  | simple         | true  | {'r': 1, 'g': 2} | /x/r=1,g=2
            path  | label          | true  | ['a', 'b']       | /x/.a.b
            path  | matrix         | false | {'r': 1, 'g': 2} | /x/;c=r,1,g,2
            path  | matrix         | true  | ['a', 'b']       | /x/;c=a;c=b
            query | form           | true  | ['a', 'b']       | /x?c=a&c=b
            query | form           | true  | {'r': 1, 'g': 2} | /x?r=1&g=2
            query | form           | false | {'r': 1, 'g': 2} | /x?c=r,1,g,2
            query | form           | true  | null             | /x
            query | spaceDelimited | false | ['a', 'b']       | /x?c=a%20b
            query | deepObject     | true  | {'r': 1, 'g': 2} | /x?c%5Br%5D=1&c%5Bg%5D=2
            """)
    void aParameterIsWrittenInItsStyle(String in, String style, boolean explode, String value, String uri) {
        String parameter =
                "{'name': 'c', 'in': '%s', 'required': true, 'style': '%s', 'explode': %s, 'schema': {'type': ['array', 'object', 'null']}}";
        Toolbox toolbox = served(in.equals("path") ? "/x/{c}" : "/x", parameter.formatted(in, style, explode));

        assertThat(bench.judge(toolbox, "t", "{'c': " + value + "}")).isEqualTo(Verdict.ALLOW);
        bench.run(toolbox, "t", "{'c': " + value + "}");
        assertThat(bench.last().line()).isEqualTo("GET " + uri);
    }

    @Test
    void whatCannotBeSupportedIsNamedAtStart() {
        assertThatThrownBy(() -> orders("upload, download, createOrdr, charge", "charge: {parameters: {who: x}}"))
                .hasMessage("""
                        agent.yaml:4: tools[0].openapi.include[0]: upload: a body of multipart/form-data is not supported
                        agent.yaml:4: tools[0].openapi.include[1]: download: the cookie parameter login is not supported
                        agent.yaml:4: tools[0].openapi.include[2]: createOrdr: the document has no such operation; did you mean createOrder?
                        agent.yaml:4: tools[0].openapi.include[3]: charge: it has no parameter who to pin; there are none""");
        assertThatThrownBy(() -> served("/x", "{'name': 'c', 'in': 'query', 'schema': {'$ref': 'other.json#/C'}}"))
                .hasMessageContaining("refers to another document");
    }

    @Test
    void aDocumentThatCannotBeReadStopsTheStartWithoutShowingItsUrl() {
        String tools = "- openapi: {spec: '${URL}/spec', url: '${URL}', include: [t]}";
        bench.server = call -> call.answer(200, "{\"swagger\": \"2.0\"}");
        assertThatThrownBy(() -> bench.toolbox(tools)).hasMessageContaining("not an OpenAPI 3.0 or 3.1 document");
        bench.variables.put("URL", Workbench.closedUrl());
        assertThatThrownBy(() -> bench.toolbox(tools))
                .hasMessage("agent.yaml:4: tools[0].openapi.spec: cannot be read (ConnectException)");
    }
}
