package dev.roundtrip.loop;

import dev.roundtrip.agent.Agent;
import dev.roundtrip.agent.Limits;
import dev.roundtrip.conversation.Usage;
import dev.roundtrip.log.TurnState;
import dev.roundtrip.tool.Traits;
import java.math.BigDecimal;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The settings that decisions follow. They are always the current ones, whenever the session began. */
public record Rules(Agent agent, Function<String, Traits> traits, int modelRetries) {
    Limits limits() {
        return agent.limits();
    }

    long deadline(TurnState turn) {
        return turn.runningSince() + limits().duration().toMillis();
    }

    long waitDeadline(TurnState turn) {
        return turn.waitingSince() + limits().waiting().toMillis();
    }

    /** The stop reason of the limit that forbids a further model call, if one does. */
    @Nullable
    String exhausted(TurnState turn) {
        if (turn.modelCalls() >= limits().modelCalls()) {
            return "limit_model_calls";
        }
        if (turn.spend().usage().total() >= limits().tokens()) {
            return "limit_tokens";
        }
        return turn.failedRounds() >= limits().toolFailures() ? "limit_tool_failures" : null;
    }

    @Nullable
    BigDecimal costOf(Usage usage) {
        return agent.prices() == null ? null : agent.prices().costOf(usage);
    }
}
