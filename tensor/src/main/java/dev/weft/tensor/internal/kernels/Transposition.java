package dev.weft.tensor.internal.kernels;

import dev.weft.Const;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Grid;
import dev.weft.KernelThread;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.layout.Strided;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Stores an expression whose inputs run along another axis than its result. The result is seen as
 * matrices that are computed down their columns and stored along their rows, a tile at a time.
 */
@Unchecked
public record Transposition(int rows, int columns) {
  private static final int BLOCK_SIZE = Tuning.TRANSPOSE.blockSize();
  private static final int MIN_EXTENT = 16;

  /** A CPU's lanes go down their columns together, for so many rows. */
  private static final int STRIP_ROWS = 128;

  /** The tiling for an expression in which most loads are transposed alike, or null. */
  public static @Nullable Transposition suiting(List<@Nullable Strided> accesses, long size) {
    if (size < MIN_EXTENT * MIN_EXTENT) return null;
    Map<Transposition, Integer> votes = new LinkedHashMap<>();
    int against = 0;
    for (Strided access : accesses) {
      Transposition wanted = access == null ? null : suiting(access);
      // The first part of a transposed expression has its layout, but may end inside a matrix.
      if (wanted != null && size % ((long) wanted.rows * wanted.columns) == 0)
        votes.merge(wanted, 1, Integer::sum);
      else if (access == null || !repeats(access)) against++;
    }
    for (Map.Entry<Transposition, Integer> vote : votes.entrySet()) {
      if (vote.getValue() > against) return vote.getKey();
    }
    return null;
  }

  private static @Nullable Transposition suiting(Strided layout) {
    if (repeats(layout)) return null;
    for (int axis = layout.rank() - 2; axis >= 0; axis--) {
      long rows = layout.shape()[axis];
      long columns = Extents.size(layout.shape(), axis + 1, layout.rank());
      if (Math.abs(layout.strides()[axis]) == 1
          && Math.min(rows, columns) >= MIN_EXTENT
          && Math.max(rows, columns) <= Integer.MAX_VALUE / 2)
        return new Transposition((int) rows, (int) columns);
    }
    return null;
  }

  /** A broadcast comes from the cache in either order. */
  private static boolean repeats(Strided layout) {
    return layout.rank() == 0 || layout.isBroadcast();
  }

  @SuppressWarnings("unchecked") // As in ElementType.
  public void store(Program program, DeviceArray<?> target) {
    DeviceArray<Object> output = (DeviceArray<Object>) target;
    Device device = output.device();
    if (!Tuning.TRANSPOSE.cooperates(device)) {
      if (Tuning.hasVectorsOutsideGraph(device)
          && !Derivatives.inForwardMode(device)
          && output.type().bytes() <= Long.BYTES) inSquares(program, output);
      else inStrips(program, output);
      return;
    }
    Tiles tiles = tilesOf(output);
    device.launch(
        Grid.of(tiles.count, BLOCK_SIZE),
        t -> throughSharedMemory(t, program, output, tiles.side.get(), tile(tiles, t.block())));
  }

  private record Tiles(Const<Integer> side, int down, int across, long count) {}

  private Tiles tilesOf(DeviceArray<?> output) {
    int side = output.type().bytes() <= Float.BYTES ? 64 : 32;
    int down = Math.ceilDiv(rows, side);
    int across = Math.ceilDiv(columns, side);
    return new Tiles(
        Const.of(side), down, across, output.length() / rows / columns * down * across);
  }

  private record Tile(long corner, int height, int width) {}

  private Tile tile(Tiles tiles, int number) {
    int side = tiles.side.get();
    int band = Integer.divideUnsigned(number, tiles.across);
    int matrix = Integer.divideUnsigned(band, tiles.down);
    int left = (number - band * tiles.across) * side;
    int top = (band - matrix * tiles.down) * side;
    return new Tile(
        ((long) matrix * rows + top) * columns + left,
        Math.min(side, rows - top),
        Math.min(side, columns - left));
  }

