package dev.weft.gnn;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.tensor.Tensor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.function.Executable;

/** A sparse matrix on the host, in no order and with repeats, for oracles. */
record Triplets(int rows, int columns, List<Entry> entries) {
  record Entry(int row, int column, double value) {}

  /** Small whole values, so that sums are exact in any order. */
  static Triplets random(long seed, int rows, int columns, int count) {
    SplittableRandom random = new SplittableRandom(seed);
    return new Triplets(
        rows,
        columns,
        Stream.generate(
                () ->
                    new Entry(
                        random.nextInt(rows),
                        random.nextInt(columns),
                        random.nextInt(1, 5) * (random.nextBoolean() ? 1 : -1)))
            .limit(count)
            .toList());
  }

  static Triplets withRowLengths(long seed, int columns, int... lengths) {
    List<Entry> entries = new ArrayList<>();
    for (int row = 0; row < lengths.length; row++) {
      for (Entry e : random(seed + row, 1, columns, lengths[row]).entries)
        entries.add(new Entry(row, e.column, e.value));
    }
    return new Triplets(lengths.length, columns, entries);
  }

  static Triplets of(SparseTensor a) {
    int[] rows = a.rowIndices().toIntArray();
    int[] columns = a.columnIndices().toIntArray();
    double[] values = a.values().toDoubleArray();
    return new Triplets(
        a.rows(),
        a.columns(),
        IntStream.range(0, rows.length)
            .mapToObj(i -> new Entry(rows[i], columns[i], values[i]))
            .toList());
  }

  /** In f64. */
  SparseTensor on(Device device) {
    return SparseTensors.ofCoo(
        rows,
        columns,
        Tensor.of(device, entries.stream().mapToInt(Entry::row).toArray()),
        Tensor.of(device, entries.stream().mapToInt(Entry::column).toArray()),
        Tensor.of(device, entries.stream().mapToDouble(Entry::value).toArray()));
  }

  Triplets sorted() {
    return new Triplets(
        rows,
        columns,
        entries.stream()
            .sorted(Comparator.comparingInt(Entry::row).thenComparingInt(Entry::column))
            .toList());
  }

  double[][] dense() {
    double[][] dense = new double[rows][columns];
    for (Entry e : entries) dense[e.row][e.column] += e.value;
    return dense;
  }

  /** Takes a row and a column. */
  interface Elements {
    double at(int row, int column);
  }

  static double[] table(int rows, int columns, Elements elements) {
    return IntStream.range(0, rows * columns)
        .mapToDouble(i -> elements.at(i / columns, i % columns) + 0.0)
        .toArray();
  }

  /** Checks the shape, the elements, and that the entries are in row-major order. */
  static void assertMatrix(int rows, int columns, Elements expected, SparseTensor actual) {
    Triplets found = of(actual);
    assertEquals(List.of(rows, columns), List.of(found.rows, found.columns));
    assertEquals(found.sorted(), found);
    double[][] dense = found.dense();
    assertArrayEquals(
        table(rows, columns, expected), table(rows, columns, (i, j) -> dense[i][j]), 1e-12);
  }

  static void assertRefused(Class<? extends Throwable> kind, String part, Executable call) {
    String message = String.valueOf(assertThrows(kind, call).getMessage());
    assertTrue(message.contains(part), message);
  }

  static void assertRefused(String part, Executable call) {
    assertRefused(IllegalArgumentException.class, part, call);
  }

  static Tensor ints(Device device, int... values) {
    return Tensor.of(device, values);
  }
}
