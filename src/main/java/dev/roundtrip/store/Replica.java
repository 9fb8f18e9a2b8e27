package dev.roundtrip.store;

import dev.roundtrip.log.Ids;
import io.quarkus.runtime.configuration.ConfigurationException;
import jakarta.inject.Singleton;
import java.time.Duration;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** This process's id among the replicas, and the length of its leases. */
@Singleton
public final class Replica {
    private static final long SHORTEST_LEASE = 500;

    private final String id = Ids.next();
    private final long leaseMillis;

    Replica(@ConfigProperty(name = "roundtrip.lease", defaultValue = "10s") Duration lease) {
        leaseMillis = lease.toMillis();
        if (leaseMillis < SHORTEST_LEASE) {
            throw new ConfigurationException("ROUNDTRIP_LEASE must be at least " + SHORTEST_LEASE + "ms.");
        }
    }

    public String id() {
        return id;
    }

    public long leaseMillis() {
        return leaseMillis;
    }

    String newToken() {
        return id + "." + Ids.next();
    }

    static String holderOf(String token) {
        return token.substring(0, Ids.SHORT);
    }
}
