package dev.roundtrip.settings;

import java.util.regex.Pattern;

/**
 * The variables that Kubernetes gives a pod for each Service in its namespace, and Docker for each linked container.
 * They begin with the Service's name, which is often {@code roundtrip} or {@code roundtrip-redis}.
 */
final class ServiceLinks {
    private static final Pattern NAME =
            Pattern.compile(".+_(SERVICE_HOST|SERVICE_PORT(_.+)?|PORT_\\d+_(TCP|UDP|SCTP)(_.+)?|ENV_.+)");
    private static final Pattern ADDRESS = Pattern.compile("(tcp|udp|sctp)://.+");

    private ServiceLinks() {}

    /** Two of them are told by their values, since a person who sets {@code ROUNDTRIP_PORT=9000} has made a mistake. */
    static boolean include(String name, String value) {
        return NAME.matcher(name).matches()
                || (name.endsWith("_PORT") && ADDRESS.matcher(value).matches())
                || (name.endsWith("_NAME") && value.startsWith("/"));
    }
}
