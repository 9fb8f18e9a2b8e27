package dev.roundtrip.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.json.InvalidFile;
import dev.roundtrip.tool.catalog.AgentCheck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AgentFilesTest {
    private static final Map<String, String> VARIABLES =
            Map.of("URL", "http://orders.internal/", "BAD", "top secret\nline");

    @TempDir
    Path folder;

    private static Agent read(String yaml) {
        var environment = Environment.of(name -> Optional.ofNullable(VARIABLES.get(name)));
        return new AgentFiles()
                .add(new AgentSource("a.yaml", yaml))
                .read(environment, agent -> agent)
                .get(0);
    }

    @Test
    void onlyTheNameIsRequired() {
        Agent agent = read("name: a");

        assertThat(agent)
                .extracting(
                        Agent::model,
                        Agent::maxTokens,
                        Agent::concurrency,
                        Agent::compactAt,
                        Agent::limits,
                        Agent::retention)
                .containsExactly("claude-opus-5-5", 16_000, 200, 150_000L, Limits.DEFAULT, null);
    }

    @Test
    void everyLimitCanBeSetAndPromptsAreNotExpanded() {
        Agent agent = read("""
                name: a
                system: Costs ${URL} {vars.x}
                retention: 30d
                limits: {model_calls: 1, tokens: 2e6, duration: 3m, wait: 4h, tool_failures: 5, parallel_tools: 6, result_bytes: 7, batch_bytes: 8}
                prices: {input: 4, output: 20, cache_read: 0.2, cache_write: 5}
                """);

        assertThat(agent.system()).isEqualTo("Costs ${URL} {vars.x}");
        assertThat(agent.retention()).isEqualTo(Duration.ofDays(30));
        assertThat(agent.limits())
                .isEqualTo(new Limits(1, 2_000_000, Duration.ofMinutes(3), Duration.ofHours(4), 5, 6, 7, 8));
        assertThat(agent.prices().cacheRead()).isEqualByComparingTo("0.2");
    }

    @Test
    void theLoopDoesNotCompactWhereTheApiDoes() {
        String compacting = "name: a\nrequest: {context_management: {edits: [{type: compact_20260112}]}}\n";
        assertThat(read(compacting).compactAt()).isEqualTo(Long.MAX_VALUE);
        assertThat(read(compacting + "context: {compact_at: 9}").compactAt()).isEqualTo(9);
    }

    @Test
    void aVariableMayHaveADefaultOrATrailingSlash() {
        var tool = (ToolSource.Http) read("name: a\ntools: [{name: t, http: {url: '${URL}/${AREA:eu}/x'}}]")
                .tools()
                .get(0);
        assertThat(tool.endpoint().url().constant()).isEqualTo("http://orders.internal/eu/x");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            sytem: x                                 | sytem: unknown key; did you mean system?
            Model: x                                 | did you mean model?
            name: b                                  | duplicate key, first given on line 1
            system: " "                              | not blank
            max_tokens: 0                            | a whole number from 1
            max_tokens: 1.5                          | a whole number from 1
            max_tokens: "100"                        | not text
            retention: 30                            | a duration such as
            limits: {wiat: 1h}                       | did you mean wait?
            tenants: []                              | is empty
            vars: [a, a]                             | listed twice
            vars: a                                  | must be a list
            prices: {input: 1}                       | prices.output: is required
            output_schema: {type: object}            | the object at # must name
            output_schema: {items: {properties: {a: {}}, additionalProperties: {type: string}}} | at #/items must name
            output_schema: {properties: {a: {}}, required: [b]} | must name each of its fields
            output_schema: {properties: {next: {$ref: '#'}}} | # is recursive
            output_schema: {type: nothing}           | not a valid JSON Schema
            request: {messages: []}                  | managed by the loop
            request: {container: abc}                | managed by the loop
            request: {model: x}                      | belongs at the top
            request: {temperature: 0}                | refused by API version 2026-10-21
            request: {tool_choice: {type: any}}      | no turn could end
            request: {output_config: {format: {}}}   | set output_schema
            limits: {tokens: null}                   | limits.tokens: has no value
            context: {compact_at: ~}                 | has no value
            concurrency:                             | has no value
            request: {cache_control: null}           | has no value
            model: ${MODEL}                          | ${MODEL} is not expanded here
            tenants: ['${TENANT:shop}']              | is not expanded here
            output_schema: {properties: {a: {maximun: 5}}} | properties.a.maximun: is no keyword
            system: a: b                             | not valid YAML
            """)
    void aFaultIsGivenWithFileLineAndCause(String line, String cause) {
        assertThatThrownBy(() -> read("name: a\n" + line))
                .isInstanceOf(InvalidFile.class)
                .hasMessageStartingWith("a.yaml:2: ")
                .hasMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            name: t                                                                   | exactly one of http, java
            name: t, htp: {}                                                          | did you mean http?
            name: t, client: true, http: {url: '${URL}'}                              | exactly one of http, java
            name: a.b, client: true                                                   | the name must be
            name: t, client: true, async: true                                        | async: unknown key
            name: t, client: true, input_schema: {type: string}                       | must be object
            name: t, client: true, input_schema: {type: object, anyOf: [{}]}          | at the root
            name: t, client: true, input_schema: {type: object, required: id}         | not a valid JSON Schema
            name: t, client: true, input_schema: {type: object, properties: {a b: {}}} | the name must be
            name: t, client: true, input_examples: {a: 1}                             | must be a list
            name: t, client: true, after_unknown: deny                                | has no effect on a client tool
            name: t, client: true, guards:                                            | guards: has no value
            name: t, client: true, guards: [null]                                     | exactly one of deny and ask
            name: t, client: true, guards: [{when: 'true', deny: , ask: x}]           | deny: has no value
            name: t, client: true, guards: [{when: 'true', deny: x, http: }]          | http: has no value
            name: t, client: true, guards: [{when: 'true', deny: x, timeout: 1s}]     | timeout: unknown key
            name: t, client: true, guards: [{when: 'true', http: {url: '${URL}'}}]    | cannot stand beside http
            name: t, client: true, guards: [{http: {url: '${URL}', method: GET}}]     | method: unknown key
            name: t, client: true, guards: [{when: "input.to == '${BOSS}'", deny: x}] | ${BOSS} is not expanded here
            name: t, client: true, guards: [{when: 'has(input)', deny: x}]            | has takes a field
            name: t, http: {url: '${URL}'}, timeout: null                             | timeout: has no value
            name: t, http: {url: '${URL}'}, after_unknown: allow                      | must be ask or deny
            name: t, http: {url: '${URL}', headers: {A: '{customer}'}}                | in one pair of braces
            name: t, http: {url: '${URL}', headers: {A: '{{vars.customer}}'}}         | in one pair of braces
            name: t, http: {url: '${URL}', headers: {A: 'Bearer { credentials.a }'}}  | in one pair of braces
            name: t, http: {url: '${URL}/{input.a.di}'}, input_schema: {type: object, properties: {a: {properties: {id: {}}}}} | did you mean id?
            name: t, client: true, guards: [{when: 'input.a >', deny: x}]             | not valid CEL: at 1:10
            name: t, client: true, guards: [{when: 'amount > 1', deny: x}]            | undeclared reference to 'amount'
            name: t, client: true, guards: [{when: tenant, deny: x}]                  | must give true or false
            name: t, client: true, guards: [{when: 'vars.custmer == 1', deny: x}]     | did you mean customer?
            name: t, client: true, guards: [{when: 'true'}]                           | exactly one of deny and ask
            name: t, client: true, guards: [{deny: x}]                                | when: is required
            name: t, http: {url: '${NOPE}/x'}                                         | the variable NOPE is not set
            name: t, http: {url: '${URL/x'}                                           | a variable is written
            name: t, http: {url: '${URL}/{vars.other}'}                               | not declared in the agent's vars
            name: t, http: {url: '${URL}/{inputs.id}'}                                | did you mean input?
            name: t, http: {url: '${URL}/{id}'}                                       | a value is written {input.x}
            name: t, http: {url: '${URL}/{input.di}'}, input_schema: {type: object, properties: {id: {}}} | did you mean id?
            name: t, http: {url: 'https://{input.host}/x'}                            | cannot stand in the scheme, host or port
            name: t, http: {url: 'https://orders.internal{input.path}'}               | cannot stand in the scheme, host or port
            name: t, http: {url: 'file:///x'}                                         | must start with http
            name: t, http: {url: 'http://u:p@orders.internal'}                        | user name
            name: t, http: {url: '${URL}/${BAD}'}                                     | is not a URL
            name: t, http: {url: '${URL}', method: FETCH}                             | unknown method
            name: t, http: {url: '${URL}', headers: {A: '${BAD}'}}                    | printable ASCII
            name: t, http: {url: '${URL}', headers: {A: {vars.customer}}}             | quote a value
            server: {name: web_search}                                                | type: is required
            server: {type: x}, guards: []                                             | guards: unknown key
            openapi: {spec: x.yaml, url: '${URL}'}                                    | include: is required
            mcp: {url: '${URL}/{vars.customer}'}                                      | has no value here
            mcp: {url: '${URL}', include: [rollback]}, overrides: {rolback: {}}       | did you mean rollback?
            """)
    void aFaultInAToolIsGivenWithoutAnyExpandedValue(String tool, String cause) {
        assertThatThrownBy(() -> read("name: a\nvars: [customer]\ntools:\n  - {" + tool + "}"))
                .hasMessageStartingWith("a.yaml:4: tools[0]")
                .hasMessageContaining(cause)
                .hasMessageNotContainingAny("orders.internal", "top secret");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            requierd: [a]                                            | input_schema.requierd: is no keyword | did you mean required?
            properties: {a: {type: number, maximun: 5}}              | properties.a.maximun:   | did you mean maximum?
            properties: {a: {items: {anyOf: [{minlength: 1}]}}}      | anyOf[0].minlength:     | did you mean minLength?
            $defs: {a: {max: 5}}                                     | $defs.a.max:            | would check nothing
            amount: {type: number}                                   | input_schema.amount:    | a field goes under properties
            properties: {a: {type: string, nullable: true}}          | a.nullable:             | add "null" to type
            properties: {a: {description: The id, as shown}}         | a.as shown:             | quote text that holds a comma
            properties: {a: {type: string, maximum: 5}}              | a.maximum:              | only to the type number
            properties: {a: {type: [array, 'null'], maxLength: 5}}   | a.maxLength:            | only to the type string
            properties: {amount: {}}, required: [amuont]             | required[0]:            | did you mean amount?
            then: {required: [a]}                                    | input_schema.then:      | without if
            $schema: 'http://json-schema.org/draft-07/schema#', dependentRequired: {a: [b]} | dependentRequired: | draft-07
            $schema: 'http://json-schema.org/draft-07/schema', properties: {a: {$ref: '#', maximum: 1}} | a.maximum: | beside $ref
            """)
    void aSchemaKeywordThatWouldCheckNothingIsRefused(String keywords, String place, String cause) {
        assertThatThrownBy(() -> read(withSchema(keywords))).hasMessageContainingAll("a.yaml:2: ", place, cause);
    }

    @Test
    void notesAndFieldsNamedLikeKeywordsPass() {
        String keywords = "x-owner: {maximun: 1}, required: [other], properties: {requierd: {type: integer, maximum: 5,"
                + " example: 1, format: int32}, b: {default: {nullable: 1}, enum: [{max: 1}]}}";
        assertThat(read(withSchema(keywords)).tools()).hasSize(1);
    }

    private static String withSchema(String keywords) {
        return "name: a\ntools: [{name: t, client: true, input_schema: {type: object, " + keywords + "}}]";
    }

    @ParameterizedTest
    @ValueSource(strings = {"! has(input.approved)", "!(input.a) has(input.b)", "&check ! input.approved"})
    void aConditionNeverLosesItsLeadingNot(String when) {
        assertThatThrownBy(() ->
                        read("name: a\ntools:\n- name: t\n  client: true\n  guards:\n  - deny: x\n    when: " + when))
                .hasMessage("a.yaml:7: quote a value that starts with !");
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            memory_20250818,           declare a tool of your own
            memory_20990101,           declare a tool of your own
            bash_20250124,             declare a tool of your own
            text_editor_20250728,      declare a tool of your own
            computer_20251124,         declare a tool of your own
            computer_toolset_20260801, declare a tool of your own
            browser_toolset_20260801,  declare a tool of your own
            custom,                    declare a tool of your own
            wait_20261101,             async: true
            """)
    void aToolThatAnthropicDefinesButDoesNotRunIsRefused(String type, String instead) throws IOException {
        Files.writeString(folder.resolve("a.yaml"), "name: a\ntools:\n- server: {type: " + type + "}");

        assertThatThrownBy(() -> AgentCheck.run(folder))
                .hasMessageContainingAll("a.yaml:3: tools[0].server.type: Anthropic does not run " + type, instead);
    }

    @ParameterizedTest
    @ValueSource(strings = {"code_execution_20260521", "mcp_toolset", "bash_code_execution_20990101", "maps_20990101"})
    void anyOtherServerToolPasses(String type) {
        assertThat(read("name: a\ntools:\n- server: {type: " + type + "}").tools())
                .hasSize(1);
    }

    @Test
    void anAgentWithAKeyOfOpenApiIsNotPassedOver() throws IOException {
        Files.writeString(folder.resolve("a.yaml"), "components: {limit: &limit 5}\nname: a");
        Files.writeString(folder.resolve("b.yaml"), "name: b");

        assertThatThrownBy(() -> AgentCheck.run(folder)).hasMessageContaining("a.yaml:1: components: unknown key");
    }

    @Test
    void aCheckFindsAMisspeltFieldInAGuard() throws IOException {
        Files.writeString(folder.resolve("a.yaml"), """
                name: a
                tools:
                - name: refund
                  input_schema: {type: object, properties: {amount: {type: number}}}
                  http: {url: "${ORDERS_URL}"}
                  guards: [{when: "has(input.amuont) && input.amuont > 100", ask: Confirm.}]
                """);

        assertThatThrownBy(() -> AgentCheck.run(folder))
                .hasMessageEndingWith("a.yaml:6: tools[0].guards[0].when: input.amuont is not declared in the tool's"
                        + " input schema; did you mean amount?");
    }

    @Test
    void aMountedConfigMapIsReadOnceAndItsOpenApiDocumentIsNoAgent() throws IOException {
        Path data = Files.createDirectory(folder.resolve("..2027_01_01"));
        Files.writeString(
                data.resolve("A.YML"),
                "name: a\ntools:\n- openapi: {spec: orders.yaml, url: '${URL}', include: [charge]}\n- mcp: {url: '${MCP}'}");
        Files.writeString(data.resolve("b.json"), "{\"name\": \"b\"}");
        Files.writeString(data.resolve("README.md"), "Agents");
        Files.copy(Path.of("src/test/resources/openapi/orders.yaml"), data.resolve("orders.yaml"));
        Files.createSymbolicLink(folder.resolve("..data"), data.getFileName());
        for (String name : new String[] {"A.YML", "b.json", "README.md", "orders.yaml"}) {
            Files.createSymbolicLink(folder.resolve(name), Path.of("..data", name));
        }

        assertThat(AgentCheck.run(folder))
                .containsExactly(
                        "a: ok, claude-opus-5-5, 1 tool, 1 remote source not contacted",
                        "b: ok, claude-opus-5-5, 0 tools");
    }

    @Test
    void aCheckReportsEveryBadFile() throws IOException {
        assertThatThrownBy(() -> AgentCheck.run(folder)).hasMessageContaining("holds no agent file");
        assertThatThrownBy(() -> AgentCheck.run(folder.resolve("gone"))).hasMessageEndingWith("gone: no such file");
        Files.writeString(folder.resolve("1.yaml"), "name: a");
        Files.writeString(folder.resolve("2.yaml"), "name: a");
        Files.writeString(folder.resolve("3.yaml"), "");
        Files.writeString(
                folder.resolve("4.yaml"), "name: b\ntools:\n- {name: t, client: true}\n- server: {type: x, name: t}");

        assertThatThrownBy(() -> AgentCheck.run(folder))
                .hasMessageContainingAll(
                        "2.yaml:1: name: the agent a is also defined in",
                        "3.yaml:1: name: is required",
                        "4.yaml:4: tools[1].server: the tool name t is already used on line 3");
    }
}
