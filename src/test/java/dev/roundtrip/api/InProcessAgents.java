package dev.roundtrip.api;

import dev.roundtrip.agent.AgentSource;
import dev.roundtrip.tool.Invocation;
import dev.roundtrip.tool.JavaTool;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** The agents that need a bean or a fake of the shared application, and so cannot run in the packaged jar. */
@Singleton
final class InProcessAgents {
    @Produces
    AgentSource refunds() {
        return source("refunds.yaml");
    }

    @Produces
    AgentSource toolkit() {
        return source("toolkit.yaml");
    }

    @Produces
    JavaTool shout() {
        return new JavaTool() {
            @Override
            public String name() {
                return "shout";
            }

            @Override
            public Uni<?> call(Invocation invocation) {
                if (!invocation.input().has("text")) {
                    throw new IllegalStateException();
                }
                return Uni.createFrom()
                        .item(invocation.input().get("text").asText().toUpperCase(Locale.ROOT));
            }
        };
    }

    static AgentSource source(String name) {
        try {
            return new AgentSource(name, Files.readString(Path.of("src/test/resources/shared-application", name)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
