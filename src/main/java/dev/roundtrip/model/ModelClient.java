package dev.roundtrip.model;

import dev.roundtrip.outbound.HttpClients;
import dev.roundtrip.runtime.EventLoop;
import io.quarkus.runtime.Startup;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.RequestOptions;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.util.LinkedHashSet;
import java.util.List;

/** The streaming Messages API client. It makes single attempts; whether to try again is the turn's decision. */
@Startup
@Singleton
public final class ModelClient {
    private final EventLoop loop;
    private final ModelConfig config;
    private final ApiEndpoint endpoint;
    private final HttpClient http;
    private final RateLimitPause pause;

    ModelClient(Vertx vertx, EventLoop loop, ModelConfig config, ApiEndpoint endpoint) {
        this.loop = loop;
        this.config = config;
        this.endpoint = endpoint;
        this.pause = new RateLimitPause(config.maxRateLimitPause());
        this.http = HttpClients.forModel(vertx, config.connectTimeout(), config.maxStreams());
    }

    /** Whether a script answers in place of a model. */
    public boolean scripted() {
        return endpoint.scripted();
    }

    /**
     * Makes one attempt. Subscribe and cancel on the event loop, where the listener and the outcome are called too.
     * The Uni never fails, and cancelling it closes the request at any stage.
     */
    public Uni<ModelOutcome> call(ModelRequest request, ReplyListener listener) {
        return Uni.createFrom().emitter(emitter -> {
            String model = request.agent().model();
            var attempt = new ApiExchange(loop, config, endpoint, new ReplyAssembler(model, listener), outcome -> {
                pause.observe(model, outcome);
                emitter.complete(outcome);
            });
            emitter.onTermination(attempt::cancel);
            attempt.start(
                    pause.remainingMillis(model),
                    () -> http.request(options(request)),
                    () -> RequestBody.of(request, config.promptCache()));
        });
    }

    @PreDestroy
    void close() {
        http.close();
    }

    private RequestOptions options(ModelRequest request) {
        RequestOptions options = endpoint.post()
                .putHeader(HttpHeaders.CONTENT_TYPE, "application/json")
                .putHeader(HttpHeaders.ACCEPT, "text/event-stream")
                .putHeader(HttpHeaders.USER_AGENT, "roundtrip")
                .putHeader("anthropic-version", config.apiVersion())
                .putHeader(config.authHeader(), endpoint.credential(config.authHeader()));
        var betas = new LinkedHashSet<>(config.betas().orElse(List.of()));
        betas.addAll(request.agent().betas());
        return betas.isEmpty() ? options : options.putHeader("anthropic-beta", String.join(",", betas));
    }
}
