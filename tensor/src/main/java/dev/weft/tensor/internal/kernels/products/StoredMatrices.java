package dev.weft.tensor.internal.kernels.products;

import dev.weft.Const;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.SharedTile;
import dev.weft.Unchecked;
import dev.weft.tensor.internal.layout.Strided;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A factor in memory, with rows that start at multiples of 16 bytes.
 *
 * @param matrices those that differ, which the batch repeats
 */
@Unchecked
record StoredMatrices(DeviceArray<Object> matrices, Const<Boolean> alongDepth)
    implements TileSource {
  /** The factor's own memory if it suits, and else a copy. */
  static TileSource[] of(Device device, Factor factor, boolean inPieces) {
    Factor.Axes axes = factor.axes();
    Strided batch = axes.matrices();
    if (batch.rank() > 1) batch = batch.remove(0);
    if (batch.strides()[0] == 0) batch = batch.slice(0, 0, 1, 1);
    Strided layout =
        factor.runsAlongDepth()
            ? batch.then(axes.lines()).then(axes.depths())
            : batch.then(axes.depths()).then(axes.lines());
    DeviceArray<Object> view = inPieces ? null : view(factor.elements().memory(), layout);
    return (view != null ? Stream.of(view) : AlignedCopies.of(device, factor, layout, inPieces))
        .map(matrices -> new StoredMatrices(matrices, Const.of(factor.runsAlongDepth())))
        .toArray(TileSource[]::new);
  }

  private static @Nullable DeviceArray<Object> view(
      @Nullable DeviceArray<Object> memory, Strided layout) {
    if (memory == null || !memory.isContiguous()) return null;
    long[] shape = layout.shape();
    long pitch = shape[1] == 1 ? shape[2] : layout.strides()[1];
    long stride = shape[0] == 1 ? memory.length() : layout.strides()[0];
    if (layout.strides()[2] != 1
        || pitch <= 0
        || stride <= 0
        || (pitch | layout.offset()) * memory.type().bytes() % Factor.CHUNK_BYTES != 0
        || stride % pitch != 0
        || memory.length() % stride != 0) return null;
    DeviceArray<Object> view = memory.reshape(memory.length() / stride, stride / pitch, pitch);
    for (int axis = 0; axis < shape.length; axis++) {
      long first = layout.offset() / view.stride(axis) % view.extent(axis);
      if (first + shape[axis] > view.extent(axis)) return null;
      if (shape[axis] < view.extent(axis)) view = view.slice(axis, first, first + shape[axis], 1);
    }
    return view;
  }

  @Override
  public boolean runsAlongDepth() {
    return alongDepth.get();
  }

  @Override
  public IntConsumer loader(SharedTile<Object> tile, int batch, int line) {
    DeviceArray<Object> matrix = matrices.select(0, batch % (int) matrices.extent(0));
    return runsAlongDepth() ? k -> tile.load(matrix, line, k) : k -> tile.load(matrix, k, line);
  }
}
