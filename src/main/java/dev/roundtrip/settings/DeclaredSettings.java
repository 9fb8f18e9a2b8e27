package dev.roundtrip.settings;

import io.quarkus.arc.lookup.LookupIfProperty;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.ConfigMappings;
import io.smallrye.config.ConfigMappings.ConfigClass;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Executable;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** Finds the settings that beans declare, so that there is no list of them to keep up to date. */
final class DeclaredSettings {
    private DeclaredSettings() {}

    static List<Setting> of(BeanManager beans) {
        return beans.getBeans(Object.class, Any.Literal.INSTANCE).stream()
                .<Class<?>>map(Bean::getBeanClass)
                // Reflection on Quarkus's own beans would load classes of extensions that are not there.
                .filter(type -> !type.getName().startsWith("io.quarkus.")
                        && !type.getName().startsWith("io.smallrye."))
                .distinct()
                .flatMap(type -> type.isAnnotationPresent(ConfigMapping.class) ? mapped(type) : annotated(type))
                .filter(setting -> setting.name().startsWith(Setting.PREFIX))
                .distinct()
                .toList();
    }

    private static Stream<Setting> mapped(Class<?> mapping) {
        return ConfigMappings.getProperties(ConfigClass.configClass(mapping)).entrySet().stream()
                .map(entry -> new Setting(
                        entry.getKey().replace("[*]", ""),
                        withoutOptional(entry.getValue().getMethod().getGenericReturnType())));
    }

    private static Stream<Setting> annotated(Class<?> bean) {
        var fields = Arrays.stream(bean.getDeclaredFields()).flatMap(field -> injected(field, field.getGenericType()));
        var parameters = Stream.<Executable>concat(
                        Arrays.stream(bean.getDeclaredConstructors()), Arrays.stream(bean.getDeclaredMethods()))
                .flatMap(code -> Arrays.stream(code.getParameters()))
                .flatMap(parameter -> injected(parameter, parameter.getParameterizedType()));
        var switches = Arrays.stream(bean.getDeclaredMethods())
                .flatMap(producer -> Arrays.stream(producer.getAnnotationsByType(LookupIfProperty.class)))
                .map(condition -> new Setting(condition.name(), String.class));
        return Stream.of(fields, parameters, switches).flatMap(settings -> settings);
    }

    private static Stream<Setting> injected(AnnotatedElement point, Type type) {
        return Stream.ofNullable(point.getAnnotation(ConfigProperty.class))
                .map(property -> new Setting(property.name(), withoutOptional(type)));
    }

    private static Type withoutOptional(Type type) {
        return type instanceof ParameterizedType generic && generic.getRawType().equals(Optional.class)
                ? generic.getActualTypeArguments()[0]
                : type;
    }
}
