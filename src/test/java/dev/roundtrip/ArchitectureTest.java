package dev.roundtrip;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Instant;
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
