package dev.roundtrip.stream;

import dev.roundtrip.conversation.StreamedText;
import java.util.HashMap;
import java.util.Map;

/** A reply that is still streaming. It is never stored: the log gets it whole, or not at all. */
public final class LiveReply {
    final SessionViewers viewers;
    final int call;
    final StreamedText text = new StreamedText();
    /** For each replica that has viewers, how much it has been sent. */
    final Map<String, Integer> sent = new HashMap<>();

    private final LiveReplies replies;
    boolean shown;
    boolean pending;
    boolean finished;

    LiveReply(LiveReplies replies, SessionViewers viewers, int call) {
        this.replies = replies;
        this.viewers = viewers;
        this.call = call;
    }

    public void append(boolean thinking, String piece) {
        text.append(thinking, piece);
        if (!pending) {
            pending = true;
            replies.schedule(this);
        }
    }

    /** The reply is whole. Viewers get what they still lack when it is committed. */
    public void finish() {
        finished = true;
    }
}
