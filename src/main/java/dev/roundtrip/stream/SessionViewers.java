package dev.roundtrip.stream;

import dev.roundtrip.log.Phase;
import dev.roundtrip.store.Session;
import dev.roundtrip.store.SessionListener;
import dev.roundtrip.store.Signal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A session's viewers on this replica, and the reply that is streaming to them. */
public final class SessionViewers implements SessionListener {
    private final List<Runnable> viewers = new ArrayList<>(1);
    private final Session session;
    private final ViewerHub hub;
    private @Nullable LiveReply reply;

    SessionViewers(Session session, ViewerHub hub) {
        this.session = session;
        this.hub = hub;
    }

    /** Keeps the session open, and calls the viewer after each change, until the returned action is run. */
    public Runnable watch(Runnable viewer) {
        session.retain();
        viewers.add(viewer);
        askForNews();
        return () -> {
            if (viewers.remove(viewer)) {
                session.close();
            }
        };
    }

    /** The streaming reply of the model call at this position. For a call that is over, it is one that nobody is shown. */
    public LiveReply reply(int call) {
        if (reply == null || reply.call < call) {
            reply = new LiveReply(hub.replies, this, call);
        }
        return reply.call == call ? reply : new LiveReply(hub.replies, this, call);
    }

    Session session() {
        return session;
    }

    void tell() {
        List.copyOf(viewers).forEach(Runnable::run);
    }

    /** A former owner may still be streaming, and a call's position can be used again after a delete or a rollback. */
    void hear(Signal.TextStreamed streamed) {
        Phase.AwaitingModel call = session.state().modelCall();
        if (call != null
                && call.call() == streamed.call()
                && session.ownerElsewhere().equals(streamed.replica())) {
            hub.replies.receive(reply(streamed.call()), streamed);
        }
    }

    /** Without the lease, news has to come from other replicas. Reading the session asks them to send it. */
    void askForNews() {
        if (needsNewsFromOthers()) {
            hub.loop.later(() -> {
                if (needsNewsFromOthers()) {
                    session.refresh();
                }
            });
        }
    }

    private boolean needsNewsFromOthers() {
        return !session.isOwned() && wantsNews();
    }

    @Override
    public boolean wantsNews() {
        return !viewers.isEmpty();
    }

    @Override
    public void caughtUp() {
        tell();
        Phase.AwaitingModel call = session.state().modelCall();
        if (call != null
                && !call.summary()
                && needsNewsFromOthers()
                && !session.ownerElsewhere().isEmpty()) {
            hub.replies.request(reply(call.call()), session.ownerElsewhere());
        }
    }

    @Override
    public void committed() {
        tell();
    }

    @Override
    public void leaseEnded() {
        askForNews();
    }

    @Override
    public void replaced() {
        reply = null;
    }

    @Override
    public void closed() {
        hub.remove(session);
    }
}
