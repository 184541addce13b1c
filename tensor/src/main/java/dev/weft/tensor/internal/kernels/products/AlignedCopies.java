package dev.weft.tensor.internal.kernels.products;

import dev.weft.Const;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.Program;
import dev.weft.tensor.internal.layout.IndexMap;
import dev.weft.tensor.internal.layout.Strided;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Copies of a factor's matrices, with rows that start at multiples of 16 bytes. */
@Unchecked
final class AlignedCopies {
  private AlignedCopies() {}

  /** One of the elements, or one of each of their {@link Pieces}. The layout has three axes. */
  static Stream<DeviceArray<Object>> of(
      Device device, Factor factor, Strided layout, boolean inPieces) {
    ElementType type = inPieces ? ElementType.BF16 : factor.type();
    long[] shape = layout.shape();
    long length = shape[2];
    Const<Integer> run = Const.of(Factor.CHUNK_BYTES / type.bytes());
    Const<Integer> copies = Const.of(inPieces ? Pieces.COUNT : 1);
    long across = Math.ceilDiv(length, run.get());
    long runs = shape[0] * shape[1] * across;
    DeviceArray<Object> all =
        DeviceArray.uninitialized(device, type.boxes(), copies.get() * runs * run.get());
    IndexMap starts = new IndexMap(layout.remove(2));
    long stride = layout.strides()[2];
    Program elements = factor.elements();
    device.forEachLong(
        runs,
        i -> {
          long row = Long.divideUnsigned(i, across);
          long start = starts.position(row);
          Object[][] values = new Object[run.get()][];
          for (int j = 0; j < values.length; j++) {
            Kernels.unroll();
            long column = Math.min((i - row * across) * run.get() + j, length - 1);
            Object value = elements.at(start + column * stride);
            values[j] = copies.get() == 1 ? new Object[] {value} : Pieces.of((Float) value);
          }
          for (int each = 0; each < copies.get() * run.get(); each++) {
            Kernels.unroll();
            int copy = each / run.get();
            int j = each % run.get();
            all.withKnownAlignment().store((copy * runs + i) * run.get() + j, values[j][copy]);
          }
        });
    DeviceArray<Object> padded = all.reshape(copies.get(), shape[0], shape[1], across * run.get());
    return IntStream.range(0, copies.get())
        .mapToObj(copy -> padded.select(0, copy).slice(2, 0, length, 1));
  }
}
