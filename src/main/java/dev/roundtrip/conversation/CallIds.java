package dev.roundtrip.conversation;

import dev.roundtrip.json.Digest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The id of every tool call of a session, whether or not the model still sees it, since answers and clients know a call
 * by its id alone. It is immutable, and adding to it copies nothing.
 */
public final class CallIds {
    public static final CallIds NONE = new CallIds("", null);

    private static final Pattern WELL_FORMED = Pattern.compile("[a-zA-Z0-9_-]+");

    private final String newest;
    private final @Nullable CallIds older;

    private CallIds(String newest, @Nullable CallIds older) {
        this.newest = newest;
        this.older = older;
    }

    public CallIds with(List<ToolCall> calls) {
        CallIds all = this;
        for (ToolCall call : calls) {
            all = new CallIds(call.id(), all);
        }
        return all;
    }

    /**
     * The reply, with a fresh id for each call whose own is malformed or in use. Some gateways number every reply's
     * calls from 0.
     *
     * @param seed unique to this reply
     */
    public Reply madeUniqueIn(Reply reply, String seed) {
        List<String> given = reply.calls().stream().map(ToolCall::id).toList();
        if (given.isEmpty()) {
            return reply;
        }
        Set<String> free = new HashSet<>(given);
        for (CallIds used = this; used != null; used = used.older) {
            free.remove(used.newest);
        }
        var ids = new ArrayList<String>();
        for (String id : given) {
            boolean usable = free.remove(id) && WELL_FORMED.matcher(id).matches();
            ids.add(
                    usable
                            ? id
                            : "toolu_" + Digest.of(List.of(seed, ids.size())).substring(0, 24));
        }
        return ids.equals(given) ? reply : renamed(reply, ids);
    }

    private static Reply renamed(Reply reply, List<String> ids) {
        Map<String, String> reasons = reply.unreadableInputs() == null ? Map.of() : reply.unreadableInputs();
        var unreadable = new HashMap<String, String>();
        List<ToolCall> calls = reply.calls();
        for (int i = 0; i < calls.size(); i++) {
            String reason = reasons.get(calls.get(i).id());
            // Of calls that share an id, the unreadable one was given an empty input.
            if (reason != null && calls.get(i).input().equals(ReplyContent.NO_INPUT)) {
                unreadable.put(ids.get(i), reason);
            }
        }
        return new Reply(
                reply.model(),
                reply.content().withCallIds(ids),
                reply.stopReason(),
                reply.stopDetails(),
                reply.usage(),
                reply.contextTokens(),
                reply.container(),
                unreadable.isEmpty() ? null : unreadable);
    }
}
