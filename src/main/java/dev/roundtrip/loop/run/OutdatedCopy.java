package dev.roundtrip.loop.run;

/** A decision was based on a copy of the session that is, or may be, behind. It is made again after a read. */
final class OutdatedCopy extends RuntimeException {
    private static final long serialVersionUID = 1;

    OutdatedCopy() {
        super(null, null, false, false);
    }
}
