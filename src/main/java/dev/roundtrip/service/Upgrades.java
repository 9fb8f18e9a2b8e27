package dev.roundtrip.service;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.cluster.Fleet;
import dev.roundtrip.conversation.Prompt;
import dev.roundtrip.log.SessionState;
import dev.roundtrip.tool.catalog.Toolbox;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides whether a new turn moves its session to the agent's current prompt. */
final class Upgrades {
    private Upgrades() {}

    /** The prompt to move to, or null to stay. */
    static @Nullable Prompt of(SessionState session, boolean asked, Toolbox toolbox, Fleet fleet) {
        Prompt current = asked ? NewWork.promptOf(toolbox) : toolbox.prompt();
        if (current == null || (current.version().equals(session.prompt().version()) && session.current() == null)) {
            return null;
        }
        // The API runs a server tool for as long as a request lists it, so only a new prompt can withdraw one.
        return asked || (withdrawsServerTool(session.prompt(), current) && !fleet.hasBetterSuited(session))
                ? current
                : null;
    }

    private static boolean withdrawsServerTool(Prompt pinned, Prompt current) {
        return !pinned.version().equals(current.version())
                && !serverTools(current).containsAll(serverTools(pinned));
    }

    private static List<JsonNode> serverTools(Prompt prompt) {
        return prompt.tools() == null
                ? List.of()
                : prompt.tools()
                        .tree()
                        .valueStream()
                        .filter(tool -> !tool.has("input_schema"))
                        .toList();
    }
}
