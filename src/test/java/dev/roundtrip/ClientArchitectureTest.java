package dev.roundtrip;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMethodCall;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The rules for the code that calls out: to the model, to tools and to Redis. */
class ClientArchitectureTest {
    private static final JavaClasses SOURCE = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.roundtrip");

    @Test
    void thePackagesOfToolsFormNoCycle() {
        slices().matching("dev.roundtrip.tool.(*)").should().beFreeOfCycles().check(SOURCE);
        noClasses()
                .that()
                .resideInAnyPackage("dev.roundtrip.tool", "dev.roundtrip.tool.schema")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "..tool.bean", "..tool.catalog", "..tool.guard", "..tool.http", "..tool.mcp", "..tool.openapi")
                .check(SOURCE);
    }

    @Test
    void httpClientsAreMadeInOnePlace() {
        var factories = Set.of(
                "io.vertx.core.Vertx.createHttpClient",
                "io.vertx.core.Vertx.httpClientBuilder",
                "io.quarkus.rest.client.reactive.QuarkusRestClientBuilder.newBuilder",
                "java.net.http.HttpClient.newBuilder",
                "java.net.http.HttpClient.newHttpClient",
                "java.net.URL.openConnection");
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.roundtrip.outbound")
                .should()
                .callMethodWhere(DescribedPredicate.<JavaMethodCall>describe(
                        "it makes an HTTP client",
                        call -> factories.contains(call.getTargetOwner().getName() + "." + call.getName())))
                .check(SOURCE);
    }

    @Test
    void clientsUseNoInternalsOfTheirLibrariesOutsideTheRedisDriver() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "dev.roundtrip.outbound",
                        "dev.roundtrip.model..",
                        "dev.roundtrip.tool..",
                        "dev.roundtrip.redis")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("..impl..", "..internal..")
                .check(SOURCE);
    }

    @Test
    void onlyTheRedisPackageReachesIntoItsDriver() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.roundtrip.redis..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.roundtrip.redis.driver")
                .check(SOURCE);
    }
}
