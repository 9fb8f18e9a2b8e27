package dev.roundtrip.tool;

import dev.roundtrip.tool.http.HttpAnswer;
import dev.roundtrip.tool.http.OutgoingRequest;
import dev.roundtrip.tool.http.ToolClient;
import io.smallrye.mutiny.Uni;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.RequestOptions;
import jakarta.ws.rs.client.Entity;
import jakarta.ws.rs.core.Response;
import java.util.Objects;
import java.util.concurrent.CompletionStage;

/** Stands in for the REST client, which exists only inside Quarkus. It sends a request as it is, and has no limits. */
record PlainToolClient(HttpClient http) implements ToolClient {
    @Override
    public CompletionStage<Response> exchange() {
        throw new UnsupportedOperationException();
    }

    @Override
    public Uni<HttpAnswer> send(OutgoingRequest request, Dispatch dispatch) {
        var options = new RequestOptions()
                .setMethod(HttpMethod.valueOf(request.method()))
                .setAbsoluteURI(request.uri().toString());
        request.headers().forEach(options::putHeader);
        Entity<byte[]> body = request.body();
        if (body != null) {
            options.putHeader("Content-Type", body.getMediaType().toString());
        }
        return Uni.createFrom()
                .completionStage(() -> http.request(options)
                        .compose(connected -> {
                            dispatch.sent().set(true);
                            return body == null ? connected.send() : connected.send(Buffer.buffer(body.getEntity()));
                        })
                        .compose(response -> response.body()
                                .map(bytes -> new HttpAnswer(
                                        response.statusCode(),
                                        Objects.toString(response.getHeader("Content-Type"), ""),
                                        bytes.getBytes(),
                                        false)))
                        .toCompletionStage());
    }
}
