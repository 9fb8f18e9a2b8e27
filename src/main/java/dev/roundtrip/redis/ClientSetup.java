package dev.roundtrip.redis;

import dev.roundtrip.redis.driver.PipelinedConnection;
import io.micrometer.core.instrument.config.MeterFilter;
import io.quarkus.redis.client.RedisOptionsCustomizer;
import io.quarkus.redis.runtime.client.config.RedisConfig;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.vertx.core.net.NetClientOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.core.tracing.TracingPolicy;
import io.vertx.redis.client.ProtocolVersion;
import io.vertx.redis.client.RedisOptions;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Decides which Redis to use, {@code REDIS_URL} or an embedded one, and gives every client its options. */
@Singleton
public final class ClientSetup implements RedisOptionsCustomizer {
    private static final Logger LOG = Logger.getLogger(ClientSetup.class);

    /** We hold five connections to a server at most; the rest is room for attempts that hang. */
    private static final int POOL_SIZE = 32;

    private final RedisSettings settings;
    private final RedisUrl url;
    private final @Nullable EmbeddedRedis embedded;

    ClientSetup(RedisSettings settings, DataConfig folder) {
        Path data = folder.data();
        this.settings = settings;
        require(settings.timeout().toMillis() >= 100, "ROUNDTRIP_REDIS_TIMEOUT must be at least 100ms.");
        require(settings.replicas() >= 0, "ROUNDTRIP_REDIS_REPLICAS must not be negative.");
        require(settings.maxInFlight() > 0, "ROUNDTRIP_REDIS_MAX_IN_FLIGHT must be at least 1.");
        if (settings.url().isPresent()) {
            if (settings.binary().isPresent() || !data.equals(Path.of(DataConfig.DEFAULT))) {
                LOG.warn("ROUNDTRIP_DATA and ROUNDTRIP_REDIS_BINARY have no effect, because REDIS_URL is set.");
            }
            embedded = null;
            url = RedisUrl.parse(settings.url().get());
            settings.ca().ifPresent(ca -> {
                require(url.tls(), "ROUNDTRIP_REDIS_CA is set, but REDIS_URL does not ask for TLS: use rediss.");
                require(Files.isReadable(ca), "ROUNDTRIP_REDIS_CA names " + ca + ", which cannot be read.");
            });
        } else {
            require(settings.embedded(), "Set REDIS_URL: with ROUNDTRIP_REDIS_EMBEDDED=false there is no other Redis.");
            require(settings.ca().isEmpty(), "ROUNDTRIP_REDIS_CA is set, but REDIS_URL is not.");
            embedded = EmbeddedRedis.start(data, settings.binary());
            url = RedisUrl.parse(embedded.url());
        }
    }

    public RedisUrl url() {
        return url;
    }

    /** The client that Quarkus makes is the one for the first server of the URL. */
    @Override
    public void customize(String clientName, RedisOptions options) {
        if (RedisConfig.isDefaultClient(clientName)) {
            configure(options, url.seeds().get(0));
        }
    }

    public RedisOptions configure(RedisOptions options, Address address) {
        int timeout = (int) settings.timeout().toMillis();
        var net = new NetClientOptions()
                .setConnectTimeout(timeout)
                // The client has no deadline of its own, so this is what ends a handshake that hangs.
                .setReadIdleTimeout(3 * timeout)
                .setIdleTimeoutUnit(TimeUnit.MILLISECONDS)
                .setMetricsName("redis|" + address)
                .setSsl(url.tls())
                .setHostnameVerificationAlgorithm("HTTPS");
        settings.ca().ifPresent(ca -> net.setTrustOptions(new PemTrustOptions().addCertPath(ca.toString())));
        url.certifiedNameOf(address).ifPresent(name -> net.setSslEngineOptions(new NamedServerTls(name)));
        return options.setConnectionString(url.connectionString(address))
                .setNetClientOptions(net)
                .setPreferredProtocolVersion(ProtocolVersion.RESP2)
                .setPoolName(address.toString())
                .setMaxPoolSize(POOL_SIZE)
                .setMaxPoolWaiting(POOL_SIZE)
                .setMaxWaitingHandlers(PipelinedConnection.WINDOW)
                .setTracingPolicy(TracingPolicy.IGNORE);
    }

    /** Quarkus registers these gauges for every connection, keeps only the first, and warns of the second. */
    @Produces
    @Singleton
    static MeterFilter withoutConnectionGauges() {
        return MeterFilter.deny(
                meter -> Set.of("redis.queue.size", "redis.current").contains(meter.getName()));
    }

    /** Beans are destroyed after the observers of the shutdown events, which may still need Redis. */
    @PreDestroy
    void close() {
        if (embedded != null) {
            embedded.close();
        }
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new ConfigurationException(otherwise);
        }
    }
}
