package dev.roundtrip.settings;

import dev.roundtrip.json.Spelling;
import io.smallrye.config.EnvConfigSource;
import io.smallrye.config.SmallRyeConfig;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.eclipse.microprofile.config.spi.ConfigSource;
import org.jspecify.annotations.Nullable;

/** Finds the settings that would be ignored or misread. No message quotes text that could be a secret. */
final class SettingsReview {
    private static final Pattern REFERENCE = Pattern.compile("\\$\\{([\\w.-]+)");
    private static final Pattern ALIAS = Pattern.compile("\\$\\{([\\w.-]+):}");
    private static final Pattern PROFILE_OR_INDEX = Pattern.compile("^%[^.]+\\.|\\[\\d+]$");
    private static final Pattern PROFILE_OR_INDEX_OF_VARIABLE = Pattern.compile("^_[A-Z0-9]+_|_\\d+_$");
    /** What application.properties gives the Redis extension. */
    private static final String NO_HOST = "redis://unset.invalid";

    private final SmallRyeConfig config;
    private final List<Setting> settings;
    private final Set<String> used = new TreeSet<>();

    /** The variables are those that agent files use. */
    SettingsReview(SmallRyeConfig config, List<Setting> settings, Collection<String> variables) {
        this.config = config;
        this.settings = settings;
        used.addAll(variables);
        settings.forEach(setting -> used.add(setting.name()));
        sources()
                .flatMap(source -> source.getProperties().values().stream())
                .filter(Objects::nonNull)
                .flatMap(value -> REFERENCE.matcher(value).results())
                .forEach(reference -> used.add(reference.group(1)));
    }

    /** A sentence for each. */
    Set<String> faults() {
        var faults = new TreeSet<String>();
        sources().forEach(source -> faults.addAll(unknownNames(source)));
        settings.stream().map(this::faultInValue).filter(Objects::nonNull).forEach(faults::add);
        if (!config.getOptionalValue("quarkus.redis.hosts", String.class)
                .orElse(NO_HOST)
                .equals(NO_HOST)) {
            faults.add("QUARKUS_REDIS_HOSTS is not used; set REDIS_URL instead.");
        }
        return faults;
    }

    private Stream<ConfigSource> sources() {
        return StreamSupport.stream(config.getConfigSources().spliterator(), false);
    }

    private List<String> unknownNames(ConfigSource source) {
        boolean environment = source instanceof EnvConfigSource;
        List<String> known = used.stream()
                .map(name -> environment ? Setting.variable(name) : name)
                .filter(SettingsReview::isOurs)
                .distinct()
                .toList();
        var faults = new ArrayList<String>();
        source.getProperties().forEach((written, value) -> {
            String name = environment
                    ? PROFILE_OR_INDEX_OF_VARIABLE
                            .matcher(Setting.variable(written))
                            .replaceAll("")
                    : PROFILE_OR_INDEX.matcher(written).replaceAll("");
            if (isOurs(name)
                    && known.stream().noneMatch(pattern -> matches(pattern, name))
                    && !(environment && ServiceLinks.include(name, value))) {
                faults.add(written + " is not a setting; " + Spelling.hint(name, known));
            }
        });
        return faults;
    }

    private static boolean isOurs(String name) {
        return Setting.variable(name).startsWith(Setting.variable(Setting.PREFIX));
    }

    private static boolean matches(String pattern, String name) {
        return pattern.contains("*")
                ? name.matches(Pattern.quote(pattern).replace("*", "\\E.+\\Q"))
                : name.equals(pattern);
    }

    private @Nullable String faultInValue(Setting setting) {
        var given = config.getConfigValue(setting.name());
        // REDIS_URL and its like reach their properties through application.properties.
        var alias = ALIAS.matcher(Objects.toString(given.getRawValue(), ""));
        String name = Setting.variable(alias.matches() ? alias.group(1) : setting.name());
        if (given.hasProblems()) {
            return name + " refers to a variable that is not set. Set it, or write \\${ for a literal ${.";
        }
        String value = Objects.toString(given.getValue(), "").strip();
        String fault = value.isEmpty() ? null : setting.faultIn(value);
        return fault == null ? null : name + " is " + value + ", but " + fault + ".";
    }
}
