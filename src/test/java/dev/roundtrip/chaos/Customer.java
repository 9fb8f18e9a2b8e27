package dev.roundtrip.chaos;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.chaos.Tally.Breach;
import dev.roundtrip.chaos.Tally.Figure;
import dev.roundtrip.testing.Api;
import dev.roundtrip.testing.Sse;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;

/** One session: a caller that sends its turns, a viewer that keeps changing replica, and all that the two saw. */
final class Customer {
    static final int TURNS = 5;
    static final Set<String> ENDINGS = Set.of("turn.completed", "turn.incomplete", "turn.cancelled", "turn.failed");

    final String session = Api.freshId();

    /** For each message, in order, the id of the turn with which it was acknowledged. */
    final Map<String, String> acknowledged = new LinkedHashMap<>();

    final List<Sse.Event> viewed = new ArrayList<>();

    private final Balancer balancer;
    private final Tally tally;

    Customer(Balancer balancer, Tally tally) {
        this.balancer = balancer;
        this.tally = tally;
    }

    void visit(Executor threads) {
        tally.count(Figure.SESSIONS);
        tally.check(Breach.BRICKED_SESSIONS, session, () -> {
            order();
            var viewer = CompletableFuture.runAsync(
                    () -> tally.check(Breach.STREAMS_WITH_GAPS_OR_DUPLICATES, session, this::watch), threads);
            while (acknowledged.size() < TURNS) {
                order();
            }
            viewer.join();
        });
    }

    /** Some turns are waited for; the others leave the next to queue behind them. */
    private void order() {
        String message = Narrator.MARKER + session + "-" + acknowledged.size();
        boolean async = acknowledged.isEmpty() || ThreadLocalRandom.current().nextInt(3) == 0;
        acknowledged.put(message, send(message, async).path("id").asText());
        tally.count(Figure.TURNS);
    }

    JsonNode send(String message, boolean async) {
        Api.Reply reply = balancer.send(api ->
                (async ? api.async() : api).with("Idempotency-Key", message).turn(session, "worker", message));
        return reply.status() == 502 ? reply.json().path("turn") : reply.expect(reply.status() == 202 ? 202 : 200);
    }

    /** A charge waits for a person once an earlier one has an unknown outcome. Gives the turn as it then stands. */
    JsonNode approve(JsonNode waiting) {
        String answer = "{\"tool_use_id\":%s,\"approve\":true}".formatted(waiting.at("/pending/0/tool_use_id"));
        return balancer.send(api -> api.answer(waiting, answer)).json();
    }

    private void watch() {
        while (!hasSeenAll()) {
            balancer.persist(api -> {
                int before = viewed.size();
                watchBriefly(api);
                return viewed.size() != before ? viewed : null;
            });
        }
    }

    private void watchBriefly(Api api) {
        String last = viewed.isEmpty() ? "" : viewed.get(viewed.size() - 1).id();
        try (Sse stream = api.with("Last-Event-ID", last).stream("/v1/sessions/" + session + "/events")) {
            if (!last.isEmpty()) {
                tally.count(Figure.STREAMS_RESUMED);
            }
            if (last.contains("-")) {
                tally.count(Figure.STREAMS_RESUMED_MID_REPLY);
            }
            for (int left = ThreadLocalRandom.current().nextInt(1, 30); left > 0 && !hasSeenAll(); left--) {
                Sse.Event event = stream.next();
                if (event == null) {
                    return;
                }
                viewed.add(event);
                if (event.type().equals("turn.waiting")) {
                    approve(event.data());
                }
            }
        } catch (AssertionError refused) {
            if (refused.getMessage().contains("invalid_event_id") && tally.get(Figure.REDIS_MASTERS_KILLED) > 0) {
                // A failover can lose events that no promise rests on.
                tally.count(Figure.STREAMS_STARTED_OVER);
                viewed.clear();
            } else if (!refused.getMessage().contains("store_unavailable")) {
                throw refused;
            }
        }
    }

    private boolean hasSeenAll() {
        return viewed.stream().filter(event -> ENDINGS.contains(event.type())).count() >= TURNS;
    }
}
