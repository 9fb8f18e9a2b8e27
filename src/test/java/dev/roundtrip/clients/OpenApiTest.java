package dev.roundtrip.clients;

import static dev.roundtrip.testing.Backends.model;
import static dev.roundtrip.testing.FakeReply.coded;
import static dev.roundtrip.testing.FakeReply.reply;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaMethod;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.roundtrip.testing.Api;
import dev.roundtrip.testing.Backends;
import dev.roundtrip.testing.FakeReply;
import io.quarkus.test.junit.QuarkusTest;
import io.swagger.v3.parser.OpenAPIV3Parser;
import jakarta.ws.rs.HttpMethod;
import jakarta.ws.rs.Path;
import java.util.TreeSet;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Holds the generated document at /q/openapi to what the service really does. */
@QuarkusTest
class OpenApiTest {
    private static final String HISTORY = """
            [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": [{"type": "text", "text": "Hello"}]}]""";

    private final String id = Api.freshId();
    private final String session = "/v1/sessions/" + id;
    private Api api;
    private JsonNode document;
    private Contract contract;

    @BeforeEach
    void readTheDocument() {
        api = Backends.api();
        document = api.as(null).get("/q/openapi?format=json").expect(200);
        contract = new Contract(document);
    }

    @Test
    void itIsValidOpenApi() {
        assertThat(new OpenAPIV3Parser()
                        .readContents(api.get("/q/openapi").text())
                        .getMessages())
                .isEmpty();
    }

    @Test
    void itListsExactlyTheRoutesOfTheResources() {
        var routes = new TreeSet<String>();
        for (JavaClass type : new ClassFileImporter().importPath("target/classes")) {
            for (JavaMethod method : type.getMethods()) {
                String path =
                        type.tryGetAnnotationOfType(Path.class).map(Path::value).orElse("")
                                + method.tryGetAnnotationOfType(Path.class)
                                        .map(Path::value)
                                        .orElse("");
                method.getAnnotations().stream()
                        .flatMap(
                                annotation -> annotation.getRawType().tryGetAnnotationOfType(HttpMethod.class).stream())
                        .filter(verb -> path.startsWith("/v1"))
                        .forEach(verb -> routes.add(verb.value() + " " + path));
            }
        }

        assertThat(contract.operations()).containsExactlyElementsOf(routes);
    }

    /** A generated client makes methods and classes of these names, and takes the parameters by position. */
    @Test
    void itKeepsTheNamesThatGeneratedClientsUse() {
        var signatures = document.findParents("operationId").stream()
                .map(operation -> operation.path("operationId").asText()
                        + operation
                                .path("parameters")
                                .valueStream()
                                .map(parameter -> parameter.path("name").asText())
                                .toList());
        assertThat(signatures)
                .contains(
                        "startTurnInNewSession[Idempotency-Key, Prefer, Last-Event-ID, after, traceparent]",
                        "startTurn[id, Idempotency-Key, Prefer, Last-Event-ID, after, traceparent]",
                        "listTurns[id, cursor, limit]",
                        "getTurn[id, turn, Prefer]",
                        "cancelTurn[id, turn]",
                        "answerTurn[id, turn, Prefer, Last-Event-ID, after]",
                        "createSession[]",
                        "listSessions[status, cursor, limit]",
                        "getSession[id]",
                        "deleteSession[id]",
                        "forkSession[id]",
                        "createBrowserToken[id]",
                        "listEvents[id, Last-Event-ID, after, limit]",
                        "getContext[id, before, prompt]",
                        "getTranscript[id, cursor, limit]",
                        "checkTranscript[]",
                        "listAgents[]",
                        "getAgent[name]",
                        "runAgUi[name, traceparent]");
        assertThat(document.at("/components/schemas").fieldNames()).toIterable().containsExactlyInAnyOrder("""
                Problem SessionId Vars Credentials Block Content Message Usage Repair NewTurn Answers Answer Turn
                PendingCall UnknownCall CallOutcome TurnError TurnPage NewSession Fork Session SessionPage
                NewBrowserToken BrowserToken Context History TranscriptCheck Violation Label CallPair Transcript
                TranscriptMessage ModelCall ContextChange ContextSize AgentList Agent Tool RunAgentInput EventStream
                EventPage Event Moment TurnAcceptedEvent StartedEvent DeltaEvent ModelDiscardedEvent
                ModelCompletedEvent ToolStartedEvent ToolAnsweredEvent ToolCompletedEvent ToolReportedEvent
                ContextCompactedEvent ContextRepairedEvent TurnStoppedEvent""".split(
                        "\\s+"));
    }

