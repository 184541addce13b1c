package dev.weft.gnn.internal.algebra;

import dev.weft.Device;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.gnn.internal.operands.Operands;
import dev.weft.gnn.internal.pattern.Patterns;
import dev.weft.gnn.internal.pattern.SharedPattern;
import dev.weft.gnn.internal.pattern.SharedPattern.Derived;
import dev.weft.internal.tuning.Tuning;
import dev.weft.sparse.internal.pattern.DevicePattern;
import dev.weft.sparse.internal.pattern.Limits;
import dev.weft.sparse.internal.pattern.Places;
import dev.weft.tensor.ScalarType;
import dev.weft.tensor.Shapes;
import dev.weft.tensor.Tensor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The entries of several sparse tensors in one. Temporaries are in the current scope. */
public final class Joins {
  /** Where each part starts, beside the one before it. */
  public enum Placement {
    SAME_CORNER(false, false),
    BELOW(true, false),
    BESIDE(false, true),
    DIAGONAL(true, true);

    private final boolean down;
    private final boolean across;

    Placement(boolean down, boolean across) {
      this.down = down;
      this.across = across;
    }
  }

  private Joins() {}

  public static SparseMatrix overlaid(long rows, long columns, List<SparseMatrix> parts) {
    if (parts.size() == 2
        && parts.stream().allMatch(part -> part.rows() == rows && part.columns() == columns)) {
      Operands.checkDevice("A part", parts.getLast().device(), parts.getFirst().device());
      return SparseMatrix.of(
          Patterns.overlaid(parts.getFirst().pattern(), parts.getLast().pattern()),
          values(parts, 0));
    }
    return placed(rows, columns, parts, Placement.SAME_CORNER);
  }

  public static SparseMatrix placed(
      long rows, long columns, List<SparseMatrix> parts, Placement placement) {
    Limits.checkShape(rows, columns);
    Device device = parts.getFirst().device();
    long entries = parts.stream().mapToLong(SparseMatrix::entries).sum();
    for (SparseMatrix part : parts) Operands.checkDevice("A part", part.device(), device);
    if (placement.down && !Tuning.SPMM.cooperates(device))
      return new SparseMatrix(
          stacked((int) rows, (int) columns, entries, parts, placement.across), values(parts, 0));
    I64Array places = I64Array.uninitialized(device, Limits.checkEntries(entries));
    long done = 0;
    long corner = 0;
    for (SparseMatrix part : parts) {
      I32Array rowIndices = part.pattern().rowIndices();
      I32Array columnIndices = part.pattern().csr.indices();
      long first = done;
      long shift = corner;
      device.forEach(
          part.entries(),
          i -> places.set(first + i, shift + Places.of(rowIndices.get(i), columnIndices.get(i))));
      done += part.entries();
      corner += Places.of(placement.down ? part.rows() : 0, placement.across ? part.columns() : 0);
    }
    Derived sorted =
        Patterns.sorted(device, (int) rows, (int) columns, entries, i -> places.get(i));
    return SparseMatrix.of(sorted, values(parts, 0));
  }

  /** Parts that share no row keep their entries' order. */
  private static SharedPattern stacked(
      int rows, int columns, long entries, List<SparseMatrix> parts, boolean across) {
    Device device = parts.getFirst().device();
    I32Array starts = I32Array.uninitialized(device, rows + 1L);
    I32Array indices = I32Array.uninitialized(device, Limits.checkEntries(entries));
    int done = 0;
    int top = 0;
    int left = 0;
    for (SparseMatrix part : parts) {
      DevicePattern own = part.pattern().csr;
      int first = done;
      int row = top;
      int column = left;
      device.forEach(part.rows() + 1L, i -> starts.set(row + i, first + own.start(i)));
      device.forEach(part.entries(), i -> indices.set(first + i, column + own.index(i)));
      done += own.capacity();
      top += part.rows();
      if (across) left += part.columns();
    }
    return new SharedPattern(columns, starts, indices);
  }

  /** The values of all the parts along an axis, or null if none has any. */
  public static @Nullable Tensor values(List<SparseMatrix> parts, int axis) {
    if (parts.stream().noneMatch(SparseMatrix::hasValues)) return null;
    ScalarType type = Arithmetic.commonType(parts);
    return Shapes.concatenate(
        axis, parts.stream().map(part -> Operands.as(part.values(), type)).toArray(Tensor[]::new));
  }
}
