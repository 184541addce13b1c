package dev.weft.tensor.internal.kernels;

import dev.weft.Const;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.F32Array;
import dev.weft.Grid;
import dev.weft.KernelThread;
import dev.weft.Kernels;
import dev.weft.Lanes;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.elements.ElementType;

/**
 * The inner products of a few rows with each of many {@link QuantizedLines}, which are bound by
 * reading those once. A task is a band of rows and a few lines, and its threads share their depth.
 */
@Unchecked
public final class QuantizedProduct {
  /** A thread has a load of each line in flight, and uses each element of a row for all. */
  private static final int LINES = 4;

  private static final int MAX_BAND = 4;
  private static final int MAX_TASK_THREADS = 256;

  /** With so many on each multiprocessor, the loads in flight cover the memory's latency. */
  private static final int WANTED_THREADS = 512;

  private final QuantizedLines lines;
  private final ElementType type;
  private final DeviceArray<Object> input;
  private final DeviceArray<Object> output;
  private final int rows;
  private final int bands;
  private final Const<Integer> band;
  private final int tasks;

  /** The arrays are vectors of floats of up to 32 bits, by rows. */
  public QuantizedProduct(
      QuantizedLines lines,
      ElementType type,
      DeviceArray<Object> input,
      DeviceArray<Object> output) {
    this.lines = lines;
    this.type = type;
    this.input = input;
    this.output = output;
    rows = (int) (output.length() / lines.count);
    bands = Math.ceilDiv(rows, MAX_BAND);
    band = Const.of(Math.ceilDiv(rows, bands));
    tasks = bands * Math.ceilDiv(lines.count, LINES);
  }

  public void launch() {
    Device device = output.device();
    if (!Tuning.PRODUCT.cooperates(device)) {
      device.forEach(tasks, this::alone);
      return;
    }
    // Each further thread of a task has sums to hand on, so a task gets only those that it needs.
    long wanted = (long) device.capabilities().multiprocessors() * WANTED_THREADS;
    int needed = Integer.highestOneBit(Math.clamp(wanted / tasks, 32, MAX_TASK_THREADS));
    Const<Integer> deep =
        Const.of(Math.min(needed, Integer.highestOneBit(2 * lines.chunksInLine - 1)));
    int blockSize = blockSize(deep.get());
    // Without a bound the compiler saves registers by putting loads off until they are needed.
    Grid grid =
        Grid.of(Math.ceilDiv(tasks, blockSize / deep.get()), blockSize)
            .withBlocksPerMultiprocessor(WANTED_THREADS / blockSize);
    device.launch(grid, t -> together(t, deep.get()));
  }

  private static int blockSize(int deep) {
    return Math.max(deep, 128);
  }

  private int patch() {
    return band.get() * LINES;
  }

  private void alone(int task) {
    float[] sums = sums(task, 0, 1);
    for (int i = 0; i < patch(); i++) {
      Kernels.unroll();
      store(task, i, sums[i]);
    }
  }

  /** A task has {@code deep} threads, in groups of lanes whose totals meet in shared memory. */
  private void together(KernelThread t, int deep) {
    int thread = t.indexInBlock();
    int task = t.block() * (blockSize(deep) / deep) + thread / deep;
    float[] sums = sums(Math.min(task, tasks - 1), thread % deep, deep);
    Lanes lanes = t.lanes(Math.min(deep, 32));
    F32Array totals = t.sharedF32(blockSize(deep) / lanes.width() * patch());
    for (int i = 0; i < patch(); i++) {
      Kernels.unroll();
      float total = lanes.sum(sums[i]);
      if (lanes.rank() == 0) totals.set(thread / lanes.width() * patch() + i, total);
    }
    t.barrier();
    int groups = deep / lanes.width();
    for (int i = thread % deep; i < patch() && task < tasks; i += deep) {
      float total = 0;
      for (int group = 0; group < groups; group++) {
        Kernels.unroll();
        total += totals.get((thread / deep * groups + group) * patch() + i);
      }
      store(task, i, total);
    }
  }

  private int row(int task, int i) {
    return task % bands * band.get() + i;
  }

  private int line(int task, int i) {
    return task / bands * LINES + i;
  }

  private void store(int task, int inPatch, float sum) {
    int row = row(task, inPatch / LINES);
    int line = line(task, inPatch % LINES);
    if (row < rows && line < lines.count)
      output.store((long) row * lines.count + line, type.fromDouble(sum));
  }

  /** By row and then by line, over every {@code step}-th chunk. Past the end the last repeats. */
  private float[] sums(int task, int first, int step) {
    QuantizedLines.Line[] own = new QuantizedLines.Line[LINES];
    for (int i = 0; i < LINES; i++) own[i] = lines.line(Math.min(line(task, i), lines.count - 1));
    Row[] ownRows = new Row[band.get()];
    for (int i = 0; i < ownRows.length; i++) ownRows[i] = new Row(Math.min(row(task, i), rows - 1));
    float[] totals = new float[patch()];
    for (int chunk = first; chunk < lines.chunksInLine; chunk += step) {
      Kernels.unroll(1);
      QuantizedLines.Chunk[] codes = new QuantizedLines.Chunk[LINES];
      Float[] scales = new Float[LINES];
      for (int i = 0; i < LINES; i++) {
        codes[i] = own[i].chunk(chunk);
        scales[i] = own[i].scale(chunk);
      }
      float[] parts = products(ownRows, chunk, codes);
      for (int i = 0; i < patch(); i++) {
        Kernels.unroll();
        totals[i] = Math.fma(parts[i], scales[i % LINES], totals[i]);
      }
    }
    return totals;
  }

  private float[] products(Row[] ownRows, int chunk, QuantizedLines.Chunk[] codes) {
    float[] parts = new float[patch()];
    for (int start = 0; start < lines.chunkLength(); start += run()) {
      Kernels.unroll();
      Float[][] x = new Float[ownRows.length][];
      for (int row = 0; row < x.length; row++) x[row] = ownRows[row].read(chunk, start);
      for (int each = 0; each < run() * LINES; each++) {
        Kernels.unroll();
        int k = start + each / LINES;
        int word = codes[each % LINES].word(k / lines.wordLength());
        float weight = lines.weight(word, k % lines.wordLength());
        for (int row = 0; row < x.length; row++) {
          int at = row * LINES + each % LINES;
          parts[at] = Math.fma(x[row][each / LINES], weight, parts[at]);
        }
      }
    }
    return parts;
  }

  /** The elements of a row in one load. */
  private int run() {
    return 16 / type.bytes();
  }

  private final class Row {
    private final long first;

    Row(int row) {
      first = (long) row * lines.chunksInLine;
    }

    Float[] read(int chunk, int start) {
      Float[] x = new Float[run()];
      long at = (first + chunk) * lines.chunkLength() + start;
      for (int i = 0; i < x.length; i++) x[i] = (Float) input.withKnownAlignment().load(at + i);
      return x;
    }
  }
}
