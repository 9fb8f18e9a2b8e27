package dev.roundtrip.store;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.roundtrip.json.Json;
import dev.roundtrip.log.Entry;
import dev.roundtrip.log.Entry.*;
import dev.roundtrip.log.Ids;
import dev.roundtrip.log.LeaseAction;
import dev.roundtrip.log.SessionLog;
import dev.roundtrip.log.SessionState;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Entries that are appended together or not at all.
 *
 * @param after the session once they are applied
 * @param credentials sealed, by turn; they are kept beside the log, since they must be erased
 */
public record Commit(
        List<Entry> entries, SessionState after, Map<String, String> credentials, LeaseAction leaseAction) {
    private static final byte[] UNCHANGED = {};
    /**
     * What an entry asks of the commit that holds it.
     *
     * <ul>
     *   <li>A durable entry waits for Redis's replicas, because it acknowledges a caller or lets a tool run.
     *   <li>A change of status rewrites the session's stored summary.
     *   <li>New work is refused at Redis's memory limit, while work that is under way may finish.
     * </ul>
     */
    private enum Demand {
        NEW_WORK,
        DURABLE_STATUS,
        DURABLE,
        STATUS,
        NONE;

        static Demand of(Entry entry) {
            return switch (entry.kind()) {
                case SESSION_CREATED, SESSION_FORKED, MESSAGE_IMPORTED, TURN_ACCEPTED -> NEW_WORK;
                case TOOL_ANSWERED, TOOL_REPORTED -> DURABLE_STATUS;
                case TOOL_STARTED, TOOL_ASKED, CANCEL_REQUESTED -> DURABLE;
                case TURN_STARTED, TURN_WAITING, TURN_ENDED -> STATUS;
                case TURN_RESUMED,
                        MODEL_STARTED,
                        MODEL_DISCARDED,
                        MODEL_COMPLETED,
                        CONTEXT_COMPACTED,
                        CONTEXT_REPAIRED,
                        OUTPUT_REJECTED,
                        TOOL_COMPLETED -> NONE;
            };
        }
    }

    private static final Set<Demand> DURABLE = EnumSet.of(Demand.NEW_WORK, Demand.DURABLE_STATUS, Demand.DURABLE);
    private static final Set<Demand> IN_SUMMARY = EnumSet.of(Demand.NEW_WORK, Demand.DURABLE_STATUS, Demand.STATUS);
    private static final Set<Demand> NEW_WORK = EnumSet.of(Demand.NEW_WORK);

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

    boolean mustSurviveFailover() {
        return hasAny(DURABLE);
    }

    /** The arguments of {@code commit.lua}, for a session that is as this replica last saw it. */
    List<byte[]> arguments(String id, Session session, String token, long leaseMillis) {
        SessionLog log = session.log();
        boolean waits = after.isWaiting();
        var arguments = new ArrayList<byte[]>(13 + entries.size());
        arguments.addAll(RedisStore.ascii(
                after.key().name(),
                log.head(),
                Integer.toString(log.length()),
                id,
                session.isOwned() ? "owner" : leaseAction instanceof LeaseAction.Guest ? "guest" : "taker",
                token,
                leaseAction instanceof LeaseAction.Keep ? "keep" : "release",
                dueIn(session, leaseMillis)));
        arguments.add(hasAny(IN_SUMMARY) ? Json.bytes(after.summary()) : UNCHANGED);
        arguments.add(credentials.equals(session.credentials()) ? UNCHANGED : Json.bytes(credentials));
        arguments.addAll(RedisStore.ascii(
                SessionListing.member(after),
                waits == log.state().isWaiting() ? "" : waits ? "yes" : "no",
                hasAny(NEW_WORK) ? "new" : "old"));
        entries.forEach(entry -> arguments.add(new Stored(id, entry).encode()));
        return arguments;
    }

    private String dueIn(Session session, long leaseMillis) {
        if (leaseAction instanceof LeaseAction.Release release) {
            return release.dueInMillis() == LeaseAction.Release.NEVER ? "never" : Long.toString(release.dueInMillis());
        }
        return leaseAction instanceof LeaseAction.Keep && !session.isOwned() ? Long.toString(leaseMillis) : "";
    }

    private boolean hasAny(Set<Demand> demands) {
        for (Entry entry : entries) {
            if (demands.contains(Demand.of(entry))) {
                return true;
            }
        }
        return false;
    }
}
