package dev.weft.optim;

import dev.weft.F64Array;
import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.lu.LuResult;
import dev.weft.sparse.lu.SparseLu;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The LU of one sequence of systems, made with the first of them and freed by that one's scope. */
final class Factors {
  private final Run run;
  private @Nullable SparseLu<Double> lu;
  private int counted;

  Factors(Run run) {
    this.run = run;
  }

  void update(KktMatrix pattern, F64Array values) {
    run.factorizations++;
    if (lu != null) {
      lu.refactor(values);
      return;
    }
    int size = (int) pattern.starts.length() - 1;
    try (var matrix = CsrMatrix.of(size, size, pattern.starts, pattern.columns, values)) {
      lu = SparseLu.factor(matrix, run.linearOptions);
    }
  }

  double determinantSign() {
    return Objects.requireNonNull(lu).determinantSign();
  }

  LuResult solve(F64Array b, F64Array x) {
    SparseLu<Double> present = Objects.requireNonNull(lu);
    LuResult result = present.solve(b, x);
    run.count(result, present.freshFactorizations() - counted);
    counted = present.freshFactorizations();
    return result;
  }
}
