package dev.roundtrip.conversation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.conversation.Message.Role;
import dev.roundtrip.json.RawJson;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CitationsOffTest {
    private static final String ON = ",'citations':{'enabled':true}";
    private static final Prompt NO_PROMPT = Prompt.of(null, null);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[{'type':'tool_result','content':[{'type':'search_result','source':'s'%s}]}]",
                "[{'type':'web_fetch_tool_result','content':{'content':{'type':'document'%s}}}]"
            })
    void theyAreFoundAndTurnedOffInsideResults(String blocks) {
        var message = new Message(Role.USER, json(blocks.formatted(ON)));

        assertThat(Citations.areOn(NO_PROMPT, Context.EMPTY.withImported(0, message)))
                .isTrue();
        assertThat(Citations.off(List.of(message))).containsExactly(new Message(Role.USER, json(blocks.formatted(""))));
    }

    @Test
    void theWebFetchToolLosesThemToo() {
        Prompt prompt = Prompt.of(null, json("[{'name':'web_fetch'" + ON + "}]"));

        assertThat(Citations.areOn(prompt, Context.EMPTY)).isTrue();
        assertThat(Citations.off(prompt).tools()).isEqualTo(json("[{'name':'web_fetch'}]"));
    }

    @Test
    void aToolsInputAndTheCitationsOfAWebSearchStay() {
        var reply = new Message(
                Role.ASSISTANT,
                json("[{'type':'text','text':'a','citations':[{'type':'web_search_result_location'}]},"
                        + "{'type':'tool_use','id':'t','name':'n','input':{'n':1e2" + ON + "}}]"));

        assertThat(Citations.areOn(NO_PROMPT, Context.EMPTY.withImported(0, reply)))
                .isFalse();
        assertThat(Citations.off(List.of(reply))).containsExactly(reply);
    }

    private static RawJson json(String text) {
        return RawJson.wrap(text.replace('\'', '"').getBytes(UTF_8));
    }
}
