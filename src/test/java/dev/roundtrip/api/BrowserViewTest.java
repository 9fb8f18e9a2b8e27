package dev.roundtrip.api;

import static dev.roundtrip.api.Chat.DONE;
import static dev.roundtrip.api.Chat.json;
import static dev.roundtrip.api.Chat.result;
import static dev.roundtrip.testing.Api.pathOf;
import static dev.roundtrip.testing.Backends.api;
import static dev.roundtrip.testing.FakeReply.reply;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.api.body.BodyBinder;
import dev.roundtrip.api.body.TurnRequest;
import dev.roundtrip.log.SessionKey;
import dev.roundtrip.security.Caller;
import dev.roundtrip.security.Scope;
import dev.roundtrip.service.NewTurn;
import dev.roundtrip.service.TurnChanges;
import dev.roundtrip.store.Sessions;
import dev.roundtrip.testing.Api;
import dev.roundtrip.testing.FakeReply;
import dev.roundtrip.testing.Sse;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a browser token sees and does. Everything that it must not see holds the word "hidden". */
@QuarkusTest
class BrowserViewTest {
    @Inject
    Sessions sessions;

    @Inject
    TurnChanges turns;

    private static Chat opened(FakeReply... replies) {
        var chat = new Chat("plain", replies);
        api().post("/v1/sessions", json("{'id':'%s','agent':'plain','vars':{'a':'hidden'}}", chat.id))
                .expect(201);
        return chat;
    }

    @Test
    void noRouteOrStreamShowsWhatIsTheServers() {
        Chat chat = opened(
                reply().thinking("hidden")
                        .text("Said.")
                        .block(json(
                                "{'type':'server_tool_use','id':'s','name':'web_search','input':{'query':'hidden'}}"))
                        .block(json("{'type':'web_search_tool_result','tool_use_id':'s','content':['hidden']}"))
                        .tool("work", json("{'key':'hidden'}"))
                        .tool("a", "risky", json("{'key':'hidden'}"))
                        .tool("b", "pick", json("{'from':'shown input'}")),
                FakeReply.error(403, "permission_error", "hidden"));
        Api browser = chat.browser().with("Idempotency-Key", "k");
        var seen = new ArrayList<Object>();
        try (Sse all = browser.as(null).stream(chat.path + "/events?token="
                        + browser.headers().get("Authorization").substring(7));
                Sse own = browser.stream(chat.path + "/turns", chat.body)) {
            JsonNode turn = own.until("turn.waiting").data();
            assertThat(turn.toString()).contains("shown input").doesNotContain("Is this wise?");
            seen.add(own.toEnd());
            seen.add(chat.post(browser).expect(200));
            seen.add(chat.post(browser.async()).expect(202));
            seen.addAll(reads(browser, chat, turn));
            api().answer(turn, json("{'tool_use_id':'a','approve':false,'reason':'hidden'}"))
                    .expect(200);
            seen.add(browser.answer(turn, result("b", "shown result")).expect(502));
            seen.add(browser.post(pathOf(turn) + "/cancel", null).expect(200));
            seen.addAll(reads(browser, chat, turn));
            all.until("turn.failed");
            assertThat(all.seen().toString()).contains("Said.", "shown result");
            seen.add(all.seen());
        }
        assertThat(seen).allSatisfy(reply -> assertThat(reply.toString()).doesNotContain("hidden", "key-"));
        assertThat(chat.events().toString()).contains("hidden", "key-");
    }

    private static List<JsonNode> reads(Api browser, Chat chat, JsonNode turn) {
        return Stream.of(chat.path, chat.path + "/turns", chat.path + "/events", pathOf(turn))
                .map(path ->
                        browser.with("Accept", "application/json").get(path).expect(200))
                .toList();
    }

    @Test
    void itCannotSetWhatTheServerVouchesFor() {
        Chat chat = opened(DONE);
        for (String field : List.of("'vars':{'a':'hidden'}", "'upgrade':true", "'output_schema':{'type':'string'}")) {
            chat.browser()
                    .post(chat.path + "/turns", json("{'message':'Hi'," + field + "}"))
                    .problem(403, "forbidden");
        }
    }

    @Test
    void itNeitherRevivesADeletedSessionNorOpensALaterOne() {
        Chat chat = opened(DONE);
        Api browser = chat.browser();
        try (Sse stream = browser.stream(chat.path + "/events")) {
            api().delete(chat.path).expect(204);
            chat.post(browser).problem(404, "session_not_found");
            JsonNode turn = chat.run();
            for (String path : List.of(chat.path, chat.path + "/turns", chat.path + "/events", pathOf(turn))) {
                browser.get(path).problem(404, "session_not_found");
            }
            chat.post(browser).problem(404, "session_not_found");
            browser.post(pathOf(turn) + "/cancel", null).problem(404, "session_not_found");
            browser.answer(turn, result("a", "x")).problem(404, "session_not_found");
            assertThat(stream.toEnd()).isEmpty();
        }
    }

    @Test
    void itCreatesNoSessionEvenPastTheFirstCheck() {
        var key = SessionKey.of("shop", Api.freshId());
        var browser = new Caller("shop", "browser", Set.of(Scope.CHAT), key.id(), 42, Long.MAX_VALUE);
        NewTurn request = BodyBinder.bind(Api.message("plain", "Hi"), TurnRequest.class, "")
                .toNewTurn(null, null);
        var accepted = sessions.using(key, session -> turns.accept(session, request, browser));
        assertThatThrownBy(() -> accepted.await().atMost(Duration.ofSeconds(30)))
                .hasMessageContaining("no session");
        api().get("/v1/sessions/" + key.id()).problem(404, "session_not_found");
    }

    @Test
    void itsStreamsAndWaitsEndWhenItExpires() {
        Chat chat = opened(reply().stall());
        Api browser = api().as(api().post(chat.path + "/tokens", json("{'expires_in':3}"))
                .expect(201)
                .path("token")
                .asText());
        try (Sse stream = browser.stream(chat.path + "/events")) {
            JsonNode turn = chat.post(browser).expect(202);
            assertThat(Sse.types(stream.toEnd())).endsWith("model.started");
            assertThat(browser.get(chat.path).problem(401, "unauthorized")).contains("expired");
            api().post(pathOf(turn) + "/cancel", null);
        }
    }
}
