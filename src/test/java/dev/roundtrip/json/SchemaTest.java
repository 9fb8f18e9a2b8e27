package dev.roundtrip.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SchemaTest {
    private static JsonNode json(String text) {
        return Json.read(text.replace('\'', '"').getBytes(UTF_8), JsonNode.class);
    }

    private static List<String> violations(String schema, String value) {
        return new Schema(json(schema)).violations(json(value));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'type': 'text'}                                                  | $.type
            {'properties': {'a': {'required': true}}}                         | $.properties.a.required
            []                                                                | not a valid JSON Schema
            {'$schema': 'http://127.0.0.1:1/mine'}                            | unknown draft
            {'properties': {'a': {'$ref': 'http://127.0.0.1:1/a'}}}           | does not lead to a part
            {'properties': {'a': {'$ref': 'classpath:draft-07/schema'}}}      | does not lead to a part
            {'properties': {'a': {'$ref': '#/$defs/gone'}}}                   | does not lead to a part
            {'$ref': '#'}                                                     | refers to itself
            {'properties': {'a': {'pattern': '(?=a)b'}}}                      | lookaround
            {'properties': {'a': {'pattern': '((a{999}){999}){999}'}}}        | too large
            {'properties': {'a': {'pattern': '((a{999,}b){1,999}){999}'}}}    | too large
            {'pattern': '(?i)[\\\\u00a1-\\\\uffff]'}                          | cannot ignore case
            {'pattern': 'a(?si:ᲀ)'}                                           | cannot ignore case
            {'multipleOf': 1e-999999999}                                      | out of range
            """)
    void aSchemaThatCannotBeUsedIsRefusedWithItsCause(String schema, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new Schema(json(schema)))
                .withMessageContaining(cause);
    }

    @Test
    void olderDraftsKeepTheirMeaning() {
        for (String draft :
                List.of("http://json-schema.org/draft-07/schema#", "http://json-schema.org/draft-07/schema")) {
            String tuple = "{'$schema': '" + draft
                    + "', 'items': [{'$ref': '#/definitions/n'}], 'definitions': {'n': {'type': 'number'}}}";
            assertThat(violations(tuple, "[1, 'a']")).isEmpty();
            assertThat(violations(tuple, "['a']")).containsExactly("$[0]: string found, number expected");
        }
    }

    @Test
    void anUnknownKeywordIsIgnored() {
        assertThat(violations("{'x-mine': 1, 'type': 'string'}", "1"))
                .containsExactly("$: integer found, string expected");
    }

    @Test
    void violationsAreFewAndShort() {
        assertThat(violations("{'items': {'type': 'string'}}", "[" + "1,".repeat(999) + "1]"))
                .hasSize(11)
                .endsWith("and 990 more");
        assertThat(violations("{'additionalProperties': false}", "{'" + "k".repeat(5000) + "': 1}")
                        .get(0))
                .hasSizeLessThan(500);
    }

    @Test
    void patternsNeitherBacktrackNorAllowATrailingLineBreak() {
        assertThat(violations("{'pattern': '^(a+)+$'}", "'" + "a".repeat(50_000) + "!'"))
                .singleElement()
                .asString()
                .contains("does not match");
        assertThat(violations("{'pattern': '^(a|b)*$'}", "'" + "ab".repeat(50_000) + "'"))
                .isEmpty();
        assertThat(violations("{'pattern': '^[\\\\u0061-z]+$'}", "'abc'")).isEmpty();
        assertThat(violations("{'pattern': '^[a-z]+$'}", "'abc\\n'")).hasSize(1);
    }

    @Test
    void aPatternMayIgnoreCaseInAnyScript() {
        assertThat(violations("{'pattern': '(?i)^[а-я一-龥]+$'}", "'Я退'")).isEmpty();
    }

    @Test
    void referencesThatLoopOrMultiplyEndInAViolation() {
        assertThat(violations("{'properties': {'a': {'$ref': '#/properties/a'}}}", "{'a': 1}"))
                .singleElement()
                .asString()
                .contains("refers to itself");

        String doubling = IntStream.range(0, 40)
                .mapToObj(i ->
                        "'d%d': {'allOf': [{'$ref': '#/$defs/d%d'}, {'$ref': '#/$defs/d%2$d'}]}".formatted(i, i + 1))
                .collect(Collectors.joining(","));
        assertThat(violations(
                        "{'properties': {'a': {'$ref': '#/$defs/d0'}}, '$defs': {" + doubling + ", 'd40': {}}}",
                        "{'a': 1}"))
                .singleElement()
                .asString()
                .contains("too many steps");
    }

    @Test
    void aLargeOrRecursiveValueIsStillChecked() {
        assertThat(violations(
                        "{'items': {'properties': {'a': {'type': 'integer'}}}}",
                        "[" + "{'a': 1},".repeat(30_000) + "{}]"))
                .isEmpty();
        assertThat(violations("{'items': {'$ref': '#'}}", "[".repeat(90) + "]".repeat(90)))
                .isEmpty();
        assertThat(violations("{'items': {'$ref': '#'}}", "[".repeat(900) + "]".repeat(900)))
                .singleElement()
                .asString()
                .contains("nests deeper");
    }
}
