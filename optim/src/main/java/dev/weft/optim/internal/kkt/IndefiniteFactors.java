package dev.weft.optim.internal.kkt;

import dev.weft.F64Array;
import dev.weft.optim.internal.kkt.KktFactors.Curvature;
import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.internal.pattern.DevicePattern;
import dev.weft.sparse.lu.Inertia;
import dev.weft.sparse.lu.LuOptions;
import dev.weft.sparse.lu.LuResult;
import dev.weft.sparse.lu.LuStatus;
import dev.weft.sparse.lu.SparseLdlt;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The LDLᵀ of one sequence of systems, made with the first of them and freed by its scope. */
final class IndefiniteFactors {
  /** A solve that misses its tolerance still gives a good step if it is this accurate. */
  private static final double USABLE_ERROR = 1e-9;

  private final DevicePattern pattern;
  private final F64Array values;
  private final int variables;
  private final LuOptions options;
  private final KktFactors.Counts counts;

  private @Nullable SparseLdlt<Double> ldlt;
  private int counted;

  IndefiniteFactors(
      DevicePattern pattern,
      F64Array values,
      int variables,
      LuOptions options,
      KktFactors.Counts counts) {
    this.pattern = pattern;
    this.values = values;
    this.variables = variables;
    this.options = options;
    this.counts = counts;
  }

  Curvature factor() {
    int size = pattern.rows();
    if (ldlt != null) {
      ldlt.refactor(values);
    } else {
      try (var matrix = CsrMatrix.of(size, size, pattern.starts(), pattern.indices(), values)) {
        ldlt = SparseLdlt.factor(matrix, options);
      }
    }
    int positive = counting(ldlt.inertia()).map(Inertia::positive).orElse(Integer.MAX_VALUE);
    if (positive <= variables) return positive == variables ? Curvature.UP : Curvature.DOWN;
    return ldlt.status() == LuStatus.NOT_FINITE ? Curvature.NOT_FINITE : Curvature.SINGULAR;
  }

  boolean solve(F64Array b, F64Array x) {
    LuResult result = counting(present().solve(b, x));
    counts.refinementSteps += result.refinementSteps();
    return result.status() == LuStatus.SOLVED || result.backwardError() <= USABLE_ERROR;
  }

  private <T> T counting(T result) {
    counts.freshFactorizations += present().freshFactorizations() - counted;
    counted = present().freshFactorizations();
    return result;
  }

  private SparseLdlt<Double> present() {
    return Objects.requireNonNull(ldlt);
  }
}
