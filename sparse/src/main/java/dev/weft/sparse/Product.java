package dev.weft.sparse;

import dev.weft.DeviceArray;
import java.util.List;

/** A schedule of the matrix-vector product, planned once for a pattern. */
sealed interface Product permits ChunkedProduct, TiledProduct {
  /** Sets y = A x in the type of the vectors, which have the right lengths and do not overlap. */
  <V> void multiply(CsrArrays<?> matrix, DeviceArray<V> x, DeviceArray<V> y);

  /** The arrays that hold the plan. */
  List<DeviceArray<?>> arrays();
}
