package dev.weft.image.internal.regions;

import static dev.weft.tensor.ScalarType.BOOL;

import dev.weft.Const;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.I32Array;
import dev.weft.I8Array;
import dev.weft.Unchecked;
import dev.weft.image.Connectivity;
import dev.weft.image.internal.pixels.Checks;
import dev.weft.image.internal.pixels.Images;
import dev.weft.internal.tuning.Tuning;
import dev.weft.parallel.Input;
import dev.weft.parallel.Monoid;
import dev.weft.parallel.Scan;
import dev.weft.tensor.Tensor;

/**
 * The regions of a batch of masks, as trees whose root is their first pixel. A scan hangs each run
 * of a row on its start, and then runs are joined once for each stretch along which they touch. The
 * number of kernels does not depend on the regions' shapes, and the host waits for none.
 *
 * @param inStrips whether each core joins the runs in a strip of rows alone, without atomics. One
 *     then joins the strips, and hangs every pixel on its root
 */
@Unchecked
public record UnionFind(
    I8Array mask, I32Array parents, int rows, int columns, Const<Boolean> inStrips) {
  private static final int MIN_STRIP_PIXELS = 1 << 12;

  /** The caller has a scope. */
  public static UnionFind of(Tensor mask, Connectivity connectivity) {
    Checks.images(mask);
    if (mask.size() > Integer.MAX_VALUE)
      throw Checks.mismatch("Regions are found among fewer than 2^31 pixels", mask);
    UnionFind forest =
        new UnionFind(
            (I8Array) Images.as(mask, BOOL).array(),
            I32Array.uninitialized(mask.device(), mask.size()),
            (int) mask.extent(-2),
            (int) mask.extent(-1),
            Const.of(!Tuning.SCAN.cooperates(mask.device())));
    if (forest.inStrips.get()) {
      forest.joinInStrips(connectivity);
      return forest;
    }
    Scan.inclusive(
        Input.of(DType.I32, mask.size(), i -> forest.startsRun((int) i) ? (int) i : 0),
        Monoid.max(DType.I32),
        forest.parents);
    mask.device()
        .forEach(
            Images.count(mask),
            forest.rows - 1,
            forest.columns,
            (item, above, column) ->
                forest.joinUpwards(
                    (item * forest.rows + above + 1) * forest.columns + column,
                    column,
                    connectivity));
    return forest;
  }

  /** Numbers the regions of each image from 1, and gives 0 to the background. */
  public I32Array labels() {
    Device device = mask.device();
    int area = rows * columns;
    I32Array labels = I32Array.uninitialized(device, mask.shape());
    if (inStrips.get()) {
      device.forEach(mask.length() / area, item -> numberImage(item, labels));
      return labels;
    }
    I32Array rootsSoFar = I32Array.uninitialized(device, mask.length());
    Scan.inclusive(
        Input.of(DType.I32, mask.length(), i -> has((int) i) && parents.get(i) == i ? 1 : 0),
        Monoid.sum(DType.I32),
        rootsSoFar);
    device.forEach(
        mask.length() / area,
        area,
        (item, pixel) -> {
          int i = item * area + pixel;
          int earlier = item == 0 ? 0 : rootsSoFar.get(item * area - 1);
          labels.set(i, has(i) ? rootsSoFar.get(root(i)) - earlier : 0);
        });
    return labels;
  }

  /** The pixels of the regions that hold a seed. */
  public I8Array touching(I8Array seeds) {
    Device device = mask.device();
    I32Array marks = I32Array.zeros(device, mask.length());
    device.forEach(
        mask.length(),
        i -> {
          if (has(i) && seeds.get(i) != 0) marks.setOpaque(finalRoot(i), 1);
        });
    I8Array kept = I8Array.uninitialized(device, mask.shape());
    device.forEach(mask.length(), i -> kept.set(i, (byte) (has(i) ? marks.get(finalRoot(i)) : 0)));
    return kept;
  }

  private void joinInStrips(Connectivity connectivity) {
    Device device = mask.device();
    int pixels = (int) mask.length();
    int allRows = pixels / columns;
    int cores = device.capabilities().multiprocessors();
    int height = Math.ceilDiv(allRows, Math.clamp(pixels / MIN_STRIP_PIXELS, 1, cores));
    int strips = Math.ceilDiv(allRows, height);
    device.forEach(
        strips,
        strip -> {
          int top = strip * height;
          int bottom = top + Math.min(height, allRows - top);
          for (int row = top; row < bottom; row++) {
            hangRuns(row);
            if (row > top) joinRow(row, connectivity);
          }
        });
    device.forEach(
        1,
        _ -> {
          for (int strip = 1; strip < strips; strip++) joinRow(strip * height, connectivity);
          // A parent comes before its children, so it already hangs on the root.
          for (int i = 0; i < pixels; i++) parents.set(i, parents.get(parents.get(i)));
        });
  }

  /** The rows of all images are numbered together. A pixel of the background hangs on itself. */
  private void hangRuns(int row) {
    int start = 0;
    int left = 0;
    for (int i = row * columns; i < (row + 1) * columns; i++) {
      int own = bit(i);
      start = i + ((start - i) & -(own & left));
      parents.set(i, start);
      left = own;
    }
  }

  /** One branch passes most pixels by, where several would be mispredicted. */
  private void joinRow(int row, Connectivity connectivity) {
    if (row % rows == 0) return;
    int touched = 0;
    for (int column = 0; column < columns; column++) {
      int pixel = row * columns + column;
      int touches = bit(pixel) & bit(pixel - columns);
      int due =
          connectivity == Connectivity.FOUR
              ? touches & ~touched
              : bit(pixel) & ~(touches & touched);
      if (due != 0) joinUpwards(pixel, column, connectivity);
      touched = touches;
    }
  }

  /** A root comes first in its region, so the others copy its number. */
  private void numberImage(int item, I32Array labels) {
    int area = rows * columns;
    int regions = 0;
    for (int i = item * area; i < (item + 1) * area; i++) {
      int root = parents.get(i);
      regions += bit(i) & ~((root - i) >> 31);
      labels.set(i, regions & -bit(i));
      labels.set(i, labels.get(root));
    }
  }

  private int bit(int pixel) {
    return -(mask.get(pixel) & 0xFF) >>> 31;
  }

  private boolean has(int pixel) {
    return mask.get(pixel) != 0;
  }

  private boolean startsRun(int pixel) {
    return has(pixel) && (pixel % columns == 0 || !has(pixel - 1));
  }

  /** Leaves each contact to the first pixel that has it. */
  private void joinUpwards(int pixel, int column, Connectivity connectivity) {
    if (!has(pixel)) return;
    int up = pixel - columns;
    boolean left = column > 0 && has(pixel - 1);
    boolean upLeft = column > 0 && has(up - 1);
    if (has(up)) {
      if (!left || !upLeft) join(pixel, up);
    } else if (connectivity == Connectivity.EIGHT) {
      if (upLeft && !left) join(pixel, up - 1);
      if (column + 1 < columns && has(up + 1) && !has(pixel + 1)) join(pixel, up + 1);
    }
  }

  private void join(int first, int second) {
    int a = first;
    int b = second;
    if (inStrips.get()) {
      a = root(a);
      b = root(b);
      parents.set(Math.max(a, b), Math.min(a, b));
      return;
    }
    do {
      a = root(a);
      b = root(b);
    } while (a != b && !parents.compareAndSet(Math.max(a, b), Math.max(a, b), Math.min(a, b)));
  }

  private int finalRoot(int pixel) {
    return inStrips.get() ? parents.get(pixel) : root(pixel);
  }

  /** Shortens the path as it goes. Any ancestor is a valid parent, so threads may race. */
  private int root(int pixel) {
    int node = pixel;
    int parent = parents.getOpaque(node);
    while (parent != node) {
      int above = parents.getOpaque(parent);
      if (inStrips.get()) parents.set(node, above);
      else if (above != parent) parents.setOpaque(node, above);
      node = parent;
      parent = above;
    }
    return node;
  }
}
