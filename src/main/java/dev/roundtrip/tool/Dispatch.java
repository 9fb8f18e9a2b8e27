package dev.roundtrip.tool;

import dev.roundtrip.runtime.EventLoop;
import dev.roundtrip.tool.http.ToolClient;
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
import java.util.function.Function;
import javax.net.ssl.SSLException;

/** One attempt to reach a tool or a guard. It knows whether anything may have left this process. */
public final class Dispatch {
    private final Invocation invocation;
    private final Traits traits;
    private final ToolClient client;
    private volatile boolean sent;

    public Dispatch(Invocation invocation, Traits traits, ToolClient client) {
        this.invocation = invocation;
        this.traits = traits;
        this.client = client;
    }

    public Invocation invocation() {
        return invocation;
    }

    public Traits traits() {
        return traits;
    }

    /** While this is true, a failure leaves the outcome unknown. */
    public boolean sent() {
        return sent;
    }

    public void sent(boolean mayHaveArrived) {
        sent = mayHaveArrived;
    }

    public Uni<ToolClient.Answer> send(ToolClient.Request request, int textBytes) {
        return client.send(request, textBytes, invocation.maxMediaBytes() / 4 * 3, () -> sent(true));
    }

    public ResultBuilder output(List<String> secrets) {
        return new ResultBuilder(secrets, invocation.credentials(), invocation.maxBytes(), invocation.maxMediaBytes());
    }

    /** Runs the work on the loop, and cancels it at the timeout or when the subscriber does. */
    public <T> Uni<T> within(Duration timeout, Uni<T> work, Function<Throwable, T> recover) {
        EventLoop loop = client.loop();
        return Uni.createFrom()
                .emitter(emitter -> loop.execute(() -> {
                    Cancellable running = work.subscribe()
                            .with(emitter::complete, failure -> emitter.complete(recover.apply(failure)));
                    EventLoop.Timer timer = loop.after(timeout.toMillis(), () -> {
                        running.cancel();
                        emitter.complete(recover.apply(new CallFailure("it timed out after " + text(timeout))));
                    });
                    emitter.onTermination(() -> {
                        timer.cancel();
                        running.cancel();
                    });
                }));
    }

    /** In fixed words, since the messages of libraries hold addresses. */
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
            } else if (isTimeout(link)) {
                return "it timed out";
            } else if (isBreak(link)) {
                cause = "the connection broke";
            }
        }
        return cause;
    }

    private static boolean isTimeout(Throwable failure) {
        return failure instanceof TimeoutException || failure instanceof io.smallrye.mutiny.TimeoutException;
    }

    private static boolean isBreak(Throwable failure) {
        return failure instanceof IOException || failure instanceof HttpClosedException;
    }

    private static String text(Duration duration) {
        return duration.toMillisPart() == 0 ? duration.toSeconds() + "s" : duration.toMillis() + "ms";
    }

    /** A failure whose message is fit for the model. */
    public static final class CallFailure extends RuntimeException {
        private static final long serialVersionUID = 1;

        public CallFailure(String cause) {
            super(cause, null, false, false);
        }
    }
}
