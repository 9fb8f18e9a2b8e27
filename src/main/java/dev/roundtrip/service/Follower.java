package dev.roundtrip.service;

import dev.roundtrip.stream.EventId;
import io.smallrye.mutiny.Uni;
import java.util.function.Function;

/**
 * How a caller follows a turn once its change to that turn is stored.
 *
 * @param resumed the last event that the caller has seen, or {@link EventId#START}
 * @param follow makes the caller's reply; the session stays open until its {@code Uni} has completed
 */
public record Follower<T>(EventId resumed, Function<TurnHandle, Uni<T>> follow) {}
