package dev.roundtrip.tool;

/** Where a tool comes from. The API shows it in lower case. */
public enum ToolKind {
    HTTP,
    JAVA,
    CLIENT,
    OPENAPI,
    MCP
}
