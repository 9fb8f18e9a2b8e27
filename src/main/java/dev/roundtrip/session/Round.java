package dev.roundtrip.session;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The tool calls of one reply. There can be thousands, so a change to one looks at no other. */
final class Round {
    static final Round NONE = of(List.of());

    private final List<CallState> calls;
    private final Map<String, Integer> positions;
    private final BitSet finished = new BitSet();

    private Round(List<CallState> calls, Map<String, Integer> positions) {
        this.calls = new ArrayList<>(calls);
        this.positions = positions;
    }

    /** The ids differ: a reply that repeats one is never stored. */
    static Round of(List<CallState> calls) {
        var positions = new HashMap<String, Integer>();
        calls.forEach(call -> positions.put(call.call().id(), positions.size()));
        return new Round(calls, positions);
    }

    Round copy() {
        if (calls.isEmpty()) {
            return this;
        }
        var copy = new Round(calls, positions);
        copy.finished.or(finished);

        return copy;
    }

    /** Gives the call as it stands after the change. */
    CallState update(String toolUseId, UnaryOperator<CallState> change) {
        int position = requireNonNull(positions.get(toolUseId), "an entry for a call that the reply did not make");
        CallState call = change.apply(calls.get(position));
        calls.set(position, call);
        finished.set(position, call.result() != null);
        return call;
    }

    /** In the reply's order. The list shows later changes. */
    List<CallState> calls() {
        return Collections.unmodifiableList(calls);
    }

    @Nullable
    CallState call(String toolUseId) {
        Integer position = positions.get(toolUseId);
        return position == null ? null : calls.get(position);
    }

    boolean isComplete() {
        return finished.nextClearBit(0) == calls.size();
    }
}
