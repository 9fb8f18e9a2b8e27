package dev.roundtrip.security;

import dev.roundtrip.problem.Problem;
import dev.roundtrip.runtime.ProblemResponse;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.security.AuthenticationFailedException;
import io.quarkus.security.identity.IdentityProviderManager;
import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.security.runtime.QuarkusPrincipal;
import io.quarkus.security.runtime.QuarkusSecurityIdentity;
import io.quarkus.vertx.http.runtime.security.ChallengeData;
import io.quarkus.vertx.http.runtime.security.HttpAuthenticationMechanism;
import io.smallrye.mutiny.Uni;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.config.Config;
import org.jspecify.annotations.Nullable;

/** Finds the {@link Caller} of each request under /v1, or refuses it before its body is read. */
@Singleton
public final class Authentication implements HttpAuthenticationMechanism {
    private static final String CALLER = Caller.class.getName();
    private static final String REFUSAL = Authentication.class.getName();
    private static final String BEARER = "Bearer ";
    // The access log, which dev mode turns on, reads the principal of every request.
    private static final Uni<SecurityIdentity> ANONYMOUS = Uni.createFrom()
            .item(QuarkusSecurityIdentity.builder()
                    .setPrincipal(new QuarkusPrincipal(""))
                    .setAnonymous(true)
                    .build());

    private final boolean keyless;
    private final ApiKeys keys;
    private final BrowserTokens browserTokens;
    private final OidcTokens oidcTokens;
    private final Origins origins;

    Authentication(Tenants tenants, ApiKeys keys, BrowserTokens browserTokens, OidcTokens oidcTokens, Origins origins) {
        this.keyless = tenants.keyless();
        this.keys = keys;
        this.browserTokens = browserTokens;
        this.oidcTokens = oidcTokens;
        this.origins = origins;
    }

    /** The caller of a request under /v1. */
    public static Caller callerOf(RoutingContext context) {
        return context.get(CALLER);
    }

    /** Runs first, so that a bad setting stops the start before any turn is taken up. */
    void checkSettings(@Observes @Priority(0) StartupEvent start, Config config) {
        if (keyless) {
            Keyless.requireLoopbackBind(config.getValue("quarkus.http.host", String.class));
        }
    }

    @Override
    public Uni<SecurityIdentity> authenticate(RoutingContext context, IdentityProviderManager providers) {
        try {
            if (keyless) {
                Keyless.requireLoopbackHost(context.request());
            }
            if (!context.normalizedPath().startsWith("/v1")) {
                return ANONYMOUS;
            }
            if (keyless) {
                Keyless.requireOwnOrListedOrigin(context.request(), origins);
            }
            return identify(context);
        } catch (Problem problem) {
            return refuse(context, problem);
        }
    }

    private Uni<SecurityIdentity> identify(RoutingContext context) {
        String token = bearer(context.request());
        if (token == null) {
            return admit(context, withoutHeader(context.request()));
        }
        Caller owner = keys.find(token);
        if (owner != null) {
            return admit(context, owner);
        }
        if (BrowserTokens.looksLikeOne(token)) {
            return admit(context, browserTokens.verify(token));
        }
        if (oidcTokens.accepts(token)) {
            return oidcTokens
                    .verify(token)
                    .chain(caller -> admit(context, caller))
                    .onFailure(Problem.class)
                    .recoverWithUni(problem -> refuse(context, problem));
        }
        // Many clients insist on sending some key.
        return keyless ? admit(context, Keyless.CALLER) : refuse(context, Caller.unknown("The key is not known."));
    }

    /** EventSource cannot set a header. URLs end up in logs, so nothing but a browser token is taken from one. */
    private Caller withoutHeader(HttpServerRequest request) {
        String token = request.query() == null ? null : inUrl(request);
        if (token == null) {
            if (keyless) {
                return Keyless.CALLER;
            }
            throw Caller.unknown("Send a key or token as Authorization: Bearer.");
        }
        if (!request.method().equals(HttpMethod.GET) || !BrowserTokens.looksLikeOne(token)) {
            throw Caller.unknown("A URL can carry only a browser token, and only on GET. Use Authorization: Bearer.");
        }
        return browserTokens.verify(token);
    }

    private static @Nullable String inUrl(HttpServerRequest request) {
        return request.getParam(request.params().contains("access_token") ? "access_token" : "token");
    }

    private static @Nullable String bearer(HttpServerRequest request) {
        String header = request.getHeader("Authorization");
        return header != null && header.regionMatches(true, 0, BEARER, 0, BEARER.length())
                ? header.substring(BEARER.length()).strip()
                : null;
    }

    private static Uni<SecurityIdentity> admit(RoutingContext context, Caller caller) {
        context.put(CALLER, caller);
        return Uni.createFrom()
                .item(QuarkusSecurityIdentity.builder()
                        .setPrincipal(new QuarkusPrincipal(caller.subject()))
                        .addPermissionChecker(
                                permission -> Uni.createFrom().item(Permissions.heldBy(caller, permission.getName())))
                        .build());
    }

    private static Uni<SecurityIdentity> refuse(RoutingContext context, Problem problem) {
        context.put(REFUSAL, problem);
        return Uni.createFrom().failure(new AuthenticationFailedException());
    }

    /** If no refusal is noted, the path is one that application.properties does not open. */
    @Override
    public Uni<Boolean> sendChallenge(RoutingContext context) {
        ProblemResponse.write(context, context.get(REFUSAL, ProblemResponse.noRoute()));
        return Uni.createFrom().item(true);
    }

    @Override
    public Uni<ChallengeData> getChallenge(RoutingContext context) {
        return Uni.createFrom().item(new ChallengeData(401, "WWW-Authenticate", "Bearer"));
    }

    /** Ahead of the OIDC extension's own mechanism, which therefore never runs. */
    @Override
    public int getPriority() {
        return Integer.MAX_VALUE;
    }
}
