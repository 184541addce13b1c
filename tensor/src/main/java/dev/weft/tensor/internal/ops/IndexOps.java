package dev.weft.tensor.internal.ops;

import static dev.weft.tensor.internal.elements.ElementType.BOOL;
import static dev.weft.tensor.internal.elements.ElementType.I64;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.I64Array;
import dev.weft.Scope;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.parallel.Input;
import dev.weft.parallel.Select;
import dev.weft.tensor.Reduction;
import dev.weft.tensor.internal.kernels.Program;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.layout.Strided;
import dev.weft.tensor.internal.schedule.Operation;
import java.util.Arrays;
import java.util.function.Consumer;

/** Gathers and scatters by values that hold positions. */
public final class IndexOps {
  private IndexOps() {}

  public static Value take(Value x, Value positions, int axis) {
    Checks.requireIntegers("indices", positions);
    Subscript[] indices = new Subscript[Checks.axis(x, axis) + 1];
    Arrays.fill(indices, Subscript.ALL);
    indices[indices.length - 1] = Subscript.of(positions);
    return x.get(indices);
  }

  public static Value takeAlongAxis(Value x, Value positions, int axis) {
    return Results.scoped(() -> gather(x, alongAxis(x, positions, axis)));
  }

  public static void putAlongAxis(Value x, Value positions, Value values, int axis) {
    Checks.requireSameDevice(x, values);
    try (var _ = Scope.open()) {
      Scatter.write(x, alongAxis(x, positions, axis), values);
    }
  }

  public static Value nonZero(Value x) {
    return Results.scoped(
        () -> {
          Value mask = x.as(BOOL);
          if (Tuning.hasVectors(x.device()) && x.size() > 0) return ofStored(mask);
          long[] shape = {mask.reduce(Reduction.COUNT).longValue()};
          return Results.computed(
              x.device(),
              I64,
              shape,
              result -> mask.fuseInto(program -> select(program, x.size(), result)));
        });
  }

  /**
   * For a CPU, which stores the mask, so that all masks share two small kernels. A selection
   * without room counts the places.
   */
  @Unchecked
  private static Value ofStored(Value mask) {
    Device device = mask.device();
    Input<Object> places = Input.of(I64.boxes(), mask.size(), i -> i);
    I64Array count = I64Array.uninitialized(device, 1);
    try (DeviceArray<Object> flags = Autograd.ignoring(device, mask::borrow)) {
      Consumer<DeviceArray<Object>> select =
          result -> Select.whereIndex(places, i -> (Byte) flags.load(i) != 0, result, count);
      select.accept(DeviceArray.uninitialized(device, I64.boxes(), 0));
      return Results.computed(device, I64, new long[] {count.get(0)}, select);
    }
  }

  private static void select(Program mask, long size, DeviceArray<Object> result) {
    Select.whereIndex(
        Input.of(I64.boxes(), size, i -> i),
        i -> (Byte) mask.at(i) != 0,
        result,
        I64Array.uninitialized(result.device(), 1));
  }

  /** The elements at i64 row-major positions that are known to be in range. */
  public static Value gather(Value x, Value positions) {
    return Results.lazy(new Operation.Gather(), x.type(), positions.shape(), x, positions);
  }

  /** Takes a vector of positions that are known to be in range. The caller has a scope. */
  public static Value remap(Value x, int axis, Value positions) {
    return gather(x, inLines(x, axis, Views.alongAxis(positions, axis, x.rank())));
  }

  /** The positions that a layout stands for. The caller has a scope. */
  static Value positions(Device device, Strided layout) {
    return Results.view(CreationOps.range(device, Math.max(0, layout.last()) + 1), _ -> layout);
  }

  /** Positions along an axis as i64 from its start, which fault if they are out of range. */
  static Value checked(Value x, int axis, Value positions) {
    Checks.requireSameDevice(x, positions);
    long extent = x.extent(axis);
    if (extent == 0 && positions.size() > 0)
      throw new IndexOutOfBoundsException(
          "Every index is out of range for axis " + axis + " of " + x.signature());
    long least = positions.type().isUnsigned() ? 0 : -extent;
    return UserFunctions.map(
        positions.as(I64),
        DType.I64,
        DType.I64,
        i -> {
          if (i < least || i >= extent)
            throw new IndexOutOfBoundsException(
                "Index " + i + " is out of range for axis " + axis + " of length " + extent);
          return i < 0 ? i + extent : i;
        });
  }

  /** The row-major positions that {@link #takeAlongAxis} reads. The caller has a scope. */
  public static Value alongAxis(Value x, Value positions, int axis) {
    int along = Checks.axis(x, axis);
    Checks.requireIntegers("indices", positions);
    if (positions.rank() != x.rank()
        || Extents.broadcast(Extents.with(x.shape(), along, 1), positions.shape()) == null)
      throw Checks.mismatch("The tensor and the indices must agree off axis " + axis, x, positions);
    return inLines(x, along, checked(x, along, positions));
  }

  /** Like {@link #alongAxis}, for places that are known to be in range. */
  public static Value inLines(Value x, int axis, Value places) {
    Strided dense = Strided.dense(x.shape());
    Value starts = positions(x.device(), dense.slice(axis, 0, 1, 1));
    return starts.add(places.multiply(dense.strides()[axis]));
  }
}
