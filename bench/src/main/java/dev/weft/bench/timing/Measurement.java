package dev.weft.bench.timing;

import dev.weft.Device;
import dev.weft.Scope;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;

/**
 * Weft's side of a workload.
 *
 * @param micros the wall time of a call, as the median of the batches
 * @param setupMillis making the inputs, compiling, and the first call
 */
public record Measurement(String size, double micros, double setupMillis) {
  private static final int BATCHES = 7;

  /** The launching code waits for the JIT compiler. */
  private static final long WARM_UP_NANOS = 1_000_000_000;

  /** So do the CPU's kernels, and then their vector code. */
  private static final long CPU_WARM_UP_NANOS = 4_000_000_000L;

  private static final long REST_NANOS = 1_500_000_000;

  public static Measurement of(Workload workload, Device device) {
    return of(workload::prepare, device, workload.warmUpBatches());
  }

  public static Measurement of(Function<Device, Trial> prepare, Device device) {
    return of(prepare, device, 1);
  }

  private static Measurement of(Function<Device, Trial> prepare, Device device, int warmUpBatches) {
    try (var _ = Scope.open()) {
      long start = System.nanoTime();
      Trial trial = prepare.apply(device);
      trial.call().run();
      device.synchronize();
      double setupMillis = (double) (System.nanoTime() - start) / 1e6;
      trial.settle().run();
      trial.check().run();

      long warm = System.nanoTime() + (Workload.isGpu(device) ? WARM_UP_NANOS : CPU_WARM_UP_NANOS);
      for (int i = 0; i < warmUpBatches || System.nanoTime() - warm < 0; i++) {
        microsPerCall(trial, device);
      }
      // A card that has been busy for a second slows down, and the peers start on a rested one.
      if (Workload.isGpu(device)) LockSupport.parkNanos(REST_NANOS);
      for (int i = 0; i < 2; i++) trial.call().run();
      device.synchronize();
      trial.settle().run();
      double[] batches = new double[BATCHES];
      Arrays.setAll(batches, _ -> microsPerCall(trial, device));
      Arrays.sort(batches);
      return new Measurement(trial.size(), batches[BATCHES / 2], setupMillis);
    } finally {
      device.trim();
    }
  }

  private static double microsPerCall(Trial trial, Device device) {
    long start = System.nanoTime();
    for (int i = 0; i < trial.callsPerBatch(); i++) trial.call().run();
    device.synchronize();
    long nanos = System.nanoTime() - start;
    trial.settle().run();
    return (double) nanos / 1e3 / trial.callsPerBatch() / trial.stepsPerCall();
  }
}
