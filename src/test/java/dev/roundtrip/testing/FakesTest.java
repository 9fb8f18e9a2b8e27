package dev.roundtrip.testing;

import static dev.roundtrip.testing.FakeReply.reply;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Other tests trust the fakes to object, so each objection is shown to work. */
class FakesTest {
    private static final Map<String, String> BLOCKS = Map.of(
            "text", "{'type':'text','text':'Hi'}",
            "blank", "{'type':'text','text':' '}",
            "marked", "{'type':'text','text':'Hi','cache_control':{'type':'ephemeral'}}",
            "call", "{'type':'tool_use','id':'a','name':'t','input':{}}",
            "result", "{'type':'tool_result','tool_use_id':'a','content':''}",
            "emptyError", "{'type':'tool_result','tool_use_id':'a','content':'','is_error':true}",
            "thinking", "{'type':'thinking','thinking':'','signature':'forged'}");

    @AutoClose
    static final FakeModel MODEL = new FakeModel();

    @AutoClose
    static final FakeTools TOOLS = new FakeTools();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            user text, assistant call, user result text                        | message_stop
            assistant text, user text                                          | first message
            user text, user text                                               | two user messages
            user text, assistant text                                          | prefill
            user                                                               | non-empty content
            user blank                                                         | non-whitespace
            user marked marked marked marked marked                            | maximum of 4
            user text, assistant call, user text result                        | without `tool_result`
            user text, assistant call, user result result                      | unexpected `tool_use_id`
            user text, assistant call, user emptyError                         | is_error
            user text, assistant call, user result, assistant call, user result | must be unique
            user text, assistant text thinking, user text                      | final block
            user text, assistant thinking text, user text                      | different conversation
            """)
    void theModelHoldsTheApisRules(String conversation, String expected) {
        String messages = Arrays.stream(conversation.split(", "))
                .map(message -> message.split(" "))
                .map(words -> Arrays.stream(words)
                        .skip(1)
                        .map(BLOCKS::get)
                        .collect(Collectors.joining(",", "{'role':'" + words[0] + "','content':[", "]}")))
                .collect(Collectors.joining(","));

        assertThat(ask("Be kind", messages)).contains(expected);
    }

    @Test
    void thinkingIsBoundToWhatCameBeforeIt() {
        var scene = MODEL.scene(reply().thinking("Hm").text("Hi"));
        String first = "{'role':'user','content':'" + scene.marker() + "'}";
        String signature = ask("Be kind", first).replaceAll("(?s).*\"signature\":\"([^\"]+)\".*", "$1");
        String rest = ",{'role':'assistant','content':[{'type':'thinking','thinking':'Hm','signature':'" + signature
                + "'}," + BLOCKS.get("text") + "]},{'role':'user','content':'More'}";

        assertThat(ask("Be kind", first + rest)).contains("message_stop");
        ask("Be brief", first + rest);
        ask("Be kind", first.replace("scene", "a scene") + rest);

        assertThat(scene.rejections()).hasSize(2).allMatch(reason -> reason.contains("different conversation"));
    }

    @Test
    void onlyAPausedReplyMayBeResumed() {
        var scene = MODEL.scene(reply().text("Hi").stop("pause_turn"), reply().text("Done"));
        String first = "{'role':'user','content':'" + scene.marker() + "'}";
        ask("Be kind", first);

        assertThat(ask("Be kind", first + ",{'role':'assistant','content':'Hi'}"))
                .contains("Done");
    }

    @Test
    void aToolDoesWhatItsInputSays() {
        var held = CompletableFuture.supplyAsync(
                () -> post(TOOLS.url(), "{'key':'held','gate':'g','status':202,'bytes':3}"));
        TOOLS.gate("g").awaitArrivals(1);
        assertThat(TOOLS.inFlight("held")).isEqualTo(1);

        TOOLS.gate("g").open();

        assertThat(held.join().status()).isEqualTo(202);
        assertThat(held.join().text()).isEqualTo("xxx");
        assertThat(post(TOOLS.url() + "/any?key=k", "").text()).isEqualTo("result of k");
        assertThatThrownBy(() -> post(TOOLS.url(), "{'key':'k','reset':true}"))
                .isInstanceOf(UncheckedIOException.class);
        assertThat(TOOLS.count("k")).isEqualTo(2);
    }

    private static String ask(String system, String messages) {
        String body =
                "{'model':'m','max_tokens':1,'stream':true,'system':'" + system + "','messages':[" + messages + "]}";
        return post(MODEL.url() + "/v1/messages", body).text();
    }

    private static Api.Reply post(String url, String json) {
        return new Api(url, Map.of("anthropic-version", "2026-10-21")).post("", json.replace('\'', '"'));
    }
}
