package dev.roundtrip.api;

import static dev.roundtrip.api.Chat.DONE;
import static dev.roundtrip.api.Chat.approve;
import static dev.roundtrip.api.Chat.json;
import static dev.roundtrip.api.Chat.outcome;
import static dev.roundtrip.testing.Backends.APPROVE_KEY;
import static dev.roundtrip.testing.Backends.api;
import static dev.roundtrip.testing.Backends.policy;
import static dev.roundtrip.testing.FakeReply.reply;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.testing.FakePolicy;
import dev.roundtrip.testing.FakeReply;
import dev.roundtrip.testing.FakeTools;
import io.quarkus.test.junit.QuarkusTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The policy of docs/security.md, against a model that tries to get round it. */
@QuarkusTest
class RefundPolicyTest {
    private static Chat refunds(FakeReply calls) {
        return new Chat("refunds", calls, DONE)
                .with("vars", "{'customer_id':'customer-7'}")
                .with("credentials", "{'orders':'token-of-customer-7'}");
    }

    private static String refund(String amount) {
        return json("{'order_id':'1','amount':%s}", amount);
    }

    @Test
    void theDocsShowThePolicyThatIsTested() throws IOException {
        assertThat(Files.readString(Path.of("docs/security.md")))
                .contains(InProcessAgents.source("refunds.yaml").yaml());
    }

    @Test
    void aSmallRefundRunsOnBehalfOfTheCustomer() {
        Chat chat = refunds(reply().tool("refund", refund("100.00")));
        assertThat(outcome(chat.run())).isEqualTo("completed end_turn");
        assertThat(chat.calls("")).singleElement().satisfies(call -> {
            assertThat(call.uri()).isEqualTo("/customers/customer-7/refunds");
            assertThat(call.headers().get("Authorization")).isEqualTo("Bearer token-of-customer-7");
        });
        assertThat(new String(chat.scene.lastRequest().bytes(), UTF_8)).doesNotContain("customer-7");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            refund    | {'order_id':'1','amount':501}                         | outside policy
            refund    | {'order_id':'1','amount':5.01e2}                      | outside policy
            refund    | {'order_id':'1','amount':18446744073709551617}        | Denied
            refund    | {'order_id':'1','amount':1e400}                       | ""
            refund    | {'order_id':'1','amount':500.00000000000000000001}    | Denied
            refund    | {'order_id':'1','amount':'900'}                       | amount
            refund    | {'order_id':'1','amount':-900}                        | amount
            refund    | {'order_id':'1','amount':900,'amount':1}              | amount
            refund    | {'order_id':'1','amount':1,'Amount':900}              | Amount
            refund    | {'order_id':'1','amount':1,'customer_id':'other'}     | customer_id
            refund    | {'order_id':'1','amount':1,'vars':{'customer_id':'other'}} | vars
            Refund    | {'order_id':'1','amount':900}                         | Refund
            get_order | {'order_id':'..'}                                     | order_id
            get_order | {'order_id':'../../other/orders/1'}                   | order_id
            """)
    void aCallThatBreaksARuleNeverReachesTheTool(String tool, String input, String cause) {
        Chat chat = refunds(reply().tool(tool, json(input)));
        assertThat(outcome(chat.run())).isEqualTo("completed end_turn");
        assertThat(chat.calls("")).isEmpty();
        assertThat(chat.results())
                .singleElement()
                .asString()
                .startsWith("error: ")
                .contains(cause);
    }

    @Test
    void aLargerRefundRunsOnceItIsApproved() {
        Chat chat = refunds(reply().tool("a", "refund", refund("100.01")));
        JsonNode turn = chat.run();
        assertThat(turn.at("/pending/0/reason").asText()).isEqualTo("A manager must approve this refund.");
        assertThat(chat.calls("")).isEmpty();
        api().as(APPROVE_KEY).answer(turn, approve("a", true)).expect(200);
        assertThat(chat.calls("")).singleElement().satisfies(call -> {
            assertThat(call.body()).isEqualTo(refund("100.01"));
            assertThat(call.headers().get("Authorization")).isEqualTo("Bearer token-of-customer-7");
        });
    }

    @Test
    void denyGuardsRunAgainAfterApproval() {
        Chat chat = refunds(reply().tool("a", "refund", refund("200")));
        JsonNode turn = chat.run();
        policy().answer(chat.id, () -> FakePolicy.DENY);
        api().answer(turn, approve("a", true)).expect(200);
        assertThat(chat.results()).containsExactly("error: Denied: Already refunded.");
        assertThat(chat.calls("")).isEmpty();
    }

    @Test
    void refundsInOneReplyAreEachJudgedAfterTheOneBefore() {
        Chat chat = refunds(reply().tool("refund", refund("90"))
                .tool("refund", refund("91"))
                .tool("refund", refund("92")));
        policy().answer(chat.id, () -> chat.calls("").isEmpty() ? FakePolicy.ALLOW : FakePolicy.DENY);
        chat.run();
        assertThat(chat.calls("")).extracting(FakeTools.Call::body).containsExactly(refund("90"));
    }

    @Test
    void aRefundDoesNotOvertakeOneThatWaits() {
        Chat chat = refunds(reply().tool("a", "refund", refund("200")).tool("refund", refund("1")));
        JsonNode turn = chat.run();
        assertThat(chat.calls("")).isEmpty();
        api().answer(turn, approve("a", true)).expect(200);
        assertThat(chat.calls("")).extracting(FakeTools.Call::body).containsExactly(refund("200"), refund("1"));
    }

    @Test
    void aPolicyServiceThatMakesNoSenseDenies() {
        Chat chat = refunds(reply().tool("refund", refund("1")));
        policy().answer(chat.id, () -> "<html>");
        chat.run();
        assertThat(chat.results()).singleElement().asString().contains("could not be evaluated");
        assertThat(chat.calls("")).isEmpty();
    }
}
