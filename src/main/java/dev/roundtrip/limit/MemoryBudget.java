package dev.roundtrip.limit;

import dev.roundtrip.json.RawJson;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.store.Session;
import dev.roundtrip.store.Sessions;
import jakarta.inject.Singleton;

/**
 * Refuses large content when the heap is short. Running turns keep their context in memory several times over, so
 * counting turns does not bound the heap.
 */
@Singleton
public final class MemoryBudget {
    private static final int LARGE_CONTENT = 64 << 10;
    private static final int LARGE_SESSION = 256 << 10;

    private final long max = Runtime.getRuntime().maxMemory();
    private final Sessions sessions;

    MemoryBudget(Sessions sessions) {
        this.sessions = sessions;
    }

    /** Small content in a small session always has room. Large content is refused first, as it is copied most. */
    public void requireRoom(RawJson content, Session session) {
        boolean largeContent = content.size() > LARGE_CONTENT;
        if ((largeContent || session.state().context().bytes() > LARGE_SESSION)
                && sessions.bytesInUseBesides(session.key()) > max / (largeContent ? 12 : 4)) {
            throw Problem.unavailable(
                    "overloaded", "This replica's running turns leave no heap for a context this large. Try again.");
        }
    }
}
