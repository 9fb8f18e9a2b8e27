package dev.roundtrip.api.body;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.json.Json;
import java.util.function.Predicate;

/** Refuses a value while a body is being bound. {@link BodyBinder} puts the value's path in front of the complaint. */
final class BadField extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int MAX_SMALL_OBJECT = 64 << 10;

    /** The field at fault within the object that is being bound, or empty if the value as a whole is. */
    final String field;

    final String code;

    BadField(String code, String complaint) {
        this("", code, complaint);
    }

    BadField(String field, String code, String complaint) {
        super(complaint, null, false, false);
        this.field = field;
        this.code = code;
    }

    static void requireSmallObject(JsonNode given, Predicate<JsonNode> member, String expected) {
        if (!given.isObject() || !given.valueStream().allMatch(member)) {
            throw new BadField("wrong_type", "must be " + expected + ".");
        }
        if (Json.bytes(given).length > MAX_SMALL_OBJECT) {
            throw new BadField("too_long", "is larger than " + MAX_SMALL_OBJECT + " bytes.");
        }
    }
}
