package dev.roundtrip.tool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.problem.Problem;
import dev.roundtrip.tool.catalog.Toolbox;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ToolsCheckTest {
    private static final String REFUND = """
            - name: refund
              client: true
              guards: [{when: "%s", ask: Confirm.}]
              input_schema:
                type: object
                properties:
                  amount: {type: number}
                  role: {enum: [admin, user]}
                  roles: {type: array, items: {$ref: "#/$defs/role"}}
                  lines: {type: array, items: {$ref: "#/$defs/line"}}
                  pay:
                    oneOf:
                      - {properties: {kind: {const: card}, number: {type: string}}}
                      - {allOf: [{$ref: "#bank"}, {properties: {kind: {const: bank}}}]}
                  free: {type: object}
                  labels: {properties: {owner: {}}, additionalProperties: {properties: {text: {}}}}
                  headers: {patternProperties: {"^x-": {}}}
                $defs:
                  role: {anyOf: [{type: string, enum: [admin, user]}, {type: "null"}]}
                  line: {properties: {price: {type: integer}, parts: {items: {$ref: "#/$defs/line"}}}}
                  bank: {$anchor: bank, properties: {iban: {}}}
            """;
    private static final String ORDERS = """
            - openapi: {spec: src/test/resources/openapi/orders.yaml, url: "${URL}", include: [%s]}
              %s
            """;
    private static final String MCP = "- mcp: {url: '${URL}/mcp'}\n  ";

    @RegisterExtension
    final Workbench bench = new Workbench();

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            has(input.amuont) && input.amuont > 100         ; input.amuont is not declared         ; did you mean amount?
            has(input.total)                                ; input.total is not declared          ; expected one of amount,
            input['amuont'] > 100                           ; input.amuont                         ; did you mean amount?
            'amuont' in input                               ; input.amuont                         ; did you mean amount?
            input.exists(k, k == 'amuont')                  ; input.amuont                         ; did you mean amount?
            ['role', 'amuont'].exists(k, k in input)        ; input.amuont                         ; did you mean amount?
            ['amuont'].all(k, input[k] < 5)                 ; input.amuont                         ; did you mean amount?
            has(.input.amuont)                              ; input.amuont                         ; did you mean amount?
            {'a': has(dyn(input).amuont)}.a                 ; input.amuont                         ; did you mean amount?
            string(input.amuont).startsWith('9')            ; input.amuont                         ; did you mean amount?
            input.lines.exists(l, has(l.pirce))             ; input.lines[].pirce                  ; did you mean price?
            has(input.lines[0].parts[1].pirce)              ; input.lines[].parts[].pirce          ; did you mean price?
            input.lines.filter(l, true).all(m, m.pirce > 1) ; input.lines[].pirce                  ; did you mean price?
            input.lines.map(l, l.parts).all(p, p.all(q, 'pirce' in q)) ; input.lines[].parts[].pirce ; did you mean price?
            input.lines.all(input, has(input.amount))       ; input.lines[].amount                 ; expected one of parts, price
            has((true ? input.pay : input.pay).ibna)        ; input.pay.ibna                       ; did you mean iban?
            has(input.labels.onwer)                         ; input.labels.onwer                   ; did you mean owner?
            has(input.labels.team.txet)                     ; input.labels.team.txet               ; did you mean text?
            'accept' in input.headers                       ; input.headers.accept                 ; is not declared
            has(input.lines.price)                          ; input.lines is not an object         ; no field price
            has(input.amount.value)                         ; input.amount is not an object        ; no field value
            has(vars.custmer)                               ; vars.custmer is not declared in the agent's vars ; did you mean customer?
            vars['custmer'] == 'a'                          ; vars.custmer                         ; did you mean customer?
            'custmer' in vars                               ; vars.custmer                         ; did you mean customer?
            has(vars.customer.id)                           ; vars.customer is not an object       ; no field id
            tool == 'refnd'                                 ; tool is never "refnd"                ; did you mean refund?
            tool in ['refund', 'charge']                    ; tool is never "charge"               ; expected one of refund
            input.role == 'Admin'                           ; input.role is never "Admin"          ; did you mean admin?
            !(input.role in ['user', 'amdin'])              ; input.role is never "amdin"          ; did you mean admin?
            'amdin' in input.roles                          ; input.roles[] is never "amdin"       ; did you mean admin?
            'crad' != input.pay.kind                        ; input.pay.kind is never "crad"       ; did you mean card?
            input.amount == '100'                           ; input.amount is never a string       ; compared with "100"
            input.pay.number > 100                          ; input.pay.number is never a number   ; compared with 100
            input.roles == 'admin'                          ; input.roles is never a string        ; compared with "admin"
            """)
    void aGuardThatReadsWhatCannotBeThereStopsTheStart(String when, String fault, String hint) {
        assertThatThrownBy(() -> bench.toolbox(REFUND.formatted(when)))
                .hasMessageStartingWith("agent.yaml:6: tools[0].guards[0].when: ")
                .hasMessageContainingAll(fault, hint);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "input.amount > 99.5 && input.role != null && input.role > 'a'",
                "input.role + 's' == 'admins' || input.role.upperAscii() == 'ADMIN'",
                "'admin' in input.roles && input.lines.all(l, l.price != 1.5)",
                "has(input.pay.number) || input.pay.iban == 'x' || input.pay.kind in ['card', 'bank']",
                "has(input.free.anything.at.all) || 'other' in input.free",
                "has(input.labels.team.text) || 'x-trace' in input.headers",
                "input.labels.exists(k, k == 'team' || input.labels[k].text == 'x')",
                "input.lines.exists(vars, vars.price > 1) && vars.customer == 'c'",
                "'input.amuont vars.custmer' == input.pay.number // input.amuont",
                "'4242' in [input.pay.number, input.role]",
                "tool == 'refund' && tenant == 'any'"
            })
    void aGuardThatReadsWhatMayBeThereStarts(String when) {
        assertThat(bench.toolbox(REFUND.formatted(when)).describe())
                .map(ToolInfo::guarded)
                .containsExactly(true);
    }

    @Test
    void aTenantInAGuardIsOneOfTheAgents() {
        assertThatThrownBy(() -> bench.toolbox(REFUND.formatted("tenant == 'shpo'") + "tenants: [shop, bank]"))
                .hasMessageContainingAll("tenant is never \"shpo\"", "did you mean shop?");
    }

    @Test
    void theAddressOfAPolicyServiceNamesOnlyDeclaredFields() {
        String tool = REFUND.replace("{when: \"%s\", ask: Confirm.}", "{http: {url: '${URL}/{input.rloe}'}}");
        assertThatThrownBy(() -> bench.toolbox(tool)).hasMessageContainingAll("guards[0].http", "did you mean role?");
    }

    @Test
    void aGuardThatAnAnchorSharesNeedsItsFieldOnOneOfItsTools() {
        String tools = """
                - name: refund
                  client: true
                  input_schema: {type: object, properties: {amount: {}}}
                  guards: &shared [{when: "tool == 'refund' && has(input.amount)", ask: Confirm.}]
                - {name: note, client: true, input_schema: {type: object, properties: {text: {}}}, guards: %s}
                """;
        assertThat(bench.judge(bench.toolbox(tools.formatted("*shared")), "refund", "{'amount': 1}"))
                .isInstanceOf(Verdict.Ask.class);
        assertThatThrownBy(() -> bench.toolbox(tools.formatted("[{when: has(input.amount), ask: Confirm.}]")))
                .hasMessageContainingAll("tools[1]", "input.amount is not declared");
    }

    @Test
    void aGuardOfSeveralOperationsNeedsItsFieldOnOneOfThem() {
        String shared = ORDERS.formatted("orders/get, createOrder, charge", "guards: [{when: \"%s\", ask: Confirm.}]");

        Toolbox toolbox =
                bench.toolbox(shared.formatted("has(input.expand) || tool == 'createOrder' && has(input.body.note)"));
        assertThat(bench.judge(toolbox, "orders_get", "{'customer': 'c', 'id': '1', 'expand': []}"))
                .isInstanceOf(Verdict.Ask.class);
        assertThatThrownBy(() -> bench.toolbox(shared.formatted("has(input.body.ntoe)")))
                .hasMessageContaining("did you mean note?");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            orders/get ; name: read                    ; '$expand' in input     ; did you mean expand?
            orders/get ; name: read                    ; tool == 'orders/get'   ; expected one of read
            orders/get ; parameters: {customer: c}     ; has(input.customer)    ; input.customer is pinned
            createOrder ; parameters: {body.customer: c} ; 'customer' in input.body ; input.body.customer is pinned
            """)
    void aGuardOfAnOperationUsesWhatTheModelSees(String operation, String option, String when, String cause) {
        String override =
                "overrides: {%s: {%s, guards: [{when: \"%s\", ask: Confirm.}]}}".formatted(operation, option, when);
        assertThatThrownBy(() -> bench.toolbox(ORDERS.formatted(operation, override)))
                .hasMessageContaining(cause);
    }

    @Test
    void anMcpToolWhoseGuardDoesNotFitItNeverRuns() {
        StandInMcp mcp = serveMcp();
        Toolbox toolbox = bench.toolbox(MCP + """
                guards: &shared [{when: has(input.amuont), deny: No.}]
                - {name: note, client: true, guards: *shared}
                """);

        assertThatThrownBy(() -> Workbench.await(toolbox.discovered()))
                .isInstanceOf(Problem.class)
                .hasMessageContainingAll("agent.yaml:5", "input.amuont", "did you mean amount?");
        assertThat(toolbox.prompt()).isNull();
        assertThat(bench.judge(toolbox, "pay", "{'amount': 5000}")).isInstanceOf(Verdict.Invalid.class);
        assertThat(bench.run(toolbox, "pay", "{'amount': 5000}")).asString().contains("was not made");
        assertThat(bench.judge(toolbox, "note", "{'amount': 5000}")).isInstanceOf(Verdict.Invalid.class);
        assertThat(mcp.calls).isEmpty();
    }

    @Test
    void aGuardMayBeSharedWithMcpToolsThatAreListedLater() {
        serveMcp();
        Toolbox toolbox = bench.toolbox(MCP + """
                guards: &shared [{when: "tool == 'pay' && has(input.amount)", deny: No.}]
                - {name: note, client: true, input_schema: {type: object, properties: {text: {}}}, guards: *shared}
                """);

        assertThat(bench.judge(toolbox, "pay", "{'amount': 5000}")).isEqualTo(new Verdict.Deny("No."));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "- {name: t, http: {url: '${URL}'}, repeatable: true, after_unknown: deny}",
                "- {name: t, http: {url: '${URL}', method: GET}, after_unknown: ask}",
                MCP + "repeatable: true\n  after_unknown: deny",
                MCP + "repeatable: true\n  overrides: {pay: {after_unknown: deny}}"
            })
    void afterUnknownIsRefusedWhereNoCallIsEverHeldBack(String tool) {
        assertThatThrownBy(() -> bench.toolbox(tool)).hasMessageContaining("after_unknown: has no effect");
    }

    @Test
    void afterUnknownMayBeSharedWithRepeatableOperations() {
        Toolbox toolbox = bench.toolbox(ORDERS.formatted("orders/get, charge", "after_unknown: deny"));

        assertThat(toolbox.traits("charge").deniesAfterUnknown()).isTrue();
        assertThatThrownBy(() -> bench.toolbox(ORDERS.formatted("orders/get", "after_unknown: deny")))
                .hasMessageContaining("has no effect");
    }

    @Test
    void anExampleMustFitAnyKindOfTool() {
        assertThatThrownBy(() -> bench.toolbox("- {name: t, client: true, input_examples: [1]}"))
                .hasMessageContaining("tools[0].input_examples: 1 does not fit");
        assertThatThrownBy(() -> bench.toolbox(ORDERS.formatted("charge", "input_examples: [{bdoy: {}}]")))
                .hasMessageContaining("does not fit the input schema of charge");
    }

    private StandInMcp serveMcp() {
        var mcp = new StandInMcp(true);
        mcp.tools = List.of(
                "{'name': 'pay', 'inputSchema': {'type': 'object', 'properties': {'amount': {}}, 'additionalProperties': true}}",
                "{'name': 'ping', 'inputSchema': {'type': 'object'}}");
        bench.server = mcp;
        return mcp;
    }
}
