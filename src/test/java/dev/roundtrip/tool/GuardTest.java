package dev.roundtrip.tool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.roundtrip.tool.catalog.Toolbox;
import io.quarkus.test.junit.QuarkusTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@QuarkusTest
class GuardTest extends RestClientBench {
    private static final String RULES = """
            - name: refund
              client: true
              guards:
                - {when: "input.amount > 100", ask: Ask a manager.}
                - {when: "input.amount > 500", deny: Outside policy.}
            """;
    private static final String WITH_SERVICE = RULES + "    - {http: {url: '${URL}/policy'}, timeout: 1s}";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            49                      | Allow
            49.99                   | Allow
            100.000                 | Allow
            -0.0                    | Allow
            0.30000000000000004     | Allow
            100.01                  | Ask a manager
            5e2                     | Ask a manager
            500.01                  | Outside policy
            9223372036854775807     | Outside policy
            1e30                    | Outside policy
            500.0000000000000001    | could not be evaluated
            100.0000000000000001    | could not be evaluated
            18446744073709551617    | could not be evaluated
            1e999                   | could not be evaluated
            1e-999                  | could not be evaluated
            1e999999999             | out of range
            '49'                    | could not be evaluated
            null                    | could not be evaluated
            [49]                    | could not be evaluated
            true                    | could not be evaluated
            49, 'amount': 900       | Outside policy
            49, 'Amount': 900       | could not be evaluated
            """)
    void aGuardJudgesTheNumberThatTheToolWouldGet(String amount, String verdict) {
        assertThat(bench.judge(bench.toolbox(RULES), "refund", "{'amount': " + amount + "}"))
                .asString()
                .contains(verdict);
    }

    @ParameterizedTest
    @ValueSource(strings = {"has(input.tip) && input.tip > 20", "'tip' in input && input['tip'] > 20"})
    void aGuardedFieldInAnotherCaseDeniesThoughNoSchemaDeclaresIt(String when) {
        Toolbox toolbox = bench.toolbox("- {name: t, client: true, guards: [{when: \"" + when + "\", ask: Confirm.}]}");
        assertThat(bench.judge(toolbox, "t", "{'Tip': 500}")).isInstanceOf(Verdict.Deny.class);
        assertThat(bench.judge(toolbox, "t", "{'tip': 5, 'Note': 1}")).isEqualTo(Verdict.ALLOW);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            input.a == 'admin'                        ; ['admin']
            input.a == 'admin'                        ; {'name': 'admin'}
            input.a == 'admin'                        ; null
            'admin' == input.a                        ; true
            input.a != 'user'                         ; ['user']
            !(input.a != 'admin')                     ; ['admin']
            input.a == 7                              ; '7'
            input.a == '007'                          ; 7
            input.a == false                          ; 'false'
            input.a == vars.customer                  ; 42
            input.a in ['admin', 'root']              ; ['admin']
            input.a in ['admin', 'root']              ; null
            input.a in {'admin': true}                ; ['admin']
            'admin' in input.a                        ; ['user', ['admin']]
            'admin' in input.a                        ; 'admin'
            7 in input.a                              ; {'7': true}
            input.a == ['admin']                      ; [['admin']]
            input.a == {'role': {'id': 1}}            ; {'role': {'id': '1'}}
            ['admin'] == input.a.roles                ; {}
            '2027' < input.a                          ; null
            has(input.a.amount)                       ; [{'amount': 900}]
            input.a == 'admin' || false               ; ['admin']
            true && input.a == 'admin'                ; ['admin']
            input.a == 'admin' ? true : false         ; ['admin']
            input.a.exists(r, r == 'admin')           ; [['admin'], 'user']
            !input.a.all(r, r != 'admin')             ; [['admin'], 'user']
            input.a.exists_one(r, r == 'admin')       ; [['admin'], 'user']
            size(input.a.filter(r, r == 'admin')) > 0 ; [['admin'], 'user']
            true in input.a.map(r, r == 'admin')      ; [['admin'], 'user']
            """)
    void comparingValuesOfDifferentKindsDenies(String when, String value) {
        assertThat(judged(when, value)).asString().contains("Deny", "could not be evaluated");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            input.a == null                           ; null               ; true
            input.a == null                           ; ['admin']          ; false
            null != input.a                           ; false              ; true
            input.a != null && input.a == 'admin'     ; null               ; false
            input.a in [null, 'admin']                ; null               ; true
            input.a in [null, 'admin']                ; 'user'             ; false
            null in input.a                           ; ['user']           ; false
            input.a == 7.0                            ; 7                  ; true
            double(input.a) * 1.2 > 100               ; 90                 ; true
            size(input.a) >= 1.5                      ; [1]                ; false
            input.a in [1, 2]                         ; 1.5                ; false
            input.a <= 7.5 && input.a >= 7u           ; 7                  ; true
            input.a < 'b'                             ; 'a'                ; true
            input.a == [1.0, 2.0]                     ; [1, 2]             ; true
            input.a == [1, 2]                         ; [1]                ; false
            input.a == {'id': 1}                      ; {'id': 1}          ; true
            input.a == {'id': 1}                      ; {'no': 1}          ; false
            'id' in input.a                           ; {}                 ; false
            has(input.a.id)                           ; {'id': null}       ; true
            string(input.a) == '7'                    ; 7                  ; true
            type(input.a) == string && input.a == 'x' ; 7                  ; false
            input.a == 'admin' && tenant == 'bank'    ; ['admin']          ; false
            input.a.exists(r, r == 'admin')           ; [7, 'admin']       ; true
            timestamp(input.a) > timestamp('2027-01-01T00:00:00Z') ; '2027-02-01T00:00:00Z' ; true
            """)
    void numbersNullTestsAndAnswersThatHangOnNoMismatchAreEvaluated(String when, String value, boolean holds) {
        assertThat(judged(when, value)).isEqualTo(holds ? new Verdict.Ask("Confirm.") : Verdict.ALLOW);
    }

    private Verdict judged(String when, String value) {
        Toolbox toolbox = bench.toolbox("""
                - name: t
                  client: true
                  input_schema: {type: object, properties: {a: {}}}
                  guards: [{when: "%s", ask: Confirm.}]
                """.formatted(when));
        return bench.judge(toolbox, "t", "{'a': " + value + "}");
    }

    @Test
    void aPatternNeverBacktracks() {
        String guard = "- {name: t, client: true, guards: [{when: \"input.to.matches('%s')\", ask: Confirm.}]}";
        Toolbox toolbox = bench.toolbox(guard.formatted("^([a-z]+[.]?){1,40}@corp$"));

        assertThat(bench.judge(toolbox, "t", "{'to': '" + "a".repeat(200) + "!'}"))
                .isEqualTo(Verdict.ALLOW);
        assertThat(bench.judge(toolbox, "t", "{'to': 'a.b@corp'}")).isInstanceOf(Verdict.Ask.class);
        assertThat(bench.judge(toolbox, "t", "{'to': 7}")).isInstanceOf(Verdict.Deny.class);
        assertThatThrownBy(() -> bench.toolbox(guard.formatted("(?=a)")))
                .hasMessageContainingAll("agent.yaml:4", "RE2");
    }

    @Test
    void aMissingFieldDenies() {
        assertThat(bench.judge(bench.toolbox(RULES), "refund", "{}")).isInstanceOf(Verdict.Deny.class);
    }

    @Test
    void aGuardSeesVarsTenantToolAndNestedInput() {
        Toolbox toolbox = bench.toolbox("""
                - name: t
                  client: true
                  guards:
                    - when: "!(tenant == 'shop' && tool == 't' && input.items.all(i, i.owner.lowerAscii() == vars.customer))"
                      deny: Not yours.
                """);
        assertThat(bench.judge(toolbox, "t", "{'items': [{'owner': 'C/42', 'note': null}]}"))
                .isEqualTo(Verdict.ALLOW);
        assertThat(bench.judge(toolbox, "t", "{'items': [{'owner': 'c/7'}], 'vars': {'customer': 'c/7'}}"))
                .isEqualTo(new Verdict.Deny("Not yours."));
    }

    @Test
    void aConditionThatIsNotABooleanDenies() {
        Toolbox toolbox = bench.toolbox("- {name: t, client: true, guards: [{when: input.flag, ask: Confirm.}]}");
        assertThat(bench.judge(toolbox, "t", "{'flag': false}")).isEqualTo(Verdict.ALLOW);
        assertThat(bench.judge(toolbox, "t", "{'flag': 'false'}")).isInstanceOf(Verdict.Deny.class);
        assertThat(bench.judge(toolbox, "t", "{'flag': 0}")).isInstanceOf(Verdict.Deny.class);
        assertThat(bench.judge(toolbox, "t", "{'flag': null}")).isInstanceOf(Verdict.Deny.class);
    }

    @Test
    void aPolicyServiceIsAskedAboutTheWholeCallButGetsNoCredentials() {
        bench.server = call -> call.answer(200, "{\"decision\": \"allow\"}");

        assertThat(bench.judge(bench.toolbox(WITH_SERVICE), "refund", "{'amount': 5}"))
                .isEqualTo(Verdict.ALLOW);
        assertThat(Workbench.json(bench.last().body())).isEqualTo(Workbench.json("""
                {'tool': 'refund', 'tool_use_id': 'toolu_1', 'input': {'amount': 5}, 'vars': {'customer': 'c/42'},
                 'tenant': 'shop', 'session': 's1', 'turn': 't1'}"""));
    }

    @ParameterizedTest
    @ValueSource(strings = {"application/json", "text/plain", "nonsense; charset=?"})
    void aPolicyServiceGetsItsTemplatesFilledAndMayAnswerUnderAnyContentType(String type) {
        Toolbox toolbox = bench.toolbox(RULES + """
                    - http:
                        url: "${URL}/policy/{vars.customer}?amount={input.amount}"
                        headers: {Authorization: "Bearer {credentials.orders}", Content-Type: text/plain}
                """);
        bench.server = call -> call.request()
                .response()
                .putHeader("Content-Type", type)
                .end("{\"decision\": \"allow\", \"reason\": {}, \"score\": 1}");

        assertThat(bench.judge(toolbox, "refund", "{'amount': 5}")).isEqualTo(Verdict.ALLOW);
        assertThat(bench.last().line()).isEqualTo("POST /policy/c%2F42?amount=5");
        assertThat(bench.last().headers().get("Authorization")).isEqualTo("Bearer " + Workbench.CREDENTIAL);
        assertThat(bench.last().headers().getAll("Content-Type")).containsExactly("text/plain");
        assertThat(Workbench.json(bench.last().body()).path("tool_use_id").asText())
                .isEqualTo("toolu_1");
    }

    @Test
    void anAnswerOverTheCapDeniesWithoutWaitingForItsEnd() {
        bench.server = call ->
                call.request().response().setChunked(true).write("{\"decision\": \"allow\"}" + " ".repeat(20_000));

        assertThat(bench.judge(bench.toolbox(WITH_SERVICE), "refund", "{'amount': 5}"))
                .asString()
                .contains("Deny", "16 KB");
        await().until(() -> bench.openConnections.get() == 0);
    }

    @Test
    void theStrictestOfRulesAndServiceWins() {
        Toolbox toolbox = bench.toolbox(WITH_SERVICE);
        assertThat(bench.judge(toolbox, "refund", "{'amount': 900}")).isEqualTo(new Verdict.Deny("Outside policy."));
        assertThat(bench.received).isEmpty();

        bench.server = call -> call.answer(200, "{\"decision\": \"allow\"}");
        assertThat(bench.judge(toolbox, "refund", "{'amount': 200}")).isEqualTo(new Verdict.Ask("Ask a manager."));
        bench.server = call -> call.answer(200, "{\"decision\": \"deny\", \"reason\": \"Fraud.\"}");
        assertThat(bench.judge(toolbox, "refund", "{'amount': 200}")).isEqualTo(new Verdict.Deny("Fraud."));
        bench.server = call -> call.answer(200, "{\"decision\": \"ask\"}");
        assertThat(bench.judge(toolbox, "refund", "{'amount': 5}")).isInstanceOf(Verdict.Ask.class);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "allow",
                "{}",
                "[]",
                "null",
                "'allow'",
                "{'decision': ['allow']}",
                "{'decision': 'yes'}",
                "{'decision': 'deny', 'decision': 'allow'}",
                "{'decision': 'allow'} x"
            })
    void anUnclearAnswerDenies(String body) {
        bench.server = call -> call.answer(200, body.replace('\'', '"'));
        assertThat(bench.judge(bench.toolbox(WITH_SERVICE), "refund", "{'amount': 5}"))
                .isInstanceOf(Verdict.Deny.class);
    }

    @Test
    void aServiceThatFailsStallsOrIsDownDenies() {
        Toolbox toolbox = bench.toolbox(WITH_SERVICE);
        bench.server = call -> call.answer(500, "{\"decision\": \"allow\"}");
        assertThat(bench.judge(toolbox, "refund", "{'amount': 5}")).asString().contains("Deny", "HTTP 500");
        bench.server = call -> {};
        assertThat(bench.judge(toolbox, "refund", "{'amount': 5}")).asString().contains("Deny", "timed out after 1s");
        bench.variables.put("URL", Workbench.closedUrl());
        assertThat(bench.judge(bench.toolbox(WITH_SERVICE), "refund", "{'amount': 5}"))
                .asString()
                .contains("Deny", "could not be reached");
    }
}
