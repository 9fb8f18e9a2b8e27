package dev.roundtrip.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import redis.embedded.core.ExecutableProvider;

/**
 * A real Redis process on a free loopback port. It runs the program in the property {@code redis.binary} (a path, or
 * {@code bundled}), else the {@code redis-server} on the PATH, else the bundled one.
 */
public final class RedisServer implements AutoCloseable {
    public static final String HOST = "127.0.0.1";

    private static final int CLUSTER_BUS_OFFSET = 10_000;
    private static final String BINARY = findBinary();

    private final int port = freePort();
    private final Path folder;
    private final List<String> command = new ArrayList<>(List.of(BINARY, "./redis.conf"));
    private String password = "";
    private Process process;

    private RedisServer(List<String> config, String... flags) {
        var lines = new ArrayList<>(List.of("port " + port, "bind " + HOST));
        lines.addAll(config);
        config.stream()
                .filter(line -> line.startsWith("requirepass "))
                .forEach(line -> password = line.substring("requirepass ".length()));
        command.addAll(List.of(flags));
        try {
            folder = newFolder();
            Files.write(folder.resolve("redis.conf"), lines);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        restart();
    }

    /** Starts a server that keeps all it acknowledged through a kill; the lines are added to its redis.conf. */
    public static RedisServer start(String... config) {
        var lines = new ArrayList<>(
                List.of("appendonly yes", "appendfsync always", "save \"\"", "repl-diskless-sync-delay 0"));
        lines.addAll(List.of(config));
        return new RedisServer(lines);
    }

    static RedisServer sentinel(List<String> config) {
        return new RedisServer(config, "--sentinel");
    }

    /** Starts a replica of this server, and returns once it is in sync. */
    public RedisServer startReplica(String... config) {
        var lines = new ArrayList<>(List.of(config));
        lines.add("replicaof " + HOST + " " + port);
        var replica = start(lines.toArray(String[]::new));
        awaitReplica();
        return replica;
    }

    void awaitReplica() {
        until(() -> call("INFO", "replication").contains("state=online"));
    }

    public int port() {
        return port;
    }

    public String address() {
        return HOST + ":" + port;
    }

    public String url() {
        return "redis://" + (password.isEmpty() ? "" : ":" + password + "@") + address();
    }

    public boolean isMaster() {
        return process.isAlive() && call("ROLE").startsWith("master");
    }

    /** Runs one command. The items of the reply are joined by line feeds; an error begins with a minus. */
    public String call(String... words) {
        try (var socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setSoTimeout(10_000);
            var replies = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
            if (!password.isEmpty()) {
                write(socket, "AUTH", password);
                read(replies);
            }
            write(socket, words);
            return read(replies);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** As {@code kill -9}. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    /** Starts a killed server again, on the same port and data. */
    public void restart() {
        try {
            process = Processes.startTethered(new ProcessBuilder(command)
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.appendTo(
                            folder.resolve("log").toFile())));
            until(() -> !process.isAlive() || call("PING").equals("PONG"));
            if (!process.isAlive()) {
                throw new IllegalStateException("Redis did not start:\n" + Files.readString(folder.resolve("log")));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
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

    /** A port below the range of outgoing connections, so none takes it during a restart; its cluster bus is free too. */
    public static int freePort() {
        while (true) {
            int port = ThreadLocalRandom.current().nextInt(10_000, 20_000);
            try {
                new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
                new ServerSocket(port + CLUSTER_BUS_OFFSET, 1, InetAddress.getLoopbackAddress()).close();
                return port;
            } catch (IOException taken) {
                // Draw again.
            }
        }
    }

    static void until(Callable<Boolean> condition) {
        await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofSeconds(60))
                .ignoreException(UncheckedIOException.class)
                .until(condition);
    }

    private static void write(Socket socket, String... words) throws IOException {
        var request = new StringBuilder("*" + words.length + "\r\n");
        for (var word : words) {
            request.append("$" + word.getBytes(UTF_8).length + "\r\n" + word + "\r\n");
        }
        socket.getOutputStream().write(request.toString().getBytes(UTF_8));
    }

    private static String read(DataInputStream replies) throws IOException {
        int type = replies.readByte();
        var line = new StringBuilder();
        for (int next = replies.readByte(); next != '\n'; next = replies.readByte()) {
            line.append((char) next);
        }
        var text = line.toString().strip();
        if (type == '*') {
            var items = new ArrayList<String>();
            while (items.size() < Integer.parseInt(text)) {
                items.add(read(replies));
            }
            return String.join("\n", items);
        }
        if (type == '$') {
            int length = Integer.parseInt(text);
            return length < 0 ? "" : new String(replies.readNBytes(length + 2), 0, length, UTF_8);
        }
        return type == '-' ? "-" + text : text;
    }

    private static Path newFolder() throws IOException {
        var parent = Files.createDirectories(Path.of("target", "test-redis").toAbsolutePath());
        return Files.createTempDirectory(parent, "");
    }

    private static String findBinary() {
        var chosen = System.getProperty("redis.binary", "");
        if (!chosen.isEmpty()) {
            return chosen.equals("bundled") ? bundledBinary() : chosen;
        }
        try {
            return ExecutableProvider.newExecutableInPath("redis-server").get().getAbsolutePath();
        } catch (IOException notInstalled) {
            return bundledBinary();
        }
    }

    private static String bundledBinary() {
        try {
            return ExecutableProvider.newJarResourceProvider().get().getAbsolutePath();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
