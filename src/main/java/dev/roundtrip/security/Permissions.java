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

    private Permissions() {}

    /** The scopes that a route asks for, in words, such as "the scope chat or the scope approve". */
    public static String scopesOf(PermissionsAllowed route) {
        return Arrays.stream(route.value())
                .filter(name -> !name.equals(BROWSER_TOKEN))
                .map(name -> "the scope " + name)
                .collect(Collectors.joining(route.inclusive() ? " and " : " or "));
    }

    static boolean heldBy(Caller caller, String permission) {
        return caller.browser()
                ? permission.equals(BROWSER_TOKEN)
                : caller.scopes().stream().anyMatch(scope -> scope.label().equals(permission));
    }
}
