package dev.roundtrip.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Where requests go.
 *
 * @param secrets values in the URL and headers that a result must not echo
 */
public record Endpoint(String method, Template url, Map<String, Template> headers, List<String> secrets) {
    /** Whether the URL or a header has a place for this field of the input. */
    public boolean carries(String field) {
        return inputSlots().anyMatch(slot -> slot.path().get(0).equals(field));
    }

    /** What the URL and headers take from the input. */
    List<Read> reads() {
        return inputSlots()
                .map(slot -> new Read(
                        "input", slot.path().stream().map(Read.PathStep::field).toList(), null))
                .toList();
    }

    private Stream<Template.Slot> inputSlots() {
        return Stream.concat(Stream.of(url), headers.values().stream())
                .flatMap(Template::slots)
                .filter(slot -> slot.scope().equals("input"));
    }

    /** The names in the URL's own query. */
    public List<String> queryNames() {
        return Stream.of(url.join(slot -> "").split("\\?", 2))
                .skip(1)
                .flatMap(query -> Stream.of(query.split("&")))
                .map(pair -> URLDecoder.decode(pair.split("=", 2)[0], UTF_8))
                .toList();
    }

    /** Leaves the secrets out. */
    @Override
    public String toString() {
        return method + " endpoint";
    }
}
