package dev.weft.tensor;

import dev.weft.Scope;

/** The eigenvalues and eigenvectors of symmetric or Hermitian matrices. */
public final class Eigen {
  private final Tensor values;
  private final Tensor vectors;

  private Eigen(Tensor values, Tensor vectors) {
    this.values = values;
    this.vectors = vectors;
  }

  static Eigen of(Tensor a, boolean withVectors) {
    Matrices.requireSquare("symmetricEigen", a);
    try (var _ = Scope.open()) {
      Matrices matrices = Matrices.finite("symmetricEigen", Shapes.lowerTriangle(a, 0));
      Tensor values = matrices.output(matrices.type.real(), matrices.n);
      int[] status = matrices.run(SolverCall.EIGEN, 0, withVectors ? 'V' : 'N', values);
      Matrices.requireSuccess(status, _ -> "has eigenvalues that did not converge");
      return new Eigen(values.keep(), matrices.contents().keep());
    }
  }

  /** The eigenvalues, which are real and ascend. */
  public Tensor values() {
    return values;
  }

  /** An orthonormal column for each eigenvalue. */
  public Tensor vectors() {
    return vectors;
  }
}
