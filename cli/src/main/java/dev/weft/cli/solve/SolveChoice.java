package dev.weft.cli.solve;

import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.HostMatrix;
import dev.weft.sparse.KrylovMethod;
import dev.weft.sparse.Preconditioner;
import dev.weft.sparse.lu.DirectSolver;
import dev.weft.sparse.lu.LuOptions;
import dev.weft.sparse.lu.SparseCholesky;
import dev.weft.sparse.lu.SparseLdlt;
import dev.weft.sparse.lu.SparseLu;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The method and the preconditioner of {@code weft solve}. */
record SolveChoice(KrylovMethod method, Precond precond) {
  /** A symmetric matrix that was written with both triangles may differ in its last digits. */
  private static final double SYMMETRY_TOLERANCE = 1e-12;

  /** The Krylov methods under their own names, and the direct ones. */
  enum Method {
    CG,
    CR,
    BICGSTAB,
    GMRES,
    FGMRES,
    LU,
    CHOLESKY,
    LDLT;

    boolean isDirect() {
      return this == LU || this == CHOLESKY || this == LDLT;
    }

    <T> DirectSolver<T> factor(CsrMatrix<T> a) {
      return switch (this) {
        case CHOLESKY -> SparseCholesky.factor(a, LuOptions.defaults());
        case LDLT -> SparseLdlt.factor(a, LuOptions.defaults());
        default -> SparseLu.factor(a, LuOptions.defaults());
      };
    }
  }

  enum Precond {
    JACOBI,
    ILU0,
    AMG,
    NONE;

    Preconditioner preconditioner() {
      return switch (this) {
        case JACOBI -> Preconditioner.jacobi();
        case ILU0 -> Preconditioner.ilu0();
        case AMG -> Preconditioner.multigrid();
        case NONE -> Preconditioner.none();
      };
    }
  }

  /** Fills in what the user did not name with what suits the matrix. */
  static SolveChoice of(HostMatrix a, @Nullable Method method, @Nullable Precond precond) {
    boolean fullDiagonal =
        IntStream.range(0, a.rows()).allMatch(i -> a.get(i, i) != 0 || a.getImaginary(i, i) != 0);
    return new SolveChoice(
        method != null ? KrylovMethod.valueOf(method.name()) : suitableMethod(a, fullDiagonal),
        precond != null ? precond : fullDiagonal ? Precond.JACOBI : Precond.NONE);
  }

  /** The direct methods that may suit a matrix, with the fastest first. */
  static List<Method> directMethods(HostMatrix a) {
    if (!a.isHermitian(SYMMETRY_TOLERANCE)) return List.of(Method.LU);
    return IntStream.range(0, a.rows()).allMatch(i -> a.get(i, i) > 0)
        ? List.of(Method.CHOLESKY, Method.LDLT, Method.LU)
        : List.of(Method.LDLT, Method.LU);
  }

  private static KrylovMethod suitableMethod(HostMatrix a, boolean fullDiagonal) {
    // BiCGSTAB is the cheaper, but tends to break down when the diagonal has zeros.
    if (!a.isHermitian(SYMMETRY_TOLERANCE))
      return fullDiagonal ? KrylovMethod.BICGSTAB : KrylovMethod.GMRES;
    boolean oneSign =
        IntStream.range(0, a.rows()).allMatch(i -> a.get(i, i) * Math.signum(a.get(0, 0)) > 0);
    return oneSign ? KrylovMethod.CG : KrylovMethod.CR;
  }
}
