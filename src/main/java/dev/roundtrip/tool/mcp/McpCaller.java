package dev.roundtrip.tool.mcp;

import java.util.Map;
import java.util.function.Consumer;

/**
 * On whose behalf a request goes to an MCP server.
 *
 * @param identity callers with different identities never share a session
 * @param onSent told true just before a tool call leaves, and false if it then proves not to have reached the tool
 */
record McpCaller(String identity, Map<String, String> headers, Consumer<Boolean> onSent) {
    /** For a request whose failure says nothing about whether the tool ran. */
    McpCaller unwatched() {
        return new McpCaller(identity, headers, sent -> {});
    }

    /** Leaves the headers out. */
    @Override
    public String toString() {
        return identity;
    }
}
