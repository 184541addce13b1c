package dev.weft.tensor.internal.linalg;

import dev.weft.Const;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.Derivatives;
import dev.weft.tensor.internal.kernels.columns.Columns;
import dev.weft.tensor.internal.kernels.columns.QrSolutions;
import dev.weft.tensor.internal.kernels.columns.Spectra;
import dev.weft.tensor.internal.kernels.columns.Triangles;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.ops.ShapeOps;
import dev.weft.tensor.internal.ops.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Factorizations in one launch on a CPU, of real matrices that fit a core's cache. Each waits, and
 * gives null unless its kernel has proved that nothing failed or needed scaling. The results refuse
 * a gradient. The caller has a scope.
 */
final class OrdinaryMatrices {
  /** Up to it, a thread of the kernels for small matrices is as fast. */
  private static final int TINY = 12 * 12;

  private OrdinaryMatrices() {}

  /** A batch that those kernels take must not wait. */
  private static boolean suit(Value a, SmallMatrices.Work work) {
    return Tuning.hasVectorsOutsideGraph(a.device())
        && !Derivatives.inForwardMode(a.device())
        && !a.type().isComplex()
        && a.size() > 0
        && a.extent(-2) * a.extent(-1) > TINY
        && (a.size() == a.extent(-2) * a.extent(-1) || !work.suits(a));
  }

  static @Nullable Value cholesky(Value a) {
    ElementType type = Matrices.typeFor(a.type());
    long n = a.extent(-1);
    if (!suit(a, SmallMatrices.Work.CHOLESKY) || !Columns.fit(type.storage(), n, n)) return null;
    Value l = SmallMatrices.outputForEach(a, type, n, n);
    return succeeds(
            a,
            (v, ordinary) -> Triangles.cholesky((int) n, v.get(0), v.get(1), ordinary),
            a.as(type),
            l)
        ? l
        : null;
  }

  /** The thin factors. */
  static @Nullable QrFactors qr(Value a) {
    if (!suitQr(a, SmallMatrices.Work.QR, 0)) return null;
    ElementType type = Matrices.typeFor(a.type());
    int m = (int) a.extent(-2);
    int n = (int) a.extent(-1);
    Value q = SmallMatrices.outputForEach(a, type, m, n);
    Value r = SmallMatrices.outputForEach(a, type, n, n);
    Work work =
        (v, ordinary) ->
            new QrSolutions(m, n, 0, v.get(0), null, v.get(1), v.get(2), null, null, 0, ordinary)
                .launch();
    return succeeds(a, work, a.as(type), q, r) ? new QrFactors(q, r) : null;
  }

  /** Like {@link FullRank#leastSquares}. */
  static @Nullable Value leastSquares(Value a, Value b, double tolerance) {
    if (!suitQr(a, SmallMatrices.Work.SVD, b.extent(-1))
        || !Arrays.equals(ProductOps.batchOf(a), ProductOps.batchOf(b))) return null;
    int m = (int) a.extent(-2);
    int n = (int) a.extent(-1);
    int count = (int) b.extent(-1);
    Value x = SmallMatrices.output(a.type(), Extents.append(ProductOps.batchOf(a), n, count), a, b);
    Work work =
        (v, ordinary) ->
            new QrSolutions(
                    m,
                    n,
                    count,
                    v.get(0),
                    v.get(1),
                    null,
                    null,
                    null,
                    v.get(2),
                    0.5 / tolerance,
                    ordinary)
                .launch();
    return succeeds(a, work, a, b, x) ? x : null;
  }

  /** Like {@link FullRank#pseudoInverse}. */
  static @Nullable Value pseudoInverse(Value a, double tolerance) {
    if (!suitQr(a, SmallMatrices.Work.SVD, 0)) return null;
    ElementType type = Matrices.typeFor(a.type());
    int m = (int) a.extent(-2);
    int n = (int) a.extent(-1);
    Value q = SmallMatrices.outputForEach(a, type, m, n);
    Value inverse = SmallMatrices.outputForEach(a, type, n, n);
    Work work =
        (v, ordinary) ->
            new QrSolutions(
                    m,
                    n,
                    0,
                    v.get(0),
                    null,
                    v.get(1),
                    null,
                    v.get(2),
                    null,
                    0.5 / tolerance,
                    ordinary)
                .launch();
    return succeeds(a, work, a.as(type), q, inverse)
        ? ProductOps.matmul(inverse, ShapeOps.swapAxes(q, -1, -2))
        : null;
  }

  /** The thin factors. Without vectors, those have no elements. */
  static @Nullable SvdFactors svd(Value a, boolean withVectors) {
    if (a.extent(-2) < a.extent(-1)) {
      SvdFactors other =
          suit(a, SmallMatrices.Work.SVD) ? svd(ShapeOps.swapAxes(a, -1, -2), withVectors) : null;
      return other == null
          ? null
          : new SvdFactors(
              ShapeOps.swapAxes(other.vh(), -1, -2),
              other.s(),
              ShapeOps.swapAxes(other.u(), -1, -2));
    }
    return spectra(a, false, withVectors);
  }

  static @Nullable Eigenpairs eigenpairs(Value a, boolean withVectors) {
    SvdFactors parts = spectra(a, true, withVectors);
    return parts == null ? null : new Eigenpairs(parts.s(), parts.vh());
  }

  private static @Nullable SvdFactors spectra(Value a, boolean symmetric, boolean withVectors) {
    ElementType type = Matrices.typeFor(a.type());
    if (!suit(a, symmetric ? SmallMatrices.Work.EIGEN : SmallMatrices.Work.SVD)
        || !Spectra.fit(type.storage(), a.extent(-2), a.extent(-1))) return null;
    int m = (int) a.extent(-2);
    int n = (int) a.extent(-1);
    boolean withLeft = withVectors && !symmetric;
    Value values = SmallMatrices.outputForEach(a, type, n);
    Value left = SmallMatrices.outputForEach(a, type, m, withLeft ? n : 0);
    Value right = SmallMatrices.outputForEach(a, type, withVectors ? n : 0, n);
    Work work =
        (v, ordinary) ->
            new Spectra(
                    Const.of(symmetric),
                    m,
                    n,
                    v.get(0),
                    v.get(1),
                    withLeft ? v.get(2) : null,
                    withVectors ? v.get(3) : null,
                    ordinary)
                .launch();
    return succeeds(a, work, a.as(type), values, left, right)
        ? new SvdFactors(left, values, right)
        : null;
  }

  private static boolean suitQr(Value a, SmallMatrices.Work work, long sides) {
    return suit(a, work)
        && QrSolutions.fit(Matrices.typeFor(a.type()).storage(), a.extent(-2), a.extent(-1), sides);
  }

  private interface Work {
    void launch(List<DeviceArray<Object>> vectors, I32Array ordinary);
  }

  private static boolean succeeds(Value a, Work work, Value... values) {
    I32Array ordinary = I32Array.uninitialized(a.device(), Extents.size(ProductOps.batchOf(a)));
    Derivatives.untaped(a.device(), () -> launch(work, values, new ArrayList<>(), ordinary));
    for (int each : ordinary.toArray()) {
      if (each == 0) return false;
    }
    return true;
  }

  private static void launch(
      Work work, Value[] values, List<DeviceArray<Object>> vectors, I32Array ordinary) {
    if (vectors.size() == values.length) work.launch(vectors, ordinary);
    else
      values[vectors.size()].withVector(
          vector -> {
            vectors.add(vector);
            launch(work, values, vectors, ordinary);
          });
  }
}
