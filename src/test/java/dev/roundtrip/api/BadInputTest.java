package dev.roundtrip.api;

import static dev.roundtrip.api.Chat.DONE;
import static dev.roundtrip.api.Chat.json;
import static dev.roundtrip.testing.Api.pathOf;
import static dev.roundtrip.testing.Backends.SHOP_KEY;
import static dev.roundtrip.testing.Backends.api;
import static dev.roundtrip.testing.FakeReply.reply;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.testing.Api;
import io.quarkus.test.junit.QuarkusTest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever is wrong with a request, the answer is a problem that names the cause, and nothing is stored. */
@QuarkusTest
class BadInputTest {
    private static final String HELLO = json("{'agent':'plain','message':'Hi'}");
    private static final int MAX_BODY = 8 << 20;

    @Test
    void everyRouteThatTakesABodyRefusesOneThatIsNoTameJson() {
        var chat = new Chat("plain", reply().tool("pick", "{}"));
        String turn = pathOf(chat.run());
        JsonNode before = chat.events();
        var codes = Map.ofEntries(
                Map.entry("{", "malformed_json"),
                Map.entry("{} {}", "malformed_json"),
                Map.entry("{]", "malformed_json"),
                Map.entry("{/* a */}", "malformed_json"),
                Map.entry("{\"a\":+1}", "malformed_json"),
                Map.entry("a=b&c=%", "malformed_json"),
                Map.entry("\0\0\0{", "malformed_json"),
                Map.entry("{\"a\":1,\"a\":2}", "malformed_json"),
                Map.entry("{\"a\":\"\\ud800\"}", "malformed_json"),
                Map.entry("{\"a\":NaN}", "malformed_json"),
                Map.entry("{\"a\":1e99999999999}", "malformed_json"),
                Map.entry("{\"a\":1e999999999}", "too_complex"),
                Map.entry("{\"a\":" + "9".repeat(5000) + "}", "too_complex"),
                Map.entry("[".repeat(200_000), "too_complex"),
                Map.entry("[" + "0,".repeat(500_000) + "0]", "too_complex"));
        for (String path : List.of(
                "/v1/turns",
                "/v1/sessions",
                "/v1/transcripts/check",
                "/v1/agents/plain/ag-ui",
                chat.path + "/turns",
                chat.path + "/fork",
                chat.path + "/tokens",
                turn + "/answers")) {
            codes.forEach((body, code) ->
                    assertThat(api().post(path, body).problem(400, code)).doesNotContain("`Stream", "Feature"));
            for (String body : List.of("7", "null", " ", "\"text\"")) {
                api().post(path, body).expect(path.endsWith("/check") ? 200 : 400);
            }
        }
        assertThat(chat.events()).isEqualTo(before);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {}                                                       | missing_field   | message
            {'message':'Hi'}                                         | missing_field   | agent
            {'agent':'plian','message':'Hi'}                         | unknown_agent   | plain
            {'agent':7,'message':'Hi'}                               | wrong_type      | agent
            {'agent':'refunds','message':'Hi'}                       | missing_var     | customer_id
            {'agent':'plain','mesage':'Hi'}                          | unknown_field   | mesage
            {'agent':'plain','message':' \\n'}                       | invalid_content | blank
            {'agent':'plain','message':[]}                           | invalid_content | message
            {'agent':'plain','message':{'text':'Hi'}}                | invalid_content | message
            {'agent':'plain','message':[null]}                       | invalid_content | message[0]
            {'agent':'plain','message':[{'type':'tool_result'}]}     | invalid_content | message[0].type
            {'agent':'plain','message':[{'type':'image','source':1}]} | invalid_content | message[0]
            {'agent':'plain','message':'Hi','vars':{'a':[]}}         | wrong_type      | vars
            {'agent':'plain','message':'Hi','credentials':{'a':1}}   | wrong_type      | credentials
            {'agent':'plain','message':'Hi','on_busy':'wait'}        | wrong_type      | on_busy
            {'agent':'plain','message':'Hi','on_busy':0}             | wrong_type      | `on_busy`
            {'agent':'plain','message':'Hi','upgrade':1}             | wrong_type      | `upgrade`
            {'agent':'plain','message':'Hi','upgrade':''}            | wrong_type      | `upgrade`
            {'agent':'plain','message':'Hi','upgrade':' '}           | wrong_type      | `upgrade`
            {'agent':['plain'],'message':'Hi'}                       | wrong_type      | `agent`
            {'agent':'plain','message':null}                         | missing_field   | `message`
            {'agent':'plain','message':'Hi','onBusy':'queue'}        | unknown_field   | on_busy, output_schema
            {'agent':'plain','message':'Hi','vars':''}               | wrong_type      | `vars`
            {'agent':'plain','message':'Hi','upgrade':'true'}        | wrong_type      | upgrade
            {'agent':'plain','message':'Hi','output_schema':{'type':'object'}} | invalid_schema | properties
            {'agent':'plain','message':'Hi','output_schema':{'type':7}} | invalid_schema | output_schema
            {'agent':'plain','message':'Hi','output_schema':{'$ref':'#/none'}} | invalid_schema | output_schema
            {'agent':'plain','message':'Hi','output_schema':{'pattern':'('}} | invalid_schema | output_schema
            """)
    void aBadTurnCreatesNoSession(String body, String code, String named) {
        String path = "/v1/sessions/" + Api.freshId();
        assertThat(api().post(path + "/turns", json(body)).problem(400, code)).contains(named);
        api().get(path).problem(404, "session_not_found");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            /v1/sessions    | {}                                        | 400 | missing_field
            /v1/sessions    | {'agent':'plain','id':'a/b'}              | 400 | invalid_session_id
            /v1/sessions    | {'agent':'plain','id':''}                 | 400 | invalid_session_id
            /v1/sessions    | {'agent':'plain','id':'..'}               | 400 | invalid_session_id
            /v1/sessions    | {'agent':'plain','messages':{}}           | 400 | wrong_type
            /v1/sessions    | {'agent':'plain','messages':[1,null]}     | 422 | invalid_transcript
            SESSION/fork    | {'after_turn':'none'}                     | 404 | turn_not_found
            SESSION/fork    | {'id':7}                                  | 400 | wrong_type
            SESSION/tokens  | {'expires_in':0}                          | 400 | wrong_type
            SESSION/tokens  | {'expires_in':'60'}                       | 400 | wrong_type
            SESSION/tokens  | {'expires_in':60.0}                       | 400 | wrong_type
            SESSION/tokens  | {'expires_in':99999999999}                | 400 | wrong_type
            SESSION/tokens  | {'expires_in':1e30}                       | 400 | wrong_type
            SESSION/turns/none/cancel  | {}                             | 404 | turn_not_found
            SESSION/turns/none/answers | {'answers':[{'tool_use_id':'a','content':'x'}]} | 404 | turn_not_found
            TURN/answers    | {'answers':[]}                            | 400 | wrong_type
            TURN/answers    | {'answers':[null]}                        | 400 | wrong_type
            TURN/answers    | {'answers':[{'tool_use_id':'a'}]}         | 400 | missing_field
            TURN/answers    | {'answers':[{'tool_use_id':'a','approve':'false'}]}           | 400 | wrong_type
            TURN/answers    | {'answers':[{'tool_use_id':'a','approve':true,'content':1}]}  | 400 | unknown_field
            TURN/answers    | {'answers':[{'tool_use_id':'a','approve':true}]}              | 409 | wrong_answer
            TURN/answers    | {'answers':[{'tool_use_id':'b','content':1}]}                 | 409 | not_pending
            TURN/answers    | {'answers':[{'tool_use_id':'a','content':1},{'tool_use_id':'a','content':1}]} | 400 | repeated_answer
            /v1/sessions?limit=0                 | | 400 | invalid_parameter
            /v1/sessions?limit=99999999999999999 | | 400 | invalid_parameter
            /v1/sessions?limit=                  | | 400 | invalid_parameter
            /v1/sessions?limit=%2B5              | | 400 | invalid_parameter
            /v1/sessions?cursor=                 | | 400 | invalid_cursor
            SESSION/messages?prompt=yes          | | 400 | invalid_parameter
            SESSION/messages?before=             | | 400 | invalid_event_id
            /v1/sessions?status=odd              | | 400 | invalid_parameter
            /v1/sessions?cursor=%00              | | 400 | invalid_cursor
            /v1/sessions/%7Ba%7D                 | | 400 | invalid_session_id
            /v1/sessions/a%0D%0Ab                | | 400 | invalid_session_id
            /v1/sessions/a%2Fb/messages          | | 400 | invalid_session_id
            /v1/sessions/%FF                     | | 400 | invalid_session_id
            /v1/agents/%00                       | | 404 | unknown_agent
            SESSION/turns?cursor=none            | | 404 | turn_not_found
            SESSION/turns/none                   | | 404 | turn_not_found
            SESSION/events?after=-1              | | 400 | invalid_event_id
            SESSION/events?after=99999999999     | | 400 | invalid_event_id
            /v1/nothing                          | | 404 | not_found
            /v1/nothing                          | {} | 404 | not_found
            /v1/turns                            | | 405 | method_not_allowed
            /v1/agents                           | {} | 405 | method_not_allowed
            """)
    void aBadRequestChangesNothing(String path, String body, int status, String code) {
        var chat = new Chat("plain", reply().tool("a", "pick", "{}"));
        String target = path.replace("SESSION", chat.path).replace("TURN", pathOf(chat.run()));
        JsonNode before = chat.events();
        (body == null ? api().get(target) : api().post(target, json(body))).problem(status, code);
        assertThat(chat.events()).isEqualTo(before);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Content-Type | application/x-www-form-urlencoded
            Content-Type | multipart/form-data; boundary=x
            Content-Type | text/plain; charset=none
            Content-Type | ;;/
            Accept       | text/html
            Accept       | ;;/
            Accept       | */*;q=much
            Prefer       | wait=-1, wait=99999999999999999999, ;
            traceparent  | 00-zz
            Cookie       | =;;"
            """)
    void anOddHeaderThatDoesNotMatterIsIgnored(String name, String value) {
        Api api = api().with(name, value);
        JsonNode turn = api.post("/v1/turns", "\uFEFF" + HELLO + "\r\n").expect(200);
        for (String path : List.of(pathOf(turn), "/v1/agents")) {
            Api.Reply reply = api.get(path);
            reply.expect(200);
            assertThat(reply.header("Content-Type")).isEqualTo("application/json");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {'answers':[{'tool_use_id':'a','approve':true},7]}      | wrong_type    | `answers[1]` must be a JSON object
            {'answers':{}}                                          | wrong_type    | `answers` must be an array
            {'answers':[{'content':1}]}                             | missing_field | `answers[0].tool_use_id`
            {'answers':[{'tool_use_id':'a','content':null}]}        | missing_field | `answers[0].content`
            {'answers':[{'tool_use_id':'a','contnet':1}]}           | unknown_field | `answers[0].contnet`
            {'answers':[{'tool_use_id':'a','content':1,'reason':''}]} | unknown_field | `answers[0].reason`
            {'answers':[{'tool_use_id':'LONG','content':1}]}        | too_long      | `answers[0].tool_use_id`
            """)
    void aRefusalNamesTheWholePathOfItsField(String body, String code, String named) {
        String sent = json(body).replace("LONG", "x".repeat(257));
        assertThat(api().post("/v1/sessions/s/turns/t/answers", sent).problem(400, code))
                .contains(named);
    }

    @Test
    void aNullCountsAsAbsent() {
        String nulls = "'vars':null,'credentials':null,'on_busy':null,'output_schema':null,'upgrade':null";
        api().post("/v1/turns", json("{'agent':'plain','message':'Hi'," + nulls + "}"))
                .expect(200);
    }

    @Test
    void anOddHeaderThatMattersIsRefused() {
        String path = "/v1/sessions/" + Api.freshId();
        api().with("Idempotency-Key", "").post(path + "/turns", HELLO).problem(400, "invalid_header");
        api().with("Idempotency-Key", "k".repeat(257))
                .post(path + "/turns", HELLO)
                .problem(400, "invalid_header");
        api().with("Last-Event-ID", "x").post(path + "/turns", HELLO).problem(400, "invalid_event_id");
        api().with("Content-Encoding", "gzip").post(path + "/turns", HELLO).problem(415, "unsupported_encoding");
        api().get(path).problem(404, "session_not_found");
    }

    @Test
    void otherMethodsNeitherHangNorFail() throws IOException {
        var chat = new Chat("plain", DONE);
        chat.run();
        assertThat(api().send("OPTIONS", chat.path, null).header("Allow")).contains("GET", "DELETE");
        for (String method : List.of("PUT", "PATCH", "BREW")) {
            api().send(method, chat.path, "{}").problem(405, "method_not_allowed");
        }
        // A second request on the connection is answered only once the first has ended.
        try (var wire = new Wire(api())) {
            assertThat(wire.send("HEAD " + chat.path + "/events").status()).isEqualTo(200);
            assertThat(wire.send("HEAD " + chat.path).status()).isEqualTo(200);
            assertThat(api().send("HEAD", chat.path + "/events", null).header("Content-Type"))
                    .startsWith("text/event-stream");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/v1/sessions/%zz", "/v1/sessions/a%", "/v1/sessions?cursor=%zz", "/v1/sessions/a;%/turns"})
    void aMalformedUrlIsTheCallersFault(String target) throws IOException {
        try (var wire = new Wire(api())) {
            assertThat(wire.send("GET " + target).status()).isEqualTo(400);
        }
    }

    @Test
    void aBodyMayFillTheLimitButNotPassItDeclaredOrChunked() {
        String path = "/v1/sessions/" + Api.freshId();
        byte[] over = (HELLO + " ".repeat(MAX_BODY + 1 - HELLO.length())).getBytes(UTF_8);
        for (var body : List.of(
                BodyPublishers.ofByteArray(over), BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(over)))) {
            assertThat(api().post(path + "/turns", body).problem(413, "body_too_large"))
                    .contains("ROUNDTRIP_MAX_BODY");
        }
        api().send("DELETE", path, BodyPublishers.ofByteArray(over)).problem(413, "body_too_large");
        api().get(path).problem(404, "session_not_found");
        api().post(path + "/turns", BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(over, 0, MAX_BODY)))
                .expect(200);
    }

    @Test
    void bodiesArriveWholeOverHttp2() throws Exception {
        HttpClient client = HttpClient.newHttpClient();
        for (int size : List.of(1, 1, 300_000)) {
            var chat = new Chat("plain", DONE);
            String message = chat.scene.marker() + "x".repeat(size);
            var request = HttpRequest.newBuilder(URI.create(api().url() + "/v1/turns"))
                    .header("Authorization", "Bearer " + SHOP_KEY)
                    .timeout(Duration.ofSeconds(30))
                    .POST(BodyPublishers.ofString(Api.message("plain", message).toString()));
            var response = client.send(request.build(), BodyHandlers.discarding());
            assertThat(response.version()).isEqualTo(HttpClient.Version.HTTP_2);
            assertThat(response.statusCode()).isEqualTo(200);
            assertThat(chat.scene
                            .lastRequest()
                            .lastMessage()
                            .at("/content/0/text")
                            .asText())
                    .isEqualTo(message);
        }
    }

    @Test
    void aCallerThatAsksFirstIsToldWhetherToSendItsBody() throws IOException {
        try (var wire = new Wire(api())) {
            assertThat(wire.send("POST /v1/turns", "Expect: 100-continue", "Content-Length: " + HELLO.length())
                            .status())
                    .isEqualTo(100);
            assertThat(wire.write(HELLO).status()).isEqualTo(200);
        }
        try (var wire = new Wire(api())) {
            assertThat(wire.send("POST /v1/turns", "Expect: 100-continue", "Content-Length: 99999999999")
                            .status())
                    .isEqualTo(413);
        }
    }
}
