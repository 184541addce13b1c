package dev.weft.gnn;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.F32Array;
import dev.weft.I32Array;
import dev.weft.Unchecked;
import dev.weft.sparse.BlockAlgebra;
import dev.weft.sparse.BlockCsrMatrix;
import dev.weft.sparse.BlockShape;
import dev.weft.tensor.ScalarType;
import dev.weft.tensor.Tensor;
import java.util.List;

/**
 * Sparse times sparse. {@link BlockAlgebra} finds the pattern. The values come from one plain
 * kernel, which serves integers too, and which a tape can differentiate.
 */
@Unchecked
final class SparseProduct {
  private SparseProduct() {}

  static SparseTensor of(SparseTensor a, SparseTensor b) {
    if (a.columns() != b.rows()
        || a.shape().length + b.shape().length > 4
        || !a.device().equals(b.device()))
      throw new IllegalArgumentException("Cannot multiply the " + a + " by the " + b);
    ScalarType type = Arithmetic.commonType(List.of(a, b));
    Products.checkType(type, Aggregation.SUM);
    ScalarType wide = type.isFloatingPoint() ? type.promote(ScalarType.F32) : type;
    BlockCsrMatrix<Float> places = BlockAlgebra.product(ones(a.pattern()), ones(b.pattern()));
    Pattern pattern =
        new Pattern(
            b.columns(), places.rowStarts(), places.columnIndices().slice(0, places.blockCount()));
    Tensor values =
        values(
            wide.storage(),
            pattern,
            Structure.summed(a.cast(wide)),
            Structure.summed(b.cast(wide)).transpose());
    return new SparseTensor(pattern, Operands.as(values, type));
  }

  private static BlockCsrMatrix<Float> ones(Pattern pattern) {
    F32Array ones = F32Array.uninitialized(pattern.device, pattern.entries);
    ones.fill(1f);
    return BlockCsrMatrix.ofTriplets(
        BlockShape.of(pattern.rows, pattern.columns, 1, 1),
        pattern.rowIndices(),
        pattern.columnIndices,
        ones);
  }

  private static <T> Tensor values(
      DType<T> type, Pattern result, SparseTensor rows, SparseTensor columns) {
    Factor<T> left = new Factor<>(rows.pattern(), Operands.flat(rows.values().array(type)));
    Factor<T> right = new Factor<>(columns.pattern(), Operands.flat(columns.values().array(type)));
    DeviceArray<T> values = DeviceArray.uninitialized(result.device, type, result.entries);
    I32Array rowIndices = result.rowIndices();
    result.device.forEach(
        result.entries,
        entry -> {
          int i = rowIndices.get(entry);
          int j = result.columnIndices.get(entry);
          boolean shorter = left.pattern.length(i) <= right.pattern.length(j);
          values.store(entry, shorter ? left.dot(i, right, j) : right.dot(j, left, i));
        });
    return Tensor.of(values);
  }

  private record Factor<T>(Pattern pattern, DeviceArray<T> values) {
    /** Looks each entry of its own row up in the other's. */
    T dot(int row, Factor<T> other, int otherRow) {
      DType<T> type = values.type();
      T sum = type.zero();
      int end = pattern.rowStarts.get(row + 1);
      for (int entry = pattern.rowStarts.get(row); entry < end; entry++) {
        int partner = other.pattern.find(otherRow, pattern.columnIndices.get(entry));
        if (partner >= 0)
          sum = type.add(sum, type.multiply(values.load(entry), other.values.load(partner)));
      }
      return sum;
    }
  }
}
