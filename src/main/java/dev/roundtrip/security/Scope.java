package dev.roundtrip.security;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** What a key or token may do. */
public enum Scope {
    READ,
    CHAT,
    APPROVE;

    private final String label = name().toLowerCase(Locale.ROOT);

    static Optional<Scope> named(String name) {
        return Arrays.stream(values())
                .filter(scope -> scope.label().equals(name))
                .findAny();
    }

    String label() {
        return label;
    }
}
