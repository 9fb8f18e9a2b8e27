package dev.roundtrip.telemetry;

import dev.roundtrip.log.Entry;
import dev.roundtrip.log.SessionState;
import dev.roundtrip.log.TurnState;
import java.util.List;

/** Hears what a session's runner does. */
public interface TurnObserver {
    /** The state is the one after the entries, so it no longer holds the turns that they {@code ended}. */
    void committed(SessionState state, List<Entry> entries, List<TurnState> ended);

    /** A step has failed for a reason other than Redis being away, which is a fault in Roundtrip. */
    void broke(SessionState state, Throwable failure);

    /** The session's turn is running, or waits for a slot, or is neither because the session is not {@code owned}. */
    void stands(SessionState state, boolean owned, boolean admitted);
}
