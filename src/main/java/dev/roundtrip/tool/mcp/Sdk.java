package dev.roundtrip.tool.mcp;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.type.TypeFactory;
import dev.roundtrip.json.Json;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.json.jackson2.JacksonMcpJsonMapper;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** What the SDK's two clients are both set up with. */
final class Sdk {
    static final String CLIENT_NAME = "roundtrip";
    static final String CLIENT_VERSION = "1";
    static final int MAX_RESPONSE_BYTES = 16 << 20;
    static final int MAX_PAGES = 100;
    /** The tool's own timeout ends a call. */
    static final Duration NO_TIMEOUT = Duration.ofDays(1);

    private static final ObjectMapper MAPPER = Json.MAPPER
            .copy()
            .setPropertyNamingStrategy(null)
            // The SDK binds on the JDK's shared threads, whose own class loader may not know its classes.
            .setTypeFactory(TypeFactory.defaultInstance().withClassLoader(Sdk.class.getClassLoader()))
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
    static final McpJsonMapper JSON = new JacksonMcpJsonMapper(MAPPER);

    private Sdk() {}

    /** For one server's HTTP client. Its default would start a thread for each call that is ready at the same time. */
    static Executor oneThread() {
        return new ThreadPoolExecutor(0, 1, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>());
    }

    static JsonNode tree(Object value) {
        return MAPPER.valueToTree(value);
    }

    static Map<String, Object> arguments(JsonNode input) {
        return MAPPER.convertValue(input, new TypeReference<>() {});
    }
}
