package dev.roundtrip.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quarkus.runtime.configuration.ConfigurationException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What {@code REDIS_URL} says. Its errors quote no part of the URL, as a mistyped one has its password anywhere. */
public record RedisUrl(
        Deployment kind,
        boolean tls,
        List<Address> seeds,
        Login login,
        Login sentinelLogin,
        String master,
        int database) {

    public enum Deployment {
        STANDALONE,
        SENTINEL,
        CLUSTER
    }

    /** An empty user is Redis's default user, and an empty password is none. */
    record Login(String user, String password) {
        Login {
            if (password.isEmpty() && !user.isEmpty() && !user.equals("default")) {
                throw invalid("names a user but no password; for a user that has none, give any word");
            }
        }

        @Override
        public String toString() {
            return user + ":***";
        }
    }

    private static final Pattern FORM = Pattern.compile(
            "(?:redis|valkey)(?<tls>s)?(?:\\+(?<kind>sentinel|cluster))?://(?:(?<login>[^/?]*)@)?"
                    + "(?<hosts>[^/?@]+)(?:/(?<path>[^?@]*))?(?:\\?(?<query>.*))?",
            Pattern.CASE_INSENSITIVE);

    static RedisUrl parse(String text) {
        var url = FORM.matcher(text.strip());
        if (!url.matches()) {
            throw invalid("must look like redis://user:password@host:6379/0, with the password percent-encoded; "
                    + "the schemes are redis, redis+sentinel and redis+cluster, or rediss... for TLS");
        }
        var kind = Deployment.valueOf(
                Objects.requireNonNullElse(url.group("kind"), "standalone").toUpperCase(Locale.ROOT));
        var seeds = Arrays.stream(url.group("hosts").split(",", -1))
                .map(host -> address(host.strip(), kind == Deployment.SENTINEL ? 26379 : 6379))
                .toList();
        if (kind == Deployment.STANDALONE && seeds.size() > 1) {
            throw invalid("names several hosts, so its scheme must be redis+sentinel or redis+cluster");
        }
        var path = Objects.requireNonNullElse(url.group("path"), "");
        var master = "";
        if (kind == Deployment.SENTINEL) {
            var parts = path.split("/", 2);
            master = decode(parts[0]);
            path = parts.length > 1 ? parts[1] : "";
            if (master.isEmpty()) {
                throw invalid("must name the master, as in redis+sentinel://host:26379/mymaster");
            }
        }
        var login = login(url.group("login"));
        var sentinelLogin = sentinelLogin(kind, url.group("query"), login);
        return new RedisUrl(kind, url.group("tls") != null, seeds, login, sentinelLogin, master, database(kind, path));
    }

    /** One server of this deployment, in the form that the Vert.x client takes. */
    String connectionString(Address address) {
        boolean sentinel = kind == Deployment.SENTINEL && seeds.contains(address);
        var as = sentinel ? sentinelLogin : login;
        return (tls ? "rediss://" : "redis://")
                + (as.password().isEmpty() ? "" : encode(as.user()) + ":" + encode(as.password()) + "@")
                + address
                + (sentinel || database == 0 ? "" : "/" + database);
    }

    /** Hosted clusters announce their nodes by IP address, under a certificate for the name in the URL. */
    Optional<String> certifiedNameOf(Address node) {
        if (!tls || !node.isNumeric() || seeds.contains(node)) {
            return Optional.empty();
        }
        return seeds.stream()
                .filter(seed -> !seed.isNumeric())
                .map(Address::host)
                .findFirst();
    }

    private static Address address(String text, int defaultPort) {
        try {
            var uri = new URI("//" + text).parseServerAuthority();
            if (uri.getPort() > 65535 || uri.getFragment() != null) {
                throw new URISyntaxException(text, "not a host and port");
            }
            return new Address(
                    uri.getHost().replaceAll("[\\[\\]]", ""), uri.getPort() < 0 ? defaultPort : uri.getPort());
        } catch (URISyntaxException e) {
            throw invalid("has an invalid host or port (a host name takes letters, digits, dots and hyphens)");
        }
    }

    private static Login login(@Nullable String text) {
        var parts = Objects.requireNonNullElse(text, "").split(":", 2);
        // As with redis-cli, a lone word is the password.
        return parts.length == 1 ? new Login("", decode(parts[0])) : new Login(decode(parts[0]), decode(parts[1]));
    }

    private static Login sentinelLogin(Deployment kind, @Nullable String query, Login login) {
        var user = "";
        var password = login.password();
        for (var parameter : query == null ? List.<String>of() : List.of(query.split("&"))) {
            var value = decode(parameter.substring(parameter.indexOf('=') + 1));
            if (kind == Deployment.SENTINEL && parameter.startsWith("sentinel_user=")) {
                user = value;
            } else if (kind == Deployment.SENTINEL && parameter.startsWith("sentinel_password=")) {
                password = value;
            } else {
                throw invalid(
                        "has an unknown parameter; only redis+sentinel takes any: sentinel_user, sentinel_password");
            }
        }
        return new Login(user, password);
    }

    private static int database(Deployment kind, String text) {
        if (!text.matches("\\d{0,9}")) {
            throw invalid("has a path that is not a database number");
        }
        int database = text.isEmpty() ? 0 : Integer.parseInt(text);
        if (kind == Deployment.CLUSTER && database != 0) {
            throw invalid("names a database, but a cluster has only database 0");
        }
        return database;
    }

    private static String decode(String text) {
        try {
            // Only in a form does a plus stand for a space.
            return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            throw invalid("has a % that starts no escape; write it as %25");
        }
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8);
    }

    private static ConfigurationException invalid(String why) {
        return new ConfigurationException("REDIS_URL " + why + ".");
    }
}
