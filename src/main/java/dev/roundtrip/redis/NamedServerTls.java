package dev.roundtrip.redis;

import io.netty.handler.ssl.DelegatingSslContext;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslProvider;
import io.vertx.core.net.JdkSSLEngineOptions;
import io.vertx.core.spi.tls.DefaultSslContextFactory;
import io.vertx.core.spi.tls.SslContextFactory;
import java.util.List;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;

/**
 * TLS that asks for a server by name (SNI) while connecting to an IP address; the Redis client has no option for it.
 * The JDK then accepts a certificate for that name, or else one for the address.
 */
final class NamedServerTls extends JdkSSLEngineOptions {
    private final SNIHostName name;

    NamedServerTls(String host) {
        name = new SNIHostName(host.replaceFirst("\\.$", ""));
    }

    @Override
    public NamedServerTls copy() {
        return new NamedServerTls(name.getAsciiName());
    }

    @Override
    public SslContextFactory sslContextFactory() {
        return new DefaultSslContextFactory(SslProvider.JDK, false) {
            @Override
            public SslContext create() throws SSLException {
                return askingByName(super.create());
            }
        };
    }

    private SslContext askingByName(SslContext context) {
        return new DelegatingSslContext(context) {
            @Override
            protected void initEngine(SSLEngine engine) {
                var parameters = engine.getSSLParameters();
                parameters.setServerNames(List.of(name));
                engine.setSSLParameters(parameters);
            }
        };
    }
}
