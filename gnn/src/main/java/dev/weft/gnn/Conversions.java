package dev.weft.gnn;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.Tape;
import dev.weft.sparse.CsrMatrix;
import dev.weft.tensor.Index;
import dev.weft.tensor.ScalarType;
import dev.weft.tensor.Tensor;
import java.util.Objects;

/** From sparse tensors to the other forms of a matrix. Temporaries are in the current scope. */
final class Conversions {
  private Conversions() {}

  /** The indices that pick the entries' places out of a dense tensor. */
  static Index[] places(Pattern pattern) {
    return new Index[] {
      Index.of(Tensor.of(pattern.rowIndices())), Index.of(Tensor.of(pattern.columnIndices))
    };
  }

  static Tensor toDense(SparseTensor a) {
    SparseTensor summed = Structure.summed(a);
    // A tape cannot follow a kernel's copy of 16-bit floats.
    boolean widened = a.type().isFloatingPoint() && Tape.current(a.device()).isPresent();
    ScalarType type = widened ? a.type().promote(ScalarType.F32) : a.type();
    DeviceArray<?> values = Operands.flat(Operands.as(summed.values(), type).array());
    return Operands.as(Tensor.of(scatter(summed.pattern(), values, a.shape()), type), a.type());
  }

  private static <T> DeviceArray<T> scatter(Pattern pattern, DeviceArray<T> values, long[] shape) {
    DeviceArray<T> dense = DeviceArray.zeros(pattern.device, values.type(), shape);
    DeviceArray<T> flat = dense.reshape(dense.length());
    I32Array rows = pattern.rowIndices();
    long width = Products.product(shape, 2, shape.length);
    pattern.device.forEach(
        pattern.entries,
        width,
        (entry, j) -> {
          long cell = (long) rows.get(entry) * pattern.columns + pattern.columnIndices.get(entry);
          flat.store(cell * width + j, values.load(entry * width + j));
        });
    return dense;
  }

  static <T> CsrMatrix<T> toCsrMatrix(SparseTensor a, DType<T> type) {
    if (a.type().isComplex() && !type.isComplex())
      throw new IllegalArgumentException("The " + a + " does not fit in " + type);
    SparseTensor summed = Structure.summed(a.cast(ScalarType.of(type)));
    Pattern pattern = summed.pattern();
    DeviceArray<T> values = Objects.requireNonNull(summed.weights()).array(type);
    return CsrMatrix.of(a.rows(), a.columns(), pattern.rowStarts, pattern.columnIndices, values);
  }
}
