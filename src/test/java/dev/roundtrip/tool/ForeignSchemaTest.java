package dev.roundtrip.tool;

import static dev.roundtrip.tool.Workbench.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.agent.Names;
import dev.roundtrip.tool.schema.ForeignSchema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The input schemas of MCP servers, in the shapes that their libraries give them. */
class ForeignSchemaTest {
    private static boolean takes(ForeignSchema schema, String input) {
        try {
            schema.restore(json(input));
            return schema.shown().violations(json(input)).isEmpty();
        } catch (IllegalArgumentException e) {
            return false;
        }
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            a pointer to a renamed key | {'properties': {'$a': {'type': 'integer'}, 'b': {'$ref': '#/properties/$a'}}} | {'a': 1, 'b': 2} | {'b': 'x'}
            a pointer into a tuple     | {'properties': {'a': {'items': [{'type': 'integer'}]}, 'b': {'$ref': '#/properties/a/items/0'}}} | {'a': [1], 'b': 2} | {'b': 'x'}
            a pointer into a branch    | {'anyOf': [{'properties': {'a': {'type': 'integer'}}, 'required': ['a']}, {'properties': {'b': {'$ref': '#/anyOf/0/properties/a'}}, 'required': ['b']}]} | {'b': 1} | {'b': 'x'}
            a named root               | {'$ref': '#/definitions/A', 'definitions': {'A': {'type': 'object', 'properties': {'a': {}}, 'additionalProperties': false}}} | {'a': 1} | {'b': 1}
            a recursive, renamed root  | {'properties': {'$n': {'type': 'integer'}, 'next': {'$ref': '#'}}, 'required': ['$n']} | {'n': 1, 'next': {'$n': 2}} | {'n': 1, 'next': {}}
            a pasted model             | {'properties': {'p': {'$defs': {'N': {'type': 'integer'}}, 'properties': {'a': {'$ref': '#/$defs/N'}}}}} | {'p': {'a': 1}} | {'p': {'a': 'x'}}
            a reference by id          | {'properties': {'t': {'$id': 'T0', 'type': 'array', 'items': {'$ref': 'T0'}}}} | {'t': [[]]} | {'t': [1]}
            a reference by anchor      | {'properties': {'a': {'$anchor': 'n', 'type': 'integer'}, 'b': {'$ref': '#n'}}} | {'b': 1} | {'b': 'x'}
            overlapping branches       | {'properties': {'a': {'oneOf': [{'properties': {'k': {'const': 1}}}, {'properties': {'k': {'const': 2}}}]}}} | {'a': {}} | {'a': {'k': 3}}
            closed halves              | {'allOf': [{'properties': {'a': {'type': 'integer'}}, 'additionalProperties': false}, {'properties': {'b': {'type': 'integer'}}, 'additionalProperties': {'not': {}}}]} | {'a': 1, 'b': 2} | {'c': 1}
            a parent and its child     | {'properties': {'a': {'$ref': '#/$defs/P'}}, '$defs': {'P': {'required': ['p'], 'oneOf': [{'$ref': '#/$defs/C'}]}, 'C': {'allOf': [{'$ref': '#/$defs/P'}], 'required': ['c']}}} | {'a': {'p': 1, 'c': 2}} | {'a': {'c': 2}}
            nullable                   | {'properties': {'a': {'type': 'integer', 'nullable': true}}} | {'a': null} | {'a': 'x'}
            nulls for empty lists      | {'type': 'object', 'properties': null, 'required': null, 'maxProperties': 0} | {} | {'a': 1}
            boolean schemas            | {'type': ['null', 'object'], 'properties': {'a': true, 'b': false}} | {'a': 1} | {'b': 1}
            dependencies               | {'properties': {'$a': {}, '$b': {}}, 'dependencies': {'$a': ['$b']}} | {'a': 1, 'b': 2} | {'a': 1}
            a condition on renamed keys | {'properties': {'$a': {}, 'b': {}}, 'if': {'required': ['b']}, 'then': {'required': ['$a']}} | {'a': 1, 'b': 2} | {'b': 2}
            readOnly as a note         | {'properties': {'a': {'readOnly': true}}, 'required': ['a']} | {'a': 1} | {}
            """)
    void aValidCallPassesAndTheApiTakesWhatIsShown(String shape, String source, String valid, String invalid) {
        var schema = new ForeignSchema(json(source));
        JsonNode shown = schema.shown().source();

        assertThat(takes(schema, valid)).as(shape).isTrue();
        assertThat(takes(schema, invalid)).as(shape).isFalse();
        assertThat(shown.path("type").asText()).isEqualTo("object");
        assertThat(shown.fieldNames()).toIterable().doesNotContain("oneOf", "anyOf", "allOf", "$ref", "$schema");
        assertThat(shown.path("properties").propertyStream()).allMatch(field -> Names.PROPERTY.allows(field.getKey()));
    }

    @Test
    void theModelSeesWhatHelpsItAndNoUnusedDefinition() {
        var schema = new ForeignSchema(json("""
                {'properties': {'a': {'pattern': '^(?!x)', 'description': 'A name.', 'examples': ['y'], 'x-hint': 1}},
                 '$defs': {'Unused': {'$ref': '#/nowhere'}}}"""));

        assertThat(schema.shown().source()).isEqualTo(json("""
                {'type': 'object',
                 'properties': {'a': {'description': 'A name. Pattern: ^(?!x)', 'examples': ['y'], 'x-hint': 1}}}"""));
    }
}
