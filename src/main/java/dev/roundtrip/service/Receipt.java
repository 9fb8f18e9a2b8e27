package dev.roundtrip.service;

/**
 * Confirms that a change to a turn is stored.
 *
 * @param position where in the log the events begin that follow from the change
 * @param afterTheEnd the change was a report on a turn that had already ended, so that ending is not its result
 */
public record Receipt(String turn, int position, boolean afterTheEnd) {
    Receipt(String turn, int position) {
        this(turn, position, false);
    }
}
