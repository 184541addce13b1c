package dev.weft.tensor;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.KernelCompileException;
import dev.weft.Scope;
import dev.weft.Tangents;
import dev.weft.Tape;
import dev.weft.tensor.Calls.Call;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.TestDevices;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;

/** Both modes of differentiation for all {@link Calls}, against central differences. */
class EveryFunctionTest {
  /** On a simulator, the calls whose derivatives reach each schedule that cooperates. */
  private static final List<String> IN_BLOCKS =
      List.of("Tensor sum", "Reductions softmax", "Scans cumulativeSum", "Convolutions convolve");

  /** Far less than the elements are apart, so that no step crosses a tie. */
  private static final double STEP = 1e-7;

  /** Two square matrices, and a direction for each. */
  @SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
  private record Operands(int order, double[][] point, double[][] direction) {
    /** Large enough for the libraries' threads, and for lines of several runs. */
    static final Operands LARGE = of(148);

    /** Rows that are longer than a group of lanes, in several blocks. */
    static final Operands SMALL = of(36);

    static Operands of(int order) {
      int size = order * order;
      return new Operands(order, distinct(size), new double[][] {random(1, size), random(2, size)});
    }

    static Operands on(Device device) {
      return TestDevices.isFast(device) ? LARGE : SMALL;
    }
  }

  @OnEveryDevice
  void gradientsAreRightOrRefused(Device device) {
    forEach(
        device,
        call -> {
          if (call.refused()) {
            Host.throwsWith(
                IllegalStateException.class, () -> byTape(device, call), "no gradient rule");
            return;
          }
          double[] slopes = differences(device, call);
          double size = Math.sqrt(dot(slopes, slopes));
          assertEquals(dot(slopes, random(3, slopes.length)), byTape(device, call), 1e-4 * size);
        });
  }

  @OnEveryDevice
  void tangentsAreRightOrRefused(Device device) {
    forEach(
        device,
        call -> {
          double[] found;
          try {
            found = byTangents(device, call);
          } catch (IllegalStateException | KernelCompileException refusal) {
            assertTrue(
                call.refused() || !call.names().matches("Elementwise (?!complex).*"),
                refusal::getMessage);
            return;
          }
          double[] slopes = differences(device, call);
          double size = Math.sqrt(dot(slopes, slopes) / slopes.length);
          Assertions.assertArrayEquals(slopes, found, 1e-4 * size);
        });
  }

  @Test
  void everyPublicFunctionIsListed() throws IOException, ClassNotFoundException {
    Set<String> missing = new TreeSet<>();
    Path sources = Path.of("tensor/src/main/java/dev/weft/tensor");
    try (Stream<Path> files = Files.list(sources)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        String name = file.getFileName().toString().replace(".java", "");
        if (name.equals("package-info")) continue;
        Class<?> type = Class.forName("dev.weft.tensor." + name);
        Stream.of(type.getDeclaredMethods())
            .filter(EveryFunctionTest::isFromTensorsToTensors)
            .forEach(method -> missing.add(name + "." + method.getName()));
      }
    }
    Stream.concat(Calls.all().stream().map(Call::names), Calls.WITHOUT_SLOPES.stream())
        .flatMap(names -> Stream.of(names.split(", ", -1)))
        .map(names -> names.split(" ", -1))
        .forEach(words -> Stream.of(words).forEach(word -> missing.remove(words[0] + "." + word)));
    // It takes no f64, and has a test among the rules.
    assertEquals(Set.of("Tensor.map"), missing);
  }

  private static boolean isFromTensorsToTensors(Method method) {
    List<Class<?>> holders =
        List.of(
            Tensor.class,
            Tensor[].class,
            Lu.class,
            Qr.class,
            Svd.class,
            Eigen.class,
            Indexed.class,
            Keyed.class);
    return Modifier.isPublic(method.getModifiers() & method.getDeclaringClass().getModifiers())
        && (holders.contains(method.getReturnType()) || method.getReturnType() == List.class)
        && Stream.concat(
                Stream.of(method.getDeclaringClass()), Stream.of(method.getParameterTypes()))
            .anyMatch(holders::contains);
  }

  private static void forEach(Device device, Consumer<Call> check) {
    Assertions.assertAll(
        Calls.all().stream()
            .filter(
                call ->
                    TestDevices.isFast(device)
                        || IN_BLOCKS.stream().anyMatch(call.names()::startsWith))
            .map(
                call ->
                    () ->
                        Assertions.assertAll(
                            call.names(),
                            () -> {
                              try (var _ = Scope.open()) {
                                check.accept(call);
                              }
                            })));
  }

  /** The slope of a weighted sum of the results along the direction. */
  private static double byTape(Device device, Call call) {
    Tensor a = operand(device, 0, 0);
    Tensor b = operand(device, 1, 0);
    try (Tape tape = Tape.open(device)) {
      Gradients.watch(tape, a, b);
      Tensor y = call.function().apply(a, b).flatten();
      Gradients.backward(tape, y.multiply(Tensor.of(device, random(3, y.size()))));
      return dot(Gradients.of(tape, a).toDoubleArray(), Operands.on(device).direction[0])
          + dot(Gradients.of(tape, b).toDoubleArray(), Operands.on(device).direction[1]);
    }
  }

  private static double[] byTangents(Device device, Call call) {
    Tensor a = operand(device, 0, 0);
    Tensor b = operand(device, 1, 0);
    try (Tangents tangents = Tangents.open(device, 1)) {
      tangents.tangent((F64Array) a.array(), 0).copyFrom(Operands.on(device).direction[0]);
      tangents.tangent((F64Array) b.array(), 0).copyFrom(Operands.on(device).direction[1]);
      return tangents.tangent((F64Array) call.function().apply(a, b).array(), 0).toArray();
    }
  }

  private static double[] differences(Device device, Call call) {
    double[] high = results(device, call, STEP);
    double[] low = results(device, call, -STEP);
    return IntStream.range(0, high.length)
        .mapToDouble(i -> (high[i] - low[i]) / (2 * STEP))
        .toArray();
  }

  private static double[] results(Device device, Call call, double step) {
    return call.function()
        .apply(operand(device, 0, step), operand(device, 1, step))
        .toDoubleArray();
  }

  private static Tensor operand(Device device, int which, double step) {
    Operands all = Operands.on(device);
    double[] values = all.point[which].clone();
    for (int i = 0; i < values.length; i++) values[i] += step * all.direction[which][i];
    return Tensor.of(device, values, all.order, all.order);
  }

  private static double[][] distinct(int size) {
    List<Integer> order = new ArrayList<>(IntStream.range(0, 2 * size).boxed().toList());
    Collections.shuffle(order, new Random(1));
    return Stream.of(order.subList(0, size), order.subList(size, 2 * size))
        .map(half -> half.stream().mapToDouble(k -> 0.1 + 0.4 * (k + 0.5) / size).toArray())
        .toArray(double[][]::new);
  }

  private static double[] random(long seed, long count) {
    return new SplittableRandom(seed).doubles(count, -1, 1).toArray();
  }

  private static double dot(double[] a, double[] b) {
    return IntStream.range(0, a.length).mapToDouble(i -> a[i] * b[i]).sum();
  }
}
