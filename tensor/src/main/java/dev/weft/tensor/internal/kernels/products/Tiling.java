package dev.weft.tensor.internal.kernels.products;

import dev.weft.Capabilities;
import dev.weft.tensor.internal.elements.ElementType;
import java.util.List;

/**
 * The tiles of a product, and the threads of a block.
 *
 * @param splits how many blocks share the depth of each tile
 */
public record Tiling(int rows, int columns, int depth, int threads, int splits) {
  /**
   * @param rate the products of elements that a multiprocessor adds in a clock
   */
  private record Choice(Tiling tiling, double rate) {
    Choice(int rows, int columns, int depth, int threads, double rate) {
      this(new Tiling(rows, columns, depth, threads, 1), rate);
    }
  }

  private static final List<Choice> FOR_TEAMS =
      List.of(
          new Choice(128, 256, 64, 256, 2048),
          new Choice(128, 128, 64, 256, 2048),
          new Choice(64, 256, 64, 256, 2048),
          new Choice(64, 128, 64, 128, 2048),
          new Choice(128, 64, 64, 128, 2048),
          new Choice(64, 64, 64, 128, 2048),
          new Choice(64, 64, 128, 128, 2048));

  private static final List<Choice> FOR_PIECES =
      List.of(
          new Choice(128, 128, 32, 256, 310),
          new Choice(64, 128, 32, 128, 250),
          new Choice(64, 64, 32, 128, 200));

  /** Whether tiles of this type get the products that keep up with a vendor's. */
  public static boolean hasTeams(Capabilities device, ElementType type) {
    return type.widened() != type && device.matrixTeams();
  }

  /** The tiling with the least estimated time. */
  static Tiling of(Factor left, Factor right, TileSource[] sources, Output output) {
    Capabilities device = output.device().capabilities();
    long batch = left.batch();
    int rows = left.lines();
    int columns = right.lines();
    boolean inPieces = sources.length > 1;
    List<Choice> choices = inPieces ? FOR_PIECES : choices(device, left.type());
    int bytes = inPieces ? Pieces.COUNT * Short.BYTES : left.type().bytes();
    Tiling best = choices.getLast().tiling.within(sources[0]);
    double least = Double.POSITIVE_INFINITY;
    for (Choice choice : choices) {
      Tiling tile = choice.tiling.within(sources[0]);
      // With few channels the steps are short, and blocks must hide each other's waits.
      if (tile.depth < choice.tiling.depth / 2 && tile.threads > 128) continue;
      if (tile.sharedBytes(bytes, output) > device.maxSharedBytes()) continue;
      long tiles = batch * Math.ceilDiv(rows, tile.rows) * Math.ceilDiv(columns, tile.columns);
      int steps = Math.ceilDiv(left.depth(), tile.depth);
      int filling = Math.clamp(device.multiprocessors() / tiles, 1, steps);
      for (int splits : new int[] {1, filling}) {
        // In clocks. A step waits for its arithmetic or its loads, of which edges need fewer.
        double area = tile.rows * tile.columns;
        double loads = bytes * (Math.min(rows, tile.rows) + Math.min(columns, tile.columns)) / 49.0;
        double step = 20 + Math.max(area / choice.rate, loads) * tile.depth;
        double each = (1 + Math.ceilDiv(steps, splits)) * step + area / 32;
        double time = each * (double) Math.ceilDiv(tiles * splits, device.multiprocessors());
        if (splits > 1) time += 5000 + (double) splits * batch * rows * columns / 300;
        if (time >= least) continue;
        least = time;
        best = new Tiling(tile.rows, tile.columns, tile.depth, tile.threads, splits);
      }
    }
    return best;
  }

  /** The last fits 64 KiB. Those without teams suit waves of either size. */
  private static List<Choice> choices(Capabilities device, ElementType type) {
    if (hasTeams(device, type)) return FOR_TEAMS;
    return switch (type.bytes()) {
      case 1 -> List.of(new Choice(64, 64, 64, 256, 1024));
      case 2 -> List.of(new Choice(128, 128, 32, 256, 1024), new Choice(64, 64, 32, 128, 1024));
      case 4 ->
          List.of(
              new Choice(128, 128, 32, 256, 100),
              new Choice(64, 128, 32, 128, 90),
              new Choice(64, 64, 32, 128, 80));
      case 8 ->
          type.isComplex()
              ? List.of(new Choice(64, 64, 16, 256, 16))
              : List.of(new Choice(128, 128, 32, 256, 110), new Choice(64, 64, 16, 256, 85));
      default -> List.of(new Choice(32, 64, 16, 256, 8));
    };
  }

  /** With room to load one step ahead, and for a finished tile. Rows are padded. */
  private int sharedBytes(int elementBytes, Output output) {
    int finished = output.isPlain() ? 0 : rows * (columns + 8) * output.type().bytes();
    return 2 * (rows + columns) * (depth * elementBytes + Factor.CHUNK_BYTES) + finished;
  }

  private Tiling within(TileSource right) {
    int widest = right.widestTile();
    if (right.runsAlongDepth())
      return new Tiling(rows, columns, Math.min(depth, widest), threads, splits);
    return new Tiling(rows, Math.min(columns, widest), depth, threads, splits);
  }
}
