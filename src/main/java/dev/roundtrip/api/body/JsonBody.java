package dev.roundtrip.api.body;

/**
 * Marks a record that a resource takes as its request body. A component is required unless it is {@code @Nullable},
 * and a JSON null counts as absent. The record's constructor may do costly checks: for a large body it runs off the
 * event loop.
 */
public interface JsonBody {}
