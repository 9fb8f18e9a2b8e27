package dev.roundtrip.store;

import dev.roundtrip.log.SessionKey;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Sessions that are not in use, so that their next turn need not read the log. The one idle longest goes first: a cache
 * that favours frequent use would turn away every new conversation.
 */
final class IdleSessionCache {
    private record Weighed(Session session, long bytes) {}

    private final Map<SessionKey, Weighed> sessions = new LinkedHashMap<>();
    private long room;

    IdleSessionCache(long bytes) {
        room = bytes;
    }

    /** The session that is added stays even if it alone is over the bound, since it was in memory a moment ago. */
    void put(Session session) {
        long bytes = session.log().bytes();
        room -= bytes;
        for (Iterator<Weighed> oldest = sessions.values().iterator(); room < 0 && oldest.hasNext(); oldest.remove()) {
            room += oldest.next().bytes();
        }
        sessions.put(session.key(), new Weighed(session, bytes));
    }

    @Nullable
    Session take(SessionKey key) {
        Weighed parked = sessions.remove(key);
        if (parked == null) {
            return null;
        }
        room += parked.bytes();
        return parked.session();
    }
}
