package dev.roundtrip.tool.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.Json;
import dev.roundtrip.tool.CallFailure;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import reactor.core.publisher.Mono;

/** Reads every page of a server's tools. A tool may be on several. */
record ToolListing(Connection connection, McpCaller caller) {
    private static final int MAX_PAGES = 100;

    Mono<List<JsonNode>> all() {
        if (!connection.isStateless() && !connection.capabilities().hasNonNull("tools")) {
            return Mono.just(List.of());
        }
        var cursors = new HashSet<String>();
        return firstPage()
                .expand(page -> pageAfter(page, cursors))
                .concatMapIterable(page -> page.path("tools"))
                .filter(tool -> tool.path("name").isTextual())
                .collectList();
    }

    Mono<JsonNode> firstPage() {
        return page(Json.object());
    }

    /** An empty cursor is a cursor. A server that means the end by it refuses it, or starts again from the top. */
    private Mono<JsonNode> pageAfter(JsonNode page, Set<String> cursors) {
        JsonNode cursor = page.path("nextCursor");
        if (!page.hasNonNull("nextCursor") || !cursors.add(cursor.asText())) {
            return Mono.empty();
        } else if (cursors.size() >= MAX_PAGES) {
            return Mono.error(new CallFailure("its list of tools has more than " + MAX_PAGES + " pages"));
        }
        return page(Json.object().set("cursor", cursor))
                .onErrorComplete(failure -> cursor.asText().isEmpty()
                        && failure instanceof ErrorAnswer answer
                        && (answer.status == 200 || answer.status == 400));
    }

    private Mono<JsonNode> page(ObjectNode params) {
        return connection
                .ask("tools/list", params, caller)
                .filter(page -> page.path("tools").isArray())
                .switchIfEmpty(Mono.error(() -> new CallFailure("its answer has no list of tools")));
    }
}
