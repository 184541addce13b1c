package dev.weft.tensor.internal.kernels.products;

import dev.weft.FastMath;
import dev.weft.RegisterTile;
import dev.weft.SharedTile;
import dev.weft.Unchecked;
import java.util.function.IntConsumer;

/**
 * A block's tile of one factor, which steps through the depth.
 *
 * @param lines the tile with a row for each line, however it lies in shared memory
 * @param first the depth of step 0
 */
@Unchecked
record FactorTile(SharedTile<Object> lines, IntConsumer loader, int first) {
  int depth() {
    return lines.columns();
  }

  void load(int step) {
    loader.accept(first + step * depth());
  }

  @FastMath
  void multiply(FactorTile right, RegisterTile<Object> sums) {
    sums.addProduct(lines, right.lines.transpose());
  }
}
