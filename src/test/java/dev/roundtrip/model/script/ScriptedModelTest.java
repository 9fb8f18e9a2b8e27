package dev.roundtrip.model.script;

import static dev.roundtrip.model.Clients.failed;
import static dev.roundtrip.model.Clients.json;
import static dev.roundtrip.model.Clients.replied;
import static dev.roundtrip.model.Clients.user;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.roundtrip.conversation.Message;
import dev.roundtrip.conversation.Prompt;
import dev.roundtrip.conversation.Reply;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.RawJson;
import dev.roundtrip.json.Yaml;
import dev.roundtrip.model.Clients;
import dev.roundtrip.model.ModelClient;
import dev.roundtrip.model.ModelOutcome;
import dev.roundtrip.model.ModelRequest;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A script, heard through the real client. */
class ScriptedModelTest {
    private static final String SCRIPT = """
            pace: 1ms
            otherwise: 'No rule for "{message}", nor for \\{message}.'
            rules:
              - {if_tool: absent, steps: [{say: Never.}]}
              - contains: [PAY, über]
                matches: '(?<amount>[\\d.]+) to (?<who>\\w+)'
                steps:
                  - say: Paying {match.who}.
                    call:
                      - {tool: pay, input: {amount: "{match.amount:number}", to: ["{match.who}"]}}
                      - {tool: pay, as: fee}
                    on_error: "Sorry: {error}"
                  - call: {tool: note, input: {total: "{result.pay.parts.0}", text: "Fee {result.fee}"}}
                  - say: Paid {result.pay.parts.0}, {result.note}.
            """;
    private static final Prompt PROMPT = Prompt.of(null, RawJson.of(json("[{\"name\":\"pay\"}]")));

    @AutoClose
    static final Clients CLIENTS = new Clients();

    @AutoClose
    static final ScriptedModel MODEL = new ScriptedModel(Yaml.parse("pay.yaml", SCRIPT));

    private static final ModelClient CLIENT = CLIENTS.to(MODEL.url());

    private final List<Message> messages = new ArrayList<>();

    @Test
    void stepsAreFilledFromTheMessageAndFromRealResults() {
        Reply first = say("Pay ÜBER 12.50 to Zoë");
        assertThat(first.model()).isEqualTo("scripted");
        assertThat(first.stopReason()).isEqualTo("tool_use");
        assertThat(text(first)).isEqualTo("Paying Zoë.");
        assertThat(inputs(first)).hasToString("[{\"amount\":12.50,\"to\":[\"Zoë\"]}, {}]");

        Reply second = answer(first, false, "{\"parts\":[7.10]}", "$1 {message}");
        assertThat(inputs(second)).hasToString("[{\"total\":7.10,\"text\":\"Fee $1 {message}\"}]");

        Reply third = answer(second, false, "noted");
        assertThat(text(third)).isEqualTo("Paid 7.10, noted.");
        assertThat(third.stopReason()).isEqualTo("end_turn");
        assertThat(third.usage().cacheReadInputTokens())
                .isEqualTo(
                        second.usage().cacheReadInputTokens() + second.usage().cacheCreationInputTokens());

        assertThat(text(say("pay über 1 to Al"))).isEqualTo("Paying Al.");
    }

    @Test
    void anErrorResultEndsTheTurnWithTheStepsExcuse() {
        assertThat(text(answer(say("pay über 1 to Al"), true, "Denied", "Denied too")))
                .isEqualTo("Sorry: Denied");
    }

    @Test
    void anUnknownMessageGetsTheFallback() {
        assertThat(text(say("pay 1 to Al"))).isEqualTo("No rule for \"pay 1 to Al\", nor for {message}.");
    }

    @Test
    void aRequestForASummaryCallsNothing() {
        messages.add(user("pay über 1 to Al"));

        Reply summary = replied(call(true));

        assertThat(inputs(summary)).isEmpty();
        assertThat(text(summary)).startsWith("Earlier messages");
    }

    @Test
    void aResultThatLacksAFieldFailsTheCallAndNamesTheLine() {
        addResults(say("pay über 1 to Al"), false, "plain text", "0");

        var failed = failed(call(false));

        assertThat(failed.kind()).isEqualTo(ModelOutcome.FailureKind.FATAL);
        assertThat(failed.code()).isEqualTo("script_error");
        assertThat(failed.detail()).contains("pay.yaml:13", "{result.pay.parts.0} is not in: plain text");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {contain: x, steps: [{say: a}]}                               | unknown key
            {matches: '(', steps: [{say: a}]}                             | not a regular expression
            {contains: x}                                                 | at least one step
            {steps: [{}]}                                                 | say: is required
            {steps: [{call: {tool: t}}]}                                  | the last step
            {steps: [{say: a}, {say: b}]}                                 | must be the last
            {steps: [{say: a, on_error: b}]}                              | belongs in the step
            {steps: [{say: '{match.city}'}]}                              | {match.city} is not known here
            {steps: [{say: '{result.t}', call: {tool: t}}, {say: a}]}     | {result.t} is not known here
            {steps: [{call: {tool: t, input: {a: {message}}}}, {say: a}]} | put {message} in quotes
            {steps: [{call: {tool: t, input: [1]}}, {say: a}]}            | must be a mapping
            """)
    void aFaultyScriptIsRefusedWithFileLineAndCause(String rule, String cause) {
        assertThatThrownBy(() -> ReplyScript.read(Yaml.parse("bad.yaml", "rules:\n  - " + rule)))
                .hasMessageContainingAll("bad.yaml:2", cause);
    }

    private Reply say(String text) {
        messages.add(user(text));
        return next();
    }

    private Reply answer(Reply calls, boolean error, String... results) {
        addResults(calls, error, results);
        return next();
    }

    private void addResults(Reply calls, boolean error, String... results) {
        ArrayNode blocks = Json.array();
        for (String id : calls.content().json().tree().findValuesAsText("id")) {
            String result = results[blocks.size()];
            blocks.addObject()
                    .put("type", "tool_result")
                    .put("tool_use_id", id)
                    .put("content", result)
                    .put("is_error", error);
        }
        messages.add(new Message(Message.Role.USER, RawJson.of(blocks)));
    }

    private Reply next() {
        Reply reply = replied(call(false));
        messages.add(new Message(Message.Role.ASSISTANT, reply.content().json()));
        return reply;
    }

    private ModelOutcome call(boolean summary) {
        return CLIENTS.call(CLIENT, new ModelRequest(Clients.agent("m", "{}"), PROMPT, messages, null, null, summary));
    }

    private static String text(Reply reply) {
        return reply.content().json().tree().at("/0/text").asText();
    }

    private static List<JsonNode> inputs(Reply reply) {
        return reply.content().json().tree().findValues("input");
    }
}
