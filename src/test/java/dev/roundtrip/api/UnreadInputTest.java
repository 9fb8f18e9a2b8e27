package dev.roundtrip.api;

import static dev.roundtrip.api.Chat.json;
import static dev.roundtrip.api.Chat.outcome;
import static dev.roundtrip.testing.Api.pathOf;
import static dev.roundtrip.testing.Backends.SHOP_KEY;
import static dev.roundtrip.testing.Backends.api;
import static dev.roundtrip.testing.FakeReply.reply;
import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.equalTo;

import com.fasterxml.jackson.databind.JsonNode;
import io.quarkus.test.junit.QuarkusTest;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Nothing in a request is silently ignored. */
@QuarkusTest
class UnreadInputTest {
    @Test
    void everyRouteRefusesAParameterThatItDoesNotTake() {
        JsonNode paths = api().with("Accept", "application/json")
                .get("/q/openapi")
                .expect(200)
                .path("paths");

        assertThat(paths.size()).isGreaterThan(10);
        paths.forEachEntry((path, item) -> List.of("get", "post", "delete").stream()
                .filter(item::has)
                .forEach(method -> given().auth()
                        .oauth2(SHOP_KEY)
                        .queryParam("customer", "c2")
                        .request(method, path.replaceAll("\\{\\w+}", "x"))
                        .then()
                        .statusCode(400)
                        .body("code", equalTo("invalid_parameter"), "detail", containsString("`customer`"))));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /v1/sessions?stauts=waiting       | did you mean status?
            /v1/sessions?limit=1&limit=2      | more than once
            /v1/sessions?limit=1&LIMIT=2      | more than once
            /v1/sessions?customer             | `customer`
            /v1/sessions?token=c2             | `token`
            /v1/sessions;customer=c2          | `;`
            /v1/sessions/x/events?limit=5     | Accept: application/json
            """)
    void theRefusalSaysWhatIsWrong(String url, String cause) {
        assertThat(api().get(url).problem(400, "invalid_parameter")).contains(cause);
    }

    @Test
    void aBodyThatNoRouteReadsIsRefusedAndChangesNothing() {
        var chat = new Chat("plain", reply().tool("pick", "{}"));
        JsonNode turn = chat.run();

        api().send("GET", "/v1/sessions", json("{'customer':'c2'}")).problem(400, "unknown_field");
        api().send("GET", "/v1/sessions", BodyPublishers.fromPublisher(BodyPublishers.ofString("{\"customer\":1}")))
                .problem(400, "unknown_field");
        api().send("DELETE", chat.path, json("{'dry_run':true}")).problem(400, "unknown_field");
        api().post(pathOf(turn) + "/cancel", json("{'only_if':'queued'}")).problem(400, "unknown_field");

        assertThat(outcome(api().send("GET", pathOf(turn), "{}").expect(200))).isEqualTo("waiting");
    }
}
