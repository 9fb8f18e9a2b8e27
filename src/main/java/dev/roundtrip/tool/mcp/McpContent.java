package dev.roundtrip.tool.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.tool.ResultBuilder;
import java.util.Base64;

/** Turns the result of an MCP tool into what the model gets. A block that it cannot get is named in a note. */
record McpContent(ResultBuilder output) {

    ResultBuilder of(JsonNode result) {
        JsonNode content = result.path("content");
        if (content.isArray()) {
            content.forEach(this::add);
        } else if (result.hasNonNull("content")) {
            add(content);
        }
        // Servers are asked to repeat a structured result as text, and most do.
        JsonNode structured = result.path("structuredContent");
        if (result.hasNonNull("structuredContent") && !repeats(content, structured)) {
            output.text(structured.toString());
        }
        return output;
    }

    private static boolean repeats(JsonNode content, JsonNode structured) {
        String compact = structured.toString().replaceAll("\\s", "");
        return content.valueStream()
                .map(block -> block.path("text").asText())
                .anyMatch(text -> text.replaceAll("\\s", "").equals(compact)
                        || (structured.size() == 1
                                && structured.valueStream().anyMatch(value -> text.equals(value.textValue()))));
    }

    private void add(JsonNode block) {
        if (!isForModel(block)) {
            output.text("[Content that the tool meant only for the user is left out.]");
            return;
        }
        String type = block.path("type").asText("text");
        switch (type) {
            case "text" -> output.text(asText(block.isObject() ? block.path("text") : block));
            case "image" -> addBase64(block.path("data"));
            case "audio" -> output.leftOut("the model cannot take audio");
            case "resource" -> addResource(block.path("resource"));
            case "resource_link" ->
                output.text(("Resource " + block.path("name").asText() + " at "
                                + block.path("uri").asText() + " "
                                + block.path("description").asText(""))
                        .strip());
            default -> output.text("[Content of the unknown type " + type + " is left out.]");
        }
    }

    private static boolean isForModel(JsonNode block) {
        JsonNode audience = block.at("/annotations/audience");
        return audience.isEmpty()
                || audience.valueStream().anyMatch(role -> role.asText().equals("assistant"));
    }

    /** The model may need the URI to cite the resource, or to name it in its next call. */
    private void addResource(JsonNode resource) {
        String heading = "Resource at " + resource.path("uri").asText() + ":";
        if (resource.hasNonNull("text")) {
            output.text(heading + "\n" + asText(resource.path("text")));
        } else {
            output.text(heading);
            addBase64(resource.path("blob"));
        }
    }

    private void addBase64(JsonNode data) {
        try {
            output.data(Base64.getMimeDecoder().decode(data.asText("")), UTF_8, false);
        } catch (IllegalArgumentException e) {
            output.leftOut("it is not valid base64");
        }
    }

    /** Some servers put JSON where the protocol has a string. */
    private static String asText(JsonNode value) {
        return value.isContainerNode() ? value.toString() : value.asText("");
    }
}
