package dev.roundtrip.api;

import static dev.roundtrip.api.Chat.DONE;
import static dev.roundtrip.api.Chat.approve;
import static dev.roundtrip.api.Chat.json;
import static dev.roundtrip.api.Chat.result;
import static dev.roundtrip.testing.Backends.APPROVE_KEY;
import static dev.roundtrip.testing.Backends.BANK_KEY;
import static dev.roundtrip.testing.Backends.CHAT_KEY;
import static dev.roundtrip.testing.Backends.READ_KEY;
import static dev.roundtrip.testing.Backends.api;
import static dev.roundtrip.testing.FakeReply.reply;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.testing.Api;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Inject;
import jakarta.ws.rs.HttpMethod;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Every route against every kind of caller. */
@QuarkusTest
class AccessTest {
    private static final String AG_UI = "POST /v1/agents/plain/ag-ui";
    private static final String TURN = "{'agent':'plain','message':'Hi'}";

    /** The statuses for: another tenant, the scopes read, chat and approve, this session's token, and another's. */
    private record Row(String route, String body, String statuses) {}

    private static final List<Row> ROWS = List.of(
            new Row("GET /v1/agents", null, "200 200 403 403 403 403"),
            new Row("GET /v1/agents/{name}", null, "404 200 403 403 403 403"),
            // A run with nothing new only follows the session's turn, and in another tenant there is none.
            new Row(AG_UI, run("'messages':[]"), "400 403 403 403 200 404"),
            new Row(AG_UI, run("'messages':[{'id':'m','role':'user','content':'Hi'}]"), "200 403 200 403 200 404"),
            new Row(
                    AG_UI,
                    run(
                            "'messages':[],'resume':[{'interruptId':'asked','status':'resolved','payload':{'approved':true}}]"),
                    "400 403 403 403 403 404"),
            new Row("POST /v1/turns", TURN, "202 403 202 403 403 403"),
            new Row("POST /v1/transcripts/check", "{'messages':[]}", "200 200 403 403 403 403"),
            new Row("POST /v1/sessions", "{'agent':'plain'}", "201 403 201 403 403 403"),
            new Row("GET /v1/sessions", null, "200 200 403 403 403 403"),
            new Row("GET /v1/sessions/{id}", null, "404 200 403 403 200 404"),
            new Row("DELETE /v1/sessions/{id}", null, "404 403 204 403 403 404"),
            new Row("POST /v1/sessions/{id}/fork", "{}", "404 403 201 403 403 404"),
            new Row("POST /v1/sessions/{id}/tokens", "{}", "404 403 403 403 403 404"),
            new Row("GET /v1/sessions/{id}/messages", null, "404 200 403 403 403 404"),
            new Row("GET /v1/sessions/{id}/transcript", null, "404 200 403 403 403 404"),
            new Row("GET /v1/sessions/{id}/events", null, "404 200 403 403 200 404"),
            // In another tenant the id is free, so this turn would create a session, and lacks the agent for that.
            new Row("POST /v1/sessions/{id}/turns", "{'message':'Hi'}", "400 403 202 403 202 404"),
            new Row("GET /v1/sessions/{id}/turns", null, "404 200 403 403 200 404"),
            new Row("GET /v1/sessions/{id}/turns/{turn}", null, "404 200 403 403 200 404"),
            new Row("POST /v1/sessions/{id}/turns/{turn}/cancel", "{}", "404 403 200 403 200 404"),
            new Row(
                    "POST /v1/sessions/{id}/turns/{turn}/answers",
                    answer(result("picked", "x")),
                    "404 403 202 403 202 404"),
            new Row(
                    "POST /v1/sessions/{id}/turns/{turn}/answers",
                    answer(approve("asked", true)),
                    "404 403 403 202 403 404"));

    @Inject
    BeanManager beans;

    @Test
    void theTableHasEveryRoute() {
        var routes = beans.getBeans(Object.class, Any.Literal.INSTANCE).stream()
                .map(bean -> bean.getBeanClass())
                .filter(type -> type.getName().startsWith("dev.roundtrip."))
                .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
                .flatMap(AccessTest::routeOf)
                .toList();
        assertThat(ROWS.stream().map(row -> row.route().replace("plain", "{name}")))
                .hasSameElementsAs(routes);
    }

    @Test
    void eachCallerGetsWhatTheTableSaysAndARefusalChangesNothing() {
        var elsewhere = new Chat("plain", DONE);
        elsewhere.run();
        Api stranger = elsewhere.browser();
        for (Row row : ROWS) {
            List<Integer> statuses = Stream.of(("401 401 " + row.statuses()).split(" ", -1))
                    .map(Integer::valueOf)
                    .toList();
            Chat chat = null;
            JsonNode turn = null;
            for (int i = 0; i < statuses.size(); i++) {
                if (chat == null) {
                    chat = new Chat(
                            "plain", reply().tool("picked", "pick", "{}").tool("asked", "risky", "{}"), DONE);
                    turn = chat.run();
                }
                Api caller = switch (i) {
                    case 6 -> chat.browser();
                    case 7 -> stranger;
                    default ->
                        api().as(Arrays.asList(null, "wrong", BANK_KEY, READ_KEY, CHAT_KEY, APPROVE_KEY)
                                .get(i));
                };
                JsonNode before = chat.events();
                Api.Reply reply = send(caller, row, turn);
                assertThat(reply.status())
                        .as("%s by caller %d: %s", row, i, reply.text())
                        .isEqualTo(statuses.get(i));
                if (reply.status() >= 400) {
                    assertThat(reply.header("Content-Type")).isEqualTo("application/problem+json");
                    assertThat(chat.events()).isEqualTo(before);
                } else if (!row.route().startsWith("GET")) {
                    chat = null;
                }
            }
        }
    }

    @Test
    void theSameIdInAnotherTenantIsAnotherSession() {
        var chat = new Chat("plain", DONE);
        chat.run();
        Api bank = api().as(BANK_KEY);
        bank.with("Accept", "text/event-stream").get(chat.path + "/events").problem(404, "session_not_found");
        bank.turn(chat.id, "plain", "Hi").expect(200);
        assertThat(bank.get(chat.path + "/messages").text()).doesNotContain(chat.scene.marker());
        bank.delete(chat.path).expect(204);
        assertThat(chat.assertUsable()).hasSize(3);
    }

    private static Api.Reply send(Api caller, Row row, JsonNode turn) {
        String[] route = row.route()
                .replace("{id}", turn.path("session").asText())
                .replace("{turn}", turn.path("id").asText())
                .replace("{name}", "tight")
                .split(" ", -1);
        return caller.async()
                .with("Accept", "application/json")
                .send(
                        route[0],
                        route[1],
                        row.body() == null
                                ? null
                                : json(row.body(), turn.path("session").asText()));
    }

    private static String run(String fields) {
        return "{'threadId':'%s','runId':'r'," + fields + "}";
    }

    private static String answer(String answer) {
        return "{'answers':[" + answer + "]}";
    }

    private static Stream<String> routeOf(Method method) {
        String path = Stream.of(method.getDeclaringClass(), method)
                .map(element -> element.getAnnotation(jakarta.ws.rs.Path.class))
                .map(part -> part == null ? "" : part.value())
                .reduce("", String::concat);
        return Arrays.stream(method.getAnnotations())
                .map(annotation -> annotation.annotationType().getAnnotation(HttpMethod.class))
                .filter(verb -> verb != null)
                .map(verb -> verb.value() + " " + path);
    }
}
