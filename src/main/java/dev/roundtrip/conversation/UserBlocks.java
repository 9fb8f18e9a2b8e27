package dev.roundtrip.conversation;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.RawJson;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;

/** The blocks of a context's user messages, nested ones included, by the paths that the API's errors give them. */
public final class UserBlocks {
    /**
     * What a repair needs to know of one block.
     *
     * @param path such as {@code messages.2.content.0.content.1}
     * @param seen the model has replied since
     * @param own it is in the turn's message, and not yet seen: the turn would make no sense without it
     */
    public record UserBlock(String path, String type, boolean byUrl, boolean seen, boolean own) {
        public boolean isMedia() {
            return type.equals("image") || type.equals("document");
        }
    }

    /** The part at this index of the context begins at this block of this message. */
    private record Place(int part, int message, int firstBlock, JsonNode content) {
        void forEachBlock(BiConsumer<String, ObjectNode> visitor) {
            visit("messages." + message, firstBlock, content, visitor);
        }
    }

    private UserBlocks() {}

    public static List<UserBlock> of(Context context, String turn) {
        List<Part> parts = context.parts();
        int lastReply = lastReply(parts);
        var blocks = new ArrayList<UserBlock>();
        for (Place place : places(parts)) {
            Part part = parts.get(place.part());
            boolean seen = place.part() < lastReply;
            boolean own = !seen && part.isMessageOf(turn);
            place.forEachBlock((path, block) -> blocks.add(new UserBlock(
                    path, type(block), block.at("/source/type").asText().equals("url"), seen, own)));
        }
        return blocks;
    }

    /** Puts a note in the place of each named block, so that every other block keeps its path. */
    static Context without(Context context, List<String> paths) {
        Set<String> named = Set.copyOf(paths);
        var parts = new ArrayList<>(context.parts());
        int lastReply = lastReply(parts);
        boolean seen = false;
        boolean cited = false;
        for (Place place : places(parts)) {
            var gone = new ArrayList<ObjectNode>();
            place.forEachBlock((path, block) -> {
                if (named.contains(path)) {
                    gone.add(block);
                }
            });
            if (!gone.isEmpty()) {
                seen |= place.part() < lastReply;
                cited |= gone.stream().anyMatch(block -> block.findValue("citations") != null);
                gone.forEach(UserBlocks::replaceWithNote);
                parts.set(place.part(), parts.get(place.part()).with(RawJson.of(place.content())));
            }
        }
        Context edited = Context.of(parts);
        return !seen ? edited : (cited ? Citations.withoutReferences(edited) : edited).withoutThinking();
    }

    private static void replaceWithNote(ObjectNode block) {
        String type = type(block);
        if (type.equals("tool_result")) {
            block.put("content", "[This result is left out, because the API refused it.]");
        } else {
            block.removeAll()
                    .put("type", "text")
                    .put("text", "[This " + type + " is left out, because the API refused it.]");
        }
    }

    /** Counts messages as {@link Context#messages} makes them. */
    private static List<Place> places(List<Part> parts) {
        var places = new ArrayList<Place>();
        int message = 0;
        int blocks = 0;
        for (int i = 0; i < parts.size(); i++) {
            Part part = parts.get(i);
            if (!part.isReply()) {
                JsonNode content = part.content().tree();
                places.add(new Place(i, message, blocks, content));
                blocks += content.size();
            } else if (!part.content().equals(Blocks.NONE)) {
                message += blocks > 0 ? 2 : 1;
                blocks = 0;
            }
        }
        return places;
    }

    private static void visit(String parent, int first, JsonNode content, BiConsumer<String, ObjectNode> visitor) {
        for (int i = 0; i < content.size(); i++) {
            if (content.get(i) instanceof ObjectNode block) {
                String path = parent + ".content." + (first + i);
                visitor.accept(path, block);
                visit(
                        path,
                        0,
                        (block.path("source").isObject() ? block.path("source") : block).path("content"),
                        visitor);
            }
        }
    }

    private static int lastReply(List<Part> parts) {
        int index = parts.size() - 1;
        while (index >= 0 && !parts.get(index).isReply()) {
            index--;
        }
        return index;
    }

    private static String type(JsonNode block) {
        return block.path("type").asText();
    }
}
