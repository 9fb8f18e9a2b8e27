package dev.roundtrip.model;

import java.io.IOException;

/** A response with the status 200 holds an error in place of a reply. */
final class NoReply extends IOException {
    private static final long serialVersionUID = 1;

    private final transient ApiError error;

    NoReply(ApiError error) {
        super(error.code());
        this.error = error;
    }

    ApiError error() {
        return error;
    }
}
