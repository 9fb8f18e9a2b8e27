package dev.roundtrip.transcript.check;

/** A broken rule. The path counts from 0, as in {@code messages[2].content[0]}; the detail says the fix. */
public record Violation(String rule, String path, String detail) {}
