package dev.roundtrip.tool;

import static dev.roundtrip.tool.Workbench.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The schemas of OpenAPI documents take what their authors meant them to take. */
class OpenApiSchemaTest {
    private static final String CHILDREN = """
            Card:
              allOf: [@Payment, {required: [number], properties: {number: {type: string}}, additionalProperties: %1$s}]
            Bank:
              allOf: [@Payment]
              required: [iban]
              properties: {iban: {type: string}}
              additionalProperties: %1$s
            Payment:
              type: object
              required: [amount]
              properties: {amount: {type: integer}, kind: {type: string}}
              additionalProperties: %1$s
              discriminator: {propertyName: kind}
            """;

    @RegisterExtension
    final Workbench bench = new Workbench();

    private final OneOperation tool = new OneOperation(bench);

    /** {@code @Name} stands for a reference. */
    private void load(String body, String schemas) {
        String reference = "{\\$ref: '#/components/schemas/$1'}";
        tool.schemas = schemas.replaceAll("@(\\w+)", reference);
        tool.loadBody(body.replaceAll("@(\\w+)", reference));
    }

    private void assertSent(String body) {
        assertThat(json(tool.send("{'body': " + body + "}").body())).isEqualTo(json(body));
    }

    private void assertRefused(String... bodies) {
        assertThat(bodies).allMatch(body -> tool.refuses("{'body': " + body + "}"), "refused");
    }

    @Test
    void yamlIsReadAsVersionOnePointTwo() {
        load("{type: array, items: {enum: [NO, SE, on, off, y, 010, 12:30, 2027-01-01, 1_000, !!str 5]}}", "");

        assertSent("['NO', 'SE', 'on', 'off', 'y', '010', '12:30', '2027-01-01', '1_000', '5']");
        assertRefused("['false']", "[false]", "[8]", "[5]");
    }

    @Test
    void yesAndNoStillCountWhereOnlyABooleanCanStand() {
        tool.load("""
                parameters: [{name: a, in: query, required: yes, explode: no}],
                  requestBody: {content: {application/json: {schema: {additionalProperties: No}}}}""");

        assertThat(tool.send("{'a': [1, 2]}").line()).isEqualTo("POST /x?a=1,2");
        assertThat(tool.refuses("{}")).isTrue();
        assertThat(tool.refuses("{'a': 1, 'body': {'b': 1}}")).isTrue();
    }

    @Test
    void aYamlDocumentMayBeLargerAndDeeperThanAnAgentFile() {
        String filler = IntStream.range(0, 4000)
                .mapToObj(i -> "S" + i + ": {description: " + "word ".repeat(200) + "}\n")
                .collect(Collectors.joining());
        load("{type: integer}", filler + "Deep: " + "{items: ".repeat(80) + "{}" + "}".repeat(80));

        assertSent("1");
    }

    @ParameterizedTest
    @CsvSource({
        "@Payment, oneOf, true",
        "@Payment, anyOf, false",
        "@Card, oneOf, true",
        "@Card, oneOf, false",
        "'{oneOf: [@Card, @Bank]}', oneOf, false"
    })
    void aParentMayListTheChildrenThatExtendIt(String body, String choice, boolean open) {
        load(body, CHILDREN.formatted(open) + "  " + choice + ": [@Card, @Bank]");

        assertSent("{'amount': 1, 'number': '42'}");
        assertRefused(
                "{'number': '42'}", "{'amount': '1', 'number': '42'}", "{'amount': 1, 'number': 42}", "{'amount': 1}");
        assertThat(tool.refuses("{'body': {'amount': 1, 'iban': 'NO1'}}")).isEqualTo(body.equals("@Card"));
        assertThat(tool.refuses("{'body': {'amount': 1, 'number': '42', 'tip': 1}}"))
                .isEqualTo(!open);
    }

