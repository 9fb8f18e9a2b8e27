package dev.roundtrip.api;

import static dev.roundtrip.api.Chat.DONE;
import static dev.roundtrip.api.Chat.each;
import static dev.roundtrip.testing.Backends.api;
import static dev.roundtrip.testing.FakeReply.reply;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.testing.Api;
import dev.roundtrip.testing.Backends;
import io.quarkus.test.junit.QuarkusTest;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The id of an event that the session has lost never names what was written in its place. */
@QuarkusTest
class LostEventsTest {
    @Test
    void anIdFromEntriesThatAFailoverLostIsRefusedWhereverItIsTaken() {
        var chat = new Chat("plain", DONE);
        chat.run();
        String kept = lastId(chat);
        String session = Backends.redis().call("KEYS", "*:session:shop:" + chat.id);
        String log = session.replace(":session:", ":log:");
        String head = Backends.redis().call("HGET", session, "head");
        String length = Backends.redis().call("LLEN", log);
        chat.next(DONE);
        String lost = lastId(chat);

        Backends.redis().call("LTRIM", log, "0", String.valueOf(Integer.parseInt(length) - 1));
        Backends.redis().call("HSET", session, "head", head);
        chat.next(reply().tool("work", "{}"), DONE);

        Api pages = api().with("Accept", "application/json");
        pages.get(chat.path + "/events?after=" + lost).problem(400, "invalid_event_id");
        pages.get(chat.path + "/messages?before=" + lost).problem(400, "invalid_event_id");
        api().with("Last-Event-ID", lost).get(chat.path + "/events").problem(400, "invalid_event_id");
        chat.post(api().with("Accept", "text/event-stream").with("Last-Event-ID", lost))
                .problem(400, "invalid_event_id");
        assertThat(each(
                        pages.get(chat.path + "/events?after=" + kept)
                                .expect(200)
                                .path("events"),
                        "event"))
                .startsWith("turn.accepted")
                .containsOnlyOnce("turn.accepted", "tool.started");
    }

    @Test
    void anIdOfADeletedSessionIsRefusedByItsSuccessor() {
        var chat = new Chat("plain", DONE);
        chat.run();
        List<String> ids = each(chat.events(), "id");
        api().delete(chat.path);
        chat.next(reply().tool("work", "{}"), DONE);

        assertThat(ids)
                .isNotEmpty()
                .allSatisfy(id -> api().with("Last-Event-ID", id)
                        .get(chat.path + "/events")
                        .problem(400, "invalid_event_id"));
    }

    private static String lastId(Chat chat) {
        List<String> ids = each(chat.events(), "id");
        return ids.get(ids.size() - 1);
    }
}
