package dev.weft.tensor.internal.kernels.products;

import dev.weft.Const;
import dev.weft.DeviceArray;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.Program;
import dev.weft.tensor.internal.layout.IndexMap;

/** A few rows and columns of a product, which one thread sums straight from the factors. */
@Unchecked
final class Patches {
  private final ElementType type;
  private final Const<Integer> depth;
  private final Reader left;
  private final Reader right;

  /** Reads this many lines, with loads that go {@code across} them or {@code along} the depth. */
  private final class Reader {
    private final Program elements;
    private final IndexMap matrices;
    private final IndexMap lines;
    private final IndexMap depths;
    private final Const<Integer> count;
    private final Const<Integer> along;
    private final Const<Integer> across;
    private final int lastRun;

    Reader(Factor factor, int count) {
      elements = factor.elements();
      matrices = new IndexMap(factor.axes().matrices());
      lines = new IndexMap(factor.axes().lines());
      depths = new IndexMap(factor.axes().depths());
      this.count = Const.of(count);
      along = Const.of(Math.min(depth(), factor.depthRun()));
      across = Const.of(along.get() > 1 ? 1 : Math.min(count, factor.lineRun()));
      lastRun = factor.lines() - across.get();
    }

    /** By line and then by depth. Lines past the end repeat the last ones. */
    Object[][] read(int batch, int line, int k) {
      int run = across.get() * along.get();
      Object[][] patch = new Object[count.get()][depth()];
      for (int i = 0; i < patch.length; i += across.get()) {
        Kernels.unroll();
        long start = matrices.position(batch) + lines.position(Math.min(line + i, lastRun));
        for (int j = 0; j < depth(); j += along.get()) {
          Kernels.unroll();
          // The mask changes nothing, but shows the compiler that the loads can merge.
          Object[][] values = elements.at((start + depths.position(k + j)) & -run, run);
          for (int r = 0; r < run; r++) {
            Kernels.unroll();
            patch[i + r / along.get()][j + r % along.get()] = sums().convert(type, values[r][0]);
          }
        }
      }
      return patch;
    }
  }

  /** All three are powers of two, and the depth divides the factors'. */
  Patches(Factor left, Factor right, int rows, int columns, int depth) {
    type = left.type();
    this.depth = Const.of(depth);
    this.left = new Reader(left, rows);
    this.right = new Reader(right, columns);
  }

  ElementType sums() {
    return Output.sumsOf(type);
  }

  int rows() {
    return left.count.get();
  }

  int columns() {
    return right.count.get();
  }

  int depth() {
    return depth.get();
  }

  /** The sums by rows, over the patches that start at every {@code step}-th depth of a range. */
  DeviceArray<Object> sum(int batch, int row, int column, int from, int to, int step) {
    DeviceArray<Object> totals = Kernels.local(sums().boxes(), rows() * columns());
    for (int k = from; k < to; k += step) {
      Kernels.unroll(rows() * columns() * depth() > 64 ? 2 : 4);
      Object[][] a = left.read(batch, row, k);
      Object[][] b = right.read(batch, column, k);
      for (int each = 0; each < rows() * columns() * depth(); each++) {
        Kernels.unroll();
        int at = each / depth();
        Object x = a[at / columns()][each % depth()];
        Object y = b[at % columns()][each % depth()];
        totals.store(at, totals.type().multiplyAdd(x, y, totals.load(at)));
      }
    }
    return totals;
  }
}
