package dev.roundtrip.tool.openapi;

import dev.roundtrip.agent.Escape;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The path of an operation, with a {@code {name}} for each value in it.
 *
 * @param query {@code name=value} pairs: OpenAPI has no query in a path, but documents write one there
 */
record PathTemplate(String path, List<String> query) {
    private static final Pattern PLACE = Pattern.compile("\\{([^{}]+)}");
    private static final Pattern PLACE_OR_UNSAFE =
            Pattern.compile(PLACE + "|%(?!\\p{XDigit}{2})|[^\\w.~!$&'()*+,;=:@/?%-]");

    /** What only repeats the operation's query parameters, as {@code ?a={a}} and {@code {?a,b}} do, is left out. */
    static PathTemplate of(String written, Set<String> queryParameters) {
        String[] parts = written.replaceAll("\\{[?&][^{}]*}", "").split("\\?", 2);
        List<String> query = Stream.of(parts)
                .skip(1)
                .flatMap(pairs -> Stream.of(pairs.split("&")))
                .filter(pair -> !pair.isEmpty() && placesIn(pair).noneMatch(queryParameters::contains))
                .map(pair -> pair.contains("=") ? pair : pair + "=")
                .toList();
        var template = new PathTemplate(parts[0], query);
        if (!written.startsWith("/") || template.queryNames().anyMatch(name -> name.contains("{"))) {
            throw new IllegalArgumentException(
                    "its path " + written + " does not start with /, or has a value as a name in its query");
        }
        return template;
    }

    Stream<String> places() {
        return Stream.concat(Stream.of(path), query.stream())
                .flatMap(PathTemplate::placesIn)
                .distinct();
    }

    Stream<String> queryNames() {
        return query.stream().map(pair -> pair.substring(0, pair.indexOf('=')));
    }

    /** Fills the path or one pair with escaped values, and escapes what a URL cannot hold around them. */
    static String fill(String part, UnaryOperator<String> valueByName) {
        return PLACE_OR_UNSAFE
                .matcher(part)
                .replaceAll(found -> Matcher.quoteReplacement(
                        found.group(1) == null
                                ? Escape.QUERY.apply("the path", found.group())
                                : valueByName.apply(found.group(1))));
    }

    private static Stream<String> placesIn(String part) {
        return PLACE.matcher(part).results().map(found -> found.group(1));
    }
}
