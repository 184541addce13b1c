package dev.weft.tensor.internal.kernels.attention;

import dev.weft.DType;
import dev.weft.KernelThread;
import dev.weft.Kernels;
import dev.weft.RegisterTile;
import dev.weft.SharedTile;
import dev.weft.Unchecked;
import org.jspecify.annotations.Nullable;

/**
 * A tile of an operand. One of f32 is the sum of three pieces in bf16, and the six greatest
 * products of such pieces have the precision of f32.
 */
@Unchecked
record Factor(KernelThread t, SharedTile<Float> high, @Nullable Rest rest) {
  private record Rest(SharedTile<Float> middle, SharedTile<Float> low) {}

  static Factor of(KernelThread t, Heads source, int rows, int columns) {
    DType<Float> type = source.table().type();
    return new Factor(
        t,
        SharedTile.of(t, type, rows, columns),
        source.pieces().get() == 1
            ? null
            : new Rest(
                SharedTile.of(t, type, rows, columns), SharedTile.of(t, type, rows, columns)));
  }

  void load(Heads source, int batch, int head, int row) {
    int first = batch * source.pieces().get();
    high.load(source.of(first, head), row, 0);
    if (rest == null) return;
    rest.middle.load(source.of(first + 1, head), row, 0);
    rest.low.load(source.of(first + 2, head), row, 0);
  }

  /** The inner product of each of these rows with each of the other's. */
  RegisterTile<Float> dot(Factor other) {
    RegisterTile<Float> sums = RegisterTile.accumulator(t, high.rows(), other.high.rows());
    if (rest != null && other.rest != null) {
      sums.addProduct(rest.low, other.high.transpose());
      sums.addProduct(high, other.rest.low.transpose());
      sums.addProduct(rest.middle, other.rest.middle.transpose());
      sums.addProduct(rest.middle, other.high.transpose());
      sums.addProduct(high, other.rest.middle.transpose());
    }
    sums.addProduct(high, other.high.transpose());
    return sums;
  }

  /** Adds the product of weights and this to the sums. It may change the weights. */
  void addWeighted(RegisterTile<Float> weights, RegisterTile<Float> sums) {
    if (rest == null) {
      sums.addProduct(weights, high);
      return;
    }
    // Matrix units round their sums toward zero, which would add up over a long row.
    RegisterTile<Float> part = RegisterTile.accumulator(t, sums.rows(), sums.columns());
    for (int piece = 0; piece < Heads.PIECES; piece++) {
      Kernels.unroll();
      if (piece < 1) part.addProduct(weights, rest.low);
      if (piece < 2) part.addProduct(weights, rest.middle);
      part.addProduct(weights, high);
      weights.map(weight -> weight - DType.BF16.convert(DType.F32, weight));
    }
    sums.combine(part, Float::sum);
  }
}
