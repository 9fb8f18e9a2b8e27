package dev.roundtrip.loop.run;

import dev.roundtrip.log.LeaseAction;
import dev.roundtrip.log.SessionLog;
import dev.roundtrip.redis.RedisUnavailable;
import dev.roundtrip.store.Commit;
import dev.roundtrip.store.SessionStore;
import io.smallrye.mutiny.Uni;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** One replica's way to the simulation's log. It keeps the rules of the Lua scripts: fencing, conflicts and repeats. */
final class FakeStore implements SessionStore {
    private final Simulation world;
    private final SimulatedReplica replica;
    private final SessionLog copy = new SessionLog(Simulation.KEY);
    private boolean holdsLease;
    private boolean ownedElsewhere;

    FakeStore(Simulation world, SimulatedReplica replica) {
        this.world = world;
        this.replica = replica;
    }

    @Override
    public Uni<Boolean> commit(Commit commit) {
        int position = copy.length();
        boolean asOwner = holdsLease;
        var stored = new AtomicBoolean();
        return roundTrip(() -> {
                    replica.boundary();
                    if (!stored.get() && replica.isAlive() && accepts(commit, position, asOwner)) {
                        stored.set(true);
                        write(commit, asOwner);
                        replica.boundary();
                    }
                    return stored.get();
                })
                .invoke(committed -> {
                    if (committed) {
                        readUpTo(position + commit.entries().size());
                        holdsLease |= !asOwner && commit.leaseAction() instanceof LeaseAction.Keep;
                    }
                    if (committed ? commit.leaseAction() instanceof LeaseAction.Release : world.owner != replica) {
                        giveUp();
                    }
                });
    }

    private boolean accepts(Commit commit, int position, boolean asOwner) {
        boolean guest = commit.leaseAction() instanceof LeaseAction.Guest;
        return position == world.log.size() && (asOwner ? world.owner == replica : guest || world.owner == null);
    }

    private void write(Commit commit, boolean asOwner) {
        commit.entries().forEach(world::append);
        if (commit.leaseAction() instanceof LeaseAction.Release release) {
            world.owner = null;
            world.dueAt = release.dueInMillis() == LeaseAction.Release.NEVER
                    ? Long.MAX_VALUE
                    : world.now + release.dueInMillis();
        } else if (commit.leaseAction() instanceof LeaseAction.Keep) {
            world.owner = replica;
        } else if (!asOwner) {
            world.announce();
        }
    }

    @Override
    public Uni<Void> sync() {
        return roundTrip(world.log::size)
                .invoke(length -> {
                    readUpTo(length);
                    ownedElsewhere = world.owner != null && !holdsLease;
                    replica.sessionChanged();
                })
                .replaceWithVoid();
    }

    @Override
    public Uni<Claim> claim() {
        return roundTrip(() -> {
                    if (!world.isDue()) {
                        return Claim.REFUSED;
                    }
                    Claim claim = world.owner == null ? Claim.FREE : Claim.TAKEOVER;
                    world.owner = replica;
                    return claim;
                })
                .invoke(claim -> holdsLease = claim != Claim.REFUSED);
    }

    /** Redis acts at one tick, and its reply comes at a later one. Either can be lost. */
    private <T> Uni<T> roundTrip(Supplier<T> command) {
        return Uni.createFrom()
                .emitter(caller -> replica.clock.later(() -> {
                    if (world.redisFails.getAsBoolean()) {
                        caller.fail(new RedisUnavailable("The command was lost."));
                        return;
                    }
                    T reply = command.get();
                    replica.clock.later(() -> {
                        if (world.redisFails.getAsBoolean()) {
                            caller.fail(new RedisUnavailable("The reply was lost."));
                        } else {
                            caller.complete(reply);
                        }
                    });
                }));
    }

    private void readUpTo(int length) {
        while (copy.length() < length) {
            copy.append("commit", world.log.get(copy.length()));
        }
    }

    @Override
    public void giveUp() {
        if (holdsLease) {
            holdsLease = false;
            replica.sessionChanged();
        }
    }

    @Override
    public Uni<Void> confirmDurable() {
        return Uni.createFrom().voidItem();
    }

    @Override
    public Uni<Void> expire() {
        throw new AssertionError("The simulated agent has no retention.");
    }

    @Override
    public SessionLog log() {
        return copy;
    }

    @Override
    public Map<String, String> credentials() {
        return Map.of();
    }

    @Override
    public boolean isOwned() {
        return holdsLease;
    }

    @Override
    public boolean isOwnedElsewhere() {
        return ownedElsewhere;
    }
}
