package dev.weft.gnn.internal.algebra;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.IndexKernel2;
import dev.weft.Tape;
import dev.weft.gnn.internal.operands.Operands;
import dev.weft.gnn.internal.pattern.SharedPattern;
import dev.weft.gnn.internal.products.Products;
import dev.weft.internal.tuning.Tuning;
import dev.weft.sparse.CsrMatrix;
import dev.weft.tensor.Index;
import dev.weft.tensor.ScalarType;
import dev.weft.tensor.Tensor;

/** From sparse tensors to the other forms of a matrix. Temporaries are in the current scope. */
public final class Conversions {
  private Conversions() {}

  /** The indices that pick the entries' places out of a dense tensor. */
  public static Index[] places(SharedPattern pattern) {
    return new Index[] {
      Index.of(Tensor.of(pattern.rowIndices())), Index.of(Tensor.of(pattern.csr.indices()))
    };
  }

  public static Tensor toDense(SparseMatrix a, long[] shape) {
    SparseMatrix summed = a.summed();
    // A tape cannot follow a kernel's copy of 16-bit floats.
    boolean widened = a.type().isFloatingPoint() && Tape.current(a.device()).isPresent();
    ScalarType type = widened ? a.type().promote(ScalarType.F32) : a.type();
    DeviceArray<?> values = Operands.flat(Operands.as(summed.values(), type).array());
    return Operands.as(Tensor.of(scatter(summed.pattern(), values, shape), type), a.type());
  }

  private static <T> DeviceArray<T> scatter(
      SharedPattern pattern, DeviceArray<T> values, long[] shape) {
    DeviceArray<T> dense = DeviceArray.zeros(pattern.device, values.type(), shape);
    DeviceArray<T> flat = dense.reshape(dense.length());
    I32Array rows = pattern.rowIndices();
    long width = Products.product(shape, 2, shape.length);
    IndexKernel2 store =
        (entry, j) -> {
          long cell = (long) rows.get(entry) * pattern.columns + pattern.csr.indices().get(entry);
          flat.store(cell * width + j, values.load(entry * width + j));
        };
    // A CPU pays for each row of a launch.
    if (width == 1 && Tuning.hasVectors(pattern.device))
      pattern.device.forEach(pattern.entries, entry -> store.run(entry, 0));
    else pattern.device.forEach(pattern.entries, width, store);
    return dense;
  }

  public static <T> CsrMatrix<T> toCsrMatrix(SparseMatrix a, DType<T> type) {

    SparseMatrix summed = a.cast(ScalarType.of(type)).summed();
    SharedPattern pattern = summed.pattern();
    DeviceArray<T> values = summed.values().array(type);
    return CsrMatrix.of(a.rows(), a.columns(), pattern.csr.starts(), pattern.csr.indices(), values);
  }
}
