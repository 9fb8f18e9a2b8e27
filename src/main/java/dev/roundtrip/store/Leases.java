package dev.roundtrip.store;

import static java.util.stream.Collectors.groupingBy;

import dev.roundtrip.runtime.EventLoop;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jboss.logging.Logger;

/**
 * Renews the leases that this replica holds, whatever their turns are doing. A short turn ends before its first
 * renewal.
 */
@Singleton
final class Leases {
    private static final Logger LOG = Logger.getLogger(Leases.class);

    private final Set<Lease> held = new HashSet<>();
    private final RedisStore store;
    private final EventLoop loop;
    private final long leaseMillis;

    Leases(RedisStore store, EventLoop loop, Replica replica) {
        this.store = store;
        this.loop = loop;
        this.leaseMillis = replica.leaseMillis();
        loop.every(leaseMillis / 8, this::renewAll);
    }

    void add(Lease lease) {
        held.add(lease);
    }

    void remove(Lease lease) {
        held.remove(lease);
    }

    /** Completes once the lease surely has time left. If it is lost instead, the caller's work is cancelled. */
    Uni<Void> confirmed(Lease lease) {
        return loop.until(() -> lease.ageMillis() < leaseMillis * 3 / 4 && held.contains(lease), leaseMillis / 16);
    }

    private void renewAll() {
        held.stream()
                .filter(lease -> lease.ageMillis() > leaseMillis / 4)
                .collect(groupingBy(lease -> Keys.partition(lease.session().key())))
                .forEach(this::renew);
    }

    private void renew(int partition, List<Lease> leases) {
        long askedAt = System.nanoTime();
        store.renew(partition, leases)
                .subscribe()
                .with(
                        heads -> {
                            for (int i = 0; i < leases.size(); i++) {
                                renewed(leases.get(i), heads.get(i), askedAt);
                            }
                        },
                        failure -> LOG.debug("Leases were not renewed", failure));
    }

    private void renewed(Lease lease, String head, long askedAt) {
        if (!held.contains(lease)) {
            return;
        }
        if (head.isEmpty()) {
            lease.session().writer().giveUp();
            return;
        }
        lease.renewed(askedAt);
        // The log has grown without a signal reaching us, perhaps by a cancel or an answer.
        if (!head.equals(lease.session().log().head())) {
            lease.session().refresh();
        }
    }
}
