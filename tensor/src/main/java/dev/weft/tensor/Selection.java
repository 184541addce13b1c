package dev.weft.tensor;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Turns a list of {@link Index} into a view, or into positions to gather from and scatter to. */
final class Selection {
  private final Tensor x;
  private final List<Index.Form> forms;

  private Selection(Tensor x, Index[] indices) {
    this.x = x;
    forms = Stream.of(indices).map(index -> index.form).toList();
    if (forms.stream().filter(form -> form instanceof Index.Ellipsis).count() > 1)
      throw new IllegalArgumentException("There can be only one ellipsis among the indices");
    if (axesLeft() < 0)
      throw new IllegalArgumentException(
          "The indices name " + (x.rank() - axesLeft()) + " axes, too many for " + x.signature());
  }

  static Tensor get(Tensor x, Index[] indices) {
    Selection selection = new Selection(x, indices);
    return selection.hasTensors()
        ? Indexing.gather(x, selection.positions())
        : Results.view(x, layout -> selection.cut(layout, new ArrayList<>()));
  }

  static void set(Tensor x, Tensor value, Index[] indices) {
    Extents.requireSameDevice(x, value);
    Selection selection = new Selection(x, indices);
    if (value.size() == 1
        && indices.length == 1
        && indices[0].form instanceof Index.Mask(Tensor mask)) {
      // One value needs no count of the places, and so no wait.
      selection.requireFit(mask, 0);
      Tensor perElement = mask.reshape(padded(mask.shape(), x.rank() - mask.rank()));
      Tensor everywhere = Indexing.positions(x.device(), Strided.dense(x.shape()));
      Scatter.write(
          x,
          Elementwise.where(perElement, everywhere, everywhere.scalar(Scatter.NOWHERE)),
          value.reshape());
      return;
    }
    Scatter.write(x, selection.positions(), value);
  }

  private boolean hasTensors() {
    return forms.stream().anyMatch(form -> !isPlain(form) && !(form instanceof Index.At));
  }

  private static boolean isPlain(Index.Form form) {
    return form instanceof Index.Range
        || form instanceof Index.NewAxis
        || form instanceof Index.Ellipsis;
  }

  private int axesLeft() {
    return x.rank() - forms.stream().mapToInt(this::axesNamed).sum();
  }

  private int axesNamed(Index.Form form) {
    return switch (form) {
      case Index.Mask(Tensor mask) -> mask.rank();
      case Index.NewAxis _, Index.Ellipsis _ -> 0;
      default -> 1;
    };
  }

  /** The row-major position in {@code x} of each selected element. */
  private Tensor positions() {
    List<Tensor> offsets = new ArrayList<>();
    Strided layout = cut(Strided.dense(x.shape()), offsets);
    if (offsets.isEmpty()) return Indexing.positions(x.device(), layout);
    long[] shape = Extents.broadcast(offsets.toArray(Tensor[]::new));
    int place = placeOfTensors();
    Tensor offset = offsets.stream().reduce(Tensor::add).orElseThrow();
    offset = offset.reshape(padded(shape, layout.rank() - place));
    for (int axis = 0; axis < shape.length; axis++)
      layout = layout.insert(place + axis, shape[axis], 0);
    return Indexing.positions(x.device(), layout).add(offset);
  }

  /** The axes of the tensors replace those that they index if these are adjacent, or come first. */
  private int placeOfTensors() {
    int[] places = IntStream.range(0, forms.size()).filter(i -> !isPlain(forms.get(i))).toArray();
    if (places[places.length - 1] - places[0] >= places.length) return 0;
    return forms.subList(0, places[0]).stream()
        .mapToInt(form -> form instanceof Index.Ellipsis ? axesLeft() : 1)
        .sum();
  }

  /**
   * Applies the indices. Each tensor removes its axes, and adds its distances to {@code offsets}.
   */
  private Strided cut(Strided whole, List<Tensor> offsets) {
    Strided layout = whole;
    int source = 0;
    int axis = 0;
    for (Index.Form form : forms) {
      switch (form) {
        case Index.Range range -> layout = range.cut(layout, axis++);
        case Index.NewAxis _ -> layout = layout.insert(axis++, 1, 0);
        case Index.Ellipsis _ -> {
          axis += axesLeft();
          source += axesLeft();
        }
        case Index.At(long position) ->
            layout = layout.slice(axis, checked(position, source), 1, 1).remove(axis);
        case Index.Positions(Tensor positions) -> {
          offsets.add(Indexing.checked(x, source, positions).multiply(whole.strides()[source]));
          layout = layout.remove(axis);
        }
        case Index.Mask(Tensor mask) -> {
          requireFit(mask, source);
          long stride = Extents.size(x.shape(), source + mask.rank(), x.rank());
          offsets.add(Indexing.nonZero(mask).multiply(stride));
          for (int i = 0; i < mask.rank(); i++) layout = layout.remove(axis);
        }
      }
      source += axesNamed(form);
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

  private void requireFit(Tensor mask, int axis) {
    Extents.requireSameDevice(x, mask);
    if (!Arrays.equals(mask.shape(), Arrays.copyOfRange(x.shape(), axis, axis + mask.rank())))
      throw Extents.mismatch("The mask does not fit the tensor from axis " + axis, mask, x);
  }

  private static long[] padded(long[] shape, int ones) {
    return Extents.append(shape, LongStream.generate(() -> 1).limit(ones).toArray());
  }
}
