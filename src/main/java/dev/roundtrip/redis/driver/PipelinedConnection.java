package dev.roundtrip.redis.driver;

import dev.roundtrip.redis.Address;
import dev.roundtrip.redis.RedisUnavailable;
import dev.roundtrip.runtime.EventLoop;
import dev.roundtrip.runtime.Scheduler.Timer;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One pipelined connection. The commands of one pass of the event loop leave in one write, which saves CPU under load;
 * docs/redis.md has the figures. Once a command misses its deadline or the connection breaks, every unanswered command
 * fails and the connection stays closed.
 */
public final class PipelinedConnection {
    /** The most commands that are written and unanswered; more wait their turn. */
    public static final int WINDOW = 2048;

    private static final int BATCH = 128;
    /** Time is counted in ticks of the loop, so that a pause of this process is not blamed on Redis. */
    private static final int TICKS_PER_TIMEOUT = 10;
    /** How the client lists the commands of a batch that failed. */
    private static final Pattern BATCH_ERROR = Pattern.compile("^ERR \\[(\\d+)] (.*)$", Pattern.MULTILINE);

    private record PendingCommand(Request request, Promise<Response> reply, long tick) {}

    private final EventLoop loop;
    private final Address address;
    private final Supplier<Future<Void>> clearance;
    private final long timeoutMillis;
    private final Timer clock;
    private final ArrayDeque<PendingCommand> unsent = new ArrayDeque<>();
    private final ArrayDeque<PendingCommand> sent = new ArrayDeque<>();
    private final Set<String> cachedScripts = new HashSet<>();
    private @Nullable RedisConnection connection;
    private @Nullable RedisUnavailable closed;
    private boolean cleared;
    private boolean flushDue;
    private long tick;
    private long lastUse;
    private long batchAgainAt;

    /** Once connected, it writes nothing until {@code clearance} confirms that the server is still the master. */
    PipelinedConnection(Connector connector, Address address, Supplier<Future<Void>> clearance, long delayMillis) {
        this.loop = connector.loop();
        this.address = address;
        this.clearance = clearance;
        this.timeoutMillis = connector.timeoutMillis();
        clock = loop.every(timeoutMillis / TICKS_PER_TIMEOUT, this::tick);
        loop.after(delayMillis, () -> connector.connect(address).onComplete(this::connected, this::broken));
    }

    boolean isClosed() {
        return closed != null;
    }

    /** A script's source is sent on its first use, so a restart or a failover costs no extra round trip. */
    Future<Response> run(ScriptCall call) {
        return send(call.request(cachedScripts.add(call.script().sha()) || call.uncached()));
    }

    Future<Response> send(Request request) {
        if (closed != null) {
            return Future.failedFuture(closed);
        }
        var call = new PendingCommand(request, Promise.promise(), tick);
        unsent.add(call);
        lastUse = tick;
        flushSoon();
        return call.reply().future();
    }

    void close(String trouble) {
        if (closed != null) {
            return;
        }
        var failure = new RedisUnavailable(address, trouble);
        closed = failure;
        clock.cancel();
        if (connection != null) {
            Connector.discard(connection);
        }
        var unanswered = new ArrayList<>(sent);
        unanswered.addAll(unsent);
        sent.clear();
        unsent.clear();
        unanswered.forEach(call -> call.reply().tryFail(failure));
    }

    private void connected(RedisConnection opened) {
        if (closed != null) {
            Connector.discard(opened);
            return;
        }
        connection = opened.exceptionHandler(this::broken).endHandler(ended -> close("closed the connection"));
        clearance
                .get()
                .onComplete(
                        given -> {
                            cleared = true;
                            flushSoon();
                        },
                        refused -> close("is not confirmed as the master: " + refused.getMessage()));
    }

    private void broken(Throwable cause) {
        var why = cause.getCause() == null ? cause : cause.getCause();
        close("cannot be reached: " + why.getMessage());
    }

    private void flushSoon() {
        if (!flushDue && !unsent.isEmpty()) {
            flushDue = true;
            loop.later(this::flush);
        }
    }

    private void flush() {
        flushDue = false;
        while (cleared && connection != null && !unsent.isEmpty() && sent.size() < WINDOW) {
            int size = Math.min(tick < batchAgainAt ? 1 : BATCH, Math.min(unsent.size(), WINDOW - sent.size()));
            var calls = new ArrayList<PendingCommand>(size);
            var requests = new ArrayList<Request>(size);
            while (calls.size() < size) {
                var call = unsent.remove();
                sent.add(call);
                calls.add(call);
                requests.add(call.request());
            }
            connection.batch(requests).onComplete(replies -> answered(calls, replies), cause -> failed(calls, cause));
        }
    }

    private void answered(List<PendingCommand> calls, List<Response> replies) {
        for (int i = 0; i < calls.size(); i++) {
            sent.poll();
            calls.get(i).reply().tryComplete(replies.get(i));
        }
        flushSoon();
    }

    private void failed(List<PendingCommand> calls, Throwable cause) {
        if (!(cause instanceof Response)) {
            broken(cause);
            return;
        }
        calls.forEach(call -> sent.poll());
        // The client words a broken connection like an error reply, and reports the break itself right afterwards.
        loop.later(() -> rejected(calls, cause.toString()));
    }

    /** The client drops all the replies of a batch if one is an error, so for a while commands are sent singly. */
    private void rejected(List<PendingCommand> calls, String errors) {
        batchAgainAt = tick + TICKS_PER_TIMEOUT;
        var error = BATCH_ERROR.matcher(errors);
        while (closed == null && error.find()) {
            var text = error.group(2);
            if (ErrorReply.callsForNewConnection(text)) {
                close("answered " + text);
            }
            calls.get(Integer.parseInt(error.group(1))).reply().tryFail(ErrorReply.of(address, text));
        }
        var lost = closed != null ? closed : new RedisUnavailable(address, "rejected another command of the batch");
        calls.forEach(call -> call.reply().tryFail(lost));
        flushSoon();
    }

    private void tick() {
        tick++;
        var oldest = sent.isEmpty() ? unsent.peek() : sent.peek();
        if (oldest != null && tick - oldest.tick() > TICKS_PER_TIMEOUT) {
            close("did not answer within " + timeoutMillis + " ms");
        } else if (tick - lastUse >= TICKS_PER_TIMEOUT) {
            send(Request.cmd(Command.PING));
        }
    }
}
