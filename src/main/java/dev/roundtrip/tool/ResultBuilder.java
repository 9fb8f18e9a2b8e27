package dev.roundtrip.tool;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.agent.Escape;
import dev.roundtrip.conversation.CallOutcome;
import dev.roundtrip.conversation.Media;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.RawJson;
import java.nio.charset.Charset;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Turns what a tool gave into content that the API accepts: without secrets, within the cap, and never blank. */
public final class ResultBuilder {
    /** Hiding anything shorter would garble ordinary text. */
    private static final int SHORTEST_SECRET = 6;

    private static final int MAX_MEDIA_BLOCKS = 10;
    private static final int EXCERPT_LENGTH = 500;
    private static final String HIDDEN = "[redacted]";
    private static final String TOO_LARGE = "it is too large; the calls of one reply share the room for files";

    private final List<String> secrets;
    private final int maxBytes;
    private final ArrayNode blocks = Json.array();
    private int room;
    private int mediaRoom;
    private int mediaBlocks;
    private boolean cut;

    public ResultBuilder(List<String> secrets, Map<String, String> credentials, int maxBytes, int maxMediaBytes) {
        this.maxBytes = maxBytes;
        this.room = maxBytes;
        this.mediaRoom = maxMediaBytes;
        this.secrets = secrets.isEmpty() && credentials.isEmpty()
                ? List.of()
                : Stream.concat(secrets.stream(), credentials.values().stream())
                        .filter(secret -> secret.length() >= SHORTEST_SECRET)
                        .flatMap(ResultBuilder::spellings)
                        .distinct()
                        .sorted(Comparator.comparingInt(String::length).reversed())
                        .toList();
    }

    public ResultBuilder text(String text) {
        return text(text, false);
    }

    /** An image or PDF becomes a block, other binary data a note, and the rest text. */
    public ResultBuilder data(byte[] data, Charset charset, boolean incomplete) {
        Optional<ObjectNode> media = Media.block(data);
        if (media.isPresent()) {
            return incomplete ? leftOut(TOO_LARGE) : media(media.get());
        }
        String text = new String(data, charset);
        return text.indexOf(0) >= 0
                ? leftOut("it is not text, a PNG, JPEG, GIF or WebP image, or a PDF")
                : text(text, incomplete);
    }

    public ResultBuilder leftOut(String reason) {
        return text("[A file that the tool returned is left out: " + reason + ".]");
    }

    public ToolOutcome.ToolResult result(CallOutcome outcome) {
        if (outcome.isError()) {
            // The API takes only text in an error result.
            blocks.removeIf(block -> !block.has("text"));
        }
        if (blocks.isEmpty()) {
            return new ToolOutcome.ToolResult(
                    outcome, RawJson.of(outcome.isError() ? "The tool failed, and gave no reason." : "(no content)"));
        }
        boolean plain = blocks.size() == 1 && blocks.get(0).has("text");
        return new ToolOutcome.ToolResult(
                outcome, RawJson.of(plain ? blocks.get(0).get("text") : blocks));
    }

    /** The start of the text, to be quoted in a sentence. */
    public String excerpt() {
        int[] start = blocks.path(0)
                .path("text")
                .asText()
                .strip()
                .codePoints()
                .limit(EXCERPT_LENGTH)
                .toArray();
        return new String(start, 0, start.length);
    }

    ResultBuilder media(ObjectNode block) {
        Optional<String> problem = Media.problem(block);
        if (problem.isPresent() || ++mediaBlocks > MAX_MEDIA_BLOCKS) {
            return leftOut(problem.orElse("one result can hold " + MAX_MEDIA_BLOCKS + " files"));
        }
        int size = size(block);
        if (size > mediaRoom) {
            return leftOut(TOO_LARGE);
        }
        mediaRoom -= size;
        blocks.add(block);
        return this;
    }

    private static int size(JsonNode json) {
        return json.asText().length()
                + json.valueStream().mapToInt(ResultBuilder::size).sum();
    }

    public ResultBuilder text(String text, boolean incomplete) {
        if (cut || (text.isBlank() && !incomplete)) {
            return this;
        }
        byte[] bytes = scrubbed(text, incomplete).getBytes(UTF_8);
        cut = incomplete || bytes.length > room;
        String mark = cut ? "\n[cut: the result is longer than " + maxBytes + " bytes]" : "";
        int end = Math.min(bytes.length, Math.max(0, room - mark.length()));
        while (end < bytes.length && end > 0 && (bytes[end] & 0xC0) == 0x80) {
            end--;
        }
        room -= end;
        blocks.addObject().put("type", "text").put("text", new String(bytes, 0, end, UTF_8) + mark);
        return this;
    }

    public String scrubbed(String text, boolean incomplete) {
        String clean = text;
        for (String secret : secrets) {
            clean = clean.replace(secret, HIDDEN);
        }
        // Reading may have stopped inside a secret.
        int unsure = incomplete && !secrets.isEmpty() ? secrets.get(0).length() : 0;
        return clean.substring(0, Math.max(0, clean.length() - unsure));
    }

    /** As a secret looks when it is echoed plainly, from a URL, or in JSON. */
    private static Stream<String> spellings(String secret) {
        String quoted = RawJson.of(secret).toString();
        String json = quoted.substring(1, quoted.length() - 1);
        return Stream.of(secret, Escape.QUERY.apply("", secret), json, json.replace("/", "\\/"));
    }
}
