package dev.roundtrip.log;

import dev.roundtrip.conversation.ToolCall;
import dev.roundtrip.json.Digest;
import dev.roundtrip.json.Json;
import dev.roundtrip.log.Entry.ToolReported;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What follows from a session's calls with an unknown outcome. Each one holds back its tool until an approver either
 * approves a later call to that tool, or reports what really happened.
 */
public final class UnknownCalls {
    /** An unknown call that still holds back its tool, and the position in the log at which it became unknown. */
    public record Holding(UnknownCall unknown, int position) {}

    /** By tool, oldest first. */
    private final Map<String, List<Holding>> holding = new LinkedHashMap<>();
    /** By {@code tool_use_id}. */
    private final Map<String, UnknownCall> unreported = new HashMap<>();
    /** By {@code tool_use_id}, the digest of the report. */
    private final Map<String, String> reported = new HashMap<>();
    /** By {@link #fingerprint}, the key of the first such call, until one that is sent with it succeeds. */
    private final Map<String, String> firstKeys = new HashMap<>();
    /** Reports that have not yet found a place in the model's context. */
    private final List<ToolReported> untold = new ArrayList<>();

    UnknownCalls copy() {
        var copy = new UnknownCalls();
        holding.forEach((tool, calls) -> copy.holding.put(tool, new ArrayList<>(calls)));
        copy.unreported.putAll(unreported);
        copy.reported.putAll(reported);
        copy.firstKeys.putAll(firstKeys);
        copy.untold.addAll(untold);
        return copy;
    }

    void add(UnknownCall unknown, int position) {
        ToolCall call = unknown.call();
        holding.computeIfAbsent(call.name(), tool -> new ArrayList<>()).add(new Holding(unknown, position));
        unreported.put(call.id(), unknown);
        reported.remove(call.id());
        firstKeys.putIfAbsent(fingerprint(call), unknown.idempotencyKey());
    }

    /** For a fork, whose copied turns may have brought the call already. */
    void inherit(UnknownCall unknown, int position) {
        if (!unknown.equals(unreported.get(unknown.call().id()))) {
            add(unknown, position);
        }
    }

    void succeeded(CallState call) {
        if (!firstKeys.isEmpty()) {
            firstKeys.remove(fingerprint(call.call()), call.idempotencyKey());
        }
    }

    /** An approval covers only what was unknown when its question was put. */
    void approved(CallState call) {
        holding.getOrDefault(call.call().name(), new ArrayList<>())
                .removeIf(held -> held.position() < call.questionPosition());
    }

    void report(ToolReported report) {
        holding.getOrDefault(report.name(), new ArrayList<>())
                .removeIf(held -> held.unknown().call().id().equals(report.toolUseId()));
        unreported.remove(report.toolUseId());
        reported.put(report.toolUseId(), report.digest());
        untold.add(report);
    }

    List<ToolReported> takeUntold() {
        List<ToolReported> reports = List.copyOf(untold);
        untold.clear();
        return reports;
    }

    /** A call that repeats an unknown one keeps its key, so that the tool can tell that they are one. */
    String idempotencyKey(CallState call) {
        return firstKeys.isEmpty() ? call.key() : firstKeys.getOrDefault(fingerprint(call.call()), call.key());
    }

    public List<Holding> holding(String tool) {
        return Collections.unmodifiableList(holding.getOrDefault(tool, List.of()));
    }

    public List<UnknownCall> allHolding() {
        return holding.values().stream()
                .flatMap(List::stream)
                .map(Holding::unknown)
                .toList();
    }

    public @Nullable UnknownCall unreported(String toolUseId) {
        return unreported.get(toolUseId);
    }

    public @Nullable String reportDigest(String toolUseId) {
        return reported.get(toolUseId);
    }

    /** A report on a call to this tool that the model has not been given. */
    public @Nullable ToolReported untold(String tool) {
        for (ToolReported report : untold) {
            if (report.name().equals(tool)) {
                return report;
            }
        }
        return null;
    }

    /** Equal for calls that ask the same tool for the same thing. */
    private static String fingerprint(ToolCall call) {
        return Digest.of(List.of(call.name(), Json.canonical(call.input().tree())));
    }
}
