package dev.roundtrip.transcript.check;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.roundtrip.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.eclipse.microprofile.openapi.annotations.media.Schema;

/** Which of the Messages API's rules a history breaks, causes first, and what each of its messages is. */
@Schema(description = "Which rules of the Messages API a history breaks, and what each of its messages is.")
public record TranscriptCheck(
        boolean valid, int modelCalls, int toolCalls, List<Violation> problems, List<Label> messages) {
    private static final Pattern MESSAGE_INDEX = Pattern.compile("messages\\[(\\d+)]");

    /** Takes a {@code messages} array, an object that holds one, or a whole request. Any other JSON is a problem. */
    public static TranscriptCheck of(JsonNode input) {
        JsonNode given = input.isArray() ? input : input.path("messages");
        if (!(given instanceof ArrayNode messages) || messages.isEmpty()) {
            return failed(
                    "no_messages",
                    "messages",
                    "Give a non-empty array of messages, or an object with one as \"messages\".");
        }
        var findings = new Findings(Set.of());
        List<Label> labels = Labels.of(messages);
        new HistoryRules(messages, findings).check();
        new RequestRules(input.isArray() ? Json.object() : input, findings).check(messages, labels);
        int modelCalls = labels.stream()
                .mapToInt(label -> Objects.requireNonNullElse(label.fromCall(), 0))
                .max()
                .orElse(0);
        int toolCalls = labels.stream()
                .filter(label -> label.kind() == Label.MessageKind.TOOL_REQUEST)
                .mapToInt(label -> label.pairs().size())
                .sum();
        List<Violation> problems = findings.list();
        return new TranscriptCheck(problems.isEmpty(), modelCalls, toolCalls, problems, labels);
    }

    /** A file that cannot be read is reported as a problem too. */
    public static TranscriptCheck file(Path file) {
        try (var bytes = Files.newInputStream(file);
                JsonParser parser = Json.MAPPER.createParser(bytes)) {
            JsonNode json =
                    parser.enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION).readValueAsTree();
            if (parser.nextToken() != null) {
                return notJson(
                        file,
                        parser.currentTokenLocation(),
                        "A second JSON value starts here; put all messages in one array");
            }
            return of(Objects.requireNonNullElse(json, MissingNode.getInstance()));
        } catch (JsonProcessingException e) {
            return notJson(file, Objects.requireNonNullElse(e.getLocation(), JsonLocation.NA), withoutParserHints(e));
        } catch (IOException e) {
            return failed("unreadable_file", file.toString(), Files.exists(file) ? e + "." : "There is no such file.");
        }
    }

    /** The report for a terminal. */
    public String text() {
        var text = new StringBuilder();
        messages.forEach(label -> text.append(label.text()));
        if (!messages.isEmpty()) {
            text.append("\nMessages: %s. Model calls: %s. Tool calls: %s.\n"
                    .formatted(messages.size(), modelCalls, toolCalls));
        }
        text.append(valid ? "Valid.\n" : "Not valid.\n");
        for (Violation problem : problems) {
            var index = MESSAGE_INDEX.matcher(problem.path());
            String number = index.lookingAt() ? " (message " + (Long.parseLong(index.group(1)) + 1) + ")" : "";
            text.append('\n')
                    .append(Terminal.line(problem.rule() + " at " + problem.path() + number))
                    .append(Terminal.line("  " + problem.detail()));
        }
        return text.toString();
    }

    private static String withoutParserHints(JsonProcessingException e) {
        return e.getOriginalMessage()
                .replaceFirst("(?s)(: enable `| \\((start marker|for \\w+ starting|not recognized as one)).*", "");
    }

    private static TranscriptCheck notJson(Path file, JsonLocation at, String cause) {
        String where = at.getLineNr() < 0 ? "" : "Line %s, column %s: ".formatted(at.getLineNr(), at.getColumnNr());
        return failed("invalid_json", file.toString(), where + cause + ".");
    }

    private static TranscriptCheck failed(String rule, String path, String detail) {
        return new TranscriptCheck(false, 0, 0, List.of(new Violation(rule, path, detail)), List.of());
    }
}
