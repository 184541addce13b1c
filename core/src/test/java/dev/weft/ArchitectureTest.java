package dev.weft;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Data flows one way through {@code core}. */
class ArchitectureTest {
  private static final JavaClasses CORE =
      new ClassFileImporter()
          .importUrl(Device.class.getProtectionDomain().getCodeSource().getLocation());

  /** The packages that each may use. */
  private static final Map<String, String> ALLOWED =
      Map.ofEntries(
          Map.entry("ir", ""),
          Map.entry("trace", ""),
          Map.entry("lang", "ir"),
          Map.entry("frontend", "ir lang"),
          Map.entry("passes", "ir"),
          Map.entry("cpp", "ir passes"),
          Map.entry("runtime", "ir lang frontend passes trace"),
          Map.entry("host", "ir lang runtime"),
          Map.entry("simd", "ir lang passes"),
          Map.entry("cpu", "ir lang passes simd runtime host trace"),
          Map.entry("jvm", "ir lang passes runtime host cpu"),
          Map.entry("graph", "ir runtime"),
          Map.entry("gradient", "ir lang passes runtime graph"),
          Map.entry("store", "ir runtime graph"),
          Map.entry("sim", "ir lang passes runtime host"),
          Map.entry("gpu", "ir lang frontend passes cpp runtime trace"));

  @Test
  void packagesHaveNoCycles() {
    slices().matching("dev.(**)").should().beFreeOfCycles().check(CORE);
  }

  @Test
  void eachStageKnowsOnlyThoseBeforeIt() {
    ALLOWED.forEach(
        (stage, allowed) -> {
          Stream<String> others =
              ALLOWED.keySet().stream()
                  .filter(
                      other ->
                          !other.equals(stage) && !List.of(allowed.split(" ")).contains(other));
          String[] forbidden =
              Stream.concat(
                      Stream.of("dev.weft"), others.map(other -> "dev.weft.internal." + other))
                  .toArray(String[]::new);
          noClasses()
              .that()
              .resideInAPackage("dev.weft.internal." + stage)
              .should()
              .dependOnClassesThat()
              .resideInAnyPackage(forbidden)
              .check(CORE);
        });
  }
}
