package dev.roundtrip.loop;

/** What this replica may do with a session's turn at the moment. */
public enum Standing {
    /** The turn has one of its agent's slots, and may start model calls and tool calls. */
    ADMITTED,
    AWAITING_SLOT,
    /** The session is to go to another replica, so nothing new is started. */
    LEAVING
}
