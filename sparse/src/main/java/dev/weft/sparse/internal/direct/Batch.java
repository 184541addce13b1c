package dev.weft.sparse.internal.direct;

import dev.weft.Capabilities;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.Owner;
import dev.weft.Scope;
import dev.weft.internal.tuning.Tuning;
import dev.weft.sparse.lu.Factorization;
import dev.weft.sparse.lu.LuStatus;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Solves many sets of values with one choice of pivots. Those that the pivots do not suit are
 * factored afresh, one by one.
 *
 * @param pivots null if there are none yet
 */
public record Batch(
    SystemPattern structure, Pivoting pivoting, @Nullable Pivots pivots, DirectSettings settings) {
  /** The entries of the factors of one pass, which bounds the memory. */
  private static final int SLOTS_PER_PASS = 1 << 27;

  /** On a CPU a pass should stay in the cache. */
  private static final int SYSTEMS_PER_CORE = 4;

  public <T> List<Report> solve(DeviceArray<T> values, DeviceArray<T> b, DeviceArray<T> x) {
    Device device = structure.device();
    long systems = values.extent(0);
    long pass = systemsPerPass();
    List<Report> results = new ArrayList<>();
    try (Owner owner = Owner.open(device)) {
      LinearSystem<T> single = new LinearSystem<>(owner, structure, pivoting, b.type(), settings);
      for (long from = 0; from < systems; from += pass) {
        long to = Math.min(from + pass, systems);
        try (var _ = Scope.open()) {
          DeviceArray<T> rightSides = Transfers.rows(b.slice(from, to), device);
          DeviceArray<T> solutions =
              DeviceArray.uninitialized(device, b.type(), rightSides.shape());
          results.addAll(
              solvePass(
                  Transfers.rows(values.slice(from, to), device), rightSides, solutions, single));
          x.slice(from, to).copyFrom(solutions);
        }
      }
    }
    return List.copyOf(results);
  }

  private long systemsPerPass() {
    if (pivots == null) return 1;
    Capabilities device = structure.device().capabilities();
    long most =
        Tuning.LU_REFACTOR.cooperates(structure.device())
            ? pivots.maxSystems()
            : (long) SYSTEMS_PER_CORE * device.multiprocessors();
    return Math.max(1, Math.min(most, SLOTS_PER_PASS / pivots.slots()));
  }

  private <T> List<Report> solvePass(
      DeviceArray<T> values, DeviceArray<T> b, DeviceArray<T> x, LinearSystem<T> single) {
    if (pivots == null) return List.of(solveAlone(0, Factorization.FIRST, values, b, x, single));
    Device device = structure.device();
    int systems = (int) values.extent(0);
    double tolerance = settings.tolerance();
    DeviceArray<T> factors = DeviceArray.uninitialized(device, b.type(), systems, pivots.slots());
    I32Array flags = I32Array.uninitialized(device, systems);
    pivots.refactor(values, factors, flags, 0);
    Refinement<T> refinement =
        new Refinement<>(
            pivots.substitution(false),
            structure.residuals(false),
            values,
            factors,
            b,
            x,
            tolerance);
    int[] words = flags.toArray();
    refinement.correctPlainly(k -> words[k] == 0, settings.maxRefinementSteps());

    List<Report> results = new ArrayList<>();
    for (int k = 0; k < systems; k++) {
      double error = refinement.error(k);
      if (words[k] == 0 && error <= tolerance) {
        int steps = refinement.steps(k);
        results.add(new Report(LuStatus.SOLVED, Factorization.REFACTORED, steps, error));
      } else {
        Factorization why =
            words[k] == 0 ? Factorization.LARGE_RESIDUAL : Factorization.SMALL_PIVOT;
        results.add(solveAlone(k, why, values, b, x, single));
      }
    }
    return List.copyOf(results);
  }

  private static <T> Report solveAlone(
      int k,
      Factorization why,
      DeviceArray<T> values,
      DeviceArray<T> b,
      DeviceArray<T> x,
      LinearSystem<T> single) {
    single.factor(values.select(0, k), why);
    return single.solve(b.slice(k, k + 1), x.slice(k, k + 1), false);
  }
}