    @Test
    void aClosedParentWithADiscriminatorStandsForItsChildren() {
        load("@Payment", CHILDREN.formatted(false));

        assertSent("{'amount': 1}");
        assertSent("{'amount': 1, 'kind': 'Bank', 'iban': 'NO1'}");
        assertRefused(
                "{'amount': 1, 'iban': 1}", "{'amount': 1, 'tip': 1}", "{'amount': 1, 'iban': 'a', 'number': 'b'}");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{allOf: [@Base, {required: [id, name]}]}",
                "{allOf: [@NeedsId, @Base]}",
                "{allOf: [@Closed, @Base]}",
                "{allOf: [@Base], required: [id]}",
                "{allOf: [@Base], oneOf: [@NeedsId, {required: [id, other]}]}",
                "{oneOf: [@Base], required: [id]}",
                "{allOf: [{required: [id], properties: {id: {type: string}}}, @Base]}",
                "{required: [id], properties: {name: {}, id: {allOf: [@Id], description: Its id.}}}",
                "{required: [id], properties: {name: {}, id: {$ref: '#/components/schemas/NeedsId', readOnly: true}}}"
            })
    void aReadOnlyPropertyIsNotShownDemandedOrSent(String body) {
        load(body, """
                Id: {type: string, readOnly: true}
                Base: {type: object, properties: {id: @Id, name: {type: string}}}
                Closed: {additionalProperties: false}
                NeedsId: {required: [id]}
                """);

        assertThat(tool.shown().toString()).doesNotContain("\"id\"");
        assertSent("{'name': 'a'}");
        assertRefused("{'name': 'a', 'id': '1'}", "{'name': 'a', 'ID': '1'}");
    }

    @Test
    void aSharedSchemaIsChangedOnlyWhereItsPropertyIsReadOnly() {
        load(
                "{properties: {made: {allOf: [@Named, {properties: {id: {readOnly: true}}}]}, found: @Named}}",
                "Named: {required: [id], properties: {id: {type: string}}}");

        assertSent("{'made': {}, 'found': {'id': '1'}}");
        assertRefused("{'found': {}}", "{'made': {'id': '1'}}");
    }

    @Test
    void aPropertyOfAnyPartCanBePinnedAndThenNeverSet() {
        tool.pinned = "body.customer: '{vars.customer}'";
        load(
                "{allOf: [@Owned, {properties: {next: @Owned}}], oneOf: [{required: [customer]}, {properties: {customer: {}}}]}",
                "Owned: {required: [customer], properties: {customer: {type: string}}, additionalProperties: false}");

        assertThat(json(tool.send("{'body': {'next': {'customer': 'n'}}}").body()))
                .isEqualTo(json("{'next': {'customer': 'n'}, 'customer': 'c/42'}"));
        assertRefused("{'customer': 'other'}", "{'CUSTOMER': 'other'}", "{'next': {}}", "null", "[]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {allOf: [@Closed, {properties: {b: {type: string}}}]}                          | {'a': 1, 'b': 'x'} | {'a': 1, 'c': 1}
            {allOf: [{additionalProperties: @Closed}, {properties: {b: {type: string}}}]}  | {'b': 'x'}         | {'c': 'x'}
            {allOf: [{properties: {a: {}, b: {}}}], properties: {a: true}, additionalProperties: false} | {'a': 1} | {'b': 1}
            {oneOf: [@Closed, {properties: {b: {}}, additionalProperties: false}]}         | {'b': 1}           | {'a': 1, 'b': 1}
            {oneOf: [{type: number}, {type: integer}], anyOf: [{minimum: 1}]}              | 1                  | 0
            {allOf: [@Loop], type: integer}                                                | 1                  | 0
            {allOf: [@Closed, {nullable: true}]}                                           | null               | 1
            {$ref: '#/components/schemas/Closed', nullable: true, type: string}            | {'a': 1}           | 'a'
            {type: string, enum: [a], x-nullable: true}                                    | null               | 'b'
            {type: string, enum: [1, 1.10, true]}                                          | '1.10'             | 1
            {type: integer, enum: ['1', '2']}                                              | 2                  | 3
            {type: array, enum: [a, b], items: {type: string}}                             | ['b']              | ['c']
            {type: Integer, minimum: '1', maximum: +5, multipleOf: 0, description: 7}      | 5                  | 6
            {type: string, minLength: 1, maxLength: 9223372036854775807, enum: []}         | 'a'                | ''
            {required: [a, a], properties: {a: {type: file, required: true}, b: null}}     | {'a': 1}           | {}
            {required: [name], properties: {Name: {}}}                                     | {'Name': 1}        | {}
            {type: string, pattern: '/^[a-z]+$/i'}                                         | 'A'                | 1
            {type: string, pattern: '^[a-z]+$', not: {pattern: '^(?!a)'}}                  | 'a'                | 'A'
            {type: object, patternProperties: {'^(?!x)': {}}, additionalProperties: false} | {'a': 1}           | 1
            {properties: {$ref: {type: string}, nullable: {type: string}}}                 | {'$ref': 'a'}      | {'nullable': 1}
            """)
    void aSchemaTakesWhatItsAuthorMeantAndNoMore(String schema, String valid, String invalid) {
        load(schema, """
                Closed: {type: object, properties: {a: {type: integer}}, additionalProperties: false}
                Loop: {allOf: [@Loop], minimum: 1}
                """);

        assertSent(valid);
        assertRefused(invalid);
    }

    @Test
    void constraintsBesideAReferenceCountInVersionThreePointOne() {
        tool.version = "3.1.0";
        load("{$ref: '#/components/schemas/Count', maximum: 5}", "Count: {type: [integer, 'null']}");

        assertSent("null");
        assertRefused("6", "'1'");
    }

    @Test
    void schemasThatAllReferToEachOtherInPlaceAreRefusedAsTooLarge() {
        String all = IntStream.range(0, 30).mapToObj(i -> "@S" + i).collect(Collectors.joining(", "));
        String schemas = IntStream.range(0, 30)
                .mapToObj(i -> "S" + i + ": {allOf: [" + all + "]}\n")
                .collect(Collectors.joining());

        assertThatThrownBy(() -> load("@S0", schemas)).hasMessageContaining("larger than 256 KB");
    }
}
