package dev.roundtrip.store;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.roundtrip.conversation.Delta;
import dev.roundtrip.log.SessionKey;
import java.util.List;

/**
 * A pub/sub message from one replica to another. Signals only lower latency: polling finds anything that a lost one
 * would have said.
 */
@JsonIgnoreProperties(ignoreUnknown = true)
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
    @JsonSubTypes.Type(value = Signal.Changed.class, name = "changed"),
    @JsonSubTypes.Type(value = Signal.TextWanted.class, name = "wanted"),
    @JsonSubTypes.Type(value = Signal.TextStreamed.class, name = "said"),
    @JsonSubTypes.Type(value = Signal.Due.class, name = "due"),
    @JsonSubTypes.Type(value = Signal.FleetChanged.class, name = "fleet")
})
public sealed interface Signal {
    /** The session's log has grown, or is gone. */
    record Changed(String session) implements Signal {}

    /** The replica has viewers for this model call, and knows its text up to the offset. */
    record TextWanted(String session, String replica, int call, int offset) implements Signal {}

    /** The next pieces of a reply that is streaming, from the offset on. */
    record TextStreamed(String session, String replica, int call, int offset, List<Delta> deltas) implements Signal {}

    /** The session has been handed back, and is the receiver's to claim. */
    record Due(SessionKey session) implements Signal {}

    record FleetChanged(String replica) implements Signal {}
}
