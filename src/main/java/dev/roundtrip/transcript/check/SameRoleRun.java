package dev.roundtrip.transcript.check;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;

/** Neighbouring messages of one role, which the API reads as a single message. */
record SameRoleRun(boolean assistant, int firstMessage, List<Block> blocks) {
    /** The runs of a history, in which user and assistant alternate. Messages of any other role are left out. */
    static List<SameRoleRun> of(JsonNode messages) {
        var runs = new ArrayList<SameRoleRun>();
        for (int i = 0; i < messages.size(); i++) {
            String role = role(messages, i);
            boolean assistant = role.equals("assistant");
            if (assistant || role.equals("user")) {
                if (runs.isEmpty() || runs.get(runs.size() - 1).assistant != assistant) {
                    runs.add(new SameRoleRun(assistant, i, new ArrayList<>()));
                }
                runs.get(runs.size() - 1).blocks.addAll(Block.of(messages, i));
            }
        }
        return runs;
    }

    static String role(JsonNode messages, int message) {
        return messages.path(message).path("role").asText();
    }
}
