package dev.roundtrip.api;

import static dev.roundtrip.api.Chat.DONE;
import static dev.roundtrip.api.Chat.each;
import static dev.roundtrip.api.Chat.json;
import static dev.roundtrip.api.Chat.outcome;
import static dev.roundtrip.testing.Api.pathOf;
import static dev.roundtrip.testing.Backends.BANK_KEY;
import static dev.roundtrip.testing.Backends.api;
import static dev.roundtrip.testing.Backends.redis;
import static dev.roundtrip.testing.FakeReply.reply;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.testing.Api;
import dev.roundtrip.testing.Gate;
import dev.roundtrip.testing.Sse;
import io.quarkus.test.junit.QuarkusTest;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Sessions, the three kinds of reply, events and agents. */
@QuarkusTest
class SessionRoutesTest {
    @Test
    void aSessionIsCreatedReadAndErased() {
        String id = "a.b:c@" + Api.freshId();
        String body = json("{'id':'%s','agent':'plain','vars':{'n':1.50}}", id);
        Api.Reply created = api().post("/v1/sessions", body);
        assertThat(created.expect(201).path("status").asText()).isEqualTo("idle");
        String path = created.header("Location");
        assertThat(api().get(path).text()).isEqualTo(created.text()).contains("1.50");
        api().post("/v1/sessions", body).problem(409, "session_exists");

        api().post(path + "/turns", json("{'message':'Hi'}")).expect(200);
        api().turn(id, "tight", "Hi").problem(409, "agent_mismatch");
        api().post(path + "/turns", json("{'message':'Hi','vars':{'n':2}}")).problem(409, "vars_mismatch");
        assertThat(api().get(path).json().path("turns").asInt()).isEqualTo(1);
        assertThat(each(api().get(path + "/messages").json().path("messages"), "role"))
                .containsExactly("user", "assistant");

        api().delete(path).expect(204);
        api().get(path).problem(404, "session_not_found");
        api().get(path + "/messages").problem(404, "session_not_found");
        api().delete(path).problem(404, "session_not_found");
        assertThat(redis().call("KEYS", "*" + id + "*")).isEmpty();
    }

    @Test
    void cursorsListEachSessionAndTurnOnce() {
        var made = IntStream.range(0, 5).mapToObj(i -> Api.freshId()).toList();
        Api bank = api().as(BANK_KEY);
        made.forEach(id -> bank.post("/v1/sessions", json("{'id':'%s','agent':'plain'}", id))
                .expect(201));
        assertThat(pages(bank, "/v1/sessions?limit=2", "sessions", "cursor"))
                .doesNotHaveDuplicates()
                .containsAll(made);
        assertThat(pages(api(), "/v1/sessions?limit=200", "sessions", "cursor")).doesNotContainAnyElementsOf(made);

        var turns = IntStream.range(0, 3)
                .mapToObj(i -> bank.turn(made.get(0), "plain", "Hi")
                        .expect(200)
                        .path("id")
                        .asText())
                .toList();
        assertThat(pages(bank, "/v1/sessions/" + made.get(0) + "/turns?limit=2", "turns", "cursor"))
                .isEqualTo(turns);
    }

    @Test
    void anAsyncTurnIsAcceptedAtOnceAndCanBeLongPolled() {
        var gate = new Gate();
        var chat = new Chat("plain", reply().hold(gate).text("Done."));
        Api.Reply accepted = api().async().post("/v1/turns", chat.body);
        JsonNode turn = accepted.expect(202);
        assertThat(accepted.header("Location")).isEqualTo(pathOf(turn));
        gate.awaitArrivals(1);
        assertThat(outcome(api().with("Prefer", "wait=1").get(pathOf(turn)).expect(200)))
                .isEqualTo("running");
        gate.open();
        assertThat(api().atRest(turn).path("text").asText()).isEqualTo("Done.");
    }

    @Test
    void aRepeatedIdempotencyKeyAttachesToTheFirstTurn() {
        var chat = new Chat("plain", DONE);
        Api api = api().with("Idempotency-Key", Api.freshId());
        JsonNode first = api.post("/v1/turns", chat.body).expect(200);
        assertThat(api.post("/v1/turns", chat.body).expect(200)).isEqualTo(first);
        try (Sse stream = api.stream("/v1/turns", chat.body)) {
            assertThat(Sse.text(stream.toEnd())).isEqualTo("Done.");
        }
        api.post("/v1/turns", Api.message("plain", "Other")).problem(422, "idempotency_key_reused");
        assertThat(chat.scene.requests()).hasSize(1);
    }

    @Test
    void replayEqualsLiveAsAStreamAndInPagesFromAnyEvent() {
        var chat = new Chat("plain", reply().thinking("Hm.").text("Looking.").tool("work", "{}"), DONE);
        List<Sse.Event> live;
        try (Sse stream = api().stream(chat.path + "/turns", chat.body)) {
            live = stream.toEnd();
        }
        assertThat(Sse.types(live))
                .containsExactly(
                        "turn.accepted",
                        "turn.started",
                        "model.started",
                        "thinking.delta",
                        "text.delta",
                        "model.completed",
                        "tool.started",
                        "tool.completed",
                        "model.started",
                        "text.delta",
                        "model.completed",
                        "turn.completed");
        assertThat(chat.events()
                        .valueStream()
                        .map(event -> new Sse.Event(
                                event.path("id").asText(), event.path("event").asText(), event.path("data"))))
                .isEqualTo(live);
        assertThat(pages(api().with("Accept", "application/json"), chat.path + "/events?limit=2", "events", "after"))
                .isEqualTo(live.stream().map(Sse.Event::id).toList());
        for (int seen = 1; seen < live.size(); seen++) {
            try (Sse stream = api().with("Last-Event-ID", live.get(seen - 1).id()).stream(chat.path + "/events")) {
                stream.until("turn.completed");
                assertThat(stream.seen()).isEqualTo(live.subList(seen, live.size()));
            }
        }
    }

    @Test
    void agentsAreListedForTheirTenantsOnly() {
        assertThat(each(api().get("/v1/agents").expect(200).path("agents"), "name"))
                .contains("plain", "refunds");
        assertThat(each(api().get("/v1/agents/refunds").expect(200).path("tools"), "name"))
                .containsExactly("get_order", "refund");
        Api bank = api().as(BANK_KEY);
        assertThat(each(bank.get("/v1/agents").json().path("agents"), "name"))
                .contains("plain")
                .doesNotContain("refunds");
        bank.get("/v1/agents/refunds").problem(404, "unknown_agent");
        assertThat(bank.turn(Api.freshId(), "tight", "Hi").problem(400, "unknown_agent"))
                .doesNotContain("refunds");
    }

    private static List<String> pages(Api api, String path, String items, String parameter) {
        var ids = new ArrayList<String>();
        String cursor = null;
        do {
            JsonNode page = api.get(cursor == null ? path : path + "&" + parameter + "=" + cursor)
                    .expect(200);
            ids.addAll(each(page.path(items), "id"));
            cursor = page.path("next_cursor").textValue();
        } while (cursor != null);
        return ids;
    }
}
