package dev.weft.tensor.internal.kernels.products;

import dev.weft.Const;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Grid;
import dev.weft.KernelThread;
import dev.weft.RegisterTile;
import dev.weft.SharedTile;
import dev.weft.Unchecked;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.Program.Cell;
import dev.weft.tensor.internal.kernels.products.Output.Epilogue;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Products of any size, as the plain loop over tiles.
 *
 * <p>A light epilogue, such as a bias and a maximum, runs on the sums in their registers. For any
 * other, and for results that are spread out, a block takes several tiles in turn. It leaves each
 * in shared memory, and finishes it there bit by bit while matrix units sum the next.
 */
@Unchecked
final class TiledProduct {
  /** Of the tiles. */
  private final ElementType type;

  /** The factors whole, or their {@link Pieces}. */
  private final TileSource[] left;

  private final TileSource[] right;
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

  private TiledProduct(Factor a, Factor b, Output output, boolean inPieces) {
    type = inPieces ? ElementType.BF16 : a.type();
    left = TileSource.of(output.device(), a, inPieces);
    right = TileSource.of(output.device(), b, inPieces);
    batch = a.batch();
    rows = a.lines();
    columns = b.lines();
    tiling = Tiling.of(a, b, right, output);
    tileRows = Const.of(tiling.rows());
    tileColumns = Const.of(tiling.columns());
    tileDepth = Const.of(tiling.depth());
    all = Math.ceilDiv(a.depth(), tiling.depth());
    steps = Math.ceilDiv(all, tiling.splits());
    splits = Math.ceilDiv(all, steps);
  }

  static void compute(Factor left, Factor right, Output output, boolean inPieces) {
    TiledProduct product = new TiledProduct(left, right, output, inPieces);
    long[] shape = {product.batch, product.rows, product.columns};
    Epilogue inRegisters = output.epilogueInRegisters(shape);
    DeviceArray<Object> products = output.products();
    if (product.splits > 1) product.storeInParts(output);
    else if (output.isPlain() || inRegisters != null)
      product.store(
          output.device(), products == null ? null : products.reshape(shape), inRegisters);
    else product.storeInTurns(output);
  }

  private void storeInParts(Output output) {
    // Whole chunks, so that the rows are aligned.
    long pitch = Math.ceilDiv(columns, 4) * 4L;
    DeviceArray<Object> parts =
        DeviceArray.uninitialized(
            output.device(), Output.sumsOf(type).boxes(), (long) splits * batch, rows, pitch);
    store(output.device(), parts, null);
    PartialSums.finish(parts.reshape(splits, (long) batch * rows, pitch), columns, output);
  }

  /** Fills a matrix for each split and each of the batch. */
  private void store(
      Device device, @Nullable DeviceArray<Object> matrices, @Nullable Epilogue epilogue) {
    Turns blocks = Turns.single(tiling, rows, columns);
    device.launch(
        grid(device, blocks),
        t -> {
          Turns.Place place = blocks.first(t.block());
          int matrix = place.matrix();
          int row = place.row() * tileRows.get();
          int column = place.column() * tileColumns.get();
          RegisterTile<Object> sums = sum(t, matrix, row, column, _ -> {});
          if (matrices != null) sums.store(matrices.select(0, matrix), row, column);
          if (epilogue == null) return;
          sums.update(
              (i, j, sum) -> {
                Cell cell =
                    new Cell(
                        matrix, Math.min(row + i, rows - 1), Math.min(column + j, columns - 1));
                return epilogue
                    .program()
                    .after(cell, epilogue.results().type().convert(sums.type(), sum));
              });
          sums.store(epilogue.results().select(0, matrix), row, column);
        });
  }

  private void storeInTurns(Output output) {
    Device device = output.device();
    Turns turns = Turns.of(device.capabilities(), tiling, batch, rows, columns);
    Writer writer = new Writer(output, columns, FinishedTile.PIECE);
    int pieces = tiling.rows() * tiling.columns() / FinishedTile.PIECE / tiling.threads();
    int share = Math.ceilDiv(pieces, steps);
    device.launch(
        grid(device, turns),
        t -> {
          SharedTile<Object> done =
              SharedTile.of(t, output.type().boxes(), tileRows.get(), tileColumns.get());
          Turns.Place first = turns.first(t.block());
          for (int turn = 0; turn < turns.count(); turn++) {
            int row = turns.after(first, turn).row() * tileRows.get();
            int column = turns.after(first, turn).column() * tileColumns.get();
            FinishedTile last =
                finished(t, done, writer, turns.after(first, Math.max(0, turn - 1)));
            int waiting = turn == 0 ? 0 : pieces;
            IntConsumer meanwhile =
                step -> last.store(step * share, Math.min(step * share + share, waiting));
            done.copyFrom(sum(t, first.matrix(), row, column, meanwhile));
          }
          finished(t, done, writer, turns.after(first, turns.count() - 1)).store(0, pieces);
        });
  }

  private FinishedTile finished(
      KernelThread t, SharedTile<Object> done, Writer writer, Turns.Place place) {
    int row = place.row() * done.rows();
    int column = place.column() * done.columns();
    long first = (long) place.matrix() * rows + row;
    return new FinishedTile(t, done, writer, first, column, rows - row, columns - column);
  }

  private Grid grid(Device device, Turns turns) {
    long blocks = (long) splits * batch * turns.blocks();
    Grid grid = Grid.of(blocks, tiling.threads());
    // A block that is alone can have all the shared memory, and so load further ahead.
    return blocks <= device.capabilities().multiprocessors()
        ? grid.withBlocksPerMultiprocessor(1)
        : grid;
  }

  private RegisterTile<Object> sum(
      KernelThread t, int matrix, int row, int column, IntConsumer meanwhile) {
    FactorTile[] a = tiles(t, left, tileRows.get(), matrix, row);
    FactorTile[] b = tiles(t, right, tileColumns.get(), matrix, column);
    Supplier<RegisterTile<Object>> zeros =
        () ->
            RegisterTile.accumulator(
                t, Output.sumsOf(type).boxes(), tileRows.get(), tileColumns.get());
    int count = Math.min(steps, all - matrix / batch * steps);
    if (a.length > 1) return Pieces.sum(a, b, count, zeros, meanwhile);
    RegisterTile<Object> sums = zeros.get();
    for (int step = 0; step < count; step++) {
      a[0].load(step);
      b[0].load(step);
      a[0].multiply(b[0], sums);
      meanwhile.accept(step);
    }
    return sums;
  }

  /** A loop would make the same tile each time. */
  private FactorTile[] tiles(KernelThread t, TileSource[] pieces, int lines, int matrix, int line) {
    FactorTile first = tile(t, pieces[0], lines, matrix, line);
    if (pieces.length == 1) return new FactorTile[] {first};
    return new FactorTile[] {
      first, tile(t, pieces[1], lines, matrix, line), tile(t, pieces[2], lines, matrix, line)
    };
  }

  private FactorTile tile(KernelThread t, TileSource source, int lines, int matrix, int line) {
    int depth = tileDepth.get();
    boolean along = source.runsAlongDepth();
    SharedTile<Object> tile =
        SharedTile.of(t, type.boxes(), along ? lines : depth, along ? depth : lines);
    return new FactorTile(
        along ? tile : tile.transpose(),
        source.loader(tile, matrix % batch, line),
        matrix / batch * steps * depth);
  }
}
