package dev.roundtrip.conversation;

import dev.roundtrip.conversation.Message.Role;
import dev.roundtrip.conversation.Part.PartKind;
import dev.roundtrip.json.RawJson;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The {@code messages} of the next model call. It is immutable, and adding to it copies nothing. */
public final class Context {
    public static final Context EMPTY = new Context(null);

    private record Link(Part part, @Nullable Link before, long bytes) {}

    private final @Nullable Link last;

    private Context(@Nullable Link last) {
        this.last = last;
    }

    static Context of(List<Part> parts) {
        Context context = EMPTY;
        for (Part part : parts) {
            context = context.plus(part);
        }
        return context;
    }

    public Context withUserMessage(int origin, String turn, RawJson content) {
        return plus(new Part(PartKind.USER, origin, turn, content, List.of(), Set.of()));
    }

    /** Tells the model what is wrong with its answer. */
    public Context withFeedback(int origin, String turn, String text) {
        return withoutOpenServerCalls(turn)
                .plus(new Part(PartKind.NOTE, origin, turn, Blocks.text(text), List.of(), Set.of()));
    }

    /**
     * Adds an approver's report. The approver's own words are a separate part, so that a repair can drop them and keep
     * the finding.
     */
    public Context withReport(String finding, String words) {
        return withNote("", "[" + finding + "]")
                .withUserMessage(-1, "", Blocks.text("[The approver's report: " + words + "]"));
    }

    /** While a server tool call is open, the API takes nothing but results. */
    public boolean takesText() {
        return openServerCalls().isEmpty();
    }

    Context withNote(String turn, String text) {
        return plus(Part.note(turn, text));
    }

    public Context withReply(int origin, String turn, Reply reply) {
        List<ToolCall> calls = reply.calls();
        RawJson replay = reply.content().replay(!calls.isEmpty(), reply.paused());
        return plus(new Part(
                PartKind.ASSISTANT, origin, turn, replay, calls, reply.content().openServerCalls(openServerCalls())));
    }

    /** Answers the last reply's calls, all in one message. */
    public Context withResults(int origin, String turn, List<Blocks.ResultBlock> results) {
        List<ToolCall> calls = last == null ? List.of() : last.part().calls();
        return plus(new Part(PartKind.RESULTS, origin, turn, RawJson.of(results), calls, openServerCalls()));
    }

    public Context withImported(int origin, Message message) {
        if (message.role() == Role.ASSISTANT) {
            List<ToolCall> calls = new ReplyContent(message.content()).calls();
            // Not every platform takes a history that the assistant begins.
            Context before = last == null ? withNote("", "[The conversation begins.]") : this;
            return before.plus(new Part(PartKind.ASSISTANT, origin, "", message.content(), calls, Set.of()));
        }
        List<ToolCall> answered = lastCalls();
        return plus(new Part(
                answered.isEmpty() ? PartKind.USER : PartKind.RESULTS,
                origin,
                "",
                message.content(),
                answered,
                Set.of()));
    }

    /** Thinking is bound to all that came before it, so any change to that must drop it. */
    public Context withoutThinking() {
        return of(parts().stream().map(Part::withoutThinking).toList());
    }

    /** Takes a turn out, with whatever else the model has not replied to. A note of the tools that ran stays. */
    public Context withoutTurn(String turn) {
        List<Part> parts = parts();
        var others = parts.stream().filter(part -> !part.turn().equals(turn)).toList();
        return Repair.UNANSWERED
                .apply(of(others), turn)
                .withNoteOfTools(
                        turn,
                        parts.stream().filter(part -> part.turn().equals(turn)).toList());
    }

    /** Takes out a user message that the model never replied to. */
    public Context withoutUnanswered(String turn) {
        return last != null
                        && last.part().kind() == PartKind.USER
                        && last.part().turn().equals(turn)
                ? new Context(last.before())
                : this;
    }

    /** Goes back to before any open server tool call: the API takes no new user message while there is one. */
    public Context withoutOpenServerCalls(String turn) {
        if (openServerCalls().isEmpty()) {
            return this;
        }
        List<Part> parts = parts();
        int end = parts.size();
        while (end > 0 && !parts.get(end - 1).openServerCalls().isEmpty()) {
            end--;
        }
        return of(parts.subList(0, end)).withNoteOfTools(turn, parts.subList(end, parts.size()));
    }

    /** Neighbouring user parts are joined, and a reply with nothing to replay is left out. */
    public List<Message> messages() {
        var messages = new ArrayList<Message>();
        var unanswered = new ArrayList<RawJson>();
        for (Part part : parts()) {
            if (part.content().equals(Blocks.NONE)) {
                continue;
            }
            if (part.isReply()) {
                moveAsOneMessage(unanswered, messages);
                messages.add(new Message(Role.ASSISTANT, part.content()));
            } else {
                unanswered.add(part.content());
            }
        }
        moveAsOneMessage(unanswered, messages);
        return messages;
    }

    private static void moveAsOneMessage(List<RawJson> userParts, List<Message> messages) {
        if (!userParts.isEmpty()) {
            messages.add(new Message(Role.USER, Blocks.join(userParts)));
            userParts.clear();
        }
    }

    /** The calls that the context ends with, which have no results yet. */
    public List<ToolCall> lastCalls() {
        return last == null || !last.part().isReply() ? List.of() : last.part().calls();
    }

    /** The positions in the log of the entries whose content is still here. */
    public Set<Integer> origins() {
        return parts().stream()
                .filter(part -> !part.content().equals(Blocks.NONE))
                .map(Part::origin)
                .collect(Collectors.toSet());
    }

    public long bytes() {
        return last == null ? 0 : last.bytes();
    }

    List<Part> parts() {
        var parts = new ArrayList<Part>();
        for (Link link = last; link != null; link = link.before()) {
            parts.add(link.part());
        }
        Collections.reverse(parts);
        return parts;
    }

    private Context plus(Part part) {
        return new Context(new Link(part, last, bytes() + part.content().size()));
    }

    private Set<String> openServerCalls() {
        return last == null ? Set.of() : last.part().openServerCalls();
    }

    /** The model must not repeat a side effect just because the record of it has left its view. */
    private Context withNoteOfTools(String turn, List<Part> dropped) {
        String tools = dropped.stream()
                .filter(part -> part.kind() == PartKind.RESULTS)
                .flatMap(part -> part.calls().stream())
                .map(ToolCall::name)
                .collect(Collectors.joining(", "));
        return tools.isEmpty()
                ? this
                : withNote(
                        turn,
                        "[Part of this conversation was removed here. In it these tools were called, and may have"
                                + " taken effect: " + tools + ".]");
    }
}
