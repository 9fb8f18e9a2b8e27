package dev.roundtrip.api.body;

import dev.roundtrip.transcript.check.TranscriptCheck;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.media.SchemaProperty;

/** A history to check. Any JSON is taken, because what is wrong with it belongs in the report and is no refusal. */
@Schema(
        name = "History",
        description = "May be a whole Messages API request. A bare array of messages is taken too.",
        properties = @SchemaProperty(name = "messages", type = SchemaType.ARRAY, implementation = Object.class),
        requiredProperties = "messages",
        additionalProperties = Schema.True.class)
public record CheckedHistory(@Schema(hidden = true) TranscriptCheck report) implements JsonBody {}
