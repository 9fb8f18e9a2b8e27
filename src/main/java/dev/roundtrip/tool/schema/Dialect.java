package dev.roundtrip.tool.schema;

/** The rules under which a schema was written. */
public enum Dialect {
    /** Any draft. {@code readOnly} is only a note. */
    JSON_SCHEMA,
    /** Constraints beside a {@code $ref} do not count. */
    OPENAPI_3_0,
    OPENAPI_3_1;

    boolean openApi() {
        return this != JSON_SCHEMA;
    }
}
