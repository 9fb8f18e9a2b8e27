package dev.roundtrip.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class YamlTest {
    private static final String TEXT = "a: café\nb: |\n  one\n  two\n";

    @TempDir
    Path folder;

    private Yaml saved(byte[] bytes) throws IOException {
        return Yaml.read(Files.write(folder.resolve("f.yaml"), bytes));
    }

    @Test
    void aGeneratedDocumentMayHaveTags() {
        assertThat(Yaml.parseLarge("api.yaml", "summary: ! 'Read: one'")
                        .path("summary")
                        .asText())
                .isEqualTo("Read: one");
    }

    @Test
    void anEscapeBeyondUnicodeIsAFaultOfTheFile() {
        assertThatThrownBy(() -> Yaml.parse("a.yaml", "a: \"\\U99999999\""))
                .isInstanceOf(InvalidFile.class)
                .hasMessage("a.yaml: not valid YAML: a \\U escape names no character");
    }

    @Test
    void scalarsAreTypedAsInJson() {
        assertThat(Yaml.parse("f", "[no, on, 007, 1.10, 12345678901234567890, 2027-01-01, '1', True, ~]")
                        .json())
                .hasToString("[\"no\",\"on\",\"007\",1.10,12345678901234567890,\"2027-01-01\",\"1\",true,null]");
    }

    @Test
    void aFileReadsTheSameHoweverItWasSaved() throws IOException {
        var clean = Yaml.parse("f", TEXT).json();

        assertThat(saved(("\uFEFF" + TEXT.replace("\n", "\r\n")).getBytes(UTF_8))
                        .json())
                .isEqualTo(clean);
        assertThat(saved(TEXT.getBytes(UTF_16)).json()).isEqualTo(clean);
        Path tabbed = Files.writeString(
                folder.resolve("f.JSON"), "{\n\t\"a\":\t\"caf\\u00e9\",\n\t\"b\":\"one\\ntwo\\n\"\n}");
        assertThat(Yaml.read(tabbed).json()).isEqualTo(clean);
        assertThat(Yaml.read(Files.writeString(tabbed, "\"a\\/b\\\\/\"")).text())
                .isEqualTo("a/b\\/");
        assertThatThrownBy(() -> saved(TEXT.getBytes(ISO_8859_1))).hasMessageEndingWith("save it as UTF-8");
    }

    @Test
    void anchorsAndMergesWorkButCannotExplode() {
        assertThat(Yaml.parse("f", "a: &x {p: 1, q: 2}\nb: {<<: *x, q: 3}")
                        .get("b")
                        .json())
                .isEqualTo(Yaml.parse("f", "{p: 1, q: 3}").json());
        assertThatThrownBy(() -> Yaml.parse("f", "&x [*x]")).hasMessageContaining("endless");

        var doubling = new StringBuilder("k0: &k0 [1]\n");
        for (int i = 1; i < 40; i++) {
            doubling.append("k%d: &k%1$d [*k%d, *k%2$d]\n".formatted(i, i - 1));
        }
        assertThatThrownBy(() -> Yaml.parse("f", doubling.toString())).hasMessageContaining("larger than");
    }

    @Test
    void aDuplicateKeyIsRefusedBesideAMergeToo() {
        assertThatThrownBy(() -> Yaml.parse("f", "a: &x {p: 1}\nb:\n  <<: *x\n  q: 1\n  q: 2"))
                .hasMessage("f:5: b.q: duplicate key, first given on line 4");
    }

    @Test
    void damagedTextIsReadOrRefusedButNeverCrashes() {
        var random = new Random(1);
        String marks = "{}[]:,-&*!|>'\"#%<?\t\n\\ \0x";
        int refused = 0;
        for (int i = 0; i < 3000; i++) {
            var text = new StringBuilder("a: &x {p: [1, \"\\u00e9\"]}\nb:\n  <<: *x\n  c: |\n    text\n");
            for (int edits = 0; edits < 3; edits++) {
                text.setCharAt(random.nextInt(text.length()), marks.charAt(random.nextInt(marks.length())));
            }
            try {
                Yaml.parse("f", text.toString());
            } catch (InvalidFile e) {
                assertThat(e).hasMessageStartingWith("f:");
                refused++;
            }
        }
        assertThat(refused).isBetween(1, 2999);
    }
}
