package dev.roundtrip.loop.run;

import dev.roundtrip.limit.AgentSlots;
import dev.roundtrip.loop.Rules;
import dev.roundtrip.runtime.Scheduler;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What all runners of a replica share.
 *
 * @param rules by the agent's name; null if this replica does not have that agent
 */
record RunnerEnvironment(
        Scheduler scheduler,
        AgentSlots slots,
        Placement placement,
        long restoredAt,
        Function<String, @Nullable Rules> rules) {}
