package dev.weft.optim.internal.kkt;

import dev.weft.F64Array;
import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.internal.pattern.DevicePattern;
import dev.weft.sparse.lu.Inertia;
import dev.weft.sparse.lu.LuOptions;
import dev.weft.sparse.lu.LuResult;
import dev.weft.sparse.lu.LuStatus;
import dev.weft.sparse.lu.SparseLdlt;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The LDLᵀ of one sequence of systems, made with the first of them and freed by its scope. */
public final class KktFactors {
  /** The work of all the sequences of one solve. */
  public static final class Counts {
    public int factorizations;
    public int freshFactorizations;
    public int refinementSteps;
  }

  /** A solve that misses its tolerance still gives a good step if it is this accurate. */
  private static final double USABLE_ERROR = 1e-9;

  private final LuOptions options;
  private final Counts counts;
  private @Nullable SparseLdlt<Double> ldlt;
  private int counted;

  public KktFactors(LuOptions options, Counts counts) {
    this.options = options;
    this.counts = counts;
  }

  public void update(DevicePattern pattern, F64Array values) {
    counts.factorizations++;
    if (ldlt != null) {
      ldlt.refactor(values);
      return;
    }
    int size = pattern.rows();
    try (var matrix = CsrMatrix.of(size, size, pattern.starts(), pattern.indices(), values)) {
      ldlt = SparseLdlt.factor(matrix, options);
    }
  }

  /** Empty if the matrix is singular, nearly so, or not finite. */
  public Optional<Inertia> inertia() {
    return counting(present().inertia());
  }

  public boolean isFinite() {
    return present().status() != LuStatus.NOT_FINITE;
  }

  /** False if the solution is of no use. */
  public boolean solve(F64Array b, F64Array x) {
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
