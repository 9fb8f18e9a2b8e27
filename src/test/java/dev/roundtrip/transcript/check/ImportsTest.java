package dev.roundtrip.transcript.check;

import static dev.roundtrip.transcript.check.Histories.history;
import static dev.roundtrip.transcript.check.Histories.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.RawJson;
import dev.roundtrip.problem.Problem;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImportsTest {
    @Test
    void thinkingGoesNeighboursMergeAndResultsFollowCallOrder() {
        var imported = Imports.messages(
                history(
                        "U text / A think / U text / A redacted_thinking text / A call:a call:b / U result:b result:a / U text / A"));
        assertThat(RawJson.of(imported).tree())
                .isEqualTo(history("U text text / A text call:a call:b / U result:a result:b text"));
        assertThat(Labels.of(imported))
                .map(Label::kind)
                .containsExactly(
                        Label.MessageKind.USER_MESSAGE, Label.MessageKind.TOOL_REQUEST, Label.MessageKind.TOOL_RESULTS);
        assertThat(Imports.messages(json("[]"))).isEmpty();
    }

    @Test
    void cacheMarkersGoAndAllElseStays() {
        String history = """
                [{'role':'user','content':%s},
                 {'role':'assistant','content':[
                   {'type':'tool_use','id':'a','name':'f','input':{'cache_control':1.10},'novel':true%s}]},
                 {'role':'user','content':[
                   {'type':'tool_result','tool_use_id':'a','content':[{'type':'text','text':'ok'%<s}]}]}]""";
        JsonNode given = json(history.formatted("'Hi'", ",'cache_control':{'type':'ephemeral'}"));
        assertThat(RawJson.of(Imports.messages(given)))
                .hasToString(json(history.formatted("[{'type':'text','text':'Hi'}]", ""))
                        .toString());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            U text / A call:a                       | tool_result_missing at messages[1].content[0]
            U text / A search:s                     | server_call_open at messages[1].content[0]
            U text / A search:s call:a / U result:a | server_call_open at messages[1].content[0]
            system text / U text                    | system_message at messages[0]
            U text / system text / A text           | system_message at messages[1]
            U text / A call:a / A fallback / U result:a | Once neighbouring messages of one role are joined: before_fallback
            U text image                            | invalid_media at messages[0].content[1]
            """)
    void whatASessionCannotGoOnFromIsRefused(String history, String cause) {
        assertThatThrownBy(() -> Imports.messages(history(history)))
                .hasMessageStartingWith(cause)
                .isInstanceOfSatisfying(Problem.class, problem -> {
                    assertThat(problem.status()).isEqualTo(422);
                    assertThat(problem.code()).isEqualTo("invalid_transcript");
                });
    }

    @Test
    void mediaInsideAResultIsCheckedToo() {
        ArrayNode messages = history("U text / A call:a / U result:a");
        ((ObjectNode) messages.at("/2/content/0")).putArray("content").add(Histories.block("image"));
        assertThatThrownBy(() -> Imports.messages(messages))
                .hasMessageStartingWith("invalid_media at messages[2].content[0].content[0]");
    }

    @Test
    void aFileOfTheWorkspaceCannotBeNamedAnywhere() {
        String document = "{'type':'document','source':{'type':'file','file_id':'f'}}";
        for (String history : List.of(
                "[{'role':'user','content':[{'type':'container_upload','file_id':'f'}]}]",
                "[{'role':'user','content':[" + document + "]}]",
                """
                [{'role':'user','content':'Hi'},{'role':'assistant','content':[
                  {'type':'server_tool_use','id':'srvtoolu_1','name':'web_fetch','input':{}},
                  {'type':'web_fetch_tool_result','tool_use_id':'srvtoolu_1','content':{'content':%s}}]}]""".formatted(document))) {
            assertThatThrownBy(() -> Imports.messages(json(history))).hasMessageContaining("Files API");
        }
    }
}
