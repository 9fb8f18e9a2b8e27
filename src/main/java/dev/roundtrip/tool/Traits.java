package dev.roundtrip.tool;

/**
 * How the loop must treat calls to a tool.
 *
 * @param repeatable a call may be sent again unasked, even if it may have taken effect
 * @param serial calls in one reply run one after another
 * @param client the caller runs it
 * @param async it may accept a call and post the result later
 * @param deniesAfterUnknown nobody approves its calls, so one that might repeat an effect is denied
 */
public record Traits(boolean repeatable, boolean serial, boolean client, boolean async, boolean deniesAfterUnknown) {
    /** The careful choice for a tool that is not known. */
    public static final Traits UNKNOWN = new Traits(false, true, false, false, false);
}
