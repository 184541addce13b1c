package dev.weft.bench.breadth;

import dev.weft.Device;
import dev.weft.Scope;
import dev.weft.bench.timing.Workload;
import dev.weft.tensor.Tensor;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Weft's side of a case. Each step makes the inputs anew, so that few are in memory at once. */
final class Timing {
  private static final int BATCHES = 5;
  private static final double BATCH_NANOS = 4e6;

  /** No batch starts after this long, so that a slow case costs few calls. */
  private static final double PATIENCE_NANOS = 1e8;

  private static final double WARM_UP_NANOS = 1.5e7;

  private static final double SHORT_CALL_NANOS = 3e5;
  private static final double SHORT_WARM_UP_NANOS = 8e7;

  /** On the CPU, some kernels time two codes before they settle. */
  private static final double CPU_WARM_UP_NANOS = 6e7;

  private static final double ROUND_NANOS = 1.5e8;
  private static final int MAX_ROUNDS = 8;

  /**
   * What the first call shows.
   *
   * @param bytes of the inputs and the result
   */
  record First(double millis, long bytes, Sample sample) {}

  private Timing() {}

  static First first(Case drawn, Device device) {
    try (var _ = Scope.open()) {
      Operands in = new Operands(device, drawn);
      device.synchronize();
      long start = System.nanoTime();
      Tensor result = drawn.prepare().apply(in).get().eval();
      device.synchronize();
      double millis = (double) (System.nanoTime() - start) / 1e6;
      long bytes = in.bytes() + result.size() * result.type().bytes();
      return new First(millis, bytes, Sample.of(result));
    }
  }

  /** The wall time of a call, as the median of the batches. It mirrors timing.py's quickly. */
  static double micros(Case drawn, Device device) {
    try (var _ = Scope.open()) {
      Supplier<Tensor> call = drawn.prepare().apply(new Operands(device, drawn));
      device.synchronize();
      double warmUp = Workload.isGpu(device) ? WARM_UP_NANOS : CPU_WARM_UP_NANOS;
      double each = 0;
      for (double spent = 0; spent < warmUp; spent += each) each = nanos(call, 1, device);
      // HotSpot compiles the launching code only after thousands of calls.
      for (double spent = 0; each < SHORT_CALL_NANOS && spent < SHORT_WARM_UP_NANOS; )
        spent += nanos(call, 100, device);
      if (Workload.isGpu(device) && each > PATIENCE_NANOS) return each / 1e3;
      int calls = (int) Math.ceil(BATCH_NANOS / each);
      if (!Workload.isGpu(device)) awaitHotSpot(call, calls, device);
      List<Double> batches = new ArrayList<>();
      for (double spent = 0; batches.size() < BATCHES && spent < PATIENCE_NANOS; ) {
        batches.add(nanos(call, calls, device));
        spent += batches.getLast();
      }
      batches.sort(null);
      return batches.get(batches.size() / 2) / calls / 1e3;
    }
  }

  /** While it compiles, it takes one of the cores that the kernels need. */
  private static void awaitHotSpot(Supplier<Tensor> call, int calls, Device device) {
    CompilationMXBean compilers = ManagementFactory.getCompilationMXBean();
    long busy = -1;
    for (int round = 0;
        round < MAX_ROUNDS && busy != compilers.getTotalCompilationTime();
        round++) {
      busy = compilers.getTotalCompilationTime();
      for (double spent = 0; spent < ROUND_NANOS; ) spent += nanos(call, calls, device);
    }
  }

  private static double nanos(Supplier<Tensor> call, int calls, Device device) {
    long start = System.nanoTime();
    for (int i = 0; i < calls; i++) {
      try (var _ = Scope.open()) {
        call.get().eval();
      }
    }
    device.synchronize();
    return (double) (System.nanoTime() - start);
  }
}
