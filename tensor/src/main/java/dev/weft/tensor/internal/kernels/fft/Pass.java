package dev.weft.tensor.internal.kernels.fft;

import dev.weft.Const;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Grid;
import dev.weft.KernelThread;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import dev.weft.tensor.internal.kernels.LaneSquare;
import dev.weft.tensor.internal.kernels.fft.Butterflies.Line;
import org.jspecify.annotations.Nullable;

/**
 * One launch of short transforms. A block is one vector: it reads a line into each lane, transforms
 * them in its own memory, and writes them.
 *
 * <p>Each signal is cut into {@code parts} lines. Neighbouring lanes take neighbours along the
 * inner axis if there is one, or else the parts of a signal, or else whole signals.
 */
@Unchecked
final class Pass {
  /** Of each lane's line in shared memory. */
  static final int MAX_LINE_BYTES = 8 << 10;

  /**
   * How lines lie in their signals.
   *
   * @param interleaved whether the parts take turns, or else follow each other
   */
  record Side(Signals signals, Const<Boolean> interleaved) {
    Side(Signals signals, boolean interleaved) {
      this(signals, Const.of(interleaved));
    }
  }

  private final Butterflies butterflies;
  private final Side source;
  private final Side target;
  private final int parts;
  private final long inner;
  private final Const<Boolean> hasInner;

  /** The lines that can be neighbours in a vector, and the vectors that they fill. */
  private final int width;

  private final int vectors;

  /** Takes the place of shared memory for long lines. */
  private final @Nullable DeviceArray<Object> room;

  private final int blocks;

  Pass(Butterflies butterflies, Side source, Side target, int outer, int parts, int inner) {
    this.butterflies = butterflies;
    this.source = source;
    this.target = target;
    this.parts = parts;
    this.inner = inner;
    hasInner = Const.of(inner > 1);
    width = inner > 1 ? inner : parts > 1 ? parts : outer;
    DeviceArray<Object> roots = butterflies.roots();
    int lanes = roots.device().capabilities().vectorLanes();
    vectors = Math.ceilDiv(width, lanes);
    blocks = Math.toIntExact((long) outer * parts * inner / width * vectors);
    room =
        2L * butterflies.length() * roots.type().bytes() <= MAX_LINE_BYTES
            ? null
            : DeviceArray.uninitialized(roots.device(), roots.type(), blocks * roomOfBlock(lanes));
  }

  private long roomOfBlock(int lanes) {
    return 2L * lanes * (butterflies.length() + lanes);
  }

  void launch() {
    Device device = butterflies.roots().device();
    device.launch(Grid.of(blocks, device.capabilities().vectorLanes()), this::run);
  }

  private void run(KernelThread t) {
    int lane = t.indexInBlock();
    int lanes = t.blockSize();
    DType<Object> type = butterflies.roots().type();
    Line x =
        room == null
            ? new Line(t.shared(type, MAX_LINE_BYTES / type.bytes() * lanes), lane, lanes)
            : new Line(room, t.block() * roomOfBlock(lanes) + lane, lanes);
    Line spare = new Line(t.shared(type, 2 * Butterflies.MAX_RADIX * lanes), lane, lanes);
    int group = t.block() / vectors;
    int first = t.block() % vectors * lanes;
    Lines lines = new Lines(t, hasInner.get() ? group / parts : group, group % parts, first);
    if (liesInLanes(source)) lines.read(x);
    else lines.readTransposed(x);
    butterflies.transform(x, spare);
    if (liesInLanes(target)) lines.write(x);
    else lines.writeTransposed(x, spare);
  }

  /** Whether neighbouring lines are neighbours in memory. */
  private boolean liesInLanes(Side side) {
    return hasInner.get() || side.interleaved.get();
  }

  /** A block's lines. */
  private final class Lines {
    private final KernelThread t;
    private final int outer;
    private final int part;
    private final int first;
    private final int count;

    Lines(KernelThread t, int outer, int part, int first) {
      this.t = t;
      this.outer = outer;
      this.part = part;
      this.first = first;
      count = Math.min(t.blockSize(), width - first);
    }

    private int outerOf(Side side, int line) {
      return liesInLanes(side) || parts > 1 ? outer : first + line;
    }

    private int placeOf(Side side, int line, int element) {
      int own = hasInner.get() ? part : liesInLanes(side) || parts > 1 ? first + line : 0;
      return side.interleaved.get() ? element * parts + own : own * butterflies.length() + element;
    }

    private Pair get(int line, int element) {
      long outer = outerOf(source, line);
      int place = placeOf(source, line, element);
      return hasInner.get()
          ? source.signals.read(outer, place, inner, (long) first + line)
          : source.signals.read(outer, place, 1, 0);
    }

    private void set(int line, int element, Pair z) {
      long outer = outerOf(target, line);
      int place = placeOf(target, line, element);
      if (hasInner.get()) target.signals.write(outer, place, inner, (long) first + line, z);
      else target.signals.write(outer, place, 1, 0, z);
    }

    /** Spare lanes get zeros, since subnormal numbers would slow some processors down. */
    private void clearSpareLanes(Line x) {
      int rounded = (butterflies.length() + t.blockSize() - 1) & -t.blockSize();
      for (int e = count < t.blockSize() ? 0 : rounded; e < rounded; e++)
        x.set(e, Pair.zero(x.parts().type()));
    }

    void read(Line x) {
      clearSpareLanes(x);
      if (t.indexInBlock() >= count) return;
      for (int e = 0; e < butterflies.length(); e++) x.set(e, get(t.indexInBlock(), e));
    }

    void write(Line x) {
      if (t.indexInBlock() >= count) return;
      for (int k = 0; k < butterflies.length(); k++)
        set(t.indexInBlock(), k, x.get(butterflies.placeOf(k)));
    }

    void readTransposed(Line x) {
      int length = butterflies.length();
      clearSpareLanes(x);
      for (int line = 0; line < count; line++) {
        for (int e = 0; e < length; e += t.blockSize()) {
          if (t.indexInBlock() < length - e) x.set(e + line, get(line, e + t.indexInBlock()));
        }
      }
      for (int e = 0; e < length; e += t.blockSize()) transpose(x, e);
    }

    void writeTransposed(Line x, Line spare) {
      int length = Math.min(butterflies.length(), target.signals.length());
      for (int k = 0; k < length; k += t.blockSize()) {
        int some = Math.min(t.blockSize(), length - k);
        for (int i = 0; i < some; i++) spare.set(i, x.get(butterflies.placeOf(k + i)));
        transpose(spare, 0);
        if (t.indexInBlock() >= some) continue;
        for (int line = 0; line < count; line++) set(line, k + t.indexInBlock(), spare.get(line));
      }
    }

    /** A square of real parts, and one of imaginary parts. */
    private void transpose(Line x, int element) {
      int pitch = 2 * t.blockSize();
      for (int half = 0; half < 2; half++) {
        Kernels.unroll(1);
        long at = x.position(element) + (long) half * t.blockSize();
        LaneSquare.transpose(t, x.parts(), at, pitch, x.parts(), at, pitch);
      }
    }
  }
}
