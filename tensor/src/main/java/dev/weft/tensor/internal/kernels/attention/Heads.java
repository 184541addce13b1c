package dev.weft.tensor.internal.kernels.attention;

import dev.weft.Const;
import dev.weft.DeviceArray;
import dev.weft.Unchecked;
import dev.weft.tensor.internal.layout.Strided;
import org.jspecify.annotations.Nullable;

/**
 * The matrices of {@code [batch, heads, rows, columns]} where they lie. Arrays have no view that
 * permutes or repeats axes, so each matrix is a window of one table, whose rows are as far apart as
 * its own.
 *
 * @param pieces how many neighbours along the first axis add up to one of the batch
 */
@Unchecked
public record Heads(
    DeviceArray<Float> table,
    Step origin,
    Step perBatch,
    Step perHead,
    long rows,
    long columns,
    Const<Integer> pieces) {
  /** Those of an f32. */
  public static final int PIECES = 3;

  /** In elements of 16 bits. Rows that start at multiples of it move 16 bytes at a time. */
  public static final int ALIGNMENT = 8;

  /** A distance in the table. */
  record Step(long down, long across) {
    static Step of(long elements, long pitch) {
      return new Step(Math.floorDiv(elements, pitch), Math.floorMod(elements, pitch));
    }
  }

  /** Null unless the matrices are aligned windows of a table. */
  public static @Nullable Heads of(DeviceArray<Float> vector, Strided layout, int pieces) {
    long[] shape = layout.shape();
    long[] strides = layout.strides();
    long pitch = shape[2] == 1 ? shape[3] : strides[2];
    if (strides[3] != 1 || pitch < shape[3]) return null;
    Step origin = Step.of(layout.offset(), pitch);
    Step perBatch = Step.of(shape[0] == 1 ? 0 : strides[0], pitch);
    Step perHead = Step.of(shape[1] == 1 ? 0 : strides[1], pitch);
    long right = origin.across + (shape[0] - 1) * perBatch.across + (shape[1] - 1) * perHead.across;
    long lines = vector.length() / pitch;
    if (right + shape[3] > pitch
        || layout.last() >= lines * pitch
        || (pitch | origin.across | perBatch.across | perHead.across) % ALIGNMENT != 0) return null;
    DeviceArray<Float> table = vector.slice(0, lines * pitch).reshape(lines, pitch);
    return new Heads(table, origin, perBatch, perHead, shape[2], shape[3], Const.of(pieces));
  }

  /** Each axis is cut twice, so that the compiler sees that all windows have the same extents. */
  DeviceArray<Float> of(int batch, int head) {
    long down = origin.down + batch * perBatch.down + head * perHead.down;
    long across = origin.across + batch * perBatch.across + head * perHead.across;
    return table
        .slice(down, table.extent(0))
        .slice(0, rows)
        .slice(1, across, table.extent(1), 1)
        .slice(1, 0, columns, 1);
  }
}
