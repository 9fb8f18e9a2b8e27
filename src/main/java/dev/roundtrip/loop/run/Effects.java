package dev.roundtrip.loop.run;

import dev.roundtrip.loop.Decision;
import dev.roundtrip.loop.Effect;
import dev.roundtrip.loop.Input;
import io.smallrye.mutiny.Uni;
import java.util.function.Consumer;

/** Carries out effects: the model, guards and tools in the service, and stand-ins for them in the simulation. */
interface Effects {
    /**
     * Sends nothing until it is subscribed, and stops when it is cancelled. It may complete on any thread.
     *
     * @param decision the one that asked for the effect
     * @param progress takes what is known before the result
     */
    Uni<Input.Result> run(Effect effect, Decision decision, Consumer<Input.Result> progress);
}
