package dev.roundtrip.conversation;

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

    private static RawJson texts(String... words) {
        return RawJson.of(Arrays.stream(words)
                .map(word -> Json.object().put("type", "text").put("text", word))
                .toList());
    }
}
