package dev.roundtrip.log;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.conversation.Usage;
import java.math.BigDecimal;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A session as callers see it. It is stored beside the log, so that reading and listing need no fold.
 *
 * @param forkedFrom the id of the session that it is a fork of
 * @param status {@code idle}, or the status of its current {@code turn}
 */
@Schema(name = "Session")
public record SessionSummary(
        String id,
        String agent,
        String agentVersion,
        @Schema(ref = "JsonObject") @Nullable JsonNode vars,
        @Nullable String forkedFrom,

        @Schema(enumeration = {"idle", "queued", "running", "waiting"})
        String status,

        @Nullable String turn,
        int turns,
        Usage usage,
        @Nullable BigDecimal cost,
        @Schema(format = "date-time") String createdAt,
        @Schema(format = "date-time") String updatedAt) {

    public SessionSummary forBrowser() {
        return new SessionSummary(
                id, agent, agentVersion, null, null, status, turn, turns, usage, cost, createdAt, updatedAt);
    }
}
