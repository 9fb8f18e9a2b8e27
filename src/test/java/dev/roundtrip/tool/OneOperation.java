package dev.roundtrip.tool;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.tool.catalog.Toolbox;

/** The tool {@code t}, made of one operation of a YAML document that the workbench serves. */
final class OneOperation {
    String version = "3.0.3";
    String path = "/x";
    String url = "${URL}";
    String pinned = "";
    String schemas = "";

    private final Workbench bench;
    private Toolbox toolbox;

    OneOperation(Workbench bench) {
        this.bench = bench;
    }

    /** The fields of a POST operation, in YAML's flow style. */
    OneOperation load(String fields) {
        String document = """
                openapi: %s
                paths: {'%s': {post: {operationId: t, %s}}}
                components:
                  schemas:
                %s
                """.formatted(version, path, fields, schemas.indent(4));
        bench.server = call -> call.answer(200, call.line().equals("GET /spec") ? document : "ok");
        toolbox = bench.toolbox("""
                - openapi: {spec: '${URL}/spec', url: '%s', include: [t]}
                  overrides: {t: {parameters: {%s}}}
                """.formatted(url, pinned));
        return this;
    }

    OneOperation loadBody(String schema) {
        return load("requestBody: {required: true, content: {application/json: {schema: " + schema + "}}}");
    }

    JsonNode shown() {
        return toolbox.describe().get(0).inputSchema();
    }

    boolean refuses(String input) {
        return bench.judge(toolbox, "t", input) instanceof Verdict.Invalid;
    }

    /** Judges the call and runs it. */
    Workbench.Received send(String input) {
        if (bench.judge(toolbox, "t", input) instanceof Verdict.Invalid invalid) {
            throw new AssertionError(input + " is refused: " + invalid);
        }
        bench.received.clear();
        bench.run(toolbox, "t", input);
        return bench.last();
    }
}
