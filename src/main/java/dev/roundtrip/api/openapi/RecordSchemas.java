package dev.roundtrip.api.openapi;

import static dev.roundtrip.api.openapi.Schemas.array;
import static dev.roundtrip.api.openapi.Schemas.object;
import static dev.roundtrip.api.openapi.Schemas.ref;
import static dev.roundtrip.api.openapi.Schemas.string;
import static org.eclipse.microprofile.openapi.OASFactory.createSchema;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import dev.roundtrip.json.Json;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.eclipse.microprofile.openapi.models.Components;
import org.eclipse.microprofile.openapi.models.media.Schema;
import org.eclipse.microprofile.openapi.models.media.Schema.SchemaType;
import org.jspecify.annotations.Nullable;

/** Makes the scanned schemas say what their records say: a field is required unless it is {@link Nullable}. */
final class RecordSchemas {
    private final Components components;
    private final Map<String, Class<?>> typeOfSchema = new HashMap<>();

    /** The shapes of raw JSON, which fields name with {@code @Schema(ref = ...)}. They do not stay in the document. */
    private final Map<String, Supplier<Schema>> helpers = new HashMap<>(Map.of(
            "AnyJson", () -> createSchema(),
            "RawJson", () -> createSchema(),
            "Messages", () -> array(ref("Message")),
            "JsonObject", () -> object(),
            "JsonObjects", () -> array(object()),
            "Blocks", () -> array(ref("Block"))));

    RecordSchemas(Components components, List<Class<?>> types) {
        this.components = components;
        types.forEach(type -> typeOfSchema.put(type.getSimpleName(), type));
        for (Class<?> type : types) {
            var declared = type.getAnnotation(org.eclipse.microprofile.openapi.annotations.media.Schema.class);
            if (declared != null && !declared.name().isEmpty()) {
                typeOfSchema.put(declared.name(), type);
            }
        }
    }

    void complete() {
        components.getSchemas().forEach((name, schema) -> {
            Class<?> type = typeOfSchema.get(name);
            if (type != null && type.isEnum() && type.isMemberClass()) {
                helpers.put(name, () -> string().enumeration(schema.getEnumeration()));
            }
        });
        helpers.keySet().forEach(components::removeSchema);
        components.getSchemas().forEach((name, schema) -> {
            Class<?> type = typeOfSchema.get(name);
            if (type != null && schema.getProperties() != null) {
                markFields(schema, type);
            }
        });
        components.addSchema("SessionId", string().pattern("^[A-Za-z0-9._:@-]{1,128}$"));
        // With a property of its own, a block is a model, which generated TypeScript needs to send an array of them.
        components.addSchema(
                "Block",
                object().description("A content block of the Messages API, with all its fields.")
                        .addProperty("type", string())
                        .addRequired("type"));
        components.addSchema(
                "Content",
                createSchema()
                        .description("Text, or an array of content blocks.")
                        .oneOf(List.of(string(), array(ref("Block")))));
    }

    /** Puts the shapes of raw JSON, and the enums that belong to one record, in place of the references to them. */
    private Schema inlined(Schema field) {
        Supplier<Schema> helper =
                field.getRef() == null ? null : helpers.get(field.getRef().replaceFirst(".*/", ""));
        return helper == null ? field : helper.get().description(field.getDescription());
    }

    /** A request's schema says whether it takes other fields. Its optional fields are left out rather than null. */
    private void markFields(Schema schema, Class<?> type) {
        boolean request = schema.getAdditionalPropertiesSchema() != null;
        BeanDescription record = Json.MAPPER.getSerializationConfig().introspect(Json.MAPPER.constructType(type));
        for (BeanPropertyDefinition property : record.findProperties()) {
            AnnotatedMember getter = property.getAccessor();
            String name = property.getName();
            Schema field = schema.getProperties().get(name);
            if (getter.hasAnnotation(JsonUnwrapped.class)) {
                markFields(schema, getter.getRawType());
            } else if (field != null) {
                boolean nullable =
                        ((Method) getter.getMember()).getAnnotatedReturnType().isAnnotationPresent(Nullable.class);
                boolean omitted =
                        getter.hasAnnotation(JsonInclude.class) || type.isAnnotationPresent(JsonInclude.class);
                schema.addProperty(name, nullable && !request && !omitted ? orNull(inlined(field)) : inlined(field));
                if (!nullable && !getter.hasAnnotation(JsonInclude.class)) {
                    schema.addRequired(name);
                }
            }
        }
    }

    private static Schema orNull(Schema field) {
        if (field.getRef() != null) {
            return createSchema().oneOf(List.of(field, createSchema().addType(SchemaType.NULL)));
        }
        return field.getType() == null ? field : field.addType(SchemaType.NULL);
    }
}
