package dev.roundtrip.security;

import io.quarkus.security.PermissionsAllowed;
import java.util.Arrays;
import java.util.stream.Collectors;

/** The names that a route lists in its {@link PermissionsAllowed}. A route that lists none is closed to everyone. */
public final class Permissions {
    public static final String READ = "read";
    public static final String CHAT = "chat";
    public static final String APPROVE = "approve";

    /** The only permission of a browser token. The service then confines the token to its own session. */
    public static final String BROWSER_TOKEN = "browser-token";

    /** The scope that the route needs depends on what is sent, so the service checks it once the body is read. */
    public static final String BY_CONTENT = "by-content";

    private Permissions() {}

    /** The scopes that a route asks for, in words, such as "the scope chat and the scope read". */
    public static String scopesOf(PermissionsAllowed route) {
        return Arrays.stream(route.value())
                .filter(name -> !name.equals(BROWSER_TOKEN))
                .map(name -> name.equals(BY_CONTENT) ? "the scope that fits what is sent" : "the scope " + name)
                .collect(Collectors.joining(route.inclusive() ? " and " : " or "));
    }

    static boolean heldBy(Caller caller, String permission) {
        return caller.browser()
                ? permission.equals(BROWSER_TOKEN)
                : permission.equals(BY_CONTENT)
                        || caller.scopes().stream()
                                .anyMatch(scope -> scope.label().equals(permission));
    }
}
