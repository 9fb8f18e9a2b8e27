package dev.roundtrip.service;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.agent.Agent;
import dev.roundtrip.conversation.Prompt;
import dev.roundtrip.tool.ToolInfo;
import dev.roundtrip.tool.catalog.Toolbox;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

@Schema(name = "Agent", description = "An agent, without its URLs or secrets.")
public record AgentInfo(
        String name,
        @Nullable String description,
        String model,

        @Schema(description = "A script answers in place of the model.")
        boolean scripted,

        @Schema(description = "Null until every MCP server has listed its tools.") @Nullable
        String version,

        @Schema(description = "The names that a new session must give.")
        List<String> vars,

        List<String> examples,
        long compactAt,
        @Schema(ref = "JsonObject") @Nullable JsonNode outputSchema,
        List<ToolInfo> tools) {

    static AgentInfo of(Toolbox toolbox, boolean scripted) {
        Agent agent = toolbox.agent();
        Prompt prompt = toolbox.prompt();
        return new AgentInfo(
                agent.name(),
                agent.description(),
                agent.model(),
                scripted,
                prompt == null ? null : prompt.version(),
                agent.vars(),
                agent.examples(),
                agent.compactAt(),
                agent.outputSchema() == null ? null : agent.outputSchema().source(),
                toolbox.describe());
    }
}
