package dev.roundtrip.redis;

import static dev.roundtrip.redis.RedisLink.Mode.DURABLE;
import static dev.roundtrip.redis.TestLink.eventually;
import static dev.roundtrip.redis.TestLink.result;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.roundtrip.testing.RedisServer;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@DisabledOnOs(OS.WINDOWS)
class EmbeddedRedisTest {
    private static final Optional<String> BINARY =
            Optional.ofNullable(System.getProperty("redis.binary")).filter(binary -> !binary.equals("bundled"));

    private final List<Process> services = new ArrayList<>();

    @TempDir
    Path data;

    /** Stands for the service, in a process of its own. Once told to stop, it drains until its input ends. */
    static final class Service {
        public static void main(String[] args) throws InterruptedException {
            var redis = EmbeddedRedis.start(Path.of(args[0]), BINARY);
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                try (redis) {
                    System.out.println("draining");
                    System.in.read();
                } catch (IOException e) {
                    throw new IllegalStateException(e);
                }
            }));
            System.out.println(redis.url());
            Thread.currentThread().join();
        }
    }

    @AfterEach
    void killServices() {
        services.forEach(Process::destroyForcibly);
    }

    @Test
    void keepsItsDataAcrossRestartsAndStopsWhenClosed() {
        String url;
        try (var redis = EmbeddedRedis.start(data, BINARY)) {
            url = redis.url();
            assertThat(increment(url)).isEqualTo(1);
        }
        assertThat(listens(url)).isFalse();
        try (var redis = EmbeddedRedis.start(data, BINARY)) {
            assertThat(redis.url()).isNotEqualTo(url);
            assertThat(increment(redis.url())).isEqualTo(2);
        }
    }

    @Test
    void isPrivateAndSyncsEveryWrite() throws IOException {
        var folder = data.resolve("a folder's $name");
        try (var redis = EmbeddedRedis.start(folder, BINARY);
                var test = new TestLink(redis.url())) {
            var password = RedisUrl.parse(redis.url()).login().password();
            assertThat(List.of("bind", "appendonly", "appendfsync", "maxmemory-policy", "requirepass"))
                    .map(name -> result(test.link()
                            .send("", Request.cmd(Command.CONFIG).arg("GET").arg(name))))
                    .map(setting -> setting.get(1).toString())
                    .containsExactly("127.0.0.1", "yes", "always", "noeviction", password);
            assertThat(password).hasSize(48);
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.resolve("redis"))))
                    .isEqualTo("rwx------");
            assertThat(Stream.concat(ProcessHandle.current().children(), Stream.of(redisProcess(folder))))
                    .noneMatch(
                            process -> process.info().commandLine().orElse("").contains(password));
        }
    }

    @Test
    void isRestartedWhenItDies() throws IOException {
        try (var redis = EmbeddedRedis.start(data, BINARY);
                var test = new TestLink(redis.url())) {
            test.increment("count", DURABLE);
            var killed = redisProcess(data);
            killed.destroyForcibly();

            assertThat(eventually().until(() -> test.increment("count", DURABLE), count -> true))
                    .isEqualTo(2);
            assertThat(redisProcess(data)).isNotEqualTo(killed);
        }
    }

    @Test
    void refusesASecondServiceOnItsFolderAndStopsWhenTheFirstIsKilled() throws IOException {
        var service = startService();
        var url = awaitLine(service, "redis://");

        assertThatThrownBy(() -> EmbeddedRedis.start(data, BINARY))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("Another Roundtrip is using", "ROUNDTRIP_DATA");
        assertThat(increment(url)).isEqualTo(1);

        service.destroyForcibly();
        eventually().until(() -> !listens(url));
    }

    @Test
    void anOrphanIsStoppedByTheNextStartWhichFindsItsData() throws IOException {
        var service = startService();
        var orphan = awaitLine(service, "redis://");
        increment(orphan);
        service.children().forEach(ProcessHandle::destroyForcibly);
        service.destroyForcibly().onExit().join();
        assertThat(listens(orphan)).isTrue();

        try (var redis = EmbeddedRedis.start(data, BINARY)) {
            assertThat(listens(orphan)).isFalse();
            assertThat(increment(redis.url())).isEqualTo(2);
        }
    }

    @Test
    void aStrangerOnTheOldPortIsLeftAlone() throws IOException {
        try (var stranger = RedisServer.start()) {
            var folder = Files.createDirectories(data.resolve("redis"));
            Files.writeString(folder.resolve("redis.conf"), "port " + stranger.port() + "\nrequirepass old\n");
            Files.writeString(
                    folder.resolve("redis.pid"), ProcessHandle.current().pid() + "\n");

            EmbeddedRedis.start(data, BINARY).close();
            assertThat(stranger.call("PING")).isEqualTo("PONG");
        }
    }

    @Test
    void outlastsCtrlCUntilTheServiceHasDrained() throws IOException {
        assumeTrue(Files.isExecutable(Path.of("/usr/bin/setsid")), "needs setsid for a process group of its own");
        var service = startService("/usr/bin/setsid");
        var url = awaitLine(service, "redis://");
        var before = redisProcess(data);

        // TERM as well, since a JVM whose parent runs in the background ignores INT.
        var signals = "kill -INT -%d; kill -TERM -%d".formatted(service.pid(), service.pid());
        new ProcessBuilder("/bin/sh", "-c", signals).start().onExit().join();
        awaitLine(service, "draining");
        eventually().during(Duration.ofMillis(400)).until(() -> listens(url));
        assertThat(increment(url)).isEqualTo(1);
        assertThat(redisProcess(data)).isEqualTo(before);

        service.getOutputStream().close();
        service.onExit().join();
        assertThat(listens(url)).isFalse();
    }

    @Test
    void aBinaryThatCannotRunIsExplainedAndLeavesTheFolderFree() {
        assertThatThrownBy(() -> EmbeddedRedis.start(data, Optional.of("no/such-server")))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("no/such-server", "ROUNDTRIP_REDIS_BINARY", "openssl@3");

        EmbeddedRedis.start(data, BINARY).close();
    }

    @Test
    void aDamagedFileStopsTheStartWithRedisOwnWordsAndIsKept() throws IOException {
        var folder = Files.createDirectories(data.resolve("redis"));
        var damaged = Files.writeString(folder.resolve("appendonly.aof"), "not an append-only file\n");

        assertThatThrownBy(() -> EmbeddedRedis.start(data, Optional.empty())).hasMessageContaining("redis-check-aof");
        assertThat(damaged).hasContent("not an append-only file");
    }

    @Test
    void theFallbackCanBeForbidden() {
        assertThatThrownBy(() -> new ClientSetup(TestLink.settings("", "embedded=false"), () -> data))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("Set REDIS_URL");
        assertThat(data).isEmptyDirectory();
    }

    private Process startService(String... prefix) throws IOException {
        var command = new ArrayList<>(List.of(prefix));
        command.addAll(List.of(System.getProperty("java.home") + "/bin/java", "-XX:TieredStopAtLevel=1"));
        BINARY.ifPresent(binary -> command.add("-Dredis.binary=" + binary));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Service.class.getName(), data.toString()));
        var service = new ProcessBuilder(command).redirectErrorStream(true).start();
        services.add(service);
        return service;
    }

    private static String awaitLine(Process service, String start) {
        return service.inputReader(UTF_8)
                .lines()
                .filter(line -> line.startsWith(start))
                .findFirst()
                .orElseThrow();
    }

    private static ProcessHandle redisProcess(Path data) throws IOException {
        var pid = Files.readString(data.resolve("redis/redis.pid")).strip();
        return ProcessHandle.of(Long.parseLong(pid)).orElseThrow();
    }

    private static long increment(String url) {
        try (var test = new TestLink(url)) {
            return test.increment("count", DURABLE);
        }
    }

    private static boolean listens(String url) {
        try (var socket = new Socket(
                InetAddress.getLoopbackAddress(),
                RedisUrl.parse(url).seeds().get(0).port())) {
            return socket.isConnected();
        } catch (IOException refused) {
            return false;
        }
    }
}
