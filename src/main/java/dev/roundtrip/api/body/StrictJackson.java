package dev.roundtrip.api.body;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.CoercionAction;
import com.fasterxml.jackson.databind.cfg.CoercionInputShape;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBuilder;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.ContextualDeserializer;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedParameter;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.roundtrip.json.Json;
import java.io.IOException;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** The mapper for request bodies. It coerces nothing, and takes the rules for each field from the record itself. */
final class StrictJackson {
    static final ObjectMapper MAPPER = Json.MAPPER
            .copy()
            .enable(DeserializationFeature.FAIL_ON_IGNORED_PROPERTIES)
            .setAnnotationIntrospector(new RequiredUnlessNullable())
            .registerModule(new SimpleModule()
                    .addDeserializer(String.class, new BoundedText(BoundedText.USUAL_LENGTH, List.of()))
                    .setDeserializerModifier(new UnknownFieldsFirst()));

    static {
        for (CoercionInputShape shape : CoercionInputShape.values()) {
            MAPPER.coercionConfigDefaults().setCoercion(shape, CoercionAction.Fail);
        }
    }

    private StrictJackson() {}

    private static final class RequiredUnlessNullable extends JacksonAnnotationIntrospector {
        private static final long serialVersionUID = 1;

        @Override
        public JsonSetter.Value findSetterInfo(Annotated member) {
            boolean optional = member instanceof AnnotatedParameter parameter
                    && parameter
                            .getDeclaringClass()
                            .getRecordComponents()[parameter.getIndex()]
                            .getAnnotatedType()
                            .isAnnotationPresent(Nullable.class);
            return JsonSetter.Value.construct(optional ? Nulls.SET : Nulls.FAIL, Nulls.FAIL);
        }
    }

    /**
     * Jackson reports an unknown field only after it has built the record, so a misspelt field would be reported as a
     * missing one. It reports a field that is not on the list of includable ones at once.
     */
    private static final class UnknownFieldsFirst extends BeanDeserializerModifier {
        private static final long serialVersionUID = 1;

        @Override
        public BeanDeserializerBuilder updateBuilder(
                DeserializationConfig config, BeanDescription type, BeanDeserializerBuilder builder) {
            if (!type.getClassAnnotations().has(JsonIgnoreProperties.class)) {
                type.findProperties().forEach(property -> builder.addIncludable(property.getName()));
            }
            return builder;
        }
    }

    /** Holds a string to the {@code maxLength} and the {@code enumeration} that its {@link Schema} documents. */
    private static final class BoundedText extends JsonDeserializer<String> implements ContextualDeserializer {
        static final int USUAL_LENGTH = 256;

        private final int maxLength;
        private final List<String> allowed;

        BoundedText(int maxLength, List<String> allowed) {
            this.maxLength = maxLength;
            this.allowed = allowed;
        }

        @Override
        public JsonDeserializer<?> createContextual(DeserializationContext context, BeanProperty property) {
            Schema schema = property.getAnnotation(Schema.class);
            return schema == null
                    ? this
                    : new BoundedText(
                            schema.maxLength() == Integer.MAX_VALUE ? maxLength : schema.maxLength(),
                            List.of(schema.enumeration()));
        }

        @Override
        public String deserialize(JsonParser json, DeserializationContext context) throws IOException {
            if (!json.hasToken(JsonToken.VALUE_STRING)) {
                throw new BadField("wrong_type", "must be a string.");
            }
            if (json.getTextLength() > maxLength) {
                throw new BadField("too_long", "is longer than " + maxLength + " characters.");
            }
            if (!allowed.isEmpty() && !allowed.contains(json.getText())) {
                throw new BadField("wrong_type", "must be one of " + String.join(", ", allowed) + ".");
            }
            return json.getText();
        }
    }
}
