package dev.weft.tensor.internal.linalg;

import static dev.weft.tensor.internal.linalg.LinearAlgebraOps.adjoint;
import static dev.weft.tensor.internal.linalg.ProductOps.matmul;
import static dev.weft.tensor.internal.ops.ShapeOps.resize;

import dev.weft.tensor.internal.kernels.batched.Magnitudes;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.ops.CreationOps;
import dev.weft.tensor.internal.ops.ShapeOps;
import dev.weft.tensor.internal.ops.Subscript;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.reductions.Norms;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Least squares and pseudo-inverses by QR, which is several times faster than an SVD. Each gives
 * null unless it proves that no singular value is near the tolerance, and that nothing needed
 * scaling. The caller has a scope.
 */
final class FullRank {
  private FullRank() {}

  /** For matrices of right-hand sides, and both in the solution's type. */
  static @Nullable Value leastSquares(Value a, Value b, double tolerance) {
    if (a.size() == 0 || b.size() == 0) return null;
    Value ordinary = OrdinaryMatrices.leastSquares(a, b, tolerance);
    if (ordinary != null) return ordinary;
    long[] batch = ProductOps.batchOf(a);
    long m = a.extent(-2);
    long n = a.extent(-1);
    if (m < n || b.extent(-1) > n || !Arrays.equals(batch, Matrices.batchOfSystem(a, b)))
      return withQ("leastSquares", a, b, tolerance);
    // Beside the matrix, the sides meet its reflectors too, so Q is never formed.
    Value sides = b.broadcastTo(Extents.append(batch, m, b.extent(-1)));
    Matrices packed = new Matrices(ShapeOps.concatenate(-1, a, sides));
    Value _ = QrFactors.factor(packed);
    Value top = ShapeOps.upperTriangle(resize(packed.contents(), -2, n), 0);
    Value r = resize(top, -1, n);
    Value projected = top.get(Subscript.ELLIPSIS, Subscript.from(n));
    Value both =
        PivotedLu.ofTriangle(r).solve(ShapeOps.concatenate(-1, packed.identity(n, n), projected));
    Value x = both.get(Subscript.ELLIPSIS, Subscript.from(n)).eval();
    return isClear(r, resize(both, -1, n), b, tolerance) && packed.areOrdinary(0) ? x : null;
  }

  static @Nullable Value pseudoInverse(Value a, double tolerance) {
    if (a.size() == 0) return null;
    Value ordinary = OrdinaryMatrices.pseudoInverse(a, tolerance);
    return ordinary != null ? ordinary : withQ("pseudoInverse", a, null, tolerance);
  }

  /** For right-hand sides, or null for the identity. */
  private static @Nullable Value withQ(
      String function, Value a, @Nullable Value b, double tolerance) {
    boolean wide = a.extent(-2) < a.extent(-1);
    QrFactors qr = QrFactors.of(function, wide ? adjoint(a) : a, false);
    Value q = qr.q();
    long n = q.extent(-1);
    PivotedLu triangle = PivotedLu.ofTriangle(qr.r());
    Value inverse = triangle.solve(CreationOps.identity(q.device(), q.type(), n, n));
    if (!isClear(qr.r(), inverse, b, tolerance)) return null;
    if (b == null) return wide ? matmul(q, adjoint(inverse)) : matmul(inverse, adjoint(q));
    return wide ? matmul(q, triangle.solveAdjoint(b)) : triangle.solve(matmul(adjoint(q), b));
  }

  /**
   * Waits, and says whether the triangles and any sides are in range, and the condition numbers are
   * below half the tolerance's reciprocal.
   */
  private static boolean isClear(Value r, Value inverse, @Nullable Value sides, double tolerance) {
    Value size = frobenius(r);
    Value other = frobenius(inverse);
    Value inRange =
        size.maximum(other).less(Math.scalb(1.0, Magnitudes.safeLimit(r.type().storage())));
    Value fit =
        sides == null
            ? inRange
            : inRange.and(ScaledMatrices.of(sides, -2).powers().equalTo(0).all());
    if (fit.and(size.multiply(other).less(0.5 / tolerance)).all().booleanValue()) return true;
    // That bound is up to n times too high, and this one only the root of n.
    Value tighter =
        frobenius(matmul(adjoint(r), r))
            .sqrt()
            .multiply(frobenius(matmul(adjoint(inverse), inverse)).sqrt());
    return fit.and(tighter.less(0.5 / tolerance)).all().booleanValue();
  }

  private static Value frobenius(Value a) {
    return Norms.euclidean(a, new int[] {-2, -1}, 1);
  }
}
