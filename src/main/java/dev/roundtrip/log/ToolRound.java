package dev.roundtrip.log;

import static java.util.Objects.requireNonNull;

import dev.roundtrip.conversation.Blocks;
import dev.roundtrip.conversation.Reply;
import dev.roundtrip.conversation.ToolCall;
import dev.roundtrip.json.RawJson;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The tool calls of one reply, whose results are joined here. There can be thousands, so a change to one looks at no other. */
public final class ToolRound {
    public static final ToolRound NONE = new ToolRound(List.of(), Map.of());

    private final List<CallState> calls;
    private final Map<String, Integer> positions;
    private final BitSet finished = new BitSet();

    private ToolRound(List<CallState> calls, Map<String, Integer> positions) {
        this.calls = new ArrayList<>(calls);
        this.positions = positions;
    }

    /** The calls are numbered on from those that the turn has made before. No stored reply has one id twice. */
    public static ToolRound of(Reply reply, String turn, int callsBefore) {
        Map<String, String> defects = reply.unreadableInputs() == null ? Map.of() : reply.unreadableInputs();
        var calls = new ArrayList<CallState>();
        var positions = new HashMap<String, Integer>();
        for (ToolCall call : reply.calls()) {
            positions.put(call.id(), calls.size());
            calls.add(CallState.requested(call, turn + "-" + (callsBefore + calls.size() + 1), defects.get(call.id())));
        }
        return new ToolRound(calls, positions);
    }

    ToolRound copy() {
        if (calls.isEmpty()) {
            return this;
        }
        var copy = new ToolRound(calls, positions);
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

    public CallState complete(Entry.ToolCompleted result) {
        return update(result.toolUseId(), call -> call.on(result));
    }

    /** The blocks of the one {@code tool_result} message, in the reply's order. There are none until every call has its result. */
    public List<Blocks.ResultBlock> joined() {
        return finished.nextClearBit(0) < calls.size()
                ? List.of()
                : calls.stream().map(ToolRound::block).toList();
    }

    private static Blocks.ResultBlock block(CallState call) {
        Entry.ToolCompleted result = requireNonNull(call.result());
        String note = result.approverNote();
        RawJson content = note == null
                ? result.content()
                : Blocks.withText(result.content(), "[The approver's note: " + note + "]");
        return Blocks.ResultBlock.of(call.call(), content, result.isError());
    }
}
