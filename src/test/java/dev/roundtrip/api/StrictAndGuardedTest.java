package dev.roundtrip.api;

import static dev.roundtrip.testing.FakeReply.reply;
import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.junit.QuarkusTest;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@QuarkusTest
class StrictAndGuardedTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'days': 0, 'role': 'user'}    | 1   | must have a minimum value of 1
            {'days': 1, 'role': 'admin'}   | 1   | Not an admin
            {'days': 1, 'role': ['admin']} | 1   | A guard could not be evaluated
            {'days': 1, 'role': 'admin'}   | '7' | A guard could not be evaluated
            """)
    void aCallThatBreaksTheWrittenSchemaOrCannotBeJudgedIsNotSent(String input, String level, String refusal) {
        Chat chat = calling(input, level);

        assertThat(chat.results()).singleElement().asString().contains(refusal);
        assertThat(chat.calls("")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"user, 1", "admin, 7"})
    void aStrictToolWithAnOpenSchemaAndBoundsRuns(String role, String level) {
        assertThat(calling("{'days': 1, 'role': '" + role + "'}", level).calls(""))
                .hasSize(1);
    }

    private static Chat calling(String input, String level) {
        Chat chat = new Chat("strict", reply().tool("grant", Chat.json(input)), Chat.DONE)
                .with("vars", "{'level': " + level + "}");
        assertThat(Chat.outcome(chat.run())).isEqualTo("completed end_turn");
        assertThat(chat.scene.rejections()).isEmpty();
        return chat;
    }
}
