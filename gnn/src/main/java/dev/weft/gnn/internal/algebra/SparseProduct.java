package dev.weft.gnn.internal.algebra;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.Owner;
import dev.weft.Unchecked;
import dev.weft.gnn.Aggregation;
import dev.weft.gnn.internal.operands.Operands;
import dev.weft.gnn.internal.pattern.SharedPattern;
import dev.weft.gnn.internal.products.Products;
import dev.weft.sparse.internal.products.MatrixProduct;
import dev.weft.sparse.internal.products.ProductPattern;
import dev.weft.sparse.internal.storage.BlockArrays;
import dev.weft.sparse.internal.vectors.Tapes;
import dev.weft.tensor.ScalarType;
import dev.weft.tensor.Tensor;
import java.util.List;

/**
 * Sparse times sparse, by {@link ProductPattern} and {@link MatrixProduct}. Values that have
 * derivatives come from a plain kernel instead, which stays fast for long rows when differentiated.
 */
@Unchecked
public final class SparseProduct {
  private SparseProduct() {}

  public static SparseMatrix of(SparseMatrix a, SparseMatrix b) {
    SharedPattern.checkNotRecording(a.device());
    ScalarType type = Arithmetic.commonType(List.of(a, b));
    Products.checkType(type, Aggregation.SUM);
    ScalarType wide = type.isFloatingPoint() ? type.promote(ScalarType.F32) : type;
    SparseMatrix left = a.cast(wide).summed();
    SparseMatrix right = b.cast(wide).summed();
    SharedPattern pattern =
        new SharedPattern(ProductPattern.of(left.pattern().csr, right.pattern().csr));
    Tensor values = values(wide.storage(), pattern, left, right);
    return new SparseMatrix(pattern, Operands.as(values, type));
  }

  private static <T> Tensor values(
      DType<T> type, SharedPattern result, SparseMatrix a, SparseMatrix b) {
    Factor<T> left = Factor.of(type, a);
    Factor<T> right = Factor.of(type, b);
    DeviceArray<T> values = DeviceArray.uninitialized(result.device, type, result.entries);
    Owner owner = Owner.open(result.device);
    if (left.isTracked() || right.isTracked())
      setByDots(result, left, Factor.of(type, b.transposed()), values);
    else
      MatrixProduct.multiply(
          left.blocks(owner), right.blocks(owner), new Factor<>(result, values).blocks(owner));
    return Tensor.of(values);
  }

  /** The right factor is transposed. */
  private static <T> void setByDots(
      SharedPattern result, Factor<T> left, Factor<T> right, DeviceArray<T> values) {
    I32Array rowIndices = result.rowIndices();
    result.device.forEach(
        result.entries,
        entry -> {
          int i = rowIndices.get(entry);
          int j = result.csr.indices().get(entry);
          boolean shorter = left.pattern.csr.length(i) <= right.pattern.csr.length(j);
          values.store(entry, shorter ? left.dot(i, right, j) : right.dot(j, left, i));
        });
  }

  private record Factor<T>(SharedPattern pattern, DeviceArray<T> values) {
    static <T> Factor<T> of(DType<T> type, SparseMatrix matrix) {
      return new Factor<>(matrix.pattern(), Operands.flat(matrix.values().array(type)));
    }

    boolean isTracked() {
      return Tapes.tracks(values);
    }

    BlockArrays<T> blocks(Owner owner) {
      return BlockArrays.of(owner, 1, 1, pattern.csr, values);
    }

    /** Looks each entry of its own row up in the other's. */
    T dot(int row, Factor<T> other, int otherRow) {
      DType<T> type = values.type();
      T sum = type.zero();
      int end = pattern.csr.starts().get(row + 1);
      for (int entry = pattern.csr.starts().get(row); entry < end; entry++) {
        int partner = other.pattern.csr.find(otherRow, pattern.csr.indices().get(entry));
        if (partner >= 0)
          sum = type.add(sum, type.multiply(values.load(entry), other.values.load(partner)));
      }
      return sum;
    }
  }
}
