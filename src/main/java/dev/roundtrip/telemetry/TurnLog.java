package dev.roundtrip.telemetry;

import dev.roundtrip.agent.Escape;
import dev.roundtrip.log.Ending;
import dev.roundtrip.log.SessionState;
import dev.roundtrip.model.ModelOutcome;
import java.util.LinkedHashMap;
import java.util.logging.Logger;
import org.jboss.logmanager.ExtLogRecord;
import org.jboss.logmanager.Level;
import org.jspecify.annotations.Nullable;

/** Log lines about turns. They hold ids and codes, and never an error's detail, which may quote a message. */
final class TurnLog {
    private static final Logger LOG = Logger.getLogger("dev.roundtrip.turns");

    private TurnLog() {}

    static void ended(SessionState state, String turn, Ending ending) {
        if (ending.error() != null) {
            write(
                    Level.WARN,
                    "Turn failed: " + ending.error().code(),
                    state,
                    turn,
                    ending.error().requestId());
        } else if (LOG.isLoggable(Level.DEBUG)) {
            write(Level.DEBUG, "Turn ended: " + ending.status().word(), state, turn, null);
        }
    }

    static void takenOver(SessionState state, String turn) {
        write(Level.WARN, "Turn taken over", state, turn, null);
    }

    static void modelFailed(SessionState state, String turn, ModelOutcome.Failed failure) {
        write(Level.INFO, "Model call failed: " + failure.code(), state, turn, failure.requestId());
    }

    /** The ids are in the text for the plain format, and in the MDC for JSON. */
    private static void write(Level level, String what, SessionState state, String turn, @Nullable String requestId) {
        var ids = new LinkedHashMap<String, String>();
        ids.put("agent", state.created().agent());
        ids.put("tenant", state.key().tenant());
        ids.put("session", state.key().id());
        ids.put("turn", turn);
        if (requestId != null) {
            ids.put("request_id", requestId);
        }
        String text = Escape.printable(what + " " + ids);
        var line = new ExtLogRecord(level, text, ExtLogRecord.FormatStyle.NO_FORMAT, TurnLog.class.getName());
        // The ids are put on the log record itself, since Quarkus keeps an MDC only for the context of a request.
        line.setMdc(ids);
        LOG.log(line);
    }
}
