package dev.roundtrip.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.conversation.Delta;
import dev.roundtrip.conversation.Reply;
import dev.roundtrip.conversation.ReplyContent;
import dev.roundtrip.conversation.Usage;
import dev.roundtrip.json.RawJson;
import dev.roundtrip.log.Ending;
import dev.roundtrip.log.Entry;
import dev.roundtrip.log.Ids;
import dev.roundtrip.log.SessionKey;
import dev.roundtrip.store.Session;
import dev.roundtrip.store.Signal;
import dev.roundtrip.store.TestReplica;
import dev.roundtrip.stream.EventReader.Item;
import dev.roundtrip.testing.RedisServer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EventReaderTest {
    private static final RedisServer redis = RedisServer.start("appendfsync no");
    private static final TestReplica owner = new TestReplica(redis.url());
    private static final TestReplica other = new TestReplica(redis.url());

    private final SessionKey key = new SessionKey("shop", Ids.session());
    private final Session session = owner.open(key);
    private final EventReader viewer = new EventReader(owner.hub.of(session), EventId.START, List.of());
    private final List<Item> live = new ArrayList<>();
    private final Queue<String> queued = new ArrayDeque<>();

    @AfterAll
    static void stop() {
        owner.close();
        other.close();
        redis.close();
    }

    /** The longest log spans several pages, and more than a replica keeps at hand. */
    @ParameterizedTest
    @CsvSource({"1, 8, 1", "2, 8, 1", "3, 8, 1", "4, 130, 37"})
    void resumingFromAnyIdOnAnyReplicaGivesNoGapAndNoDuplicate(long seed, int turns, int stride) {
        var random = new Random(seed);
        append(TestReplica.created(1));
        for (int turn = 0; turn < turns; turn++) {
            runTurn(random);
        }
        assertThat(live).extracting(Item::id).doesNotHaveDuplicates();
        Session copy = other.open(key);

        for (int seen = 0; seen <= live.size(); seen += stride) {
            EventId after = seen == 0
                    ? EventId.START
                    : EventId.parse(live.get(seen - 1).id().toString());
            var resumed = new ArrayList<>(live.subList(0, seen));
            readAll(other, new EventReader(other.hub.of(copy), after, List.of()), resumed);
            assertThat(meaning(resumed)).as("after %s", after).isEqualTo(meaning(live));
        }
    }

    @Test
    void onlyTheOwnerIsHeardAndOnlyForTheCallUnderWay() {
        append(TestReplica.created(1), TestReplica.accepted("t"), new Entry.TurnStarted("t", 1));
        append(new Entry.ModelStarted("t", 1, false));
        Session copy = other.open(key);
        var heard = new ArrayList<Item>();

        other.run(() -> {
            other.hub.of(copy).hear(said("a former owner", 3, "Stale."));
            other.hub.of(copy).hear(said(owner.replica.id(), 9, "From a deleted session."));
            other.hub.of(copy).hear(said(owner.replica.id(), 3, "True."));
        });
        readAll(other, new EventReader(other.hub.of(copy), EventId.before(4), List.of()), heard);

        assertThat(heard).extracting(Item::event).containsExactly(new Event.TextDelta("t", false, "True."));
    }

    @Test
    void anIdPastTheEndIsRefused() {
        append(TestReplica.created(1));

        assertThatThrownBy(() -> owner.await(() -> EventReader.requireKnown(session, EventId.before(2))))
                .hasMessageContaining("has no event 2");
    }

    private Signal.TextStreamed said(String replica, int call, String text) {
        return new Signal.TextStreamed(key.name(), replica, call, 0, List.of(new Delta(false, text)));
    }

    private void runTurn(Random random) {
        if (queued.isEmpty()) {
            accept();
        }
        String turn = queued.remove();
        append(new Entry.TurnStarted(turn, 1));
        while (random.nextInt(3) == 0) {
            append(new Entry.ModelStarted(turn, 1, false));
            speak(random, false);
            append(new Entry.ModelDiscarded(turn, 1, false, "takeover", Usage.NONE, null));
        }
        append(new Entry.ModelStarted(turn, 1, false));
        var content = List.of(
                Map.of("type", "thinking", "thinking", speak(random, true), "signature", "s"),
                Map.of("type", "text", "text", speak(random, false)));
        var reply = new Reply("m", new ReplyContent(RawJson.of(content)), "end_turn", null, Usage.NONE, 0, null, null);
        append(
                new Entry.ModelCompleted(turn, 1, reply, null),
                new Entry.TurnEnded(turn, 1, Ending.completed("end_turn", null)));
    }

    /** Streams a block. The viewer may lag, and another turn may be accepted in the middle of it. */
    private String speak(Random random, boolean thinking) {
        var whole = new StringBuilder();
        for (int pieces = random.nextInt(1, 4); pieces > 0; pieces--) {
            String piece = random.nextInt(1000) + "😀";
            whole.append(piece);
            owner.run(() -> owner.hub
                    .of(session)
                    .reply(session.state().modelCall().call())
                    .append(thinking, piece));
            if (random.nextInt(4) > 0) {
                readAll(owner, viewer, live);
            }
            if (random.nextInt(8) == 0) {
                accept();
            }
        }
        return whole.toString();
    }

    private void accept() {
        String turn = Ids.turn();
        queued.add(turn);
        append(TestReplica.accepted(turn));
    }

    private void append(Entry... entries) {
        owner.append(session, entries);
        readAll(owner, viewer, live);
    }

    private static void readAll(TestReplica replica, EventReader reader, List<Item> into) {
        do {
            into.addAll(replica.await(reader::next));
        } while (reader.isBehind());
    }

    /** What a client makes of events: it joins the deltas of a model call, and forgets those of a discarded one. */
    private static List<String> meaning(List<Item> items) {
        var meaning = new ArrayList<String>();
        var thinking = new StringBuilder();
        var text = new StringBuilder();
        for (Item item : items) {
            Event event = item.event();
            if (event instanceof Event.TextDelta said) {
                (said.thinking() ? thinking : text).append(said.text());
                continue;
            }
            if (event instanceof Event.ModelCompleted completed) {
                assertThat(completed.content().tree().at("/0/thinking").asText())
                        .isEqualTo(thinking.toString());
                assertThat(completed.content().tree().at("/1/text").asText()).isEqualTo(text.toString());
            }
            if (event instanceof Event.ModelCompleted || event instanceof Event.ModelDiscarded) {
                thinking.setLength(0);
                text.setLength(0);
            }
            meaning.add(item.id().position() + " " + event.type() + " " + event.turn());
        }
        return meaning;
    }
}
