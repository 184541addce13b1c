package dev.weft.tensor.internal.linalg;

import static dev.weft.tensor.internal.linalg.SmallMatrices.Work.EIGEN;

import dev.weft.Scope;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.batched.EigenKernel;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.ShapeOps;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.vendor.SolverCall;

/** The eigenvalues and eigenvectors of symmetric or Hermitian matrices. */
public record Eigenpairs(Value values, Value vectors) {
  /** Beyond it, the 2 n^2 + 6 n + 1 elements of LAPACK's workspace overflow its 32-bit count. */
  private static final int MAX_ORDER_WITH_VECTORS = 32_766;

  public static Eigenpairs of(Value a, boolean withVectors) {
    Matrices.requireSquare("symmetricEigen", a);
    if (withVectors && a.extent(-1) > MAX_ORDER_WITH_VECTORS)
      throw Checks.mismatch("symmetricEigen takes up to " + MAX_ORDER_WITH_VECTORS + " rows", a);
    try (var _ = Scope.open()) {
      Eigenpairs ordinary = OrdinaryMatrices.eigenpairs(a, withVectors);
      if (ordinary != null) return new Eigenpairs(ordinary.values.keep(), ordinary.vectors.keep());
      if (EIGEN.suits(a)) return ofSmall(a, withVectors);
      Matrices matrices = new Matrices(a);
      ScaledMatrices scaled = null;
      if (!matrices.areOrdinary(matrices.n)) {
        matrices.columns.close();
        scaled = ScaledMatrices.of(ShapeOps.lowerTriangle(a, 0), -2, -1);
        matrices = Matrices.finite("symmetricEigen", scaled.values());
      }
      Value values = matrices.output(matrices.type.real(), matrices.n);
      matrices.run(SolverCall.EIGEN, 0, withVectors ? 'V' : 'N', values);
      if (scaled != null) values = scaled.restoreVectors(values);
      Value vectors = matrices.contents();
      Matrices.requireSuccess(matrices.infos(), _ -> "has eigenvalues that did not converge");
      return new Eigenpairs(values.keep(), vectors.keep());
    }
  }

  private static Eigenpairs ofSmall(Value a, boolean withVectors) {
    ElementType type = Matrices.typeFor(a.type());
    long n = a.extent(-1);
    Value values = SmallMatrices.outputForEach(a, type.real(), n);
    Value vectors = SmallMatrices.outputForEach(a, type, n, withVectors ? n : 0);
    SmallMatrices.launch(
        a,
        values,
        small ->
            new EigenKernel<>(
                    small.matrices(a),
                    small.rows(values),
                    withVectors ? small.matrices(vectors) : null)
                .launch());
    return new Eigenpairs(values.keep(), vectors.keep());
  }
}
