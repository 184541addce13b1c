package dev.weft.bench;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.Device;
import dev.weft.Scope;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SuiteTest {
  private static final Device CPU = Device.of("cpu");

  /** Leaves out those that differ from another only in their input. */
  static Stream<Workload> workloads() {
    return Stream.concat(Suite.FOR_GPUS.stream(), Stream.of(new Mandelbrot()))
        .filter(each -> !each.name().matches("cg-large|spmm-(64|256)|checks-nbody|.*-bunny"));
  }

  @ParameterizedTest
  @MethodSource("workloads")
  void aCheckFailsBeforeTheWorkAndPassesAfterIt(Workload workload) {
    assumeTrue(workload.missingData().isEmpty());
    try (var _ = Scope.open()) {
      Trial trial = workload.prepare(CPU);
      assertThrows(WrongResultException.class, trial.check()::run);
      trial.call().run();
      trial.settle().run();
      trial.check().run();
    }
  }

  @Test
  void aWrongResultGetsNoTime() {
    Workload wrong =
        new Workload() {
          @Override
          public String name() {
            return "wrong";
          }

          @Override
          public Target target() {
            return new Target.Ratio(1);
          }

          @Override
          public Trial prepare(Device device) {
            return new Trial(
                "",
                1,
                device::synchronize,
                () -> WrongResultException.requireClose(3, Double.NaN, 1, 1));
          }
        };

    Report report = new Suite(List.of(wrong)).run(CPU, Path.of("bench"), _ -> {});

    assertEquals(List.of(), report.rows());
    assertEquals(
        List.of("wrong gave a wrong result: element 3 is NaN, not 1.0"), report.failures());
  }
}
