package dev.roundtrip.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** A self-signed certificate for one host name, and a port on which a Redis presents it. */
public record RedisTls(Path certificate, Path key, int port) {
    private static final String SECRET = "changeit";

    public static RedisTls forHost(String host, Path parent) throws IOException, GeneralSecurityException {
        var folder = Files.createDirectory(parent.resolve(host));
        var file = folder.resolve("redis.p12");
        var command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/keytool"));
        command.addAll(List.of("-genkeypair -alias redis -keyalg EC -dname CN=%s -ext san=dns:%s"
                .formatted(host, host)
                .split(" ")));
        command.addAll(List.of("-storepass", SECRET, "-keystore", file.toString()));
        new ProcessBuilder(command).start().onExit().join();
        var store = KeyStore.getInstance(file.toFile(), SECRET.toCharArray());
        return new RedisTls(
                pem(
                        folder.resolve("redis.crt"),
                        "CERTIFICATE",
                        store.getCertificate("redis").getEncoded()),
                pem(
                        folder.resolve("redis.key"),
                        "PRIVATE KEY",
                        store.getKey("redis", SECRET.toCharArray()).getEncoded()),
                RedisServer.freePort());
    }

    /** The server keeps its plain port too, for {@link RedisServer#call}. */
    public RedisServer start(String... config) {
        var lines = new ArrayList<>(List.of(
                "tls-port " + port,
                "tls-cert-file \"" + certificate + "\"",
                "tls-key-file \"" + key + "\"",
                "tls-ca-cert-file \"" + certificate + "\"",
                "tls-auth-clients no"));
        lines.addAll(List.of(config));
        return RedisServer.start(lines.toArray(String[]::new));
    }

    private static Path pem(Path file, String label, byte[] der) throws IOException {
        var body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
        return Files.writeString(file, "-----BEGIN %s-----\n%s\n-----END %s-----\n".formatted(label, body, label));
    }
}
