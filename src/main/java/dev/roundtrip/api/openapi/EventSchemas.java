package dev.roundtrip.api.openapi;

import static dev.roundtrip.api.openapi.Schemas.ref;
import static dev.roundtrip.api.openapi.Schemas.string;
import static java.util.Objects.requireNonNull;
import static org.eclipse.microprofile.openapi.OASFactory.createDiscriminator;
import static org.eclipse.microprofile.openapi.OASFactory.createSchema;

import dev.roundtrip.stream.Event;
import java.util.List;
import org.eclipse.microprofile.openapi.models.Components;
import org.eclipse.microprofile.openapi.models.media.Schema;

/** Wraps the schema of each event's data in an envelope of {@code id}, {@code event} and {@code data}. */
final class EventSchemas {
    private final Components components;
    private final Schema any =
            createSchema().discriminator(createDiscriminator().propertyName("event"));

    private EventSchemas(Components components) {
        this.components = components;
    }

    static void addTo(Components components) {
        var events = new EventSchemas(components);
        events.wrap("TurnAcceptedEvent", "turn.accepted");
        events.add("StartedEvent", ref("Moment"), "turn.started", "model.started");
        events.wrap("DeltaEvent", "text.delta", "thinking.delta");
        events.wrap("ModelDiscardedEvent", "model.discarded");
        events.wrap("ModelCompletedEvent", "model.completed");
        events.wrap("ToolStartedEvent", "tool.started");
        events.wrap("ToolAnsweredEvent", "tool.answered");
        events.wrap("ToolCompletedEvent", "tool.completed");
        events.wrap("ToolReportedEvent", "tool.reported");
        events.wrap("ContextCompactedEvent", "context.compacted");
        events.wrap("ContextRepairedEvent", "context.repaired");
        events.wrap(
                "TurnStoppedEvent",
                "turn.waiting",
                "turn.completed",
                "turn.incomplete",
                "turn.cancelled",
                "turn.failed");
        components.addSchema("Event", events.any);
        components.addSchema(
                "EventStream",
                string().description(
                                "Server-sent events. The `id`, `event` and JSON `data` of each are those of an `Event`."));
    }

    /** The name is the one that the record in {@link Event} has in its {@code @Schema}. */
    private void wrap(String name, String... types) {
        add(name, requireNonNull(components.getSchemas().get(name), name), types);
    }

    private void add(String name, Schema data, String... types) {
        components.addSchema(
                name,
                createSchema()
                        .addType(Schema.SchemaType.OBJECT)
                        .description(data.getDescription())
                        .required(List.of("id", "event", "data"))
                        .addProperty("id", string())
                        .addProperty("event", string().enumeration(List.copyOf(List.of(types))))
                        .addProperty("data", data.description(null)));
        any.addOneOf(ref(name));
        List.of(types)
                .forEach(type ->
                        any.getDiscriminator().addMapping(type, ref(name).getRef()));
    }
}
