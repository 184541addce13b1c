package dev.weft.tensor.internal.ops;

import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.layout.Strided;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Turns a list of {@link Subscript} into a view, or into positions to gather from and scatter to.
 */
final class Selection {
  private final Value x;
  private final List<Subscript> subscripts;

  private Selection(Value x, Subscript[] indices) {
    this.x = x;
    subscripts = List.of(indices);
    if (subscripts.stream().filter(subscript -> subscript instanceof Subscript.Ellipsis).count()
        > 1) throw new IllegalArgumentException("There can be only one ellipsis among the indices");
    if (axesLeft() < 0)
      throw new IllegalArgumentException(
          "The indices name " + (x.rank() - axesLeft()) + " axes, too many for " + x.signature());
  }

  static Value get(Value x, Subscript[] indices) {
    Selection selection = new Selection(x, indices);
    return selection.hasTensors()
        ? IndexOps.gather(x, selection.positions())
        : Results.view(x, layout -> selection.cut(layout, new ArrayList<>()));
  }

  static void set(Value x, Value value, Subscript[] indices) {
    Checks.requireSameDevice(x, value);
    Selection selection = new Selection(x, indices);
    if (value.size() == 1
        && indices.length == 1
        && indices[0] instanceof Subscript.Mask(Value mask)) {
      // One value needs no count of the places, and so no wait.
      selection.requireFit(mask, 0);
      Value perElement = mask.reshape(padded(mask.shape(), x.rank() - mask.rank()));
      Value everywhere = IndexOps.positions(x.device(), Strided.dense(x.shape()));
      Scatter.write(
          x,
          ElementwiseOps.where(perElement, everywhere, everywhere.scalar(Scatter.NOWHERE)),
          value.reshape());
      return;
    }
    Scatter.write(x, selection.positions(), value);
  }

  /** The row-major position of each selected element. The caller has a scope. */
  static Value positions(Value x, Subscript[] indices) {
    return new Selection(x, indices).positions();
  }

  private boolean hasTensors() {
    return subscripts.stream()
        .anyMatch(subscript -> !isPlain(subscript) && !(subscript instanceof Subscript.At));
  }

  private static boolean isPlain(Subscript subscript) {
    return subscript instanceof Subscript.Range
        || subscript instanceof Subscript.NewAxis
        || subscript instanceof Subscript.Ellipsis;
  }

  private int axesLeft() {
    return x.rank() - subscripts.stream().mapToInt(this::axesNamed).sum();
  }

  private int axesNamed(Subscript subscript) {
    return switch (subscript) {
      case Subscript.Mask(Value mask) -> mask.rank();
      case Subscript.NewAxis _, Subscript.Ellipsis _ -> 0;
      default -> 1;
    };
  }

  /** The row-major position in {@code x} of each selected element. */
  private Value positions() {
    List<Value> offsets = new ArrayList<>();
    Strided layout = cut(Strided.dense(x.shape()), offsets);
    if (offsets.isEmpty()) return IndexOps.positions(x.device(), layout);
    long[] shape = Checks.broadcast(offsets.toArray(Value[]::new));
    int place = placeOfTensors();
    Value offset = offsets.stream().reduce(Value::add).orElseThrow();
    offset = offset.reshape(padded(shape, layout.rank() - place));
    for (int axis = 0; axis < shape.length; axis++)
      layout = layout.insert(place + axis, shape[axis], 0);
    return IndexOps.positions(x.device(), layout).add(offset);
  }

  /** The axes of the tensors replace those that they index if these are adjacent, or come first. */
  private int placeOfTensors() {
    int[] places =
        IntStream.range(0, subscripts.size()).filter(i -> !isPlain(subscripts.get(i))).toArray();
    if (places[places.length - 1] - places[0] >= places.length) return 0;
    return subscripts.subList(0, places[0]).stream()
        .mapToInt(subscript -> subscript instanceof Subscript.Ellipsis ? axesLeft() : 1)
        .sum();
  }

  /**
   * Applies the indices. Each tensor removes its axes, and adds its distances to {@code offsets}.
   */
  private Strided cut(Strided whole, List<Value> offsets) {
    Strided layout = whole;
    int source = 0;
    int axis = 0;
    for (Subscript subscript : subscripts) {
      switch (subscript) {
        case Subscript.Range range -> layout = range.cut(layout, axis++);
        case Subscript.NewAxis _ -> layout = layout.insert(axis++, 1, 0);
        case Subscript.Ellipsis _ -> {
          axis += axesLeft();
          source += axesLeft();
        }
        case Subscript.At(long position) ->
            layout = layout.slice(axis, checked(position, source), 1, 1).remove(axis);
        case Subscript.Positions(Value positions) -> {
          offsets.add(IndexOps.checked(x, source, positions).multiply(whole.strides()[source]));
          layout = layout.remove(axis);
        }
        case Subscript.Mask(Value mask) -> {
          requireFit(mask, source);
          long stride = Extents.size(x.shape(), source + mask.rank(), x.rank());
          offsets.add(IndexOps.nonZero(mask).multiply(stride));
          for (int i = 0; i < mask.rank(); i++) layout = layout.remove(axis);
        }
      }
      source += axesNamed(subscript);
    }
    return layout;
  }

  private long checked(long position, int axis) {
    long extent = x.extent(axis);
    if (position < -extent || position >= extent)
      throw new IndexOutOfBoundsException(
          "Index " + position + " is out of range for axis " + axis + " of " + x.signature());
    return position < 0 ? position + extent : position;
  }

  private void requireFit(Value mask, int axis) {
    Checks.requireSameDevice(x, mask);
    if (!Arrays.equals(mask.shape(), Arrays.copyOfRange(x.shape(), axis, axis + mask.rank())))
      throw Checks.mismatch("The mask does not fit the tensor from axis " + axis, mask, x);
  }

  private static long[] padded(long[] shape, int ones) {
    return Extents.append(shape, LongStream.generate(() -> 1).limit(ones).toArray());
  }
}
