package dev.roundtrip.loop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.conversation.Prompt;
import dev.roundtrip.json.Json;
import dev.roundtrip.log.Entry;
import dev.roundtrip.log.LeaseAction;
import dev.roundtrip.log.SessionKey;
import dev.roundtrip.log.SessionState;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AbandonTest {
    @Test
    void aSessionWhoseAgentIsGoneKeepsTheRetentionThatItBeganWith() {
        assertThat(abandoned(500, 1200).leaseAction()).isEqualTo(new LeaseAction.Release(300));
        assertThat(abandoned(500, 1200).expired()).isFalse();
        assertThat(abandoned(500, 1500).expired()).isTrue();
        assertThat(abandoned(0, 1500).expired()).isFalse();
    }

    private static Decision abandoned(long retention, long now) {
        var state = new SessionState(new SessionKey("shop", "chat"));
        state.apply(new Entry.SessionCreated(1000, "gone", Json.object(), Prompt.of(null, null), retention));
        var decision = new Decision(state, Map.of(), now, 0);
        Machine.withoutAgent(decision);
        return decision;
    }
}
