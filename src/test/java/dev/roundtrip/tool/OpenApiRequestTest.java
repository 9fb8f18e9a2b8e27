package dev.roundtrip.tool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quarkus.test.junit.QuarkusTest;
import java.net.URLDecoder;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The request that arrives is the one that the OpenAPI document describes. */
@QuarkusTest
class OpenApiRequestTest extends RestClientBench {

    private OneOperation tool;

    @BeforeEach
    void describeOperation() {
        tool = new OneOperation(bench);
    }

    private static String form(String properties, String encoding) {
        return "requestBody: {content: {application/x-www-form-urlencoded: {schema: {properties: {%s}}, encoding: {%s}}}}"
                .formatted(properties, encoding);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            contentType: application/json                    ; {'b': 'c'}           ; a={"b":"c"}
            contentType: application/json                    ; [1, 2]               ; a=[1,2]
            contentType: application/json                    ; 'b'                  ; a="b"
            ``                                               ; {'b': {'c': 1}}      ; a={"b":{"c":1}}
            ``                                               ; [{'b': 1}, {'b': 2}] ; a={"b":1}&a={"b":2}
            contentType: text/plain                          ; [1, null, 2]         ; a=1&a=2
            style: deepObject, contentType: application/json ; {'b': ['c']}         ; a[b][0]=c
            style: form                                      ; {'b': 1, 'c': 2}     ; b=1&c=2
            explode: false                                   ; {'b': 1, 'c': 2}     ; a=b,1,c,2
            """)
    void aFormFieldIsWrittenAsItsEncodingSays(String encoding, String value, String sent) {
        tool.load(form("a: {}", "a: {" + encoding + "}"));

        assertThat(URLDecoder.decode(tool.send("{'body': {'a': " + value + "}}").body(), UTF_8))
                .isEqualTo(sent);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            schema: {}                          ; [{'b': 1}, null]                  ; a={"b":1}
            schema: {}                          ; {'sort': ['x', 'y'], 'page': null} ; sort=x&sort=y
            schema: {}                          ; {'b': {'c': 1}}                   ; b={"c":1}
            content: {text/plain: {schema: {}}} ; 'b'                               ; a=b
            """)
    void aQueryValueMayBeNestedOrHoldNulls(String declared, String value, String sent) {
        tool.load("parameters: [{name: a, in: query, " + declared + "}]");

        assertThat(URLDecoder.decode(tool.send("{'a': " + value + "}").line(), UTF_8))
                .isEqualTo("POST /x?" + sent);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            /x/{a}           ; ``                     ; /x/b%26c
            /é x/{a}         ; {name: a, in: path}    ; /%C3%A9%20x/b%26c
            /x?op=list&v={a} ; {name: a, in: path}    ; /x?op=list&v=b%26c
            /x?uploads       ; {name: a, in: query}   ; /x?uploads=&a=b%26c
            /x?a={a}         ; {name: a, in: query}   ; /x?a=b%26c
            /x{?a}           ; {name: a, in: query}   ; /x?a=b%26c
            """)
    void aPathIsTakenAsDocumentsWriteIt(String path, String parameter, String sent) {
        tool.path = path;

        assertThat(tool.load("parameters: [" + parameter + "]")
                        .send("{'a': 'b&c'}")
                        .line())
                .isEqualTo("POST " + sent);
    }

    @Test
    void aQueryParameterThatTheUrlSetsIsNotAskedOfTheModel() {
        tool.url = "${URL}?api-version=7";
        tool.load("parameters: [{name: api-version, in: query, required: true}]");

        assertThat(tool.send("{}").line()).isEqualTo("POST /x?api-version=7");
        assertThat(tool.refuses("{'api-version': '1'}")).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            application/json-patch+json: {}, application/json: {} | application/json           | "a"
            application/x-amz-json-1.1: {}                        | application/x-amz-json-1.1 | "a"
            'application/json; v=B': {}                           | application/json;v=B       | "a"
            'text/plain; utf-8': {}                               | text/plain                 | a
            application/jsonl: {schema: {type: string}}           | application/jsonl          | a
            application/xml: {schema: {type: string}}             | application/xml            | a
            application/x-www-form-urlencoded: {schema: {type: string}} | application/x-www-form-urlencoded | a
            """)
    void aBodyGoesInTheBestTypeThatIsOffered(String offered, String type, String sent) {
        var request = tool.load("requestBody: {content: {" + offered + "}}").send("{'body': 'a'}");

        assertThat(request.headers().get("Content-Type")).isEqualTo(type);
        assertThat(request.body()).isEqualTo(sent);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            requestBody: {content: {'*/*': {schema: {type: string, format: binary}}}} | a body of */* is not supported
            requestBody: {content: {application/xml: {schema: {type: object}}}}       | a body of application/xml is not
            parameters: [{name: a, in: path}]                                         | no place for the path parameter a
            parameters: [{name: a b, in: header, required: true}]                     | the header parameter a b is not
            parameters: [{name: a, in: query, style: tabDelimited}]                   | the style tabDelimited is not
            """)
    void anOperationThatCouldOnlyBeSentWronglyStopsTheStart(String fields, String cause) {
        assertThatThrownBy(() -> tool.load(fields)).hasMessageContaining(cause);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'extra': {'Tenant': 1}}",
                "{'extra': {'filter[owner]': 1}}",
                "{'extra': {'filter.owner': 1}}",
                "{'extra': {'customer_id': 1}}",
                "{'extra': {'amount': 1}}",
                "{'filter': {'OWNER': 1}}",
                "{'filter': {'owner': {'not': 1}}}",
                "{'filter': '{}', 'x-shop': 1}",
                "{'body': {'spread': {'amount': 1}}}",
                "{'body': {'spread': {'customer_id[]': 1}}}",
                "{'body': {'customer.id': 1}}",
                "{'body': {'[customer_id]': 1}}",
                "{'body': {'amount[0]': 1}}",
                "{'body': {'tenant': 1}}",
                "{'body': {'id': 1}}"
            })
    void noKeyCanPoseAsAPinnedOrGuardedField(String input) {
        tool.path = "/x/{id}";
        tool.url = "${URL}?tenant=7";
        tool.pinned = "id: i, 'filter[owner]': o, x-shop: s, body.customer_id: c";
        tool.load("""
                parameters: [{name: extra, in: query}, {name: filter, in: query, style: deepObject},
                  {name: 'filter[owner]', in: query}, {name: X-Shop, in: header}, {name: x-shop, in: header}],
                """.indent(2) + "  " + form("customer_id: {}, amount: {}, spread: {}", "spread: {explode: true}"));

        var request = tool.send("{'extra': {'a': 1}, 'filter': {'b': 2}, 'body': {'spread': {'c': 3}, 'd': 4}}");
        assertThat(URLDecoder.decode(request.line(), UTF_8))
                .isEqualTo("POST /x/i?tenant=7&a=1&filter[b]=2&filter[owner]=o");
        assertThat(request.body()).isEqualTo("c=3&d=4&customer_id=c");
        assertThat(request.headers().getAll("X-Shop")).containsExactly("s");
        assertThat(tool.refuses(input)).isTrue();
    }
}
