package dev.roundtrip.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The packaged jar as a process on a free loopback port. It gets only the settings that it is given, works in a folder
 * of its own under {@code target/test-services}, and ends with the test's JVM, however that ends.
 */
public final class ServiceProcess implements AutoCloseable {
    private static final Path JAR =
            Path.of("target", "quarkus-app", "quarkus-run.jar").toAbsolutePath();
    private static final List<String> QUICK_START =
            List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx384m");
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private final int port = RedisServer.freePort();
    private final Path folder;
    private final ProcessBuilder builder;
    private volatile Process process;

    private ServiceProcess(Map<String, String> environment, String... jvmOptions) {
        try {
            folder = Files.createTempDirectory(Files.createDirectories(Path.of("target", "test-services")), "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        var command = new ArrayList<String>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(QUICK_START);
        command.addAll(List.of(jvmOptions));
        command.addAll(List.of("-jar", JAR.toString()));
        builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(
                        ProcessBuilder.Redirect.appendTo(folder.resolve("log").toFile()));
        builder.environment().keySet().removeIf(name -> name.matches("(ANTHROPIC|ROUNDTRIP|QUARKUS|REDIS|OTEL)_.*"));
        builder.environment().put("QUARKUS_HTTP_PORT", String.valueOf(port));
        builder.environment().putAll(environment);
        relaunch();
    }

    /** Returns once the service is ready. Paths in the environment must be absolute. */
    public static ServiceProcess start(Map<String, String> environment, String... jvmOptions) {
        return launch(environment, jvmOptions).awaitReady();
    }

    /** Returns at once, so that several can start together, or one can be seen to refuse. */
    public static ServiceProcess launch(Map<String, String> environment, String... jvmOptions) {
        return new ServiceProcess(environment, jvmOptions);
    }

    /** Starts a service that has exited again, on the same port and folder, and returns once it is ready. */
    public ServiceProcess restart() {
        relaunch();
        return awaitReady();
    }

    public void relaunch() {
        if (process != null && process.isAlive()) {
            throw new IllegalStateException("The service is still running.");
        }
        try {
            process = Processes.startTethered(builder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public ServiceProcess awaitReady() {
        await("readiness of the service in " + folder)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .atMost(PATIENCE)
                .until(() -> !isAlive() || isReady());
        if (!isAlive()) {
            throw new IllegalStateException("The service did not start:\n" + log());
        }
        return this;
    }

    public boolean isReady() {
        try {
            return new Api(url(), Map.of()).get("/q/health/ready").status() == 200;
        } catch (UncheckedIOException notListening) {
            return false;
        }
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public int port() {
        return port;
    }

    public long pid() {
        return process.pid();
    }

    /** With no slash at the end. */
    public String url() {
        return "http://127.0.0.1:" + port;
    }

    /** All that it has printed, over every restart. */
    public String log() {
        try {
            return new String(Files.readAllBytes(folder.resolve("log")), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** As {@code kill -9}. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    /** Sends SIGTERM, and does not wait. */
    public void terminate() {
        process.destroy();
    }

    /** Gives the exit status. */
    public int awaitExit() {
        await("exit of the service in " + folder).atMost(PATIENCE).until(() -> !isAlive());
        return process.exitValue();
    }

    /** Stops the process where it is, with its sockets open. */
    public void freeze() {
        Processes.signal(process, "STOP");
    }

    public void thaw() {
        Processes.signal(process, "CONT");
    }

    @Override
    public void close() {
        kill();
    }
}