    @Test
    void everyOperationAndEventIsAsDocumented() {
        post(
                201,
                "/v1/sessions",
                "{\"id\": \"%s\", \"agent\": \"plain\", \"vars\": {\"n\": 1}, \"messages\": %s}"
                        .formatted(id, HISTORY));
        String turn = runATurnThatWaits();
        endTurnsInOtherWays();
        reportOnAnUnknownCall();
        readAsAServiceAndAsABrowser(turn);
        readTheConversation();
        compactAndRepairAContext();
        meetProblems(turn);
        get("/v1/agents");
        get("/v1/agents/plain");
        post(200, "/v1/agents/plain/ag-ui", """
                {"threadId": "%s", "runId": "r", "messages": [{"id": "m", "role": "user", "content": "Hi"}]}""".formatted(Api.freshId()));
        post(
                201,
                session + "/fork",
                "{\"id\": \"%s\", \"after_turn\": \"%s\"}"
                        .formatted(Api.freshId(), turn.substring(turn.lastIndexOf('/') + 1)));
        contract.send(api, 204, "DELETE", session, null);

        assertThat(contract.succeeded).containsExactlyElementsOf(contract.operations());
        assertThat(document.at("/components/schemas/Event/discriminator/mapping")
                        .fieldNames())
                .toIterable()
                .containsExactlyInAnyOrderElementsOf(contract.eventsSeen);
    }

    @Test
    void anUndocumentedFieldWouldBeNoticed() {
        ObjectNode turn = (ObjectNode) post(200, "/v1/turns", Api.message("plain", "Hi"));

        turn.put("mood", "good");
        assertThat(contract.violations(Contract.named("Turn"), turn).toString()).contains("mood");

        turn.withObjectProperty("usage").put("watts", 1);
        assertThat(contract.violations(Contract.named("Turn"), turn).toString()).contains("watts");
    }

    private void reportOnAnUnknownCall() {
        var scene = model().scene(reply().tool("toolu_lost", "lookup", "{\"status\":504}"), reply().text("Unsure"));
        JsonNode turn = post(200, session + "/turns", Api.message("plain", scene.marker()));
        assertThat(turn.path("unknown_calls")).hasSize(1);
        post(
                200,
                Api.pathOf(turn) + "/answers",
                "{\"answers\": [{\"tool_use_id\": \"toolu_lost\", \"content\": \"Found\"}]}");
    }

    private String runATurnThatWaits() {
        var scene = model().scene(
                        reply().text("Lost").cut(),
                        reply().thinking("Hm")
                                .text("Wait")
                                .tool("work", "{}")
                                .tool("toolu_a", "risky", "{}")
                                .tool("toolu_b", "pick", "{}"),
                        reply().text("Done"));
        Api once = api.with("Idempotency-Key", id);
        ObjectNode message =
                Api.message("plain", scene.marker()).put("on_busy", "queue").put("upgrade", true);
        message.putObject("credentials").put("shop", "token");
        contract.send(once.with("Accept", "text/event-stream"), 200, "POST", session + "/turns", message);
        String turn = Api.pathOf(contract.send(once, 200, "POST", session + "/turns", message));
        assertThat(get("/v1/sessions?status=waiting&limit=1").path("sessions")).hasSize(1);
        post(
                200,
                turn + "/answers",
                "{\"answers\": [{\"tool_use_id\": \"toolu_a\", \"approve\": true, \"reason\": \"Fine\"}]}");
        post(
                200,
                turn + "/answers",
                "{\"answers\": [{\"tool_use_id\": \"toolu_b\", \"content\": \"No\", \"is_error\": true}]}");
        return turn;
    }

