package dev.roundtrip.tool.guard;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.roundtrip.json.Json;
import io.quarkus.rest.client.reactive.QuarkusRestClientBuilder;
import io.quarkus.rest.client.reactive.jackson.ClientObjectMapper;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.client.ClientResponseFilter;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** The service behind an {@code http} guard; see docs/guards.md. Each guard has its own URL and headers. */
public interface PolicyService {
    record PolicyQuestion(
            String tool, String toolUseId, JsonNode input, JsonNode vars, String tenant, String session, String turn) {}

    /** A reason may be any JSON value, so that an odd one does not turn an allow into a deny. */
    @JsonIgnoreProperties(ignoreUnknown = true)
    record PolicyAnswer(@Nullable String decision, @Nullable JsonNode reason) {}

    @POST
    @Consumes(MediaType.APPLICATION_JSON)
    CompletionStage<PolicyAnswer> decide(PolicyQuestion question);

    /** An answer is read as JSON whatever content type it names. */
    static PolicyService of(QuarkusRestClientBuilder builder) {
        return builder.register((ClientResponseFilter) (request, response) -> {
                    if (response.getStatus() != 0) {
                        response.getHeaders().putSingle(HttpHeaders.CONTENT_TYPE, MediaType.APPLICATION_JSON);
                    }
                })
                .build(PolicyService.class);
    }

    /** A repeated key or trailing text would make the decision unclear. */
    @ClientObjectMapper
    static ObjectMapper strictMapper() {
        return Json.MAPPER
                .copy()
                .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
                .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
    }
}
