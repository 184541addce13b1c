package dev.weft.tensor.internal.kernels.products;

import dev.weft.Const;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.FastMath;
import dev.weft.Grid;
import dev.weft.KernelThread;
import dev.weft.Kernels;
import dev.weft.RegisterTile;
import dev.weft.SharedTile;
import dev.weft.Unchecked;
import dev.weft.tensor.internal.elements.ElementType;
import java.util.function.IntConsumer;

/**
 * Products of any size, as the plain loop over tiles.
 *
 * <p>An epilogue can take half as long as the product. So a block then takes several tiles in turn,
 * leaves each in shared memory, and finishes it there bit by bit while matrix units sum the next.
 */
@Unchecked
final class TiledProduct {
  private final ElementType type;
  private final TileSource left;
  private final TileSource right;
  private final int batch;
  private final int rows;
  private final int columns;
  private final Tiling tiling;
  private final Const<Integer> tileRows;
  private final Const<Integer> tileColumns;
  private final Const<Integer> tileDepth;

  /** The steps through the whole depth, and those that one block takes for a tile. */
  private final int all;

  private final int steps;
  private final int splits;

  private TiledProduct(Factor a, Factor b, Output output) {
    type = a.type();
    left = TileSource.of(output.device(), a);
    right = TileSource.of(output.device(), b);
    batch = a.batch();
    rows = a.lines();
    columns = b.lines();
    tiling = Tiling.of(output.device().capabilities(), a, b, right);
    tileRows = Const.of(tiling.rows());
    tileColumns = Const.of(tiling.columns());
    tileDepth = Const.of(tiling.depth());
    all = Math.ceilDiv(a.depth(), tiling.depth());
    steps = Math.ceilDiv(all, tiling.splits());
    splits = Math.ceilDiv(all, steps);
  }

  static void compute(Factor left, Factor right, Output output) {
    TiledProduct product = new TiledProduct(left, right, output);
    if (product.splits > 1) product.storeInParts(output);
    else if (output.isPlain())
      product.store(output.products().reshape(product.batch, product.rows, product.columns));
    else product.storeInTurns(output);
  }

  private void storeInParts(Output output) {
    // Whole chunks, so that the rows are aligned.
    long pitch = Math.ceilDiv(columns, 4) * 4L;
    DeviceArray<Object> parts =
        DeviceArray.uninitialized(
            output.device(), Output.sumsOf(type).boxes(), (long) splits * batch, rows, pitch);
    store(parts);
    PartialSums.finish(parts.reshape(splits, (long) batch * rows, pitch), columns, output);
  }

  /** Fills a matrix for each split and each of the batch. */
  private void store(DeviceArray<Object> matrices) {
    Turns blocks = Turns.single(tiling, rows, columns);
    matrices
        .device()
        .launch(
            grid(matrices.device(), blocks),
            t -> {
              int matrix = blocks.matrix(t.block());
              int row = blocks.row(t.block(), 0) * tileRows.get();
              int column = blocks.column(t.block(), 0) * tileColumns.get();
              sum(t, matrix, row, column, _ -> {}).store(matrices.select(0, matrix), row, column);
            });
  }

  private void storeInTurns(Output output) {
    Device device = output.device();
    Turns turns = Turns.of(device.capabilities(), tiling, batch, rows, columns);
    Writer writer = new Writer(output, columns, 8);
    int runs = tiling.rows() * tiling.columns() / writer.run() / tiling.threads();
    int share = Math.ceilDiv(runs, steps);
    device.launch(
        grid(device, turns),
        t -> {
          SharedTile<Object> done =
              SharedTile.of(t, output.type().boxes(), tileRows.get(), tileColumns.get());
          int matrix = turns.matrix(t.block());
          for (int turn = 0; turn < turns.count(); turn++) {
            int row = turns.row(t.block(), turn) * tileRows.get();
            int column = turns.column(t.block(), turn) * tileColumns.get();
            int last = turn - 1;
            int waiting = turn == 0 ? 0 : runs;
            IntConsumer meanwhile =
                step ->
                    finish(
                        t,
                        done,
                        writer,
                        turns,
                        last,
                        step * share,
                        Math.min(step * share + share, waiting));
            done.copyFrom(sum(t, matrix, row, column, meanwhile));
          }
          finish(t, done, writer, turns, turns.count() - 1, 0, runs);
        });
  }

  /** Hands on some of this thread's runs of a turn's tile. */
  private void finish(
      KernelThread t,
      SharedTile<Object> done,
      Writer writer,
      Turns turns,
      int turn,
      int from,
      int to) {
    int across = done.columns() / writer.run();
    int along = Integer.remainderUnsigned(t.indexInBlock(), across) * writer.run();
    int column = turns.column(t.block(), turn) * done.columns() + along;
    for (int run = from; run < to; run++) {
      Kernels.unroll(1);
      int down = run * (t.blockSize() / across) + Integer.divideUnsigned(t.indexInBlock(), across);
      int row = turns.row(t.block(), turn) * done.rows() + down;
      Object[] values = new Object[writer.run()];
      for (int i = 0; i < values.length; i++) {
        Kernels.unroll();
        values[i] = done.get(down, along + i);
      }
      if (row < rows && column < columns)
        writer.store((long) turns.matrix(t.block()) * rows + row, column, values);
    }
  }

  private Grid grid(Device device, Turns turns) {
    long blocks = (long) splits * batch * turns.blocks();
    Grid grid = Grid.of(blocks, tiling.threads());
    // A block that is alone can have all the shared memory, and so load further ahead.
    return blocks <= device.capabilities().multiprocessors()
        ? grid.withBlocksPerMultiprocessor(1)
        : grid;
  }

  @FastMath
  private RegisterTile<Object> sum(
      KernelThread t, int matrix, int row, int column, IntConsumer meanwhile) {
    SharedTile<Object> a = tile(t, left, tileRows.get());
    SharedTile<Object> b = tile(t, right, tileColumns.get());
    RegisterTile<Object> sums =
        RegisterTile.accumulator(t, Output.sumsOf(type).boxes(), tileRows.get(), tileColumns.get());
    IntConsumer loadLeft = left.loader(a, matrix % batch, row);
    IntConsumer loadRight = right.loader(b, matrix % batch, column);
    int first = matrix / batch * steps;
    for (int step = 0; step < Math.min(steps, all - first); step++) {
      loadLeft.accept((first + step) * tileDepth.get());
      loadRight.accept((first + step) * tileDepth.get());
      sums.addProduct(
          left.runsAlongDepth() ? a : a.transpose(), right.runsAlongDepth() ? b.transpose() : b);
      meanwhile.accept(step);
    }
    return sums;
  }

  private SharedTile<Object> tile(KernelThread t, TileSource source, int lines) {
    return source.runsAlongDepth()
        ? SharedTile.of(t, type.boxes(), lines, tileDepth.get())
        : SharedTile.of(t, type.boxes(), tileDepth.get(), lines);
  }
}