    private void endTurnsInOtherWays() {
        post(200, session + "/turns", saying(reply().text("Half").stop("max_tokens")));
        post(
                200,
                session + "/turns",
                saying(reply().text("No").stop("refusal").stopField("stop_details", "{\"type\": \"refusal\"}")));
        post(
                200,
                session + "/turns",
                saying(reply().text("{\"n\": 1}"))
                        .set(
                                "output_schema",
                                Api.json(
                                        "{\"type\": \"object\", \"properties\": {\"n\": {\"type\": \"integer\"}}, \"additionalProperties\": false}")));
        post(502, session + "/turns", saying(FakeReply.error(401, "authentication_error", "No such key")));
        JsonNode running = contract.send(api.async(), 202, "POST", session + "/turns", saying(reply().stall()));
        post(409, session + "/turns", Api.message("plain", "Hi").put("on_busy", "reject"));
        api.post(Api.pathOf(running) + "/cancel", null);
        api.atRest(running);
        post(200, Api.pathOf(running) + "/cancel", null);
    }

    private void readAsAServiceAndAsABrowser(String turn) {
        Api browser = api.as(post(201, session + "/tokens", "{\"expires_in\": 600}")
                .path("token")
                .asText());
        for (Api reader : new Api[] {api, browser}) {
            contract.send(reader, 200, "GET", session, null);
            contract.send(reader.with("Prefer", "wait=1"), 200, "GET", turn, null);
            JsonNode page = contract.send(reader, 200, "GET", session + "/turns?limit=1", null);
            contract.send(
                    reader,
                    200,
                    "GET",
                    session + "/turns?cursor=" + page.path("next_cursor").asText(),
                    null);
            contract.send(
                    reader.with("Accept", "application/json"), 200, "GET", session + "/events?after=1&limit=900", null);
        }
    }

    private void readTheConversation() {
        get(session + "/messages?prompt=true&before=4");
        String cursor = get(session + "/transcript?limit=1").path("next_cursor").asText();
        get(session + "/transcript?cursor=" + cursor);
        Api text = api.with("Accept", "text/plain");
        contract.send(text, 200, "GET", session + "/transcript", null);
        contract.send(text, 200, "POST", "/v1/transcripts/check", get(session + "/messages"));
        post(200, "/v1/transcripts/check", get(session + "/messages"));
        post(200, "/v1/transcripts/check", "{\"messages\": [7]}");
    }

    private void compactAndRepairAContext() {
        var scene = model().scene(
                        reply().text("Long").usage(160_000, 10),
                        reply().text("Short"),
                        coded(400, "media_download_failed", "No.", "messages.0.content.0"),
                        reply().text("Fine").cacheWrites(1, 2));
        JsonNode turn = post(200, "/v1/turns", Api.message("plain", scene.marker()));
        String path = "/v1/sessions/" + turn.path("session").asText();
        post(200, path + "/turns", "{\"message\": [{\"type\": \"text\", \"text\": \"%s\"}]}".formatted(scene.marker()));
        contract.send(api.with("Accept", "application/json"), 200, "GET", path + "/events", null);
        get(path + "/transcript");
    }

    private void meetProblems(String turn) {
        post(400, "/v1/turns", "{");
        contract.send(api.as(null), 401, "GET", "/v1/agents", null);
        contract.send(api.as(Backends.READ_KEY), 403, "DELETE", session, null);
        contract.send(api, 404, "GET", session + "/turns/none", null);
        post(409, turn + "/answers", "{\"answers\": [{\"tool_use_id\": \"toolu_a\", \"approve\": false}]}");
        contract.send(api.with("Idempotency-Key", id), 422, "POST", session + "/turns", Api.message("plain", "Other"));
        post(422, "/v1/sessions", "{\"agent\": \"plain\", \"messages\": [7]}");
    }

    private static ObjectNode saying(FakeReply reply) {
        return Api.message("plain", model().scene(reply).marker());
    }

    private JsonNode get(String path) {
        return contract.send(api, 200, "GET", path, null);
    }

    private JsonNode post(int status, String path, Object body) {
        return contract.send(api, status, "POST", path, body);
    }
}
