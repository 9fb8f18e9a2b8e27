package dev.roundtrip.agent;

import dev.roundtrip.json.Spelling;
import dev.roundtrip.json.Yaml;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads URLs and headers. No error shows what a variable expands to.
 *
 * @param vars the vars that the agent declares
 * @param inputs the fields of the input that a template may name; null for any
 */
record EndpointReader(
        Environment environment,
        List<String> vars,
        @Nullable Collection<String> inputs) {
    private static final Pattern PLACE = Pattern.compile(Environment.VARIABLE + "|\\{(\\w+)((?:\\.[\\w-]+)+)}|\\$\\{");
    private static final Pattern IN_BRACES = Pattern.compile("\\{\\s*(\\w+)[^{}]*}");
    private static final List<String> SCOPES = List.of("input", "vars", "credentials");
    private static final Pattern ORIGIN = Pattern.compile("(?i)https?://[^/?#]+[/?]");
    private static final Pattern HEADER_NAME = Pattern.compile("[\\w!#$%&'*+.^`|~-]+");
    private static final Pattern SECRET_HEADER = Pattern.compile("(?i)auth|key|token|secret|cookie|password");
    private static final Set<String> FRAMING_HEADERS = Set.of("content-length", "transfer-encoding", "connection");
    private static final List<String> METHODS = List.of("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE");

    EndpointReader over(@Nullable Collection<String> fields) {
        return new EndpointReader(environment, vars, fields);
    }

    /** From the keys {@code method}, {@code url} and {@code headers}. */
    Endpoint read(Yaml yaml) {
        return endpoint(
                yaml.get("method").or("POST", EndpointReader::method),
                url(yaml.get("url")),
                headers(yaml.get("headers")));
    }

    static Endpoint endpoint(String method, Template url, Map<String, Template> headers) {
        var secrets = new ArrayList<>(url.secrets());
        headers.forEach((name, value) -> {
            secrets.addAll(value.secrets());
            if (SECRET_HEADER.matcher(name).find() && value.slots().findAny().isEmpty()) {
                secrets.add(value.constant().substring(value.constant().lastIndexOf(' ') + 1));
            }
        });
        return new Endpoint(method, url, headers, List.copyOf(secrets));
    }

    Map<String, Template> headers(Yaml yaml) {
        var headers = new TreeMap<String, Template>(String.CASE_INSENSITIVE_ORDER);
        yaml.fields().forEach((name, value) -> {
            if (!HEADER_NAME.matcher(name).matches() || FRAMING_HEADERS.contains(name.toLowerCase(Locale.ROOT))) {
                throw value.error("is not a header that can be set");
            }
            Template template = template(value, Escape.HEADER);
            String sample = template.join(slot -> "x");
            if (!sample.equals(Escape.printable(sample))) {
                throw value.error("must be printable ASCII on one line, once its variables are expanded");
            }
            if (headers.put(name, template) != null) {
                throw value.error("this header is given twice");
            }
        });
        return headers;
    }

    private static String method(Yaml yaml) {
        String method = yaml.text().toUpperCase(Locale.ROOT);
        if (!METHODS.contains(method)) {
            throw yaml.error("unknown method; " + Spelling.hint(method, METHODS));
        }
        return method;
    }

    private Template url(Yaml yaml) {
        Template url = template(yaml, Escape.PATH);
        try {
            var sample = new URI(url.join(slot -> "x"));
            if (!ORIGIN.matcher(sample + "/").lookingAt()) {
                throw yaml.error("must start with http:// or https:// and a host");
            }
            if (sample.parseServerAuthority().getPort() > 65_535) {
                throw yaml.error("has a port over 65535");
            }
            if (sample.getRawUserInfo() != null || sample.getRawFragment() != null) {
                throw yaml.error("cannot hold a #fragment or a user name; put a password in an Authorization header");
            }
        } catch (URISyntaxException e) {
            throw yaml.error(
                    "is not a URL (" + e.getReason() + "); a value is written {input.x}, {vars.x} or {credentials.x}");
        }
        return url;
    }

    /** With {@link Escape#PATH} the text is a URL, and a value is escaped for the part that it stands in. */
    Template template(Yaml yaml, Escape escape) {
        if (yaml.json().isObject()) {
            throw yaml.error("must be text; quote a value that starts with {");
        }
        String source = yaml.text().strip();
        refuseMisspeltPlaces(yaml, source);
        var parts = new ArrayList<Template.Segment>();
        var secrets = new ArrayList<String>();
        var literals = new StringBuilder();
        int end = 0;
        for (Matcher place = PLACE.matcher(source); place.find(); end = place.end()) {
            String literal = source.substring(end, place.start());
            if (place.group().equals("${")) {
                throw yaml.error("a variable is written ${NAME} or ${NAME:default}");
            }
            if (place.group(1) != null) {
                boolean baseUrl = escape == Escape.PATH && place.start() == 0;
                String value = variable(yaml, place, baseUrl);
                if (escape != Escape.PATH || ORIGIN.matcher(literals + literal).lookingAt()) {
                    secrets.add(value);
                }
                literal += source.startsWith("/", place.end()) ? value.replaceFirst("/$", "") : value;
            }
            parts.add(new Template.Literal(literal));
            literals.append(literal);
            if (place.group(1) == null) {
                parts.add(slot(yaml, place, escape == Escape.PATH ? placeInUrl(yaml, literals) : escape));
            }
        }
        parts.add(new Template.Literal(source.substring(end)));
        return new Template(parts, secrets);
    }

    /** Refuses a mistyped placeholder, which would be sent literally in place of the value that was meant. */
    private void refuseMisspeltPlaces(Yaml yaml, String source) {
        for (Matcher braces = IN_BRACES.matcher(PLACE.matcher(source).replaceAll("vars")); braces.find(); ) {
            String word = braces.group(1);
            if (SCOPES.contains(word) || vars.contains(word) || (inputs != null && inputs.contains(word))) {
                throw yaml.error("a value is written {input.x}, {vars.x} or {credentials.x}, in one pair of braces");
            }
        }
    }

    private String variable(Yaml yaml, MatchResult place, boolean baseUrl) {
        String value = environment.variables().apply(place.group(1)).orElse(place.group(2));
        if (value != null) {
            return value.strip();
        }
        if (environment.checking()) {
            return baseUrl ? "http://unset.invalid" : "1";
        }
        throw yaml.error("the variable " + place.group(1) + " is not set");
    }

    private static Escape placeInUrl(Yaml yaml, StringBuilder before) {
        if (!ORIGIN.matcher(before).lookingAt()) {
            throw yaml.error("a template cannot stand in the scheme, host or port; put it after a /");
        }
        return before.indexOf("?") < 0 ? Escape.PATH : Escape.QUERY;
    }

    private Template.Slot slot(Yaml yaml, MatchResult place, Escape escape) {
        String scope = place.group(3);

        List<String> path = List.of(place.group(4).substring(1).split("\\."));
        Collection<String> known = switch (scope) {
            case "vars" -> vars;
            case "input" -> inputs;
            case "credentials" -> null;
            default -> throw yaml.error(place.group() + " is unknown; " + Spelling.hint(scope, SCOPES));
        };
        if (known != null && !known.contains(path.get(0))) {
            String where = scope.equals("vars") ? "the agent's vars" : "the tool's input_schema";
            throw yaml.error(place.group() + " is not declared in " + where + "; " + Spelling.hint(path.get(0), known));
        }
        return new Template.Slot(scope, path, escape);
    }
}
