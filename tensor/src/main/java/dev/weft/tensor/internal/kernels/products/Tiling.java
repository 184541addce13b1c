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
  private static final List<Tiling> FOR_TEAMS =
      List.of(
          new Tiling(128, 256, 64, 256, 1),
          new Tiling(128, 128, 64, 256, 1),
          new Tiling(64, 256, 64, 256, 1),
          new Tiling(64, 128, 64, 128, 1),
          new Tiling(128, 64, 64, 128, 1),
          new Tiling(64, 64, 64, 128, 1),
          new Tiling(64, 64, 128, 128, 1));

  /** Whether tiles of this type get the products that keep up with a vendor's. */
  public static boolean hasTeams(Capabilities device, ElementType type) {
    return type.widened() != type && device.matrixTeams();
  }

  /** The tiling with the least estimated time. */
  static Tiling of(Capabilities device, Factor left, Factor right, TileSource source) {
    long batch = left.batch();
    int rows = left.lines();
    int columns = right.lines();
    List<Tiling> choices = choices(device, left.type());
    Tiling best = choices.getFirst();
    double least = Double.POSITIVE_INFINITY;
    for (Tiling choice : choices) {
      Tiling tile = choice.within(source);
      // With few channels the steps are short, and blocks must hide each other's waits.
      if (tile.depth < choice.depth / 2 && tile.threads > 128) continue;
      long tiles = batch * Math.ceilDiv(rows, tile.rows) * Math.ceilDiv(columns, tile.columns);
      int steps = Math.ceilDiv(left.depth(), tile.depth);
      int filling = Math.clamp(device.multiprocessors() / tiles, 1, steps);
      for (int splits : new int[] {1, filling}) {
        // In clocks. A step waits for its arithmetic or its loads, of which edges need fewer.
        double area = tile.rows * tile.columns;
        double loads = 2.6 * (Math.min(rows, tile.rows) + Math.min(columns, tile.columns));
        double step = 20 + Math.max(area / 32, loads) * tile.depth / 64;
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

  /** Without teams, they fit 64 KiB beside a finished tile, and suit waves of either size. */
  private static List<Tiling> choices(Capabilities device, ElementType type) {
    if (hasTeams(device, type)) return FOR_TEAMS;
    return switch (type.bytes()) {
      case 1 -> List.of(new Tiling(64, 64, 64, 256, 1));
      case 2 -> List.of(new Tiling(128, 128, 32, 256, 1), new Tiling(64, 64, 32, 128, 1));
      case 4 -> List.of(new Tiling(64, 64, 32, 128, 1));
      case 8 -> List.of(new Tiling(64, 64, 16, 256, 1));
      default -> List.of(new Tiling(32, 64, 16, 256, 1));
    };
  }

  private Tiling within(TileSource right) {
    int widest = right.widestTile();
    if (right.runsAlongDepth())
      return new Tiling(rows, columns, Math.min(depth, widest), threads, splits);
    return new Tiling(rows, Math.min(columns, widest), depth, threads, splits);
  }
}
