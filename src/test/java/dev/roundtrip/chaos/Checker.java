package dev.roundtrip.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.chaos.Tally.Breach;
import dev.roundtrip.chaos.Tally.Figure;
import dev.roundtrip.testing.FakeTools;
import dev.roundtrip.testing.Sse.Event;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Judges a session by what its caller, its viewer, the model and the tools saw. It never looks into Redis. */
record Checker(Balancer balancer, Narrator model, FakeTools tools, Tally tally) {

    void check(Customer customer) {
        tally.check(Breach.BRICKED_SESSIONS, customer.session, () -> {
            checkTurns(customer);
            tally.check(Breach.STREAMS_WITH_GAPS_OR_DUPLICATES, customer.session, () -> checkStream(customer));
            // The model refuses a history that breaks any rule of the API.
            JsonNode further = customer.send(Narrator.MARKER + customer.session + "-last", false);
            if (further.path("status").asText().equals("waiting")) {
                further = customer.approve(further);
            }
            assertThat(further.path("status").asText()).as("%s", further).isEqualTo("completed");
        });
        customer.acknowledged.forEach((message, turn) -> checkTools(message, eventsOf(customer, turn)));
        tally.check(Breach.CALLS_PAST_A_HOLD, customer.session, () -> checkHolds(customer.viewed));
    }

    /** A charge is approved if, and only if, one with an unknown outcome came since the last approval. */
    private void checkHolds(List<Event> events) {
        boolean held = false;
        for (Event event : events) {
            boolean charge = event.data().path("name").asText().equals("charge");
            if (event.type().equals("tool.answered")) {
                assertThat(held).as("a hold before %s", event).isTrue();
                tally.count(Figure.HELD_CALLS_APPROVED);
                held = false;
            } else if (charge && event.type().equals("tool.started")) {
                assertThat(held).as("a hold at %s", event).isFalse();
            } else if (charge && event.data().path("outcome").asText().equals("unknown")) {
                held = true;
            }
        }
    }

    private void checkTurns(Customer customer) {
        Map<String, JsonNode> stored = new HashMap<>();
        balancer.send(api -> api.get("/v1/sessions/" + customer.session + "/turns"))
                .json()
                .path("turns")
                .forEach(turn -> stored.put(turn.path("id").asText(), turn));
        tally.check(
                Breach.DOUBLED_TURNS,
                customer.session,
                () -> assertThat(stored.keySet()).isSubsetOf(customer.acknowledged.values()));
        customer.acknowledged.forEach((message, id) -> {
            JsonNode turn = stored.get(id);
            String status = turn == null ? "missing" : turn.path("status").asText();
            boolean ended = Customer.ENDINGS.contains("turn." + status);
            tally.check(ended ? Breach.FAILED_TURNS : Breach.LOST_TURNS, message, () -> {
                assertThat(status).as("%s", turn).isEqualTo("completed");
                assertThat(turn.path("text").asText()).isIn(model.saidTo(message));
            });
        });
    }

    private void checkStream(Customer customer) {
        assertThat(customer.viewed).extracting(Event::id).doesNotHaveDuplicates();
        customer.acknowledged.forEach((message, turn) -> checkSpeech(eventsOf(customer, turn), model.saidTo(message)));
        var replay = new ArrayList<Event>();
        balancer.send(api -> api.with("Accept", "application/json").get("/v1/sessions/" + customer.session + "/events"))
                .expect(200)
                .path("events")
                .forEach(event -> replay.add(
                        new Event(event.path("id").asText(), event.path("event").asText(), event.path("data"))));
        assertThat(withoutDeltas(customer.viewed)).containsExactlyElementsOf(withoutDeltas(replay));
    }

    /** The deltas of a model call are all that the model said in it or, if it was discarded, the start of that. */
    private void checkSpeech(List<Event> turn, Set<String> said) {
        var heard = new StringBuilder();
        for (Event event : turn) {
            String text = heard.toString();
            switch (event.type()) {
                case "text.delta" -> heard.append(event.data().path("text").asText());
                case "model.started" -> assertThat(text).isEmpty();
                case "model.completed" -> {
                    assertThat(text)
                            .isEqualTo(event.data().at("/content/0/text").asText())
                            .isIn(said);
                    heard.setLength(0);
                }
                case "model.discarded" -> {
                    assertThat(said).as("%s", text).anyMatch(whole -> whole.startsWith(text));
                    if (event.data().path("reason").asText().equals("takeover")) {
                        tally.count(Figure.MODEL_CALLS_TAKEN_OVER);
                    }
                    heard.setLength(0);
                }
                default -> {}
            }
        }
        assertThat(turn).extracting(Event::type).startsWith("turn.accepted").containsOnlyOnce("turn.started");
    }

    private void checkTools(String message, List<Event> turn) {
        List<FakeTools.Call> lookups = tools.calls(Narrator.lookup(message));
        lookups.stream().skip(1).forEach(again -> tally.count(Figure.REPEATABLE_CALLS_SENT_AGAIN));
        tally.check(Breach.REPEATED_SIDE_EFFECTS, message, () -> {
            assertThat(tools.count(Narrator.charge(message))).as("charges").isLessThanOrEqualTo(1);
            assertThat(lookups.stream().map(FakeTools.Call::idempotencyKey).distinct())
                    .hasSizeLessThanOrEqualTo(1);
        });
        turn.stream()
                .filter(event -> event.type().equals("tool.completed"))
                .forEach(event ->
                        tally.check(Breach.WRONG_TOOL_RESULTS, message, () -> checkResult(message, event.data())));
    }

    private void checkResult(String message, JsonNode result) {
        String content = result.path("content").toString();
        boolean charge = result.path("name").asText().equals("charge");
        String call = charge ? Narrator.charge(message) : Narrator.lookup(message);
        if (charge && content.contains("outcome unknown")) {
            tally.count(Figure.OUTCOMES_UNKNOWN);
        } else {
            assertThat(content).contains("result of " + call);
            assertThat(tools.count(call)).isPositive();
        }
    }

    private static List<Event> eventsOf(Customer customer, String turn) {
        return customer.viewed.stream()
                .filter(event -> event.data().path("turn").asText().equals(turn))
                .toList();
    }

    /** The id of an event in the middle of a reply also says how much of that its viewer has had, which varies. */
    private static List<Event> withoutDeltas(List<Event> events) {
        return events.stream()
                .filter(event -> !event.type().endsWith(".delta"))
                .map(event -> new Event(event.id().replaceFirst("-\\d+", ""), event.type(), event.data()))
                .toList();
    }
}
