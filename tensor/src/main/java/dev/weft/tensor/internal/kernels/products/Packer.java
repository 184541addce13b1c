package dev.weft.tensor.internal.kernels.products;

import dev.weft.Const;
import dev.weft.DeviceArray;
import dev.weft.I64Array;
import dev.weft.KernelThread;
import dev.weft.Unchecked;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.Program;
import dev.weft.tensor.internal.layout.IndexMap;

/**
 * Copies rectangles of a factor to the shared memory of a block that is one vector, in the type of
 * the sums. The rows of a copy run the way that the factor's memory does.
 */
@Unchecked
final class Packer {
  private final ElementType type;
  private final Program elements;
  private final IndexMap matrices;
  private final IndexMap rows;
  private final Runs runs;
  private final long last;
  private final Const<Boolean> isPlain;
  private final Const<Boolean> alongDepth;

  Packer(Factor factor) {
    type = factor.type();
    elements = factor.elements();
    Factor.Axes axes = factor.axes();
    Runs lines = Runs.of(axes.lines());
    Runs depths = Runs.of(axes.depths());
    alongDepth = Const.of(depths.cost() <= lines.cost());
    last = axes.matrices().last() + axes.lines().last() + axes.depths().last();
    matrices = new IndexMap(axes.matrices());
    rows = new IndexMap(alongDepth.get() ? axes.lines() : axes.depths());
    runs = alongDepth.get() ? depths : lines;
    isPlain = Const.of(runs.length() == 0 && runs.step() == 1);
  }

  /** Indices from the first on. */
  record Range(int first, int count) {}

  boolean runsAlongDepth() {
    return alongDepth.get();
  }

  /**
   * Fills a constant number of lines. Those past the range are left with ordinary numbers, as
   * subnormal ones would slow some processors down.
   *
   * @param starts room for the position of each row
   */
  void copy(
      KernelThread t,
      int matrix,
      Range lines,
      int wanted,
      Range depths,
      DeviceArray<Object> target,
      int pitch,
      I64Array starts) {
    int lane = t.indexInBlock();
    int lanes = t.blockSize();
    Range down = runsAlongDepth() ? lines : depths;
    Range along = runsAlongDepth() ? depths : lines;
    int height = runsAlongDepth() ? wanted : depths.count;
    long origin = matrices.position(matrix);
    t.barrier();
    for (int row = 0; row < height; row += lanes)
      starts.set(
          row + lane, origin + rows.position(down.first + Math.min(row + lane, down.count - 1)));
    if (!runsAlongDepth()) {
      for (int i = lines.count < wanted ? lines.count & -lanes : wanted; i < wanted; i += lanes) {
        for (long row = 0; row < height; row++)
          target.store(row * pitch + i + lane, target.type().zero());
      }
    }
    t.barrier();
    // Memory is fastest along its rows, so the whole vectors of a plain matrix go row by row.
    int whole = isPlain.get() ? along.count & -lanes : 0;
    for (long row = 0; whole > 0 && row < height; row++) {
      long start = starts.get(row) + runs.starts().position(along.first) + lane;
      for (long i = 0; i < whole; i += lanes)
        target.store(row * pitch + i + lane, type.widened().convert(type, elements.at(start + i)));
    }
    runs.forEachVector(
        along.first + whole,
        along.count - whole,
        lanes,
        (done, count, position) -> {
          if (runs.shortStep().get() < 2 && lane >= count) return;
          for (long row = 0; row < height; row++) {
            Object value = read(starts.get(row) + position, lane, lanes, count);
            if (runs.shortStep().get() < 2 || lane < count)
              target.store(row * pitch + whole + done + lane, type.widened().convert(type, value));
          }
        });
    t.barrier();
  }

  /** Only a load of all lanes takes short steps without a gather, so it may pass the run's end. */
  private Object read(long start, int lane, int lanes, int count) {
    return runs.shortStep().get() < 2 || start + runs.distance(lanes - 1) <= last
        ? elements.at(start + runs.distance(lane))
        : elements.at(start + runs.distance(Math.min(lane, count - 1)));
  }
}
