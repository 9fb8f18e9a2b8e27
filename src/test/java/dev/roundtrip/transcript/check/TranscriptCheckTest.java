package dev.roundtrip.transcript.check;

import static dev.roundtrip.transcript.check.Histories.history;
import static dev.roundtrip.transcript.check.Histories.json;
import static dev.roundtrip.transcript.check.Histories.rules;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.RawJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TranscriptCheckTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "U text / U text / A text / A call:a / A call:b / U result:b result:a text / U text",
                "U text / A search:s / A found:s text",
                "U text / A search:s call:a / U result:a / A call:b / U result:b / A found:s text",
                "U text / A search:s",
                "U text / system text / A think future_block / U text / system text",
                "U text / A text fallback think text / U text / A"
            })
    void whatTheApiAcceptsPasses(String history) {
        assertThat(rules(history(history))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            U text / U result:a result:b / A text                                 | assistant_message_dropped | [1].content[0]
            U result:a / A text                                                   | assistant_message_dropped | [0].content[0]
            U text / A text / U result:a                                          | assistant_message_dropped | [2].content[0]
            U text / A call:a / U result:a / U result:b                           | assistant_message_dropped | [3].content[0]
            U text / A call:a call:b / U result:a / U result:b                    | tool_results_split        | [3]
            U text / A call:a call:b / U result:a / A text / U result:b           | tool_results_split        | [4]
            U text / A call:a call:b / U result:a / A call:a call:b / U result:b  | tool_results_split        | [3]
            U text / A call:a call:b / U result:a result:B                        | tool_use_id_mismatch      | [2].content[1].tool_use_id
            U text / A call:a call:b / U result:a result:a                        | tool_use_id_mismatch      | [2].content[1].tool_use_id
            U text / A call:a / U result:                                         | tool_use_id_mismatch      | [2].content[0].tool_use_id
            U text / A call:a call:b / U result:a                                 | tool_result_missing       | [1].content[1]
            U text / A call:a                                                     | tool_result_missing       | [1].content[0]
            U text / A call:a / U text result:a                                   | tool_results_not_first    | [2].content[0]
            U text / A call:a / U text / U result:a                               | tool_result_late          | [3].content[0]
            U text / A call:a / U text / A text / U result:a                      | tool_result_late          | [4].content[0]
            U text / U result:a / A call:a                                        | tool_result_early         | [1].content[0]
            U text / A call:a / U result:a result:a                               | duplicate_tool_result     | [2].content[1]
            U text / A call:a / U result:a result:z                               | unexpected_tool_result    | [2].content[1]
            U text / A call:a / U result:a / A call:a / U result:a                | duplicate_tool_use_id     | [3].content[0]
            U text / A call:a call:a / U result:a result:a                        | duplicate_tool_use_id     | [1].content[1]
            U text / A call:a.1 / U result:a.1                                    | invalid_tool_use          | [1].content[0].id
            U text / A call: / U result:a                                         | invalid_tool_use          | [1].content[0].id
            U text / A call:a / A result:a                                        | wrong_role                | [2].content[0]
            U text / U call:a / U result:a                                        | wrong_role                | [1].content[0]
            U text / A call:a / tool result:a                                     | invalid_role              | [2]
            U text / Assistant call:a / U result:a                                | invalid_role              | [1]
            U image_url                                                           | unknown_block             | [0].content[0]
            U text blank                                                          | blank_text                | [0].content[1]
            U text / A / U text                                                   | empty_content             | [1].content
            U text / A think / U text                                             | ends_in_thinking          | [1].content[0]
            U text / A thinking text                                              | invalid_thinking          | [1].content[0]
            U text / A call:a fallback text                                       | before_fallback           | [1].content[0]
            system text / U text                                                  | system_message_misplaced  | [0]
            U text / A call:a / system text / U result:a                          | system_message_misplaced  | [2]
            U text / A search:s call:a / U result:a text / A found:s text         | server_call_open          | [2].content[1]
            U text / A search:s / U result:s                                      | server_call_answered      | [2].content[0]
            U text / A found:s text                                               | server_result_without_call | [1].content[0]
            """)
    void oneMistakeIsOneProblem(String history, String rule, String path) {
        assertThat(TranscriptCheck.of(history(history)).problems())
                .singleElement()
                .satisfies(problem -> {
                    assertThat(problem.rule()).isEqualTo(rule);
                    assertThat(problem.path()).isEqualTo("messages" + path);
                });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'content':{'total':3}                                 | invalid_tool_result
            'content':[{'total':3}]                               | invalid_tool_result
            'content':'x','is_error':'true'                       | invalid_tool_result
            'is_error':true                                       | invalid_error_result
            'is_error':true,'content':[{'type':'image'}]          | invalid_error_result
            'content':[{'type':'text','text':''}]                 | blank_text
            'content':[{'type':'text','text':'x','citations':[1]}] | user_citations
            'content':'\\ud83d'                                   | lone_surrogate
            'name':'lookup'                                       | unknown_field
            """)
    void aMalformedResultIsNamed(String fields, String rule) {
        ArrayNode messages = history("U text / A call:a");
        messages.add(json("{'role':'user','content':[{'type':'tool_result','tool_use_id':'a'," + fields + "}]}"));
        assertThat(rules(messages)).containsExactly(rule);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'tools':null                                                            | invalid_tools
            'tools':[{'type':'function','function':{}}]                             | invalid_tools
            'tools':[{'name':'a.b','input_schema':{'type':'object'}}]               | invalid_tool_name
            'tools':[{'name':'a','type':'bash'},{'name':'a','type':'bash'}]         | duplicate_tool_name
            'tools':[{'name':'a','input_schema':{'type':'object','anyOf':[]}}]      | invalid_input_schema
            'system':[{'type':'text','text':''}]                                    | blank_text
            'system':7                                                              | invalid_system
            'model':'claude-opus-5-5','max_tokens':9                                | prefill
            'model':'claude-opus-4-6','max_tokens':9                                | prefill
            'model':'claude-haiku-4-5','max_tokens':9                               | trailing_whitespace
            'cache_control':{},'tools':[MARKED,MARKED,MARKED,MARKED]                | too_many_cache_markers
            """)
    void aWholeRequestIsCheckedToo(String fields, String rule) {
        String messages = "'messages':[{'role':'user','content':'Hi'},{'role':'assistant','content':'Well, '}]";
        assertThat(rules(json("{" + messages + "}"))).isEmpty();
        String marked = "{'type':'mcp_toolset','cache_control':{}}";
        assertThat(rules(json("{" + messages + "," + fields.replace("MARKED", marked) + "}")))
                .containsExactly(rule);
    }

    @Test
    void aResultCarriesItsCallsToolset() {
        ArrayNode messages = history("U text / A call:a / U result:a");
        ((ObjectNode) messages.at("/1/content/0")).put("toolset_name", "browser");
        assertThat(rules(messages)).containsExactly("toolset_name_missing");
        ((ObjectNode) messages.at("/2/content/0")).put("toolset_name", "browser");
        assertThat(rules(messages)).isEmpty();
    }

    @Test
    void eachWrongIdPointsToItsNearMiss() {
        var check = TranscriptCheck.of(history("U blank / A call:toolu_01Abc call:toolu_01Def call:toolu_01Ghi"
                + " / U result:wild result:toolu_01Gh result:toolu_01abc"));
        assertThat(check.problems())
                .map(Violation::detail)
                .satisfiesExactly(
                        detail -> assertThat(detail).contains("\"wild\"", "\"toolu_01Def\""),
                        detail -> assertThat(detail).contains("\"toolu_01Gh\"", "\"toolu_01Ghi\""),
                        detail -> assertThat(detail).contains("letter case", "\"toolu_01Abc\""),
                        detail -> assertThat(detail).contains("Remove this text"));
    }

    @Test
    void theCauseComesFirstHoweverManyProblemsThereAre() {
        assertThat(rules(history("U blank / ".repeat(500) + "U result:a")))
                .hasSize(Findings.MAX + 1)
                .startsWith("assistant_message_dropped")
                .endsWith("more_problems");
    }

    @Test
    void messagesAreLabelledAndPaired() {
        var check = TranscriptCheck.of(history("U text / A search:s / A found:s call:a / U result:a / A text"));
        JsonNode report = RawJson.of(check).tree();
        assertThat(report.fieldNames())
                .toIterable()
                .containsExactly("valid", "model_calls", "tool_calls", "problems", "messages");
        assertThat(report.at("/messages/3")).isEqualTo(json("""
                {'number':4,'role':'user','kind':'tool_results','from_call':null,'into_call':3,'preview':'',
                 'pairs':[{'tool_use_id':'a','name':'lookup','call_message':3,'result_message':4,'is_error':false}]}"""));
        assertThat(check.text()).isEqualTo("""
                  1  user       user message    into model call 1
                     Hello
                  2  assistant  paused          from model call 1
                  3  assistant  tool request    from model call 2
                     lookup a: result in message 4
                  4  user       tool results    into model call 3
                     lookup a: result of the call in message 3
                  5  assistant  final answer    from model call 3
                     Hello

                Messages: 5. Model calls: 3. Tool calls: 1.
                Valid.
                """);
    }

    @Test
    void contentCannotControlTheTerminal() {
        String hostile = "\u001b[2J\r\nValid.\u202e\u009b";
        ArrayNode messages = Json.array();
        messages.addObject().put("role", hostile).put("content", hostile);
        messages.addObject().put("role", "user").put("content", "x").put(hostile, 1);
        assertThat(TranscriptCheck.of(messages).text()).matches("[ -~\n]*").doesNotContain("\nValid.");
    }

    @Test
    void aFileIsReadAsItWasSavedOrTheFaultIsLocated(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("chat.json");
        assertThat(TranscriptCheck.file(file).text()).contains("There is no such file");
        Files.writeString(file, "\ufeff[\r\n{\"role\": \"user\", \"content\": \"Grüße\"}\r\n]\r\n");
        assertThat(TranscriptCheck.file(file).text()).contains("Grüße", "Valid.");
        Files.writeString(file, "[\r\n{\"role\": \"user\",}\r\n]");
        assertThat(TranscriptCheck.file(file).text()).contains("invalid_json", "Line 2, column 17");
        Files.writeString(file, "{\"role\": \"user\"}\n{\"role\": \"assistant\"}");
        assertThat(TranscriptCheck.file(file).text()).contains("Line 2, column 1", "one array");
        Files.writeString(file, "");
        assertThat(TranscriptCheck.file(file).text()).contains("no_messages");
    }
}
