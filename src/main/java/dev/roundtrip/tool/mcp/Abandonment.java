package dev.roundtrip.tool.mcp;

import java.util.concurrent.atomic.AtomicBoolean;
import reactor.core.publisher.Mono;

/** Reactor reports a cancel even after the answer has come, where it means nothing. */
final class Abandonment {
    private Abandonment() {}

    /** Reacts if the request is cancelled or times out while it is still unanswered. */
    static <T> Mono<T> watch(Mono<T> request, Runnable reaction) {
        var ended = new AtomicBoolean();
        return request.doOnTerminate(() -> ended.set(true)).doOnCancel(() -> {
            if (!ended.getAndSet(true)) {
                reaction.run();
            }
        });
    }
}
