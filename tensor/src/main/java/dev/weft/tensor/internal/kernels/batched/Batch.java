package dev.weft.tensor.internal.kernels.batched;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Unchecked;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.layout.IndexMap;
import dev.weft.tensor.internal.layout.Strided;
import java.util.Arrays;

/** Matrices in a vector, as the last two axes of a layout that has elements. */
@Unchecked
public record Batch<T>(
    DeviceArray<T> memory,
    IndexMap starts,
    long count,
    Extent height,
    Extent width,
    long rowStride,
    long columnStride) {
  public static <T> Batch<T> of(DeviceArray<T> memory, Strided layout) {
    int axes = layout.rank() - 2;
    long[] shape = layout.shape();
    long[] strides = layout.strides();
    Strided starts =
        new Strided(Arrays.copyOf(shape, axes), Arrays.copyOf(strides, axes), layout.offset());
    return new Batch<>(
        memory,
        new IndexMap(starts),
        Extents.size(starts.shape()),
        Extent.of(shape[axes]),
        Extent.of(shape[axes + 1]),
        strides[axes],
        strides[axes + 1]);
  }

  Device device() {
    return memory.device();
  }

  DType<T> type() {
    return memory.type();
  }

  int rows() {
    return height.get();
  }

  int columns() {
    return width.get();
  }

  Batch<T> transposed() {
    return new Batch<>(memory, starts, count, width, height, columnStride, rowStride);
  }

  Matrix<T> matrix(long number) {
    return matrix(number, 0);
  }

  Matrix<T> matrix(long number, long firstColumn) {
    long start = starts.position(number) + firstColumn * columnStride;
    return new Matrix<>(memory, start, rowStride, columnStride);
  }

  /** Writes all of the group's matrix, as {@link Matrix#store} does. */
  void store(Group group, boolean sound, Elements<T> source) {
    matrix(group.task()).store(group, rows(), columns(), sound, source);
  }

  /** Ends the thread with a fault, after the kernel's last collective. */
  void fail(long number, String problem) {
    if (count == 1) throw new ArithmeticException("The matrix " + problem);
    throw new ArithmeticException("Matrix " + number + " of the batch " + problem);
  }

  void failAsNotFinite(long number) {
    fail(number, "has a NaN or an infinity");
  }
}
