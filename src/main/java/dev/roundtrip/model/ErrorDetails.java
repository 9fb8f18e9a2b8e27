package dev.roundtrip.model;

import java.util.List;

/**
 * What an error says to programs rather than to people.
 *
 * @param code the API's {@code error_code}, or a gateway's code; empty if there is none
 * @param paths the blocks of the request that are at fault, such as {@code messages.0.content.1}
 */
public record ErrorDetails(String code, List<String> paths) {
    public static final ErrorDetails NONE = new ErrorDetails("", List.of());
}
