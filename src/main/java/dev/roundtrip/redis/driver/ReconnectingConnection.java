package dev.roundtrip.redis.driver;

import dev.roundtrip.redis.Address;
import io.vertx.core.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A connection to one server that is opened on first use, and replaced after a pause when it has closed. */
final class ReconnectingConnection {
    private static final long BACKOFF_MILLIS = 50;

    private final Connector connector;
    private final Address address;
    private final Supplier<Future<Void>> clearance;
    private @Nullable PipelinedConnection connection;

    ReconnectingConnection(Connector connector, Address address, Supplier<Future<Void>> clearance) {
        this.connector = connector;
        this.address = address;
        this.clearance = clearance;
    }

    PipelinedConnection open() {
        if (connection == null || connection.isClosed()) {
            connection =
                    new PipelinedConnection(connector, address, clearance, connection == null ? 0 : BACKOFF_MILLIS);
        }
        return connection;
    }

    void close(String trouble) {
        if (connection != null) {
            connection.close(trouble);
        }
    }
}
