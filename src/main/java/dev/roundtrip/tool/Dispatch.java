package dev.roundtrip.tool;

import dev.roundtrip.agent.Escape;
import dev.roundtrip.outbound.Timeouts;
import dev.roundtrip.runtime.EventLoop;
import dev.roundtrip.runtime.Scheduler.Timer;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.Cancellable;
import io.vertx.core.http.HttpClosedException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.net.http.HttpConnectTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Function;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** One attempt to reach a tool or a policy service. */
public final class Dispatch {
    private final Traits traits;
    private final EventLoop loop;
    private final AtomicBoolean sent = new AtomicBoolean();
    private volatile Invocation invocation;

    public Dispatch(Invocation invocation, Traits traits, EventLoop loop) {
        this.invocation = invocation;
        this.traits = traits;
        this.loop = loop;
    }

    public Invocation invocation() {
        return invocation;
    }

    public Traits traits() {
        return traits;
    }

    public EventLoop loop() {
        return loop;
    }

    /** Whether the request may have arrived, so that a failure leaves the outcome unknown. */
    public AtomicBoolean sent() {
        return sent;
    }

    /** A call is prepared before its dispatch is stored, and only then are its key and its span settled. */
    public void identify(String idempotencyKey, @Nullable String traceparent) {
        invocation = invocation.with(idempotencyKey, traceparent);
    }

    /** The headers that {@link #identify} settles. Read them when the request is sent, not when it is prepared. */
    public void putIdentity(BiConsumer<String, String> header) {
        header.accept("Idempotency-Key", Escape.printable(invocation.idempotencyKey()));
        if (invocation.traceparent() != null) {
            header.accept("traceparent", Escape.printable(invocation.traceparent()));
        }
    }

    public ResultBuilder output(List<String> secrets) {
        return new ResultBuilder(secrets, invocation.credentials(), invocation.maxBytes(), invocation.maxMediaBytes());
    }

    /** Runs the work on the loop, and cancels it at the timeout or when the subscriber does. */
    public <T> Uni<T> within(Duration timeout, Uni<T> work, Function<Throwable, T> recover) {

        return Uni.createFrom()
                .emitter(emitter -> loop.execute(() -> {
                    Cancellable running = work.subscribe()
                            .with(emitter::complete, failure -> emitter.complete(recover.apply(failure)));
                    Timer timer = loop.after(timeout.toMillis(), () -> {
                        running.cancel();
                        emitter.complete(
                                recover.apply(new CallFailure("it timed out after " + Timeouts.text(timeout))));
                    });
                    emitter.onTermination(() -> {
                        timer.cancel();
                        running.cancel();
                    });
                }));
    }

    /** Describes a failure in fixed words, since the messages of libraries can reveal addresses. */
    public static String cause(Throwable failure) {
        String cause = "it gave no usable answer";
        for (Throwable link = failure; link != null; link = link.getCause()) {
            if (link instanceof CallFailure) {
                return String.valueOf(link.getMessage());
            } else if (link instanceof ConnectException
                    || link instanceof UnknownHostException
                    || link instanceof HttpConnectTimeoutException) {
                return "its server could not be reached";
            } else if (link instanceof SSLException) {
                return "the TLS connection to its server failed";
            } else if (link instanceof TimeoutException || link instanceof io.smallrye.mutiny.TimeoutException) {
                return "it timed out";
            } else if (link instanceof IOException || link instanceof HttpClosedException) {
                cause = "the connection broke";
            }
        }
        return cause;
    }
}
