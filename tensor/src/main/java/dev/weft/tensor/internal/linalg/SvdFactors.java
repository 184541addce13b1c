package dev.weft.tensor.internal.linalg;

import static dev.weft.tensor.internal.linalg.SmallMatrices.Work.SVD;

import dev.weft.Scope;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.batched.SvdKernel;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.ShapeOps;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.vendor.SolverCall;

/** The factors of {@code A = U diag(S) Vh}. */
public record SvdFactors(Value u, Value s, Value vh) {
  public static final char THIN = 'S';
  public static final char COMPLETE = 'A';
  static final char VALUES_ONLY = 'N';

  /** LAPACK counts its workspace, which can be larger than the matrix, in 32 bits. */
  private static final long MAX_ELEMENTS = 1L << 30;

  public static SvdFactors of(String function, Value a, char option) {
    Checks.requireMatrices(function, a);
    try (var _ = Scope.open()) {
      boolean thin = option != COMPLETE || a.extent(-2) == a.extent(-1);
      SvdFactors own = thin ? OrdinaryMatrices.svd(a, option != VALUES_ONLY) : null;
      if (own == null && SVD.suits(a, option == COMPLETE)) own = ofSmall(a, option);
      if (own != null) return new SvdFactors(own.u.keep(), own.s.keep(), own.vh.keep());
      ScaledMatrices matrices = scaled(function, a, option);
      SvdFactors svd = of(function, matrices, option);
      return new SvdFactors(svd.u.keep(), matrices.restoreVectors(svd.s).keep(), svd.vh.keep());
    }
  }

  /** The matrices to decompose. The caller has a scope. */
  static ScaledMatrices scaled(String function, Value a, char option) {
    Checks.requireMatrices(function, a);
    long longer = Math.max(a.extent(-2), a.extent(-1));
    long width = option == COMPLETE ? longer : Math.min(a.extent(-2), a.extent(-1));
    if ((double) longer * (double) width > MAX_ELEMENTS)
      throw Checks.mismatch(function + " takes matrices and factors of up to 2^30 elements", a);
    return ScaledMatrices.of(a, -2, -1);
  }

  /** With the singular values of the scaled matrices. The caller has a scope. */
  public static SvdFactors of(String function, ScaledMatrices matrices, char option) {
    Value a = matrices.values();
    if (SVD.suits(a, option == COMPLETE)) return ofSmall(a, option);
    // The GPU libraries take no wide matrix.
    if (a.extent(-2) >= a.extent(-1)) return ofTall(function, a, option);
    SvdFactors other = ofTall(function, LinearAlgebraOps.adjoint(a), option);
    return new SvdFactors(
        LinearAlgebraOps.adjoint(other.vh), other.s, LinearAlgebraOps.adjoint(other.u));
  }

  private static SvdFactors ofSmall(Value a, char option) {
    ElementType type = Matrices.typeFor(a.type());
    long m = a.extent(-2);
    long n = a.extent(-1);
    long width = option == THIN ? Math.min(m, n) : 0;
    Value u = SmallMatrices.outputForEach(a, type, m, option == COMPLETE ? m : width);
    Value s = SmallMatrices.outputForEach(a, type.real(), Math.min(m, n));
    Value vh = SmallMatrices.outputForEach(a, type, option == COMPLETE ? n : width, n);
    SmallMatrices.launch(
        a,
        s,
        small ->
            new SvdKernel<>(
                    small.matrices(a),
                    small.rows(s),
                    option == VALUES_ONLY
                        ? null
                        : new SvdKernel.Vectors<>(small.matrices(u), small.matrices(vh)))
                .launch());
    return new SvdFactors(u, s, vh);
  }

  private static SvdFactors ofTall(String function, Value matrices, char option) {
    Matrices.requireFinite(function, matrices);
    if (option != VALUES_ONLY && SvdByEigenvectors.suits(matrices))
      return SvdByEigenvectors.of(matrices, option == COMPLETE);
    Matrices a = new Matrices(matrices);
    int width = option == COMPLETE ? a.m : option == THIN ? a.n : 0;
    Value s = a.output(a.type.real(), a.n);
    if (a.n == 0) return new SvdFactors(a.identity(a.m, width), s, a.identity(0, 0));
    Value u = a.output(a.type, Math.max(width, 1), a.m);
    Value vh = a.output(a.type, option == VALUES_ONLY ? 1 : a.n, a.n);
    a.run(SolverCall.SVD, 0, option, s, u, vh, a.output(a.type.real(), 5L * a.n));
    Matrices.requireSuccess(a.infos(), _ -> "has singular values that did not converge");
    return new SvdFactors(ShapeOps.swapAxes(u, -1, -2), s, ShapeOps.swapAxes(vh, -1, -2));
  }
}
