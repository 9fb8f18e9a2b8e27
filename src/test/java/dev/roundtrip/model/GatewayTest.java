package dev.roundtrip.model;

import static dev.roundtrip.model.Clients.asking;
import static dev.roundtrip.model.Clients.failed;
import static dev.roundtrip.model.Clients.replied;
import static dev.roundtrip.testing.FakeReply.error;
import static dev.roundtrip.testing.FakeReply.http;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.roundtrip.conversation.Reply;
import dev.roundtrip.conversation.Usage;
import dev.roundtrip.model.ModelOutcome.Failed;
import dev.roundtrip.model.ModelOutcome.FailureKind;
import dev.roundtrip.testing.FakeModel;
import dev.roundtrip.testing.FakeReply;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Replies and errors as gateways write them. In the JSON here, a single quote stands for a double one. */
class GatewayTest {
    private static final String SSE = "text/event-stream";
    private static final String JSON = "application/json";
    private static final String DONE = "data: [DONE]\n\n";
    private static final String START = "{'type':'message_start','message':{'model':'m','usage':{'input_tokens':7}}}";
    private static final String TEXT = "{'type':'content_block_start','index':0,'content_block':{'type':'text'}}";
    private static final String HELLO =
            "{'type':'content_block_delta','index':0,'delta':{'type':'text_delta','text':'Hello'}}";
    private static final String END =
            "{'type':'message_delta','delta':{'stop_reason':'end_turn'},'usage':{'output_tokens':2}}";
    private static final String STOP = "{'type':'message_stop'}";
    private static final String STREAM = named(START, TEXT, HELLO, END, STOP);
    private static final String WHOLE = """
            {'type':'message','model':'m','content':[{'type':'text','text':'Hello'}],\
            'stop_reason':'end_turn','usage':{'input_tokens':7,'output_tokens':2}}""";

    @AutoClose
    static final FakeModel MODEL = new FakeModel();

    @AutoClose
    static final Clients CLIENTS = new Clients();

    private static final ModelClient CLIENT = CLIENTS.to(MODEL.url(), "max-rate-limit-pause=0s");

