package dev.roundtrip.api.openapi;

import static org.eclipse.microprofile.openapi.OASFactory.createSecurityRequirement;
import static org.eclipse.microprofile.openapi.OASFactory.createSecurityScheme;

import dev.roundtrip.security.Permissions;
import io.quarkus.security.PermissionsAllowed;
import io.quarkus.smallrye.openapi.OpenApiFilter;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.eclipse.microprofile.openapi.OASFilter;
import org.eclipse.microprofile.openapi.models.Components;
import org.eclipse.microprofile.openapi.models.OpenAPI;
import org.eclipse.microprofile.openapi.models.Operation;
import org.eclipse.microprofile.openapi.models.PathItem;
import org.eclipse.microprofile.openapi.models.security.SecurityScheme;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.IndexView;

/**
 * Completes the OpenAPI document that Quarkus generates from the resources and records. It runs during the build, and
 * adds what follows from the code but cannot be scanned: scopes, common problems, required fields and event envelopes.
 */
@OpenApiFilter(stages = OpenApiFilter.RunStage.BUILD)
public final class ApiDocument implements OASFilter {
    private static final String BEARER = "bearer";
    private static final String TOKEN_IN_URL = "browserTokenInUrl";

    /** Generated clients take parameters by position, so their order is fixed. Any that is not listed comes last. */
    private static final List<String> PARAMETER_ORDER = List.of(
            "id",
            "name",
            "turn",
            "Idempotency-Key",
            "Prefer",
            "Last-Event-ID",
            "after",
            "traceparent",
            "status",
            "cursor",
            "limit",
            "before",
            "prompt");

    private final List<Class<?>> types;

    public ApiDocument(IndexView index) {
        types = index.getKnownClasses().stream()
                .filter(type -> type.name().toString().startsWith("dev.roundtrip."))
                .filter(type -> type.isRecord() || type.isEnum() || type.hasAnnotation(PermissionsAllowed.class))
                .<Class<?>>map(ApiDocument::load)
                .toList();
    }

    @Override
    public void filterOpenAPI(OpenAPI document) {
        Components components = document.getComponents();
        new RecordSchemas(components, types).complete();
        EventSchemas.addTo(components);
        SharedResponses.addTo(components);
        components.addSecurityScheme(
                BEARER,
                createSecurityScheme()
                        .type(SecurityScheme.Type.HTTP)
                        .scheme("bearer")
                        .description(
                                "An API key, an OIDC access token or a browser token. With no keys set, none is needed."));
        components.addSecurityScheme(
                TOKEN_IN_URL,
                createSecurityScheme()
                        .type(SecurityScheme.Type.APIKEY)
                        .in(SecurityScheme.In.QUERY)
                        .name("access_token")
                        .description(
                                "A browser token, for `EventSource`, which cannot set a header. Keys are refused here."));
        document.getPaths()
                .getPathItems()
                .forEach((path, item) -> item.getOperations().forEach((verb, operation) -> {
                    // A resource that someone else has added to the service is left as it was scanned.
                    permissionsOf(operation).ifPresent(needed -> {
                        describeAccess(operation, verb, needed);
                        orderParameters(operation);
                        SharedResponses.addProblemsTo(operation, path);
                    });
                }));
    }

    private static void describeAccess(Operation operation, PathItem.HttpMethod verb, PermissionsAllowed needed) {
        boolean browser = List.of(needed.value()).contains(Permissions.BROWSER_TOKEN);
        String access = "Needs " + Permissions.scopesOf(needed) + (browser ? ", or a browser token." : ".");
        operation.setDescription(
                operation.getDescription() == null ? access : access + " " + operation.getDescription());
        operation.addSecurityRequirement(createSecurityRequirement().addScheme(BEARER));
        if (browser && verb == PathItem.HttpMethod.GET) {
            operation.addSecurityRequirement(createSecurityRequirement().addScheme(TOKEN_IN_URL));
        }
    }

    private static void orderParameters(Operation operation) {
        if (operation.getParameters() != null) {
            operation.setParameters(operation.getParameters().stream()
                    .sorted(Comparator.comparing(
                            parameter -> PARAMETER_ORDER.indexOf(parameter.getName()), Integer::compareUnsigned))
                    .toList());
        }
    }

    private Optional<PermissionsAllowed> permissionsOf(Operation operation) {
        return types.stream()
                .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
                .filter(method -> Arrays.stream(method.getAnnotationsByType(
                                org.eclipse.microprofile.openapi.annotations.Operation.class))
                        .anyMatch(declared -> declared.operationId().equals(operation.getOperationId())))
                .findFirst()
                .map(method -> method.getAnnotation(PermissionsAllowed.class));
    }

    private static Class<?> load(ClassInfo type) {
        try {
            return Class.forName(type.name().toString(), false, ApiDocument.class.getClassLoader());
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException(e);
        }
    }
}
