package dev.roundtrip.api.agui;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.roundtrip.api.agui.Screen.Voice;
import dev.roundtrip.api.sse.EventFormat;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.RawJson;
import dev.roundtrip.log.SessionLog;
import dev.roundtrip.log.Turn;
import dev.roundtrip.log.Turn.Needs;
import dev.roundtrip.log.Turn.Pending;
import dev.roundtrip.stream.Event;
import dev.roundtrip.stream.EventId;
import io.vertx.core.buffer.Buffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Writes a turn's events as an AG-UI run, after the events of any turns that it was queued behind. A message's id comes
 * from its place in the log, so it is the same in every run and on every replica.
 */
final class RunFormat implements EventFormat {
    private static final JsonNode APPROVAL_SCHEMA = Json.read("""
            {"type": "object", "required": ["approved"], "additionalProperties": false,
             "properties": {"approved": {"type": "boolean"}, "reason": {"type": "string"}}}
            """.getBytes(UTF_8), JsonNode.class);

    private final RunInput input;
    private final SessionLog log;
    private final List<String> shown;
    private final String ownTurn;
    private final Predicate<String> isClientTool;
    private final Screen screen;
    private final List<ObjectNode> outbox = new ArrayList<>();
    /** The arguments of each tool call, by the call's id. A browser token sees only those of client tools. */
    private final Map<String, String> arguments = new HashMap<>();

    private boolean finished;

    /** {@code shown} lists the turns that the caller may see. The last of them is the run's own. */
    RunFormat(RunInput input, SessionLog log, List<String> shown, Predicate<String> isClientTool) {
        this.input = input;
        this.log = log;
        this.shown = shown;
        this.ownTurn = shown.get(shown.size() - 1);
        this.isClientTool = isClientTool;
        this.screen = new Screen(input.messages(), this::send);
        sendOfRun("RUN_STARTED")
                .put("protocolVersion", "1.0")
                .putObject("metadata")
                .put("turn", ownTurn);
    }

    @Override
    public void write(EventId id, Event event, Buffer frames) {
        if (!shown.contains(event.turn())) {
            return;
        }
        String messageId = event.turn() + "-" + id.position();
        if (event instanceof Event.ModelStarted) {
            screen.beginReply(messageId);
        } else if (event instanceof Event.TextDelta said) {
            screen.say(said.thinking() ? Voice.REASONING : Voice.ASSISTANT, said.text());
        } else if (event instanceof Event.ModelDiscarded) {
            screen.discardReply();
        } else if (event instanceof Event.ModelCompleted completed) {
            screen.endReply();
            noteArguments(completed.content());
        } else if (event instanceof Event.ToolStarted tool) {
            call(tool.toolUseId(), tool.name(), false);
        } else if (event instanceof Event.ToolCompleted tool) {
            call(tool.toolUseId(), tool.name(), false);
            screen.result(messageId, tool.toolUseId(), contentOf(tool.content()), tool.isError());
        } else if (event instanceof Event.TurnStopped stopped) {
            stop(id, stopped.state());
        }
        flush(frames);
    }

    /** Sends an error if the run is unfinished, because a client treats a stream that just ends as a success. */
    @Override
    public void close(Buffer frames) {
        if (!finished) {
            fail("stream_ended", "The stream ended before the turn did. Run again to get the rest.");
        }
        flush(frames);
    }

    private void stop(EventId id, Turn turn) {
        for (Pending call : turn.pending()) {
            if (call.input() != null) {
                arguments.put(call.toolUseId(), call.input().toString());
            }
        }
        boolean waitIsOver = !log.status(turn.id()).isAtRest() || id.position() <= log.stoppedAt(turn.id());
        boolean ownTurnFollows = turn.status().isFinal() && !turn.id().equals(ownTurn);
        if (waitIsOver || ownTurnFollows) {
            return;
        }
        if (turn.error() != null) {
            fail(turn.error().code(), turn.error().detail());
        } else if (turn.status() == Turn.Status.INCOMPLETE) {
            String reason = requireNonNullElse(turn.stopReason(), "incomplete");
            fail(reason, "The turn stopped before the answer was complete: " + reason + ".");
        } else if (turn.status() == Turn.Status.WAITING) {
            finish(waitFor(turn.pending()), null);
        } else {
            finish(outcome(turn.status() == Turn.Status.CANCELLED ? "cancelled" : "success"), turn.output());
        }
    }

    private ObjectNode waitFor(List<Pending> pending) {
        ArrayNode interrupts = Json.array();
        ArrayNode frontendCalls = Json.array();
        for (Pending call : pending) {
            // A front end runs any call of its own tools that it is shown, so it sees none before the guards allow it.
            if (call.client() || !isClientTool.test(call.name())) {
                call(call.toolUseId(), call.name(), call.client());
            }
            if (call.client()) {
                frontendCalls.add(call.toolUseId());
            } else {
                interrupts.add(interrupt(call));
            }
        }
        return interrupts.isEmpty()
                ? outcome("success").set("pendingToolCallIds", frontendCalls)
                : outcome("interrupt").set("interrupts", interrupts);
    }

    private static ObjectNode interrupt(Pending call) {
        ObjectNode interrupt = Json.object().put("id", call.toolUseId()).put("toolCallId", call.toolUseId());
        ObjectNode metadata = interrupt.putObject("metadata").put("name", call.name());
        if (call.input() != null) {
            metadata.putPOJO("input", call.input());
        }
        return call.needs() == Needs.APPROVAL
                ? interrupt
                        .put("reason", "tool_call")
                        .put("message", requireNonNullElse(call.reason(), call.name() + " needs approval."))
                        .set("responseSchema", APPROVAL_SCHEMA)
                : interrupt.put("reason", "roundtrip:async_tool").put("message", call.name() + " is still at work.");
    }

    private void noteArguments(RawJson content) {
        for (JsonNode block : content.tree()) {
            if (block.path("type").asText().equals("tool_use")) {
                arguments.put(block.path("id").asText(), block.path("input").toString());
            }
        }
    }

    private void call(String id, String name, boolean again) {
        screen.call(id, name, arguments.getOrDefault(id, "{}"), again);
    }

    private static JsonNode contentOf(@Nullable RawJson blocks) {
        return TextNode.valueOf(blocks == null ? "" : Parts.fromBlocks(blocks.tree()));
    }

    private static ObjectNode outcome(String type) {
        return Json.object().put("type", type);
    }

    private void finish(ObjectNode outcome, @Nullable RawJson result) {
        finished = true;
        ObjectNode event = sendOfRun("RUN_FINISHED").set("outcome", outcome);
        if (result != null) {
            event.putPOJO("result", result);
        }
    }

    private void fail(String code, String message) {
        finished = true;
        send("RUN_ERROR").put("code", code).put("message", message);
    }

    private ObjectNode sendOfRun(String type) {
        return send(type).put("threadId", input.threadId()).put("runId", input.runId());
    }

    private ObjectNode send(String type) {
        ObjectNode event = Json.object().put("type", type);
        outbox.add(event);
        return event;
    }

    private void flush(Buffer frames) {
        outbox.forEach(event ->
                frames.appendString("data: ").appendBytes(Json.bytes(event)).appendString("\n\n"));
        outbox.clear();
    }
}
