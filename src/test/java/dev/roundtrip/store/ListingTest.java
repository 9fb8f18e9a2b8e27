package dev.roundtrip.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.log.SessionKey;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.testing.RedisServer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ListingTest {
    @Test
    void pagesOfAnySizeGiveEachSessionOnceNewestFirst() {
        try (var redis = RedisServer.start("appendfsync no");
                var replica = new TestReplica(redis.url())) {
            var newestFirst = new ArrayList<String>();
            for (int i = 100; i < 160; i++) {
                newestFirst.add(0, "a:b@" + i);
                // Three at a time share their millisecond.
                replica.append(
                        replica.open(new SessionKey("shop", "a:b@" + i)),
                        TestReplica.created(1_800_000_000_000L + i / 3));
            }
            replica.append(replica.open(new SessionKey("bank", "other")), TestReplica.created(1_800_000_000_000L));

            for (int limit : List.of(1, 7, 30, 60, 61)) {
                var listed = new ArrayList<String>();
                String cursor = null;
                do {
                    SessionListing.Page page = replica.listing
                            .page("shop", false, cursor, limit)
                            .await()
                            .indefinitely();
                    assertThat(page.sessions()).hasSizeBetween(1, limit);
                    page.sessions().forEach(session -> listed.add(session.id()));
                    cursor = page.nextCursor();
                } while (cursor != null);
                assertThat(listed).isEqualTo(newestFirst);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "+", "1:a", "1800000000000:", "1800000000000:a b", "1800000000000:a\r\n"})
    void whatIsNoCursorIsRefusedByName(String text) {
        for (String cursor : List.of(text, SessionListing.encode(text))) {
            assertThatThrownBy(() -> SessionListing.decode(cursor))
                    .isInstanceOf(Problem.class)
                    .hasMessageContaining("`cursor`");
        }
    }
}
