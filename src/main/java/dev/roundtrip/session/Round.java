package dev.roundtrip.session;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The tool calls of one reply. There can be thousands, so a change to one looks at no other. */
final class Round {
    static final Round NONE = of(List.of());

    private final List<CallState> calls;
    private final Map<String, Integer> positions;
    private final BitSet finished = new BitSet();
    private final Set<String> unknownFingerprints = new HashSet<>();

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
        copy.unknownFingerprints.addAll(unknownFingerprints);
        return copy;
    }

    void update(String toolUseId, UnaryOperator<CallState> change) {
        int position = requireNonNull(positions.get(toolUseId), "an entry for a call that the reply did not make");
        CallState call = change.apply(calls.get(position));
        calls.set(position, call);
        finished.set(position, call.result() != null);
        if (call.isUnknown()) {
            unknownFingerprints.add(call.fingerprint());
        }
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

    /** Whether a call that asked for the same has ended with an unknown outcome. */
    boolean hasUnknownLike(CallState call) {
        return !unknownFingerprints.isEmpty() && unknownFingerprints.contains(call.fingerprint());
    }
}
