package peer;

import io.vertx.core.AbstractVerticle;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.core.parsetools.RecordParser;

/** Not a peer but a bound: Roundtrip's HTTP library alone, passing text through, with no Redis, history or tools. */
public final class Relay extends AbstractVerticle {
    private static final RequestOptions MESSAGES = new RequestOptions()
            .setMethod(HttpMethod.POST)
            .setAbsoluteURI(System.getenv("ANTHROPIC_BASE_URL") + "/v1/messages");

    public static void main(String[] arguments) {
        Vertx.vertx().deployVerticle(new Relay());
    }

    @Override
    public void start() {
        HttpClient model = vertx.createHttpClient(new PoolOptions().setHttp1MaxSize(10_000));
        vertx.createHttpServer(new HttpServerOptions().setAcceptBacklog(8192))
                .requestHandler(turn -> turn.body()
                        .compose(body -> model.request(MESSAGES).compose(call -> call.send(requestOf(body))))
                        .onSuccess(reply -> relay(reply, turn.response().setChunked(true))))
                .listen(Integer.parseInt(System.getenv("PORT")), "127.0.0.1");
    }

    private static Buffer requestOf(Buffer turn) {
        var message =
                JsonObject.of("role", "user", "content", turn.toJsonObject().getString("message"));
        return JsonObject.of("model", "bench", "messages", JsonArray.of(message))
                .toBuffer();
    }

    private static void relay(HttpClientResponse reply, HttpServerResponse viewer) {
        reply.handler(RecordParser.newDelimited("\n\n", frame -> {
                    String event = frame.toString();
                    if (event.startsWith("event: content_block_delta")) {
                        var data = new JsonObject(event.substring(event.indexOf('{')));
                        viewer.write("event: text.delta\ndata: " + data.getJsonObject("delta") + "\n\n");
                    }
                }))
                .endHandler(ended -> viewer.end("event: turn.completed\ndata: {}\n\n"));
    }
}
