package dev.roundtrip;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses SOURCE = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.roundtrip");

    private static final String[] FRAMEWORKS = {"io.quarkus..", "io.vertx..", "io.smallrye..", "jakarta.."};

    @Test
    void packagesFormNoCycle() {
        slices().matching("dev.roundtrip.(*)..").should().beFreeOfCycles().check(SOURCE);
    }

    @Test
    void aPackageImportsOnlyFromItsRowOfTheArchitecturePageAndThoseBelow() throws IOException {
        String page = Files.readString(Path.of("docs/architecture.md"));
        List<String> rows = page.substring(page.indexOf("| Package |"), page.indexOf("## Adding"))
                .lines()
                .filter(line -> line.startsWith("| `"))
                .map(line -> line.substring(0, line.indexOf('|', 1)))
                .toList();
        var upwards = new TreeSet<String>();

        for (JavaClass type : SOURCE) {
            for (Dependency use : type.getDirectDependenciesFromSelf()) {
                if (use.getTargetClass().getPackageName().startsWith("dev.roundtrip.")
                        && rowOf(use.getTargetClass(), rows) < rowOf(type, rows)) {
                    upwards.add(use.getDescription());
                }
            }
        }

        assertThat(upwards).isEmpty();
    }

    /** A subpackage has the row of its parent, unless it has one of its own. {@code Main} is above them all. */
    private static int rowOf(JavaClass type, List<String> rows) {
        for (String name = type.getPackageName();
                name.startsWith("dev.roundtrip.");
                name = name.substring(0, name.lastIndexOf('.'))) {
            for (int row = 0; row < rows.size(); row++) {
                if (rows.get(row).contains("`" + name.substring("dev.roundtrip.".length()) + "`")) {
                    return row;
                }
            }
        }
        assertThat(type.getPackageName()).as("a package that has no row").isEqualTo("dev.roundtrip");
        return -1;
    }

    /** An event is named after the entry that it reports, and both are always written with their owner's name. */
    @Test
    void aSimpleNameBelongsToOneType() {
        assertThat(SOURCE.stream()
                        .filter(type -> !type.isAnonymousClass()
                                && !type.getSimpleName().isEmpty()
                                && !type.getName().startsWith("dev.roundtrip.stream.Event$"))
                        .map(JavaClass::getSimpleName))
                .doesNotHaveDuplicates();
    }

    @Test
    void definitionsAndMessagesArePlainJava() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "dev.roundtrip.agent..",
                        "dev.roundtrip.conversation..",
                        "dev.roundtrip.json..",
                        "dev.roundtrip.problem..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(FRAMEWORKS)
                .check(SOURCE);
    }

    @Test
    void decisionsUseNoFrameworkAndNoClock() {
        noClasses()
                .that()
                .resideInAnyPackage("dev.roundtrip.loop", "dev.roundtrip.log")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(FRAMEWORKS)
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(Instant.class, "now")
                .check(SOURCE);
    }

    @Test
    void theServiceAndTheResourcesKnowNoTransport() {
        noClasses()
                .that()
                .resideInAPackage("dev.roundtrip.service..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.vertx..", "jakarta.ws.rs..", "org.jboss.resteasy..", "dev.roundtrip.api..")
                .check(SOURCE);
        noClasses()
                .that()
                .areAnnotatedWith(jakarta.ws.rs.Path.class)
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.vertx..")
                .check(SOURCE);
    }

    @Test
    void onlyTheStoreSendsCommandsToRedis() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.roundtrip.store..", "dev.roundtrip.redis..")
                .should()
                .dependOnClassesThat()
                .haveSimpleName("RedisLink")
                .check(SOURCE);
    }

    @Test
    void nothingKnowsOfTheDemo() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.roundtrip.demo..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.roundtrip.demo..")
                .check(SOURCE);
    }
}
