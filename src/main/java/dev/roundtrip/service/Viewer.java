package dev.roundtrip.service;

import java.time.Duration;

/** A caller that follows a session. Every method is called on the event loop. */
public interface Viewer {
    /** Called once, when the viewer has been registered. */
    default void start() {}

    void onChange();

    /** Called twice in each heartbeat interval. A viewer that has read nothing for {@code stall} should give up. */
    default void tick(Duration stall) {}

    /** The viewer must finish now. This may be called more than once. */
    void end();
}
