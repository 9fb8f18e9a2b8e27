package dev.roundtrip.redis;

import io.netty.util.NetUtil;

/** Where a server listens. It holds no secret, so messages may show it. */
public record Address(String host, int port) {

    boolean isNumeric() {
        return NetUtil.isValidIpV4Address(host) || NetUtil.isValidIpV6Address(host);
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