  /** A block is one of a CPU's vectors, and turns squares of that side in its registers. */
  private void inSquares(Program program, DeviceArray<Object> output) {
    Device device = output.device();
    Program down = program.inColumns(rows, columns);
    Tiles tiles = tilesOf(output);
    int lanes =
        device.capabilities().vectorLanes()
            * Float.BYTES
            / Math.max(Float.BYTES, output.type().bytes());
    device.launch(
        Grid.of(tiles.count, Math.max(lanes, 8)),
        t -> throughRegisters(t, down, output, tiles.side.get(), tile(tiles, t.block())));
  }

  /** A ragged square moves back, and stores some elements again. */
  private void throughRegisters(
      KernelThread t, Program program, DeviceArray<Object> output, int side, Tile tile) {
    int lanes = t.blockSize();
    int lane = t.indexInBlock();
    DeviceArray<Object> staged = t.shared(output.type(), side * lanes);
    for (int left = 0; left < tile.width; left += lanes) {
      long corner = tile.corner + Math.min(left, tile.width - lanes);
      for (int column = 0; column < lanes; column++) {
        Kernels.unroll(1);
        for (int top = 0; top < tile.height; top += lanes) {
          int row = Math.min(top, tile.height - lanes) + lane;
          staged.store(column * side + top + lane, program.below(corner + column, row, columns));
        }
      }
      for (int top = 0; top < tile.height; top += lanes) {
        long first = corner + (long) Math.min(top, tile.height - lanes) * columns;
        LaneSquare.transpose(
            t, bits(staged), top + lane, side, bits(output), first + lane, columns);
      }
    }
  }

  /** Floats of 16 bits would be widened and rounded again. */
  @SuppressWarnings("unchecked") // As in ElementType.
  private static DeviceArray<Object> bits(DeviceArray<Object> array) {
    return array.type().bytes() == Short.BYTES
        ? (DeviceArray<Object>) (DeviceArray<?>) array.reinterpret(DType.I16)
        : array;
  }

  private void inStrips(Program program, DeviceArray<Object> output) {
    int down = Math.ceilDiv(rows, STRIP_ROWS);
    long matrices = output.length() / rows / columns;
    // A row of the result can span several axes, and then has no single stride.
    Program along = program.rowLength(columns) == columns ? program.inRows() : program;
    output
        .device()
        .forEach(
            matrices * down,
            columns,
            (band, column) -> {
              int matrix = band / down;
              int top = (band - matrix * down) * STRIP_ROWS;
              for (int row = top; row < Math.min(rows, top + STRIP_ROWS); row++) {
                long start = ((long) matrix * rows + row) * columns;
                output.store(start + column, along.inRow(start, column)[0]);
              }
            });
  }

  private void throughSharedMemory(
      KernelThread t, Program program, DeviceArray<Object> output, int side, Tile tile) {
    int pitch = side + 1;
    DeviceArray<Object> staged = t.shared(output.type(), side * pitch);
    int fast = t.indexInBlock() & (side - 1);
    int slow = Integer.divideUnsigned(t.indexInBlock(), side);
    int step = BLOCK_SIZE / side;
    // Clamping in place of a branch lets all the loads start together.
    long rowStart = tile.corner + (long) Math.min(fast, tile.height - 1) * columns;
    for (int k = 0; k < side / step; k++) {
      Kernels.unroll();
      int column = slow + k * step;
      staged.store(fast * pitch + column, program.at(rowStart + Math.min(column, tile.width - 1)));
    }
    t.barrier();
    for (int k = 0; k < side / step; k++) {
      Kernels.unroll();
      int row = slow + k * step;
      if (row < tile.height && fast < tile.width)
        output.store(tile.corner + (long) row * columns + fast, staged.load(row * pitch + fast));
    }
  }
}
