package dev.roundtrip.tool;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.Json;
import dev.roundtrip.tool.catalog.PreparedCall;
import dev.roundtrip.tool.catalog.Toolbox;
import io.quarkus.runtime.configuration.ConfigurationException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Imports operations and calls them on a loopback server, for {@code src/test/openapi/check.mjs}. Each line of its
 * input is a command, and gets one line in reply.
 */
final class OpenApiDriver {
    private static final Pattern REFUSAL = Pattern.compile("include\\[(\\d+)]: (.*)");

    private final Workbench bench = new Workbench();
    private @Nullable Toolbox toolbox;

    public static void main(String[] args) throws IOException {
        var driver = new OpenApiDriver();
        var commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        var replies = new PrintStream(System.out, true, UTF_8);
        for (String line = commands.readLine(); line != null; line = commands.readLine()) {
            JsonNode command = Json.MAPPER.readTree(line);
            try {
                replies.println(command.has("tools") ? driver.load(command) : driver.call(command));
            } catch (RuntimeException e) {
                replies.println(Json.object().put("failure", e.toString()));
            }
        }
        System.exit(0);
    }

    /** Gives the input schema of every tool, or else the cause of each refusal by its place in {@code include}. */
    private JsonNode load(JsonNode command) {
        ObjectNode reply = Json.object();
        try {
            toolbox = bench.toolbox("  " + command.get("tools"));
            toolbox.describe()
                    .forEach(tool -> reply.withObjectProperty("schemas").set(tool.name(), tool.inputSchema()));
        } catch (ConfigurationException e) {
            REFUSAL.matcher(e.getMessage())
                    .results()
                    .forEach(found -> reply.withObjectProperty("refusals").put(found.group(1), found.group(2)));
            if (reply.isEmpty()) {
                throw e;
            }
        }
        return reply;
    }

    /** Gives the request that arrived, or else why none did. */
    private JsonNode call(JsonNode command) {
        Toolbox tools = Objects.requireNonNull(toolbox);
        // The workbench reads ' as ".
        Invocation call = bench.call(
                command.get("tool").asText(), command.get("input").toString().replace("'", "\\u0027"));
        Verdict verdict = Workbench.await(tools.prepare(call).chain(PreparedCall::judge));
        if (!verdict.equals(Verdict.ALLOW)) {
            return Json.object().put("refusal", verdict.toString());
        }
        bench.received.clear();
        ToolOutcome outcome = Workbench.await(Workbench.sending(tools, call));
        if (bench.received.size() != 1) {
            return Json.object().put("failure", outcome.toString());
        }
        ObjectNode reply = Json.object()
                .put("line", bench.last().line())
                .put("body", bench.last().body());
        bench.last().headers().forEach(reply.putObject("headers")::put);
        return reply;
    }
}
