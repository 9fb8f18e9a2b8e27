package dev.roundtrip.model;

import static dev.roundtrip.model.Clients.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.roundtrip.conversation.Reply;
import dev.roundtrip.conversation.Usage;
import dev.roundtrip.json.Json;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReplyAssemblerTest {
    private static final String START = event("message_start", "{'message':{'model':'m','content':[]}}");
    private static final String STOP = event("message_stop", "{}");
    private static final String TEXT = start(0, "{'type':'text','text':''}");
    private static final String CALL = start(0, "{'type':'tool_use','id':'t','name':'n','input':{}}");
    private static final String NUMBERS =
            "[1.0,1.10,1e2,1E+2,-0,-0.0,0.1234567890123456789012,12345678901234567890123]";
    private static final List<String> PIECES =
            List.of("a", " ", "é", "€", "😀", "\n", "\r\n", "\"", "\\", "\u0000", "\u2028", "data: x\n\n", "");

    /** Also checks what the listener heard, and that the content is one line. */
    static Reply assemble(byte[] stream, IntSupplier chunkSizes) throws IOException {
        var heard = new Heard();
        var assembler = new ReplyAssembler("asked", heard);
        var body = new ReplyBody(assembler, "text/event-stream");
        for (int from = 0, to; from < stream.length; from = to) {
            to = Math.min(stream.length, from + chunkSizes.getAsInt());
            body.feed(Buffer.buffer(Arrays.copyOfRange(stream, from, to)));
        }
        body.end();
        if (!assembler.complete()) {
            throw new IOException("incomplete");
        }
        Reply reply = assembler.reply();
        assertThat(heard.joined())
                .isEqualTo(Heard.wordsOf(reply.content().json().tree()));
        assertThat(heard.usage).isEqualTo(reply.usage());
        assertThat(content(reply)).doesNotContain("\n", "\r");
        return reply;
    }

    /** One chunk of this size, and then all the rest. */
    static IntSupplier splitAt(int offset) {
        var sizes = List.of(offset, Integer.MAX_VALUE / 2).iterator();
        return sizes::next;
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n", "\r"})
    void theReplyIsTheSameWhereverAChunkEnds(String lineEnd) throws IOException {
        String stream = "\uFEFF" + START + ": comment\n\n" + TEXT + piece(0, "text_delta", "text", "é€😀")
                + "id: 1\ndata:{\"index\":0,\ndata\n: aside\ndata: \"delta\":{\"text\":\"!\",\"type\":\"text_delta\"}}  \n"
                + "event:content_block_delta\n\n" + STOP;
        byte[] bytes = stream.replace("\n", lineEnd).getBytes(UTF_8);

        for (int offset = 1; offset < bytes.length; offset++) {
            assertThat(assemble(bytes, splitAt(offset)).content().json().tree())
                    .isEqualTo(json("[{\"type\":\"text\",\"text\":\"é€😀!\"}]"));
        }
    }

    @Test
    void randomRepliesSurviveRandomChunks() throws IOException {
        for (int seed = 0; seed < 300; seed++) {
            var random = new Random(seed);
            ArrayNode expected = Json.array();
            String lineEnd = List.of("\n", "\r\n", "\r").get(random.nextInt(3));
            byte[] stream =
                    randomStream(random, expected).replace("\n", lineEnd).getBytes(UTF_8);
            int largest = 1 << random.nextInt(13);

            Reply reply = assemble(stream, () -> 1 + random.nextInt(largest));

            assertThat(reply.content().json().tree()).as("seed %d", seed).isEqualTo(expected);
            assertThat(reply.unreadableInputs()).isNull();
        }
    }

    @Test
    void aDamagedStreamGivesASoundReplyOrIsCalledMalformed() {
        int refused = 0;
        for (int seed = 0; seed < 3000; seed++) {
            var random = new Random(seed);
            byte[] stream = randomStream(random, Json.array()).getBytes(UTF_8);
            stream[random.nextInt(stream.length)] = (byte) "\n\"{}[]:,1x\\\u00ff".charAt(random.nextInt(12));
            try {
                assemble(stream, () -> 1 + random.nextInt(500));
            } catch (IOException malformed) {
                refused++;
            }
        }
        assertThat(refused).isBetween(1000, 2999);
    }

    @Test
    void unknownBlocksAndFieldsKeepEveryDigit() throws IOException {
        String unknown = "{'type':'hologram','n':" + NUMBERS + ",'z':-0,'deep':{'a':[null,true]}}";
        String call = "{'type':'tool_use','id':'t','name':'n','input':%s,'caller':{'type':'direct'}}";

        Reply reply = assemble(start(0, unknown)
                + delta(0, "{'type':'hologram_glow','text':{'a':1}}")
                + event("brand_new", "not JSON")
                + start(1, call.formatted("{}"))
                + piece(1, "input_json_delta", "partial_json", "{\n \"n\": " + NUMBERS + "}")
                + stop(1));

        assertThat(content(reply))
                .isEqualTo(quoted("[" + unknown + "," + call.formatted("{'n':" + NUMBERS + "}") + "]"));
    }

    @Test
    void everyKindOfDeltaReachesItsBlock() throws IOException {
        Reply reply = assemble(start(0, "{'type':'compaction','content':null}")
                + delta(0, "{'type':'compaction_delta','content':'So far','encrypted_content':'e'}")
                + start(1, "{'type':'thinking','thinking':''}")
                + piece(1, "signature_delta", "signature", "s")
                + start(2, "{'type':'text','text':'A','citations':[{'n':1.0}]}")
                + delta(2, "{'type':'citations_delta','citation':{'n':2}}")
                + piece(2, "text_delta", "text", "B")
                + start(3, "{'type':'connector_text','connector_text':''}")
                + piece(3, "connector_text_delta", "connector_text", "C"));

        assertThat(content(reply)).isEqualTo(quoted("""
                [{'type':'compaction','content':'So far','encrypted_content':'e'},\
                {'type':'thinking','thinking':'','signature':'s'},\
                {'type':'text','text':'AB','citations':[{'n':1.0},{'n':2}]},\
                {'type':'connector_text','connector_text':'C'}]"""));
    }

    @Test
    void aReplyMayArriveWholeInItsFirstEvent() throws IOException {
        String content = "[{'type':'text','text':'Hi'},{'type':'tool_use','id':'t','name':'n','input':{'a':1.50}}]";
        String message = "{'model':'m','content':" + content + ",'stop_reason':'tool_use','container':{'id':'c'}}";

        Reply reply = assemble((event("message_start", "{'message':" + message + "}") + STOP).getBytes(UTF_8), () -> 7);

        assertThat(content(reply)).isEqualTo(quoted(content));
        assertThat(reply.stopReason()).isEqualTo("tool_use");
        assertThat(reply.container()).isEqualTo("c");
        assertThat(reply.unreadableInputs()).isNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"a": "hal              | false | cut off
            {"a": [1, 2             | true  | cut off
            {"a": 1,                | false | cut off
            ``                      | false | cut off
            {"a": nope}             | true  | not valid JSON
            [1]                     | true  | not a JSON object
            {"a": 1} {"a": 2}       | true  | more follows
            {"o": {"a": 1, "a": 2}} | true  | Duplicate field 'a'
            """)
    void anUnreadableInputIsNeverGuessed(String input, boolean stopped, String reason) throws IOException {
        Reply reply = assemble(CALL + piece(0, "input_json_delta", "partial_json", input) + (stopped ? stop(0) : ""));

        assertThat(content(reply)).endsWith("\"input\":{}}]");
        assertThat(reply.unreadableInputs().get("t")).contains(reason);
    }

    @Test
    void anInputTooDeepToStoreIsUnreadable() throws IOException {
        String input = "{\"a\":".repeat(998) + 1 + "}".repeat(998);

        Reply reply = assemble(CALL + piece(0, "input_json_delta", "partial_json", input) + stop(0));

        assertThat(reply.unreadableInputs()).containsOnlyKeys("t");
    }

    static List<String> unkeepableValues() {
        return List.of(
                "1e9999999999", "10e2147483647", "\"\\ud800\"", "{\"\\ud800\":1}", "[".repeat(995) + "]".repeat(995));
    }

    @ParameterizedTest
    @MethodSource("unkeepableValues")
    void whatCouldNotBeReadOrSentBackIsNeverKept(String value) throws IOException {
        for (String events : List.of(
                start(0, "{'type':'text','text':" + value + "}"),
                start(0, "{'type':'fallback','to':{'model':" + value + "}}"),
                TEXT + delta(0, "{'type':'citations_delta','citation':" + value + "}"),
                event("message_delta", "{'delta':{'stop_details':" + value + "}}"),
                event("message_delta", "{'usage':{'output_tokens':" + value + "}}"))) {
            assertThatThrownBy(() -> assemble(events), events).isInstanceOf(IOException.class);
        }

        Reply reply = assemble(CALL + piece(0, "input_json_delta", "partial_json", "{\"a\":" + value + "}") + stop(0));

        assertThat(content(reply)).endsWith("\"input\":{}}]");
        assertThat(reply.unreadableInputs()).containsOnlyKeys("t");
    }

    @Test
    void aCharacterMayBeSplitBetweenDeltas() throws IOException {
        Reply reply = assemble(TEXT
                + delta(0, "{'type':'text_delta','text':'\\ud83d'}")
                + delta(0, "{'type':'text_delta','text':'\\ude00'}"));

        assertThat(reply.content().answer()).isEqualTo("😀");
    }

    @Test
    void theReasonForAnUnreadableInputHoldsNoHalfCharacter() throws IOException {
        Reply reply = assemble(CALL + piece(0, "input_json_delta", "partial_json", "{\"a\": 😀}") + stop(0));

        assertThat(reply.unreadableInputs().get("t")).contains("not valid JSON").doesNotContain("\ud83d");
    }

    @Test
    void anIdTooLongToStoreIsRefused() {
        assertThatThrownBy(() -> assemble(start(0, "{'type':'server_tool_use','id':'" + "i".repeat(60_000) + "'}")))
                .hasMessageContaining("id is over");
    }

    @Test
    void noCountOfTokensMakesATotalNegative() throws IOException {
        Reply reply =
                assemble(event("message_delta", "{'usage':{'input_tokens':-5,'output_tokens':9223372036854775808}}"));

        assertThat(reply.usage()).isEqualTo(new Usage(0, Integer.MAX_VALUE, 0, 0));
    }

    @Test
    void aLineOfByteOrderMarksIsSkipped() throws IOException {
        assertThat(content(assemble("\uFEFF".repeat(100_000) + "\n"))).isEqualTo("[]");
    }

    @Test
    void aCallWithNoInputHasAnEmptyOne() throws IOException {
        Reply reply = assemble(CALL + piece(0, "input_json_delta", "partial_json", "") + stop(0));

        assertThat(content(reply)).endsWith("\"input\":{}}]");
        assertThat(reply.unreadableInputs()).isNull();
    }

    @Test
    void laterUsageReplacesEarlierUsage() throws IOException {
        Reply reply = assemble(event("message_delta", "{'usage':{'input_tokens':10,'output_tokens':1}}")
                + event("message_delta", "{'usage':{'input_tokens':null,'output_tokens':7}}"));

        assertThat(reply.usage()).isEqualTo(new Usage(10, 7, 0, 0));
    }

    @Test
    void everyIterationIsBilledButOnlyTheLastIsTheContext() throws IOException {
        Reply reply = assemble(event("message_delta", """
                {'usage':{'input_tokens':30,'output_tokens':3,'iterations':[\
                {'type':'compaction','input_tokens':900,'output_tokens':50},\
                {'type':'message','input_tokens':10,'output_tokens':1},\
                {'type':'message','input_tokens':20,'output_tokens':2}]}}"""));

        assertThat(reply.usage()).isEqualTo(new Usage(930, 53, 0, 0));
        assertThat(reply.contextTokens()).isEqualTo(22);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'output_tokens':0                                  | 100 | 80
            'cache_creation_input_tokens':0                    | 100 | 80
            'cache_creation_input_tokens':130                  | 130 | 80
            'iterations':[{'cache_creation_input_tokens':100}] | 100 | 80
            'iterations':[{'cache_creation_input_tokens':10}]  | 10  | 10
            'iterations':[{%1$s},{%1$s,'type':'compaction'}]   | 200 | 160
            """)
    void oneHourCacheWritesAreCountedApart(String lastUsage, long written, long forAnHour) throws IOException {
        String split = "'cache_creation':{'ephemeral_5m_input_tokens':20,'ephemeral_1h_input_tokens':80}";

        Reply reply = assemble(event("message_delta", "{'usage':{'cache_creation_input_tokens':100," + split + "}}")
                + event("message_delta", "{'usage':{" + lastUsage.formatted(split) + "}}"));

        assertThat(reply.usage()).isEqualTo(new Usage(0, 0, 0, written, forAnHour));
    }

    @Test
    void aFallbackNamesTheModelThatAnswered() throws IOException {
        assertThat(assemble(start(0, "{'type':'fallback','to':{'model':'other'}}"))
                        .model())
                .isEqualTo("other");
    }

    @Test
    void textThatViewersWouldSeeOutOfOrderIsRefused() {
        String stream = TEXT + start(1, "{'type':'text','text':'B'}") + piece(0, "text_delta", "text", "A");

        assertThatThrownBy(() -> assemble(stream)).hasMessageContaining("comes after a later block");
    }

    private static String randomStream(Random random, ArrayNode expected) {
        var stream = new StringBuilder(START);
        for (int index = 0, blocks = random.nextInt(6); index < blocks; index++) {
            String words = random.ints(random.nextInt(40), 0, PIECES.size())
                    .mapToObj(PIECES::get)
                    .reduce("", String::concat);
            String type = List.of("text", "thinking", "tool_use").get(random.nextInt(3));
            var block = expected.addObject().put("type", type);
            boolean call = type.equals("tool_use");
            String rest = call ? block.putObject("input").put("q", words).toString() : words;
            if (!call) {
                block.put(type, words);
            }
            stream.append(start(index, "{'type':'" + type + (call ? "','input':{}}" : "','" + type + "':''}")));
            while (!rest.isEmpty()) {
                int cut = rest.offsetByCodePoints(0, 1 + random.nextInt(rest.codePointCount(0, rest.length())));
                String field = call ? "partial_json" : type;
                stream.append(piece(index, call ? "input_json_delta" : type + "_delta", field, rest.substring(0, cut)));
                stream.append(random.nextInt(5) == 0 ? event("ping", "{}") : "");
                rest = rest.substring(cut);
            }
            stream.append(stop(index));
        }
        return stream
                + event("message_delta", "{'delta':{'stop_details':{'a':[1]}},'usage':{'output_tokens':3}}")
                + STOP;
    }

    private static Reply assemble(String events) throws IOException {
        return assemble((START + events + STOP).getBytes(UTF_8), () -> 64);
    }

    private static String content(Reply reply) {
        return reply.content().json().toString();
    }

    private static String start(int index, String block) {
        return event("content_block_start", "{'index':" + index + ",'content_block':" + block + "}");
    }

    private static String piece(int index, String type, String field, String text) {
        return delta(index, "{'type':'" + type + "','" + field + "':" + TextNode.valueOf(text) + "}");
    }

    private static String delta(int index, String delta) {
        return event("content_block_delta", "{'index':" + index + ",'delta':" + delta + "}");
    }

    private static String stop(int index) {
        return event("content_block_stop", "{'index':" + index + "}");
    }

    private static String event(String name, String data) {
        return "event: " + name + "\ndata: " + quoted(data) + "\n\n";
    }

    private static String quoted(String json) {
        return json.replace('\'', '"');
    }
}
