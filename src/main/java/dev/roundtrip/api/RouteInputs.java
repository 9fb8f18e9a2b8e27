package dev.roundtrip.api;

import dev.roundtrip.api.body.JsonBody;
import jakarta.ws.rs.BeanParam;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jboss.resteasy.reactive.RestHeader;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/**
 * What a resource method declares that it reads.
 *
 * @param query its query parameters by name, including those of its bean parameters
 * @param idempotent whether it takes an {@code Idempotency-Key}
 */
record RouteInputs(Map<String, Parameter> query, @Nullable Class<? extends JsonBody> body, boolean idempotent) {
    static RouteInputs of(Method method) {
        var query = new TreeMap<String, Parameter>();
        Class<? extends JsonBody> body = null;
        boolean idempotent = false;
        for (Parameter parameter : parameters(method).toList()) {
            RestHeader header = parameter.getAnnotation(RestHeader.class);
            if (header != null) {
                idempotent |= header.value().equals(RequestBodies.IDEMPOTENCY_KEY);
            } else if (parameter.isAnnotationPresent(RestQuery.class)) {
                query.put(parameter.getName(), parameter);
            } else if (JsonBody.class.isAssignableFrom(parameter.getType())) {
                body = parameter.getType().asSubclass(JsonBody.class);
            }
        }
        return new RouteInputs(query, body, idempotent);
    }

    private static Stream<Parameter> parameters(Executable code) {
        return Arrays.stream(code.getParameters())
                .flatMap(parameter -> parameter.isAnnotationPresent(BeanParam.class)
                        ? parameters(parameter.getType().getDeclaredConstructors()[0])
                        : Stream.of(parameter));
    }
}
