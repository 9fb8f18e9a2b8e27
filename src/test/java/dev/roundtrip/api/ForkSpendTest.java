package dev.roundtrip.api;

import static dev.roundtrip.testing.Backends.api;
import static dev.roundtrip.testing.FakeReply.reply;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.quarkus.test.junit.QuarkusTest;
import org.junit.jupiter.api.Test;

@QuarkusTest
class ForkSpendTest {
    @Test
    void aForkNamesItsSourceAndCountsOnlyWhatItSpendsItself() {
        var source = new Chat(
                "payments",
                reply().text("Cut").usage(500, 0).errorEvent("overloaded_error", "Busy"),
                reply().text("Hi.").usage(1000, 100));
        source.run();
        String counted = completedTurns();

        Chat fork = source.fork("{}");

        assertThat(completedTurns()).isEqualTo(counted).isNotEmpty();
        fork.next(reply().text("Hi.").usage(2000, 0));
        JsonNode summary = api().get(fork.path).expect(200);
        assertThat(summary.path("forked_from").asText()).isEqualTo(source.id);
        assertThat(summary.path("cost").decimalValue()).isEqualByComparingTo("0.008");
        assertThat(summary.at("/usage/input_tokens").asInt()).isEqualTo(2000);
        assertThat(api().get(fork.path + "/turns").expect(200).findValuesAsText("input_tokens"))
                .containsExactly("0", "2000");
        assertThat(api().get(source.path).expect(200).path("forked_from").isNull())
                .isTrue();
        assertThat(fork.browser().get(fork.path).text()).doesNotContain(source.id);
    }

    private static String completedTurns() {
        return String.join(
                "\n",
                api().get("/q/metrics")
                        .text()
                        .lines()
                        .filter(line -> line.startsWith("roundtrip_turns_total")
                                && line.contains("payments")
                                && line.contains("completed"))
                        .toList());
    }
}
