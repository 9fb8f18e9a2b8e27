package dev.roundtrip.tool.openapi;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.json.InvalidFile;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.Yaml;
import dev.roundtrip.outbound.HttpClients;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.net.HttpURLConnection;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Reads the JSON or YAML of a document from a file or a URL. Errors do not show the URL, which can hold a secret. */
final class DocumentText {
    private static final int MAX_BYTES = 64 << 20;

    private DocumentText() {}

    static JsonNode parse(String location) {
        String text = text(location);
        try {
            return Json.MAPPER
                    .reader()
                    .with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .readTree(text);
        } catch (JsonProcessingException notJson) {
            return yaml(text);
        }
    }

    private static JsonNode yaml(String text) {
        try {
            return Yaml.parseLarge("the document", text);
        } catch (InvalidFile e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    private static String text(String location) {
        boolean url = location.matches("(?i)https?://.*");
        try (InputStream in = url ? fetch(location) : Files.newInputStream(Path.of(location))) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new IllegalArgumentException("the document is larger than " + (MAX_BYTES >> 20) + " MB");
            }
            var text = new StringWriter();
            new UnicodeReader(new ByteArrayInputStream(bytes)).transferTo(text);
            return text.toString();
        } catch (NoSuchFileException e) {
            throw new IllegalArgumentException("no such file: " + location, e);
        } catch (IOException e) {
            // The message of the failure would show the URL.
            throw new IllegalArgumentException("cannot be read (" + e.getClass().getSimpleName() + ")");
        }
    }

    private static InputStream fetch(String url) throws IOException {
        HttpURLConnection connection = HttpClients.forDocument(url);
        if (connection.getResponseCode() != 200) {
            throw new IllegalArgumentException("its server answered HTTP " + connection.getResponseCode());
        }
        return connection.getInputStream();
    }
}
