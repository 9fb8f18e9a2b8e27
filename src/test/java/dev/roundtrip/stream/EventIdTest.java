package dev.roundtrip.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.problem.Problem;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EventIdTest {
    @Test
    void everyIdReadsBackAsItself() {
        var random = new Random(1);
        for (int i = 0; i < 1000; i++) {
            var id = new EventId(
                    random.nextInt(1_000_000_000),
                    i % 2 * random.nextInt(1_000_000_000),
                    i % 3 * random.nextLong(1L << 50));
            assertThat(EventId.parse(id.toString())).isEqualTo(id);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "-1",
                "+1",
                "1-",
                "1--2",
                "1-2-3",
                "1.",
                "1.A",
                "1.zzzzzzzzzzzzz",
                "1\n",
                "٣",
                "2147483648",
                "1-2147483648"
            })
    void whatIsNoIdIsRefusedByName(String text) {
        assertThatThrownBy(() -> EventId.parse(text))
                .isInstanceOf(Problem.class)
                .hasMessageContaining("Last-Event-ID");
    }
}
