package dev.roundtrip.tool.http;

import dev.roundtrip.tool.Dispatch;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.core.Response;
import java.util.concurrent.CompletionStage;

/** The REST client of HTTP and OpenAPI tools. Their contracts come from agent files, so it has one untyped method. */
public interface ToolClient {
    /** {@link WatchedCall} gives the request its real method, URL, headers and body. */
    @POST
    CompletionStage<Response> exchange();

    default Uni<HttpAnswer> send(OutgoingRequest request, Dispatch dispatch) {
        int textBytes = dispatch.invocation().maxBytes();
        int fileBytes = dispatch.invocation().maxMediaBytes() / 4 * 3;
        return Uni.createFrom()
                .deferred(() -> new WatchedCall<>(request, dispatch, textBytes, fileBytes, this::exchange).answer());
    }
}
