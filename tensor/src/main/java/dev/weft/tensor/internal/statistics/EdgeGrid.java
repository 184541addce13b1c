package dev.weft.tensor.internal.statistics;

import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.Unchecked;
import dev.weft.parallel.BinarySearch;

/**
 * Even cells over a histogram's edges, which leave a search the few edges in one cell. A number's
 * cell never falls as the number grows, so rounding does no harm.
 *
 * @param before for each cell and one more, the number of edges in earlier cells
 */
@Unchecked
record EdgeGrid(DeviceArray<Double> edges, I32Array before) {
  private static final int CELLS_PER_EDGE = 4;
  private static final int MIN_NUMBERS_PER_CELL = 16;
  private static final int MAX_CELLS = 1 << 16;

  /** For searches of so many numbers. The table goes to the current scope. */
  static EdgeGrid of(DeviceArray<Double> edges, long numbers) {
    long wanted = Math.min(CELLS_PER_EDGE * edges.length(), numbers / MIN_NUMBERS_PER_CELL);
    int cells = Math.clamp(wanted, 1, MAX_CELLS);
    EdgeGrid grid = new EdgeGrid(edges, I32Array.uninitialized(edges.device(), cells + 1));
    edges.device().forEach(cells + 1, cell -> grid.before.set(cell, grid.edgesBefore(cell)));
    return grid;
  }

  /** The number of edges that are not above a number. */
  int upperBound(double value) {
    int cell = cell(value);
    int low = before.get(cell);
    int high = before.get(cell + 1);
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (value < edges.load(middle)) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  private int edgesBefore(int cell) {
    return (int) BinarySearch.lowerBound(edges, 0.0, (edge, _) -> cell(edge) < cell);
  }

  private int cell(double value) {
    int cells = (int) before.length() - 1;
    double first = edges.load(0);
    double scale = cells / (edges.load(edges.length() - 1) - first);
    return Math.max(0, Math.min((int) ((value - first) * scale), cells - 1));
  }
}
