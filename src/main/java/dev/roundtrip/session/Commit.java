package dev.roundtrip.session;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.roundtrip.json.Json;
import dev.roundtrip.session.Entry.*;
import dev.roundtrip.session.Entry.ToolReported;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Entries that are appended together or not at all.
 *
 * @param after the session once they are applied
 * @param credentials sealed, by turn; they are kept beside the log, since they must be erased
 */
public record Commit(List<Entry> entries, SessionState after, Map<String, String> credentials, Custody custody) {
    private static final byte[] UNCHANGED = {};
    private static final Set<Class<? extends Entry>> NEW_WORK = Set.of(SessionCreated.class, TurnAccepted.class);
    private static final Set<Class<? extends Entry>> DURABLE = Set.of(
            SessionCreated.class,
            TurnAccepted.class,
            ToolStarted.class,
            ToolAsked.class,
            ToolAnswered.class,
            ToolReported.class,
            CancelRequested.class);
    private static final Set<Class<? extends Entry>> IN_SUMMARY = Set.of(
            SessionCreated.class,
            TurnAccepted.class,
            TurnStarted.class,
            TurnWaiting.class,
            ToolAnswered.class,
            ToolReported.class,
            TurnEnded.class);

    /** An entry as Redis holds it: the id of its commit, then its JSON. */
    record Stored(String commit, Entry entry) {
        static Stored decode(byte[] bytes) {
            try {
                return new Stored(
                        new String(bytes, 0, Ids.SHORT, US_ASCII),
                        Json.MAPPER.readValue(bytes, Ids.SHORT, bytes.length - Ids.SHORT, Entry.class));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        byte[] encode() {
            byte[] json = Json.bytes(entry);
            byte[] bytes = Arrays.copyOf(commit.getBytes(US_ASCII), Ids.SHORT + json.length);
            System.arraycopy(json, 0, bytes, Ids.SHORT, json.length);
            return bytes;
        }
    }

    /** Whether a failover that lost it would break a promise: it acknowledges a caller, or lets a tool run. */
    boolean mustSurviveFailover() {
        return hasAny(DURABLE);
    }

    /** The arguments of {@code commit.lua}, for a session that is as this replica last saw it. */
    List<byte[]> arguments(String id, Session session, String token, long leaseMillis) {
        Log log = session.log();
        boolean waits = after.isWaiting();
        var arguments = new ArrayList<byte[]>(13 + entries.size());
        arguments.addAll(Store.ascii(
                after.key().name(),
                log.head(),
                Integer.toString(log.length()),
                id,
                session.isOwned() ? "owner" : custody instanceof Custody.Guest ? "guest" : "taker",
                token,
                custody instanceof Custody.Keep ? "keep" : "release",
                dueIn(session, leaseMillis)));
        arguments.add(hasAny(IN_SUMMARY) ? Json.bytes(after.summary()) : UNCHANGED);
        arguments.add(credentials.equals(session.credentials()) ? UNCHANGED : Json.bytes(credentials));
        arguments.addAll(Store.ascii(
                Listing.member(after),
                waits == log.state().isWaiting() ? "" : waits ? "yes" : "no",
                hasAny(NEW_WORK) ? "new" : "old"));
        entries.forEach(entry -> arguments.add(new Stored(id, entry).encode()));
        return arguments;
    }

    private String dueIn(Session session, long leaseMillis) {
        if (custody instanceof Custody.Release release) {
            return release.dueInMillis() == Custody.Release.NEVER ? "never" : Long.toString(release.dueInMillis());
        }
        return custody instanceof Custody.Keep && !session.isOwned() ? Long.toString(leaseMillis) : "";
    }

    private boolean hasAny(Set<Class<? extends Entry>> kinds) {
        for (Entry entry : entries) {
            if (kinds.contains(entry.getClass())) {
                return true;
            }
        }
        return false;
    }
}
