package dev.weft.tensor.internal.kernels;

import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.F32Array;
import dev.weft.Grid;
import dev.weft.KernelThread;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.elements.ElementType;

/**
 * A {@link QuantizedProduct} in the vectors of a CPU. Each lane loads a word of codes, so the rows
 * are first rearranged to have the elements for one place of all those words side by side.
 */
@Unchecked
public final class QuantizedVectors {
  private static final int LANES = Tuning.VECTOR;

  private final QuantizedLines lines;
  private final ElementType type;
  private final DeviceArray<Object> output;
  private final RegisterTile tile;
  private final int rows;
  private final int panels;

  /** Of words, in a line. */
  private final int vectors;

  /** {@code [row, vector, place in a word, lane]} */
  private final F32Array arranged;

  /** The output is a vector of floats of up to 32 bits, by rows. The caller has a scope. */
  public QuantizedVectors(QuantizedLines lines, ElementType type, DeviceArray<Object> output) {
    this.lines = lines;
    this.type = type;
    this.output = output;
    rows = (int) (output.length() / lines.count);
    // Each line also holds its codes and their scales.
    int capacity = RegisterTile.capacity(output.device(), ElementType.F32, LANES) * 2 / 3;
    int band = Math.ceilDiv(rows, Math.ceilDiv(rows, 4));
    tile =
        new RegisterTile(
            ElementType.F32, band, Integer.highestOneBit(Math.clamp(capacity / band, 1, 4)));
    panels = Math.ceilDiv(lines.count, tile.columns());
    vectors = Math.ceilDiv(lines.wordsInLine(), LANES);
    arranged =
        F32Array.uninitialized(output.device(), (long) rows * vectors * lines.wordLength() * LANES);
  }

  public void multiply(DeviceArray<Object> input) {
    Device device = output.device();
    device.forEach(rows, vectors, LANES, (row, vector, lane) -> arrange(input, row, vector, lane));
    device.launch(Grid.of((long) Math.ceilDiv(rows, tile.rows()) * panels, LANES), this::sum);
  }

  private void arrange(DeviceArray<Object> input, int row, int vector, int lane) {
    int word = vector * LANES + lane;
    if (word >= lines.wordsInLine()) return;
    long first = ((long) row * lines.wordsInLine() + word) * lines.wordLength();
    for (int i = 0; i < lines.wordLength(); i++)
      arranged.set(position(row, vector, i) + lane, (Float) input.load(first + i));
  }

  private long position(int row, long vector, long place) {
    return (((long) row * vectors + vector) * lines.wordLength() + place) * LANES;
  }

  private void sum(KernelThread t) {
    int lane = t.indexInBlock();
    int row = t.block() / panels * tile.rows();
    int line = t.block() % panels * tile.columns();
    DeviceArray<Object> sums = tile.zeros();
    for (int next = 0; next < vectors; next++) {
      int vector = next;
      if (lane >= lines.wordsInLine() - vector * LANES) continue;
      int[] words = new int[tile.columns()];
      float[] scales = new float[tile.columns()];
      for (int c = 0; c < words.length; c++) {
        Kernels.unroll();
        words[c] = line(line + c).word((long) vector * LANES + lane);
        scales[c] = line(line + c).scaleOfWord(vector * LANES, lane);
      }
      for (int i = 0; i < lines.wordLength(); i++) {
        Kernels.unroll();
        tile.add(
            sums,
            i,
            (r, k) -> arranged.get(position(Math.min(row + r, rows - 1), vector, k) + lane),
            (c, k) -> lines.weight(words[c], (int) k) * scales[c]);
      }
    }
    for (int r = 0; r < tile.rows(); r++) {
      Kernels.unroll();
      Object total = tile.total(t.lanes(LANES), sums, r);
      if (row + r < rows && lane < Math.min(tile.columns(), lines.count - line))
        output.store(
            (long) (row + r) * lines.count + line + lane, type.convert(ElementType.F32, total));
    }
  }

  /** Past the end the last repeats. */
  private QuantizedLines.Line line(int line) {
    return lines.line(Math.min(line, lines.count - 1));
  }
}
