package dev.weft.sparse.internal.multigrid;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.F32Array;
import dev.weft.I32Array;
import dev.weft.Unchecked;
import dev.weft.sparse.internal.pattern.DevicePattern;
import dev.weft.sparse.internal.storage.BlockArrays;
import dev.weft.sparse.internal.vectors.Scalar;

/**
 * The couplings between nodes along which smooth errors hardly change. Strengths are measured in
 * the matrix that is scaled to a unit diagonal. With one unknown and one near-null vector, a
 * coupling counts only if it pulls its two ends towards that vector, as a negative one does for a
 * constant. Otherwise its strength is the block's norm.
 *
 * @param pattern the matrix's, but an entry that is not strong names its own row
 * @param strengths of each entry
 */
@Unchecked
record StrongGraph(DevicePattern pattern, F32Array strengths) {
  /** Weaker couplings never count, such as those of a row with a penalty on its diagonal. */
  private static final float NEGLIGIBLE = 1e-4f;

  /** Its arrays go to the current scope. */
  static <T> StrongGraph of(Level<T> level, NearNullSpace space, double share) {
    BlockArrays<T> a = level.a();
    DevicePattern pattern = a.pattern();
    Device device = pattern.device();
    DType<T> type = a.values().type();
    DeviceArray<?> weights = DeviceArray.uninitialized(device, space.vectors().type(), a.rows());
    device.forEach(
        a.rows(),
        row -> {
          T inverse = level.inverses().at(row, row % a.height());
          Scalar sign = space.isScalar(a) ? space.at(row, 0).sign() : Scalar.of(1);
          double diagonal = type.abs(a.element(row, row));
          sign.times(type.isZero(inverse) ? 0 : 1 / Math.sqrt(diagonal)).store(weights, row);
        });
    F32Array strengths = F32Array.uninitialized(device, pattern.capacity());
    // These are the bits of floats, which are in the same order.
    I32Array strongest = I32Array.zeros(device, pattern.rows());
    RowShares.forEach(
        device,
        pattern.rows(),
        pattern.capacity(),
        (node, offset, step) -> {
          float most = 0;
          for (int block = pattern.start(node) + offset; block < pattern.end(node); block += step) {
            float strength = (float) strength(level, space, weights, node, block);
            if (pattern.index(block) == node || !(strength > NEGLIGIBLE)) strength = 0;
            strengths.set(block, strength);
            most = Math.max(most, strength);
          }
          strongest.atomicMax(node, Float.floatToRawIntBits(most));
        });
    I32Array neighbours = I32Array.uninitialized(device, pattern.capacity());
    RowShares.forEach(
        device,
        pattern.rows(),
        pattern.capacity(),
        (node, offset, step) -> {
          for (int block = pattern.start(node) + offset; block < pattern.end(node); block += step) {
            int other = pattern.index(block);
            int weaker = Math.min(strongest.get(node), strongest.get(other));
            float least = (float) share * Float.intBitsToFloat(weaker);
            boolean strong = strengths.get(block) > 0 && strengths.get(block) >= least;
            neighbours.set(block, strong ? other : node);
          }
        });
    return new StrongGraph(
        new DevicePattern(pattern.columns(), pattern.starts(), neighbours), strengths);
  }

  private static <T> double strength(
      Level<T> level, NearNullSpace space, DeviceArray<?> weights, int node, int block) {
    BlockArrays<T> a = level.a();
    DType<T> type = a.values().type();
    double squares = 0;
    for (int i = 0; i < a.height(); i++) {
      for (int j = 0; j < a.width(); j++) {
        Scalar scaled =
            Scalar.at(weights, node * a.height() + i)
                .conjugate()
                .times(Scalar.of(type, a.at(block, i, j)))
                .times(Scalar.at(weights, a.pattern().index(block) * a.width() + j));
        if (space.isScalar(a))
          return -scaled.times(Scalar.of(type, level.inverses().at(node, 0)).sign()).re();
        squares += scaled.square();
      }
    }
    return Math.sqrt(squares);
  }
}
