package dev.weft;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.internal.process.Settings;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.TestDevices;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Smooth random functions with tangled control flow, against finite differences. */
class RandomDerivativesTest {
  private static final int COUNT =
      Settings.get("fuzz_kernels").map(Integer::parseInt).orElse(300) / 15;
  private static final long FIRST = Settings.get("fuzz_seed").map(Long::parseLong).orElse(0L);

  /** Writes a method of inputs {@code x}, an index {@code i}, three variables and a local array. */
  private static final class Writer {
    final Random random;
    final List<String> counters = new ArrayList<>(List.of("i"));
    final List<String> loops = new ArrayList<>();
    final boolean hasArray;
    int names;

    Writer(long seed) {
      random = new Random(seed * 104_729);
      hasArray = seed % 3 == 0;
    }

    String method() {
      return "double a = x.get(i), b = 0.5, c = x.get(3); double[] t = new double[3];\n"
          + block(3)
          + "return a + 2 * b + 3 * c"
          + (hasArray ? " + t[0] * t[2];" : ";");
    }

    String pick(List<String> options) {
      return options.get(random.nextInt(options.size()));
    }

    String integer() {
      return "(" + pick(counters) + " * " + random.nextInt(1, 4) + " + " + pick(counters) + ")";
    }

    String variable() {
      return hasArray && random.nextInt(3) == 0
          ? "t[" + integer() + " % 3]"
          : pick(List.of("a", "b", "c"));
    }

    String number(int depth) {
      return switch (random.nextInt(depth == 0 ? 3 : 7)) {
        case 0, 1 -> variable();
        case 2 -> "x.get(" + integer() + " % 6)";
        case 3 -> "(" + number(depth - 1) + " * " + number(depth - 1) + ")";
        case 4 -> "(" + number(depth - 1) + " - " + number(depth - 1) + ") / 2";
        case 5 -> "Math.sin(" + number(depth - 1) + " + 0.7)";
        default -> "(" + condition() + " ? " + number(depth - 1) + " : " + number(depth - 1) + ")";
      };
    }

    String condition() {
      return switch (random.nextInt(5)) {
        case 0 -> "(" + condition() + pick(List.of(" && ", " || ")) + condition() + ")";
        case 1 -> variable() + " > 0.31415";
        default -> integer() + " % " + random.nextInt(2, 5) + " == 1";
      };
    }

    String block(int depth) {
      return Stream.generate(() -> statement(depth))
          .limit(random.nextInt(2, 4))
          .collect(Collectors.joining());
    }

    String statement(int depth) {
      return switch (random.nextInt(depth == 0 ? 3 : 8)) {
        case 0, 1 -> variable() + " = " + number(2) + ";\n";
        case 2 -> "if (" + condition() + ") " + leave() + ";\n";
        case 3, 4 ->
            "if ("
                + condition()
                + ") {\n"
                + block(depth - 1)
                + "} else {\n"
                + block(depth - 1)
                + "}\n";
        default -> loop(depth);
      };
    }

    String leave() {
      return loops.isEmpty() || random.nextInt(6) == 0
          ? "return " + number(1)
          : pick(List.of("break ", "continue ")) + pick(loops);
    }

    String loop(int depth) {
      String k = "k" + names++;
      String header =
          pick(
              List.of(
                  "int K = 0; K < 1 + i % 4; K++",
                  "int K = 1; K < 2 + 2 * i; K *= 2", "int K = i; K > 0; K -= 2"));
      counters.add(k);
      loops.add("to_" + k);
      String body = block(depth - 1);
      counters.removeLast();
      return loops.removeLast() + ": for (" + header.replace("K", k) + ") {\n" + body + "}\n";
    }
  }

  @OnEveryDevice
  @SuppressWarnings("unchecked")
  void bothModesMatchDifferences(Device device) {
    List<String> methods =
        LongStream.range(FIRST, FIRST + COUNT).mapToObj(seed -> new Writer(seed).method()).toList();
    StringBuilder source =
        new StringBuilder(
            "import dev.weft.*; public class Snippet extends java.util.ArrayList<java.util.function.BiConsumer<F64Array, F64Array>> {");
    for (int k = 0; k < COUNT; k++)
      source.append(
          "static double f%d(F64Array x, int i) {\n%s}\n{ add((x, y) -> x.device().forEach(6, i -> y.set(i, f%d(x, i)))); }\n"
              .formatted(k, methods.get(k), k));
    List<BiConsumer<F64Array, F64Array>> functions =
        (List<BiConsumer<F64Array, F64Array>>) Snippets.instance(source + "}");
    F64Array x = F64Array.of(device, new Random(6).doubles(6, -1, 1).toArray());
    for (int k = 0; k < COUNT; k++) {
      BiConsumer<F64Array, F64Array> function = functions.get(k);
      Supplier<F64Array> values =
          () -> {
            F64Array y = F64Array.uninitialized(device, 6);
            function.accept(x, y);
            return y;
          };
      assertDoesNotThrow(
          () -> DerivativeTest.check(values, x), "seed " + (FIRST + k) + ":\n" + methods.get(k));
    }
  }

  @OnEveryDevice
  @SuppressWarnings("unchecked")
  void secondDerivativesMatchDifferencesOnTheHost(Device device) {
    int count = Math.ceilDiv(COUNT, TestDevices.size(device, 3, 10));
    StringBuilder source =
        new StringBuilder(
            "import dev.weft.*; public class Snippet extends java.util.ArrayList<Fn<double[], Double>> {"
                + " record X(double[] v) { double get(int k) { return v[k]; } }");
    for (int k = 0; k < count; k++)
      source.append(
          "static double f%d(X x, int i) {\n%s}\n{ add(v -> f%d(new X(v), 4)); }\n"
              .formatted(k, new Writer(FIRST + k).method(), k));
    double[] point = new Random(7).doubles(6, -1, 1).toArray();
    F64Array x = F64Array.of(device, point);
    F64Array found = F64Array.zeros(device, 36);
    for (Fn<double[], Double> f : (List<Fn<double[], Double>>) Snippets.instance(source + "}")) {
      device.forEach(
          1,
          _ -> {
            double[] v = new double[6];
            for (int i = 0; i < 6; i++) v[i] = x.get(i);
            double[] hessian = Calculus.hessian(f::apply, v);
            for (int i = 0; i < 36; i++) found.set(i, hessian[i]);
          });
      double[] hessian = found.toArray();
      double size = 1 + DoubleStream.of(hessian).map(Math::abs).max().orElseThrow();
      for (int i = 0; i < 36; i++)
        assertEquals(secondDifference(f, point, i / 6, i % 6), hessian[i], 1e-4 * size);
    }
  }

  private static double secondDifference(Fn<double[], Double> f, double[] point, int i, int j) {
    double h = 1e-4;
    double sum = 0;
    for (int corner = 0; corner < 4; corner++) {
      double[] moved = point.clone();
      moved[i] += corner < 2 ? h : -h;
      moved[j] += corner % 2 == 0 ? h : -h;
      sum += corner % 3 == 0 ? f.apply(moved) : -f.apply(moved);
    }
    return sum / (4 * h * h);
  }
}
