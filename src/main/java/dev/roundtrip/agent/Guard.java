package dev.roundtrip.agent;

import dev.roundtrip.json.Yaml;
import java.time.Duration;
import java.util.List;

/** A check that stands between the model and a tool. */
public sealed interface Guard {
    /** The place in the file that says what it reads. */
    Yaml at();

    List<Read> reads();

    /** Denies the call when the condition holds, or else asks for approval. */
    record Rule(Yaml at, Condition when, boolean denies, String reason) implements Guard {
        @Override
        public List<Read> reads() {
            return when.reads();
        }
    }

    /** A policy service decides. */
    record Remote(Yaml at, Endpoint endpoint, Duration timeout) implements Guard {
        @Override
        public List<Read> reads() {
            return endpoint.reads();
        }
    }
}
