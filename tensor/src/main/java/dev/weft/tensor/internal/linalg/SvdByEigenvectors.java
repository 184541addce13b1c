package dev.weft.tensor.internal.linalg;

import static dev.weft.tensor.internal.linalg.LinearAlgebraOps.adjoint;
import static dev.weft.tensor.internal.linalg.ProductOps.matmul;
import static dev.weft.tensor.internal.ops.ShapeOps.flip;
import static dev.weft.tensor.internal.ops.ShapeOps.resize;

import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.elements.UnaryOp;
import dev.weft.tensor.internal.ops.CreationOps;
import dev.weft.tensor.internal.ops.ElementwiseOps;
import dev.weft.tensor.internal.ops.ShapeOps;
import dev.weft.tensor.internal.ops.Value;

/**
 * The SVD from a symmetric eigenproblem, which the libraries divide and conquer, whereas their SVD
 * applies one rotation after another. The eigenvectors give V, and the QR factors of A V give U.
 * That R is diagonal but for rounding errors of the size of A's, whatever the rank. The caller has
 * a scope.
 */
public final class SvdByEigenvectors {
  private static final int MIN_COLUMNS = 96;

  /** This way takes about four times the memory. */
  private static final long MAX_ELEMENTS = 1 << 24;

  private SvdByEigenvectors() {}

  /** A CPU rotates fast enough, and would pay for the extra arithmetic. */
  static boolean suits(Value tall) {
    return Tuning.SMALL_MATRICES.cooperates(tall.device())
        && tall.extent(-1) >= MIN_COLUMNS
        && tall.size() > 0
        && tall.size() <= MAX_ELEMENTS;
  }

  /** For finite and scaled matrices with at least as many rows as columns. */
  public static SvdFactors of(Value a, boolean complete) {
    Eigenpairs right = a.type().real() == ElementType.F32 ? ofGram(a) : ofBlocks(a);
    QrFactors left = QrFactors.of(matmul(a, right.vectors()), complete);
    Value diagonal = resize(ShapeOps.diagonal(left.r(), 0), -1, left.q().extent(-1));
    Value signs =
        ElementwiseOps.where(diagonal.equalTo(0), diagonal.scalar(1), diagonal.apply(UnaryOp.SIGN));
    return new SvdFactors(
        left.q().multiply(signs.expandDims(-2)), right.values(), adjoint(right.vectors()));
  }

  /** S and V from the adjoint times the matrix. That halves the digits, and f64 has enough. */
  private static Eigenpairs ofGram(Value a) {
    Value wide = a.as(a.type().promote(ElementType.F64)).eval();
    Eigenpairs squares = Eigenpairs.of(matmul(adjoint(wide), wide), true);
    return new Eigenpairs(
        flip(squares.values(), -1).maximum(0).sqrt().as(a.type().real()),
        flip(squares.vectors(), -1).as(a.type()).eval());
  }

  /** S and V from [0 Aᴴ; A 0], which has the eigenvalues ±s with the vectors [v; ±u]. */
  private static Eigenpairs ofBlocks(Value a) {
    long n = a.extent(-1);
    Value square = a.extent(-2) == n ? a : QrFactors.of(a, false).r();
    Value zeros = CreationOps.zeros(a.device(), a.type(), square.shape());
    Eigenpairs pairs =
        Eigenpairs.of(resize(ShapeOps.concatenate(-2, zeros, square), -1, 2 * n), true);
    Value halves = resize(resize(flip(pairs.vectors(), -1), -1, n), -2, n);
    // Where s is small, its vector is mixed with that of -s, so the halves are not orthogonal.
    return new Eigenpairs(
        resize(flip(pairs.values(), -1), -1, n).maximum(0), QrFactors.of(halves, false).q());
  }
}
