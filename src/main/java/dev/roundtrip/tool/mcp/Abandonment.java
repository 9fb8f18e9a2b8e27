package dev.roundtrip.tool.mcp;

import java.util.concurrent.atomic.AtomicBoolean;
import reactor.core.publisher.Mono;

/** Tells a real cancel from the one that Reactor also reports after an answer has arrived. */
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
