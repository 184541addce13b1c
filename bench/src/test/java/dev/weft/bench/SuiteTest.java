package dev.weft.bench;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.weft.Device;
import dev.weft.Scope;
import dev.weft.bench.kernels.Launch;
import dev.weft.bench.kernels.Mandelbrot;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import dev.weft.bench.timing.WrongResultException;
import dev.weft.testing.Tools;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SuiteTest {
  private static final Device CPU = Device.of("cpu");

  /** Leaves out those that differ from another only in their input. */
  static Stream<Workload> workloads() {
    return Stream.concat(Suite.FOR_GPUS.stream(), Stream.of(new Mandelbrot()))
        .filter(
            each ->
                !each.name()
                    .matches(
                        "softmax-vocabulary|cg-large|multigrid-3d|spmm-(64|256)|checks-nbody|startup-(solve|opf)|.*-bunny"));
  }

  @ParameterizedTest
  @MethodSource("workloads")
  void aCheckFailsBeforeTheWorkAndPassesAfterIt(Workload workload) {
    Tools.assume(workload.missingData().isEmpty(), "The public data");
    try (var _ = Scope.open()) {
      Trial trial = workload.prepare(CPU);
      assertThrows(WrongResultException.class, trial.check()::run);
      trial.call().run();
      trial.settle().run();
      trial.check().run();
    }
  }

  @Test
  void aRowIsGivenOutBeforeTheNextWorkloadStarts() {
    List<String> events = new ArrayList<>();
    Workload cutOff =
        sample(
            "second",
            _ -> {
              throw new CancellationException();
            });
    Suite suite = new Suite(List.of(new Launch(), cutOff));
    assertThrows(
        CancellationException.class,
        () ->
            suite.run(CPU, Path.of("bench/peers"), events::add, row -> events.add(row.workload())));
    assertEquals(List.of("Timing launch", "launch", "Timing second"), events);
  }

  private static Workload sample(String name, Function<Device, Trial> prepare) {
    return new Workload() {
      @Override
      public String name() {
        return name;
      }

      @Override
      public Target target() {
        return new Target.Ratio(1);
      }

      @Override
      public Trial prepare(Device device) {
        return prepare.apply(device);
      }
    };
  }

  @Test
  void aWrongResultGetsNoTime() {
    Runnable check = () -> WrongResultException.requireClose(3, Double.NaN, 1, 1);
    Workload wrong = sample("wrong", device -> new Trial("", 1, device::synchronize, check));
    Report report = new Suite(List.of(wrong)).run(CPU, Path.of("bench/peers"), _ -> {}, _ -> {});

    assertEquals(List.of(), report.rows());
    assertEquals(
        List.of("wrong gave a wrong result: element 3 is NaN, not 1.0"), report.failures());
  }
}
