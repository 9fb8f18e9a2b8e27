package dev.roundtrip;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.json.InvalidFile;
import dev.roundtrip.json.Json;
import dev.roundtrip.tool.catalog.AgentCheck;
import dev.roundtrip.transcript.check.TranscriptCheck;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.annotations.QuarkusMain;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;

/** Starts the service or, given {@code check PATH}, checks agent files or a transcript without starting anything. */
@QuarkusMain
public final class Main {
    Main() {}

    public static void main(String... args) {
        if (args.length == 0) {
            Quarkus.run(args);
        } else if (args.length == 2 && args[0].equals("check")) {
            System.exit(check(Path.of(args[1])) ? 0 : 1);
        } else {
            System.err.println("Usage: java -jar quarkus-run.jar [check AGENT_FILE_OR_FOLDER | check TRANSCRIPT.json]");
            System.exit(2);
        }
    }

    private static boolean check(Path path) {
        if (isTranscript(path)) {
            TranscriptCheck report = TranscriptCheck.file(path);
            System.out.println(report.text());
            return report.valid();
        }
        try {
            AgentCheck.run(path).forEach(System.out::println);
            return true;
        } catch (InvalidFile e) {
            System.err.println(e.getMessage());
            return false;
        }
    }

    /** An agent file may be JSON too. It has a {@code name}, which no request to the model has. */
    private static boolean isTranscript(Path path) {
        if (!path.toString().toLowerCase(Locale.ROOT).endsWith(".json")) {
            return false;
        }
        try {
            JsonNode json = Json.MAPPER.readTree(path.toFile());
            return json.has("messages") || !json.has("name");
        } catch (IOException e) {
            return true;
        }
    }
}