    static Stream<Arguments> wholeReplies() {
        return Stream.of(
                arguments("no event names", SSE, unnamed(START, "{'type':'ping'}", TEXT, HELLO, END, STOP)),
                arguments("one name for all", SSE, STREAM.replaceAll("event: \\w+", "event: message")),
                arguments("[DONE] at the end", SSE, STREAM + DONE),
                arguments("[DONE] for message_stop", SSE, named(START, TEXT, HELLO, END) + DONE),
                arguments("an empty message_stop", SSE, named(START, TEXT, HELLO, END) + "event: message_stop\n\n"),
                arguments("no last blank line", SSE, STREAM.strip()),
                arguments("signs of life", SSE, ": PROCESSING\n\ndata: ping\n\ndata:\n\ndata: {}\n\n" + STREAM),
                arguments("a stream called JSON", JSON, STREAM),
                arguments("a stream called text", "text/plain", STREAM),
                arguments("JSON", JSON, "\n \n" + WHOLE.replace(",", ",\n")),
                arguments("JSON called a stream", SSE, WHOLE + DONE),
                arguments("JSON with no type", JSON, WHOLE.replace("'type':'message',", "")),
                arguments("JSON in one event", SSE, unnamed(WHOLE)),
                arguments("message_start twice", SSE, named(START) + STREAM),
                arguments("no model", SSE, STREAM.replace("'model':'m',", "")),
                arguments("no indexes", SSE, STREAM.replace("'index':0,", "")),
                arguments("a stray stop", SSE, named(START, "{'type':'content_block_stop','index':4}") + STREAM),
                arguments("a count reset", SSE, STREAM.replace("'output_tokens'", "'input_tokens':0,'output_tokens'")),
                arguments("another word for the end", SSE, STREAM.replace("end_turn", "stop")));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("wholeReplies")
    void aWholeReplyIsReadHoweverItIsFramed(String framing, String contentType, String body) {
        Reply reply = replied(outcomeOf(http(200, contentType, quoted(body))));

        assertThat(reply.content().answer()).as(framing).isEqualTo("Hello");
        assertThat(reply.stopReason()).isEqualTo("end_turn");
        assertThat(reply.model()).isEqualTo("m");
        assertThat(reply.usage()).isEqualTo(new Usage(7, 2, 0, 0));
    }

    static Stream<Arguments> cutReplies() {
        String early = START.replace("'model'", "'stop_reason':'end_turn','model'");
        String thinking = TEXT.replace("'text'", "'thinking'");
        return Stream.of(
                arguments("[DONE] with no stop reason", SSE, named(START, TEXT, HELLO) + DONE),
                arguments("[DONE] after a premature stop reason", SSE, named(early, TEXT, HELLO) + DONE),
                arguments("no end marker", SSE, named(START, TEXT, HELLO, END)),
                arguments("half an event", SSE, STREAM.substring(0, STREAM.length() - 6)),
                arguments("half a delta", SSE, unnamed(START, TEXT, HELLO.substring(0, 60), END, STOP)),
                arguments("a second start", SSE, named(START, TEXT, HELLO) + STREAM.replace("'index':0,", "")),
                arguments("text in a thinking block", SSE, named(START, thinking, HELLO, END, STOP)),
                arguments("an error for a stop reason", SSE, STREAM.replace("end_turn", "error")),
                arguments("an error in the last delta", SSE, STREAM.replace("'delta':{'stop", "'error':'x','d':{'")),
                arguments("half of the JSON", JSON, WHOLE.substring(0, WHOLE.length() - 1)),
                arguments("only padding", JSON, "\n\n"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("cutReplies")
    void aCutReplyNeverPassesForAWholeOne(String fault, String contentType, String body) {
        assertThat(failed(outcomeOf(http(200, contentType, quoted(body)))).kind())
                .as(fault)
                .isEqualTo(FailureKind.TRANSIENT);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            400 | REJECTED  | {'error':{'type':'invalid_request_error','message':'Why'}}
            400 | REJECTED  | {'error':{'message':'Why','type':'None','param':'None','code':'400'}}
            400 | REJECTED  | {'object':'error','message':'Why','type':'BadRequestError','code':400}
            400 | REJECTED  | [{'error':{'code':400,'message':'Why','status':'INVALID_ARGUMENT'}}]
            400 | REJECTED  | {'error':{'code':'content_filter','message':'Why'}}
            400 | TOO_LONG  | {'error':{'code':'context_length_exceeded','message':'Why'}}
            400 | TOO_LONG  | {'error':{'type':'exceed_context_size_error','message':'Why'}}
            400 | FATAL     | {'error':{'type':'budget_exceeded','code':'400','message':'Why'}}
            401 | FATAL     | {'statusCode':401,'message':'Why'}
            429 | FATAL     | {'error':{'code':'insufficient_quota','message':'Why'}}
            429 | TRANSIENT | {'error':{'code':429,'message':'Why'}}
            500 | TRANSIENT | {'error':'Why'}
            500 | TRANSIENT | {'detail':{'error':'Why'}}
            502 | TRANSIENT | {'success':false,'errors':[{'code':2005,'message':'Why'}]}
            503 | TRANSIENT | {'message':'Why'}
            """)
    void anErrorIsReadInAnyShapeAndAnyPlace(int status, FailureKind kind, String json) {
        String begun = named(START, TEXT, HELLO);
        for (FakeReply response : List.of(
                http(status, JSON, quoted(json)),
                http(200, JSON, quoted(json)),
                http(200, SSE, quoted(unnamed(json) + DONE)),
                http(200, SSE, quoted(begun + unnamed(json) + named(END, STOP))),
                http(200, SSE, quoted(begun + "event: error\ndata: " + json)))) {
            assertThat(failed(outcomeOf(response)))
                    .extracting(Failed::kind, Failed::detail)
                    .containsExactly(kind, "Why");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"event: error\ndata: It broke\n\n", "{'error':'It broke'}\n"})
    void anErrorInAStreamNeedNotBeAnEventOfJson(String ending) {
        Failed failed = failed(outcomeOf(http(200, SSE, quoted(named(START, TEXT, HELLO) + ending))));

        assertThat(failed.code()).isEqualTo("model_stream_error");
        assertThat(failed.detail()).contains("It broke");
    }

    @Test
    void theApisOwnErrorIsFoundInsideAGateways() {
        String own = quoted("{'type':'error','error':{'type':'invalid_request_error','message':'Why',"
                + "'details':{'error_code':'media_download_failed','paths':['messages.0.content.0']}}}");
        for (String body : List.of(
                quoted("{'error':{'code':'500','message':%s}}").formatted(new TextNode("Upstream - " + own + ". Bye")),
                quoted("{'error':{'message':'Provider error','metadata':{'raw':%s}}}")
                        .formatted(new TextNode(own)))) {
            assertThat(failed(outcomeOf(http(500, JSON, body))))
                    .extracting(Failed::kind, Failed::code, Failed::detail, Failed::details)
                    .containsExactly(
                            FailureKind.REJECTED,
                            "invalid_request_error",
                            "Why",
                            new ErrorDetails("media_download_failed", List.of("messages.0.content.0")));
        }
    }

    @Test
    void jsonThatTheApiQuotesFromARequestIsNoError() {
        FakeReply quoting = error(400, "invalid_request_error", quoted("Bad: {'error':{'code':'budget_exceeded'}}"));

        assertThat(failed(outcomeOf(quoting)).kind()).isEqualTo(FailureKind.REJECTED);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            400 | TOO_LONG  | context window exceeded
            400 | TOO_LONG  | This endpoint's maximum context length is 200000 tokens
            400 | TOO_LONG  | Input is too long for requested model.
            400 | TOO_LONG  | The input token count (9) exceeds the maximum number of tokens allowed (8)
            400 | TOO_LONG  | prompt token count of 9 exceeds the limit of 8
            400 | TOO_LONG  | the request exceeds the available context size
            422 | TOO_LONG  | The decoder prompt is longer than the maximum model length of 8
            500 | TOO_LONG  | ContextWindowExceededError
            500 | TRANSIENT | context deadline exceeded
            500 | TRANSIENT | Too many tokens, please wait before trying again.
            429 | TRANSIENT | Too many tokens
            400 | REJECTED  | context_management: Extra inputs are not permitted
            """)
    void aContextThatIsTooLongIsKnownInOtherWords(int status, FailureKind kind, String words) {
        assertThat(failed(outcomeOf(http(status, "text/plain", words))).kind()).isEqualTo(kind);
    }

    @ParameterizedTest
    @ValueSource(strings = {"data: {'choices':[]}\n\n", "{'choices':[]}", "{'status':'ok'}"})
    void anotherApiIsNamedAsAWrongAddress(String body) {
        assertThat(failed(outcomeOf(http(200, SSE, quoted(body)))))
                .extracting(Failed::kind, Failed::code)
                .containsExactly(FailureKind.FATAL, "model_bad_response");
    }

    private static String named(String... events) {
        return Stream.of(events)
                .map(event -> "event: " + event.split("'", 5)[3] + "\n" + unnamed(event))
                .collect(Collectors.joining());
    }

    private static String unnamed(String... events) {
        return Stream.of(events).map(event -> "data: " + event + "\n\n").collect(Collectors.joining());
    }

    private static String quoted(String json) {
        return json.replace('\'', '"');
    }

    private static ModelOutcome outcomeOf(FakeReply response) {
        return CLIENTS.call(CLIENT, asking(MODEL.scene(response).marker()));
    }
}
