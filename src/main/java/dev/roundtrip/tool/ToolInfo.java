package dev.roundtrip.tool;

import com.fasterxml.jackson.databind.JsonNode;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/**
 * What callers may know of a tool.
 *
 * @param inputSchema null for a server tool
 */
@Schema(name = "Tool")
public record ToolInfo(
        String name,
        @Nullable String description,
        @Schema(ref = "JsonObject") @Nullable JsonNode inputSchema,

        @Schema(enumeration = {"http", "java", "client", "openapi", "mcp", "server"})
        String kind,

        boolean repeatable,
        boolean serial,
        boolean guarded) {}
