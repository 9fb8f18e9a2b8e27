package dev.roundtrip.settings;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.junit.QuarkusTest;
import io.smallrye.config.EnvConfigSource;
import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfigBuilder;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Inject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.spi.ConfigSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Against the settings that the running application declares. */
@QuarkusTest
class SettingsReviewTest {
    @Inject
    BeanManager beans;

    @ParameterizedTest
    @CsvSource(textBlock = """
            ROUNDTRIP_REDIS_REPLICA, ROUNDTRIP_REDIS_REPLICAS
            ROUNDTRIP_API_KEY,       ROUNDTRIP_API_KEYS
            ROUNDTRIP_LEAS,          ROUNDTRIP_LEASE
            ROUNDTRIP_MAXBODY,       ROUNDTRIP_MAX_BODY
            roundtrip_agent,         ROUNDTRIP_AGENTS
            _PROD_ROUNDTRIP_DRAINS,  ROUNDTRIP_DRAIN
            """)
    void anUnknownVariableIsNamedWithItsNearMissButNotItsValue(String written, String meant) throws IOException {
        assertThat(inEnvironment(Map.of(written, "hush")))
                .containsExactly(written + " is not a setting; did you mean " + meant + "?");
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            roundtrip.redis.replica, roundtrip.redis.replicas
            roundtrip.maxTurns,      roundtrip.max-turns
            roundtrip.max.turns,     roundtrip.max-turns
            ROUNDTRIP_LEASE,         roundtrip.lease
            %prod.roundtrip.drains,  roundtrip.drain
            """)
    void aPropertyMustHaveItsExactName(String written, String meant) throws IOException {
        assertThat(faults(new PropertiesConfigSource(Map.of(written, "1"), "given", 400)))
                .containsExactly(written + " is not a setting; did you mean " + meant + "?");
    }

    @Test
    void everyVariableThatTheManualOrAManifestNamesIsKnown() throws IOException {
        var named = new HashMap<String, String>();
        for (String folder : List.of("docs", "docker", "k8s", "src/bench", "README.md")) {
            try (Stream<Path> files = Files.walk(Path.of(folder))) {
                for (Path file : files.filter(
                                path -> path.toString().matches(".*(\\.md|\\.yaml|\\.sh|\\.mjs|Dockerfile)"))
                        .toList()) {
                    Pattern.compile("\\bROUNDTRIP_[A-Z_]*[A-Z]\\b")
                            .matcher(Files.readString(file))
                            .results()
                            .forEach(name -> named.put(name.group(), ""));
                }
            }
        }

        assertThat(named).containsKeys("ROUNDTRIP_LEASE", "ROUNDTRIP_MAX_BODY", "ROUNDTRIP_REDIS_REQUIRE_DURABLE");
        assertThat(inEnvironment(named)).isEmpty();
    }

    @Test
    void whatKubernetesAndDockerInjectIsNoTypo() throws IOException {
        var injected = new HashMap<String, String>();
        for (String service : List.of("ROUNDTRIP", "ROUNDTRIP_REDIS", "ROUNDTRIP_MODEL_2")) {
            injected.put(service + "_SERVICE_HOST", "10.0.0.11");
            injected.put(service + "_SERVICE_PORT", "6379");
            injected.put(service + "_SERVICE_PORT_TCP_REDIS", "6379");
            injected.put(service + "_PORT", "tcp://10.0.0.11:6379");
            injected.put(service + "_PORT_6379_TCP", "tcp://10.0.0.11:6379");
            injected.put(service + "_PORT_6379_TCP_PROTO", "tcp");
            injected.put(service + "_PORT_6379_TCP_PORT", "6379");
            injected.put(service + "_PORT_53_UDP_ADDR", "10.0.0.11");
            injected.put(service + "_NAME", "/web/roundtrip");
            injected.put(service + "_ENV_REDIS_VERSION", "7.0.15");
        }

        assertThat(inEnvironment(injected)).isEmpty();
        assertThat(inEnvironment(Map.of("ROUNDTRIP_PORT", "9000")))
                .singleElement()
                .asString()
                .startsWith("ROUNDTRIP_PORT is not a setting");
    }

    @Test
    void variablesThatSomethingRefersToAndOtherSpellingsThatWorkAreNoTypos() throws IOException {
        assertThat(inEnvironment(Map.of(
                        "ROUNDTRIP_ORDERS_URL", "http://orders",
                        "REDIS_URL", "redis://:${ROUNDTRIP_REDIS_PASSWORD}@cache",
                        "ROUNDTRIP_REDIS_PASSWORD", "hush",
                        "ROUNDTRIP_MODEL_BETAS_0_", "first",
                        "ROUNDTRIP_DEMO_ENABLED", "true",
                        "roundtrip_lease", "5s",
                        "_PROD_ROUNDTRIP_DRAIN", "0",
                        "QUARKUS_LOG_CATEGORY__DEV_ROUNDTRIP_TURNS__LEVEL", "DEBUG")))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ROUNDTRIP_REDIS_REQUIRE_DURABLE | ture                  | must be true or false
            ROUNDTRIP_MAX_VIEWERS           | -1                    | must not be negative
            ROUNDTRIP_DRAIN                 | -5s                   | must not be negative
            ROUNDTRIP_REDIS_TIMEOUT         | 3000                  | needs a unit
            ROUNDTRIP_HEARTBEAT             | 0s                    | must be above zero
            ROUNDTRIP_API_KEYS              | shop:${hush}          | refers to a variable that is not set
            REDIS_URL                       | redis://:${hush}@host | refers to a variable that is not set
            QUARKUS_REDIS_HOSTS             | redis://:hush@host    | set REDIS_URL instead
            """)
    void aValueThatWouldBeMisreadOrIgnoredIsRefused(String name, String value, String cause) throws IOException {
        assertThat(inEnvironment(Map.of(name, value)))
                .singleElement()
                .asString()
                .startsWith(name + " ")
                .contains(cause)
                .doesNotContain("hush");
    }

    private Set<String> inEnvironment(Map<String, String> variables) throws IOException {
        return faults(new EnvConfigSource(variables, EnvConfigSource.ORDINAL));
    }

    private Set<String> faults(ConfigSource given) throws IOException {
        var packaged =
                Path.of("src/main/resources/application.properties").toUri().toURL();
        var config = new SmallRyeConfigBuilder()
                .addDefaultInterceptors()
                .withSources(given, new PropertiesConfigSource(packaged, 250))
                .build();
        return new SettingsReview(config, DeclaredSettings.of(beans), Set.of("ROUNDTRIP_ORDERS_URL")).faults();
    }
}
