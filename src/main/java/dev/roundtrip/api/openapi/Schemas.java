package dev.roundtrip.api.openapi;

import static org.eclipse.microprofile.openapi.OASFactory.createSchema;

import org.eclipse.microprofile.openapi.models.media.Schema;
import org.eclipse.microprofile.openapi.models.media.Schema.SchemaType;

/** Short forms of the schemas that are built in code. */
final class Schemas {
    private Schemas() {}

    static Schema ref(String name) {
        return createSchema().ref(name);
    }

    static Schema string() {
        return createSchema().addType(SchemaType.STRING);
    }

    static Schema array(Schema items) {
        return createSchema().addType(SchemaType.ARRAY).items(items);
    }

    /** An object with any fields. */
    static Schema object() {
        return createSchema()
                .addType(SchemaType.OBJECT)
                .additionalPropertiesSchema(createSchema().booleanSchema(true));
    }
}
