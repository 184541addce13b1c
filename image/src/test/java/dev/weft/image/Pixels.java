package dev.weft.image;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.tensor.ScalarType;
import dev.weft.tensor.Tensor;
import dev.weft.testing.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.function.Executable;

/** A grey image on the host, for oracles that follow the definitions. */
final class Pixels {
  final int rows;
  final int columns;
  final double[] values;

  interface Formula {
    double at(int row, int column);
  }

  Pixels(int rows, int columns, double... values) {
    assertEquals(rows * columns, values.length);
    this.rows = rows;
    this.columns = columns;
    this.values = values;
  }

  static Pixels of(int rows, int columns, Formula formula) {
    double[] values = new double[rows * columns];
    Arrays.setAll(values, i -> formula.at(i / columns, i % columns));
    return new Pixels(rows, columns, values);
  }

  static Pixels of(Tensor image) {
    return new Pixels((int) image.extent(0), (int) image.extent(1), image.toDoubleArray());
  }

  /** Whole numbers from 0 up to a bound. */
  static Pixels random(long seed, int rows, int columns, int bound) {
    Random random = new Random(seed);
    return of(rows, columns, (_, _) -> random.nextInt(bound));
  }

  /** Sizes that are smaller than any window, and that no tile divides. */
  static Stream<Pixels> samples(int bound) {
    return Stream.of(random(1, 2, 3, bound), random(2, 19, 13, bound));
  }

  /** Checks a function on batches of each sample and its opposite. */
  static void check(
      Device device,
      ScalarType type,
      double tolerance,
      UnaryOperator<Pixels> oracle,
      UnaryOperator<Tensor> function) {
    samples(256)
        .forEach(
            first -> {
              Pixels second = first.map((y, x) -> 255 - first.at(y, x));
              assertAre(
                  function.apply(stack(device, type, first, second)),
                  tolerance,
                  oracle.apply(first),
                  oracle.apply(second));
            });
  }

  static Tensor stack(Device device, ScalarType type, Pixels... images) {
    return upload(device, type, joined(images), images.length, images[0].rows, images[0].columns);
  }

  Tensor on(Device device, ScalarType type) {
    return upload(device, type, values, rows, columns);
  }

  static Tensor upload(Device device, ScalarType type, double[] values, long... shape) {
    return Tensor.of(device, values, shape).cast(type).eval();
  }

  private static double[] joined(Pixels... images) {
    return Stream.of(images).flatMapToDouble(image -> DoubleStream.of(image.values)).toArray();
  }

  static void assertAre(Tensor actual, double tolerance, Pixels... expected) {
    assertEquals(expected[0].rows, actual.extent(-2));
    assertEquals(expected[0].columns, actual.extent(-1));
    assertArrayEquals(joined(expected), actual.toDoubleArray(), Math.max(tolerance, 1e-300));
  }

  Pixels map(Formula formula) {
    return of(rows, columns, formula);
  }

  boolean contains(int row, int column) {
    return row >= 0 && row < rows && column >= 0 && column < columns;
  }

  /** Beyond the borders, the nearest pixel. */
  double at(int row, int column) {
    return values[Math.clamp(row, 0, rows - 1) * columns + Math.clamp(column, 0, columns - 1)];
  }

  /** Beyond the borders, the mirror image. */
  double mirrored(int row, int column) {
    return at(fold(row, rows), fold(column, columns));
  }

  double wrapped(int row, int column) {
    return at(Math.floorMod(row, rows), Math.floorMod(column, columns));
  }

  private static int fold(int i, int extent) {
    return i < 0 ? fold(-1 - i, extent) : i >= extent ? fold(2 * extent - 1 - i, extent) : i;
  }

  DoubleStream stream() {
    return DoubleStream.of(values);
  }

  /** A formula's values at the offsets of a square. */
  static DoubleStream around(int radius, Formula formula) {
    int side = 2 * radius + 1;
    return IntStream.range(0, side * side)
        .mapToDouble(i -> formula.at(i / side - radius, i % side - radius));
  }

  Pixels blurred(double sigma) {
    int radius = (int) Math.round(4 * sigma);
    Formula bell = (i, j) -> Math.exp(-(i * i + j * j) / (2 * sigma * sigma));
    double total = around(radius, bell).sum();
    return map(
        (y, x) -> around(radius, (i, j) -> bell.at(i, j) * mirrored(y + i, x + j)).sum() / total);
  }

  Pixels sobelX() {
    return map((y, x) -> around(1, (i, j) -> j * (i == 0 ? 2 : 1) * at(y + i, x + j)).sum());
  }

  Pixels sobelY() {
    return map((y, x) -> around(1, (i, j) -> i * (j == 0 ? 2 : 1) * at(y + i, x + j)).sum());
  }

  static void refuses(Executable call, String... words) {
    assertSays(assertThrows(IllegalArgumentException.class, call), words);
  }

  static void assertSays(Exception failure, String... words) {
    for (String word : words)
      assertTrue(String.valueOf(failure.getMessage()).contains(word), failure.getMessage());
  }

  static Path data(String name) {
    Path file =
        Path.of(System.getenv().getOrDefault("WEFT_DATA", "../shared/data"), "images", name);
    Tools.assume(Files.exists(file), file + " (set WEFT_DATA)");
    return file;
  }
}
