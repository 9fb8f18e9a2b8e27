package dev.roundtrip.stream;

import dev.roundtrip.conversation.StreamedText;
import dev.roundtrip.runtime.EventLoop;
import dev.roundtrip.store.Replica;
import dev.roundtrip.store.Signal;
import dev.roundtrip.store.Signals;
import java.util.ArrayList;
import java.util.List;

/**
 * Sends streaming replies to their viewers, here and on other replicas. The first piece goes at once, and later ones
 * are merged for 50 ms.
 */
public final class LiveReplies {
    private static final long MERGE_MILLIS = 50;

    private final EventLoop loop;
    private final Signals signals;
    private final Replica replica;
    private List<LiveReply> pending = new ArrayList<>();

    LiveReplies(EventLoop loop, Signals signals, Replica replica) {
        this.loop = loop;
        this.signals = signals;
        this.replica = replica;
    }

    void schedule(LiveReply reply) {
        if (!reply.shown) {
            loop.later(() -> show(reply));
            return;
        }
        // One timer serves every stream, so the loop wakes once for them all.
        if (pending.isEmpty()) {
            loop.after(MERGE_MILLIS, this::showPending);
        }
        pending.add(reply);
    }

    private void showPending() {
        List<LiveReply> replies = pending;
        pending = new ArrayList<>();
        replies.forEach(this::show);
    }

    private void show(LiveReply reply) {
        reply.pending = false;
        reply.shown = true;
        if (!reply.finished) {
            reply.viewers.tell();
            reply.sent.replaceAll((watcher, offset) -> send(reply, watcher, offset));
        }
    }

    private int send(LiveReply reply, String watcher, int offset) {
        if (offset < reply.text.length()) {
            signals.send(
                    watcher,
                    new Signal.TextStreamed(
                            reply.viewers.session().key().name(),
                            replica.id(),
                            reply.call,
                            offset,
                            reply.text.from(offset)));
        }
        return reply.text.length();
    }

    /** Asks the owner for what follows this replica's copy. */
    void request(LiveReply reply, String owner) {
        signals.send(
                owner,
                new Signal.TextWanted(
                        reply.viewers.session().key().name(), replica.id(), reply.call, reply.text.length()));
    }

    /** Another replica has asked for the reply. */
    void subscribe(LiveReply reply, Signal.TextWanted wanted) {
        reply.sent.put(wanted.replica(), send(reply, wanted.replica(), wanted.offset()));
    }

    /** If a piece is missing before this one, a read of the session asks for it again. */
    void receive(LiveReply reply, Signal.TextStreamed streamed) {
        int known = reply.text.length() - streamed.offset();
        if (known < 0) {
            reply.viewers.session().refresh();
            return;
        }
        var heard = new StreamedText();
        streamed.deltas().forEach(delta -> heard.append(delta.thinking(), delta.text()));
        heard.from(known).forEach(delta -> reply.text.append(delta.thinking(), delta.text()));
        reply.viewers.tell();
    }
}
