package dev.roundtrip.service;

/**
 * A change is stored. The events of the turn that follow from it begin at this position of the log.
 *
 * @param afterTheEnd it was a report on a turn that had ended, so the way that turn ended is not its result
 */
public record Receipt(String turn, int position, boolean afterTheEnd) {
    Receipt(String turn, int position) {
        this(turn, position, false);
    }
}
