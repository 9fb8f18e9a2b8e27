package dev.roundtrip.tool.schema;

import dev.roundtrip.agent.Names;
import dev.roundtrip.json.Digest;

/**
 * Turns names from MCP servers and OpenAPI documents into names that the Messages API accepts. Sessions store the
 * results, so a given name must always map to the same one.
 */
public final class ForeignNames {
    private static final int MAX_TOOL_LENGTH = 128;

    private ForeignNames() {}

    /** A server's tools can change, so a changed name always gets a fingerprint and never comes to mean another tool. */
    public static String ofMcpTool(String name) {
        return Names.TOOL.allows(name) ? name : uniqueTool(name.replaceAll("[^\\w-]", "_"), name);
    }

    /** A clash between operations is refused at start, so only a name that is still not allowed gets a fingerprint. */
    public static String ofOperation(String id) {
        String name = Names.TOOL.allows(id) ? id : without("[^\\w-]+", id);
        return Names.TOOL.allows(name) ? name : uniqueTool(name, id);
    }

    public static String uniqueTool(String stem, Object identity) {
        return suffixed(stem, identity, MAX_TOOL_LENGTH);
    }

    /** Replaces what the pattern matches with underscores, and drops an underscore at either end. */
    static String without(String pattern, String name) {
        return name.replaceAll(pattern, "_").replaceAll("^_|_$", "");
    }

    /** The stem, cut to fit, and a fingerprint of the identity. */
    static String suffixed(String stem, Object identity, int maxLength) {
        String suffix = "_" + Digest.of(identity).substring(0, 6);
        return stem.substring(0, Math.min(stem.length(), maxLength - suffix.length())) + suffix;
    }
}
