package dev.roundtrip.api;

import static dev.roundtrip.api.Chat.DONE;
import static dev.roundtrip.api.Chat.approve;
import static dev.roundtrip.api.Chat.json;
import static dev.roundtrip.api.Chat.result;
import static dev.roundtrip.testing.Api.pathOf;
import static dev.roundtrip.testing.Backends.SHOP_KEY;
import static dev.roundtrip.testing.Backends.api;
import static dev.roundtrip.testing.Backends.redis;
import static dev.roundtrip.testing.Backends.tools;
import static dev.roundtrip.testing.FakeReply.reply;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.testing.Api;
import dev.roundtrip.testing.Backends;
import io.quarkus.test.junit.QuarkusTest;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import org.junit.jupiter.api.Test;

/** Where secrets go, and where they never do. */
@QuarkusTest
class SecretsTest {
    private static final String CREDENTIAL = "secret-of-the-user";
    private static final String[] SECRETS = {
        CREDENTIAL, Backends.TOOLS_TOKEN, Backends.MODEL_KEY, Backends.SECRET, SHOP_KEY
    };

    /** The header of a JWE that is encrypted directly. */
    private static final String SEALED = "eyJhbGciOiJkaXIi";

    /** Every value of the keys that match. */
    private static final String DUMP = """
            local read = {hash = {'HGETALL'}, list = {'LRANGE', 0, -1}, zset = {'ZRANGE', 0, -1},
                          stream = {'XRANGE', '-', '+'}, set = {'SMEMBERS'}, string = {'GET'}}
            local all = {}
            for _, key in ipairs(redis.call('KEYS', ARGV[1])) do
              local how = read[redis.call('TYPE', key).ok]
              table.insert(all, {key, redis.call(how[1], key, unpack(how, 2))})
            end
            return all
            """;

    private static String stored(String pattern) {
        return redis().call("EVAL", DUMP, "0", pattern);
    }

    @Test
    void aPostedResultThatEchoesACredentialLosesIt() {
        var chat = new Chat("toolkit", reply().tool("a", "job", json("{'status':202}")), DONE)
                .with("credentials", "{'user':'" + CREDENTIAL + "'}");

        api().answer(chat.run(), result("a", "Used " + CREDENTIAL)).expect(200);

        assertThat(chat.results()).containsExactly("Used [redacted]");
    }

    @Test
    void secretsReachTheToolAndNothingElseEvenIfItEchoesThem() {
        var chat = new Chat(
                        "toolkit",
                        reply().tool("private", json("{'status':401,'echo':true}"))
                                .tool("private", json("{'reset':true}"))
                                .tool("a", "job", json("{'key':'job','status':202}")),
                        DONE)
                .with("credentials", "{'user':'" + CREDENTIAL + "'}")
                .with("vars", "{'plan':'var-of-the-user'}");
        var logged = new CopyOnWriteArrayList<String>();
        Handler handler = new Handler() {
            @Override
            public void publish(LogRecord record) {
                logged.add(new SimpleFormatter().format(record));
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        };
        Logger.getLogger("").addHandler(handler);
        try {
            JsonNode turn = chat.run();
            assertThat(chat.calls("").get(0).headers().get("User-Token")).isEqualTo(CREDENTIAL);
            assertThat(chat.calls("").get(0).headers().get("Authorization")).endsWith(Backends.TOOLS_TOKEN);
            assertThat(stored("*" + chat.id + "*"))
                    .contains(chat.scene.marker(), SEALED)
                    .doesNotContain(SECRETS);
            api().answer(turn, result("a", "x")).expect(200);
            Logger.getLogger("probe").info("the log is heard");
        } finally {
            Logger.getLogger("").removeHandler(handler);
        }
        assertThat(chat.results().get(0)).contains("User-Token", "[redacted]");
        assertThat(logged.toString()).contains("the log is heard").doesNotContain(SECRETS);
        assertThat(stored("*" + chat.id + "*")).doesNotContain(SEALED).doesNotContain(SECRETS);
        assertThat(new String(chat.scene.lastRequest().bytes(), UTF_8))
                .doesNotContain(SECRETS)
                .doesNotContain("var-of-the-user");
        for (String path : List.of(
                chat.path,
                chat.path + "/turns",
                chat.path + "/events",
                chat.path + "/messages",
                chat.path + "/transcript",
                "/v1/agents",
                "/q/health")) {
            assertThat(api().with("Accept", "application/json").get(path).text())
                    .doesNotContain(SECRETS)
                    .doesNotContain(tools().url());
        }
    }

    @Test
    void credentialsLastOneTurnHoweverItEnds() {
        var chat = new Chat("toolkit", reply().tool("locate", "{}"), reply().tool("private", "{}"), DONE)
                .with("credentials", "{'user':'" + CREDENTIAL + "'}");
        JsonNode turn = chat.run();
        api().post(pathOf(turn) + "/cancel", null);
        await().untilAsserted(() -> assertThat(stored("*" + chat.id + "*")).doesNotContain(SEALED));
        api().turn(chat.id, "toolkit", "Again").expect(200);
        assertThat(chat.results())
                .singleElement()
                .asString()
                .startsWith("error: ")
                .contains("credentials.user");
        assertThat(chat.calls("")).isEmpty();
    }

    @Test
    void anAnswerCanBringFresherCredentials() {
        var chat = new Chat("toolkit", reply().tool("a", "locate", "{}"), reply().tool("private", "{}"), DONE)
                .with("credentials", "{'user':'stale'}");
        api().post(
                        pathOf(chat.run()) + "/answers",
                        json("{'answers':[%s],'credentials':{'user':'fresh'}}", approve("a", false)))
                .expect(200);
        assertThat(chat.calls("").get(0).headers().get("User-Token")).isEqualTo("fresh");
    }

    @Test
    void aRefusalDoesNotQuoteACredential() {
        for (String credentials : List.of("{'a':hunter2hunter2}", "{'a':['hunter2']}", "'hunter2'", "{'a':'hunter2")) {
            Api.Reply reply = api().post("/v1/turns", json("{'message':'Hi','credentials':%s}", json(credentials)));
            assertThat(reply.expect(400).toString()).doesNotContain("hunter2");
        }
    }
}
