package dev.roundtrip.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.testing.ServiceProcess;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Generates clients from the running service, and runs the examples in docs/clients.md with them. */
@EnabledIfSystemProperty(named = "openapi.generator", matches = ".+", disabledReason = "Needs -Pgenerated-client")
class GeneratedClientIT {
    private static final String KEY = "a-key-for-the-generated-client";

    @TempDir
    Path folder;

    @Test
    void aGeneratedJavaClientCompilesAndRunsATurn() throws Exception {
        try (var service = demo()) {
            generate(service, "-g java");
            Files.writeString(folder.resolve("Weather.java"), Page.example("class Weather"));
            String classpath = "classes" + File.pathSeparator + System.getProperty("java.class.path");
            var javac = new ArrayList<>(
                    List.of("javac", "-proc:none", "-nowarn", "-d", "classes", "-cp", classpath, "Weather.java"));
            try (var files = Files.walk(folder.resolve("client/src/main/java"))) {
                files.filter(Files::isRegularFile).map(Path::toString).forEach(javac::add);
            }
            run(service, javac.toArray(String[]::new));

            assertThat(run(service, "java", "-cp", classpath, "Weather"))
                    .contains("completed: In Oslo it is 4", "78% humidity", "ToolCompletedEvent", "TurnStoppedEvent");
        }
    }

    /** Needs the TypeScript compiler that {@code npm ci} installs in src. */
    @Test
    void aGeneratedTypeScriptClientCompilesStrictlyAndRunsATurn() throws Exception {
        try (var service = demo()) {
            generate(service, "-g typescript-fetch");
            Files.writeString(folder.resolve("weather.ts"), Page.example("new TurnsApi(configuration)") + """
                    declare const process: { env: Record<string, string> };
                    weather(process.env.URL, process.env.KEY);
                    """);
            String tsc = Path.of("src/node_modules/.bin/tsc").toAbsolutePath().toString();
            run(service, tsc, "--strict", "--target", "es2022", "--module", "nodenext", "weather.ts");

            assertThat(run(service, "node", "weather.js"))
                    .contains("completed: In Oslo it is 4", "tool.completed get_weather");
        }
    }

    private static ServiceProcess demo() {
        return ServiceProcess.start(Map.of("QUARKUS_PROFILE", "demo", "ROUNDTRIP_API_KEYS", "shop:" + KEY));
    }

    /** Runs the page's command that holds this text. */
    private void generate(ServiceProcess service, String command) throws Exception {
        Files.copy(Path.of(System.getProperty("openapi.generator")), folder.resolve("openapi-generator-cli.jar"));
        run(service, "sh", "-ec", Page.example(command));
    }

    private String run(ServiceProcess service, String... command) throws Exception {
        Path output = folder.resolve("output");
        var builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        builder.environment()
                .putAll(Map.of(
                        "URL",
                        service.url(),
                        "KEY",
                        KEY,
                        "JAVA_TOOL_OPTIONS",
                        "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dfile.encoding=UTF-8"));
        Process process = builder.start();
        try {
            boolean succeeded = process.waitFor(3, TimeUnit.MINUTES) && process.exitValue() == 0;
            assertThat(succeeded).as(Files.readString(output)).isTrue();
            return Files.readString(output);
        } finally {
            process.descendants().forEach(ProcessHandle::destroy);
            process.destroy();
        }
    }
}
