package dev.roundtrip.store;

import dev.roundtrip.log.Entry;
import dev.roundtrip.log.SessionKey;
import dev.roundtrip.log.SessionLog;
import dev.roundtrip.log.SessionState;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.store.RedisStore.LogPage;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jboss.logging.Logger;

/** This replica's copy of a session, which it brings up to date from Redis. Changes go through its {@link #writer}. */
public final class Session {
    private static final Logger LOG = Logger.getLogger(Session.class);

    private final SessionKey key;
    private final List<String> keys;
    private final Sessions sessions;
    private final SessionWriter writer;
    private final List<SessionListener> listeners = new CopyOnWriteArrayList<>();
    private final SingleFlight reads = new SingleFlight(this::readToEnd);
    private SessionLog log;
    private Map<String, String> credentials = Map.of();
    private String ownerElsewhere = "";
    int users;

    Session(SessionKey key, Sessions sessions) {
        this.key = key;
        this.keys = Keys.of(key);
        this.sessions = sessions;
        this.log = new SessionLog(key);
        this.writer = new SessionWriter(this, sessions.store, sessions.leases, sessions.replica);
    }

    /** Catches up with all that was committed before this call. */
    public Uni<Void> sync() {
        return reads.run();
    }

    /** Catches up in the background. */
    public void refresh() {
        sync().subscribe().with(done -> {}, failure -> LOG.debugf(failure, "Session %s was not read", key.name()));
    }

    private Uni<Void> readToEnd() {
        return Multi.createBy()
                .repeating()
                .uni(this::readPage)
                .whilst(more -> more)
                .collect()
                .last()
                .invoke(() -> tell(SessionListener::caughtUp))
                .replaceWithVoid();
    }

    private Uni<Boolean> readPage() {
        SessionLog known = log;
        int from = known.length();
        return sessions.store
                .read(this, from, listeners.stream().anyMatch(SessionListener::wantsNews))
                .map(page -> {
                    if (page.isEmpty()) {
                        forget();
                        return true;
                    }
                    return absorb(known, from, page.get());
                });
    }

    private boolean absorb(SessionLog known, int from, LogPage page) {
        for (int i = known.length() - from; i < page.entries().size(); i++) {
            known.append(page.entries().get(i).commit(), page.entries().get(i).entry());
        }
        if (page.head().equals(log.head())) {
            credentials = page.credentials();
            ownerElsewhere = page.owner().isEmpty() || isOwned() ? "" : Replica.holderOf(page.owner());
        }
        return known.length() < page.length();
    }

    /** The session was deleted, or Redis went back in time. Whoever holds the old log sees that it is replaced. */
    private void forget() {
        log = new SessionLog(key);
        credentials = Map.of();
        ownerElsewhere = "";
        tell(SessionListener::replaced);
        writer.giveUp();
    }

    /** Adds a stored commit to the log that it was based on, at this position. A read may have brought some of it already. */
    void append(SessionLog basis, int position, String id, Commit commit) {
        for (int i = basis.length() - position; i < commit.entries().size(); i++) {
            basis.append(id, commit.entries().get(i));
        }
        if (id.equals(log.head())) {
            credentials = commit.credentials();
        }
    }

    /** A page of entries from this position on. It is empty only if the position is the end of the log. */
    public Uni<List<Entry>> entries(int from) {
        List<Entry> recent = log.recentFrom(from);
        if (recent != null) {
            return Uni.createFrom().item(recent);
        }
        int most = log.length() - from;
        return sessions.store.read(this, from, false).map(page -> entriesOf(page, most));
    }

    /** The entries between two positions, read a page at a time as they are asked for. */
    public Multi<Entry> entries(int from, int to) {
        return Multi.createBy()
                .repeating()
                .uni(
                        () -> new AtomicInteger(from),
                        next -> entries(next.get()).invoke(page -> next.addAndGet(page.size())))
                .until(List::isEmpty)
                .onItem()
                .<Entry>disjoint()
                .select()
                .first(to - from);
    }

    private List<Entry> entriesOf(Optional<LogPage> page, int most) {
        if (page.isEmpty()) {
            refresh();
            throw Problem.conflict("session_replaced", "Session " + key.id() + " was deleted while it was being read.");
        }
        return page.get().entries().stream()
                .limit(most)
                .map(Commit.Stored::entry)
                .toList();
    }

    /** Begins a further use, which {@link #close} ends. */
    public void retain() {
        users++;
    }

    /** Ends one use that began with {@link Sessions#open} or {@link #retain}. */
    public void close() {
        if (--users == 0) {
            tell(SessionListener::closed);
            listeners.clear();
            log.forgetRecent();
            sessions.park(this);
        }
    }

    public void addListener(SessionListener listener) {
        listeners.add(listener);
    }

    public void removeListener(SessionListener listener) {
        listeners.remove(listener);
    }

    void tell(Consumer<SessionListener> news) {
        listeners.forEach(news);
    }

    public SessionWriter writer() {
        return writer;
    }

    /** Fails with a 404 if there is no such session. The copy must be up to date. */
    public void requireExists() {
        if (!state().exists()) {
            throw key.notFound();
        }
    }

    public SessionKey key() {
        return key;
    }

    List<String> keys() {
        return keys;
    }

    public SessionLog log() {
        return log;
    }

    public SessionState state() {
        return log.state();
    }

    /** Sealed credentials, by turn. */
    public Map<String, String> credentials() {
        return credentials;
    }

    /** Whether this replica holds the lease. */
    public boolean isOwned() {
        return writer.isOwned();
    }

    /** The id of the other replica that held the lease when the session was last read; empty if none did. */
    public String ownerElsewhere() {
        return ownerElsewhere;
    }

    void forgetOwnerElsewhere() {
        ownerElsewhere = "";
    }
}
