package dev.roundtrip.conversation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.conversation.Message.Role;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.RawJson;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class ContextTest {
    @Test
    void userMessagesWithNoReplyBetweenThemBecomeOne() {
        Context context = Context.EMPTY
                .withUserMessage(0, "t0", texts("a"))
                .withUserMessage(1, "t1", texts("b", "ø]"))
                .withUserMessage(2, "t2", texts("c"))
                .withImported(3, new Message(Role.ASSISTANT, texts("d")))
                .withUserMessage(4, "t3", texts("e"))
                .withImported(5, new Message(Role.ASSISTANT, Blocks.NONE))
                .withUserMessage(6, "t4", texts("f"));

        assertThat(context.messages())
                .containsExactly(
                        new Message(Role.USER, texts("a", "b", "ø]", "c")),
                        new Message(Role.ASSISTANT, texts("d")),
                        new Message(Role.USER, texts("e", "f")));
    }

    /** The first release stored such replies, with no results after them. */
    @Test
    void aCallThatIsStoredUnderEndTurnStaysOutOfTheContext() {
        Reply stored = Json.read("""
                {"model":"m","stop_reason":"end_turn","context_tokens":9,
                 "content":[{"type":"text","text":"a"},{"type":"tool_use","id":"t","name":"n","input":{}}],
                 "usage":{"input_tokens":1,"output_tokens":2,"cache_read_input_tokens":3,"cache_creation_input_tokens":4}}
                """.getBytes(UTF_8), Reply.class);

        assertThat(Context.EMPTY.withReply(0, "t0", stored).messages())
                .containsExactly(new Message(Role.ASSISTANT, texts("a")));
        assertThat(stored.usage()).isEqualTo(new Usage(1, 2, 3, 4));
    }

    private static RawJson texts(String... words) {
        return RawJson.of(Arrays.stream(words)
                .map(word -> Json.object().put("type", "text").put("text", word))
                .toList());
    }
}
