package dev.weft;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.internal.backend.asm.Isa;
import dev.weft.internal.backend.cpu.Simd;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Vector code against the JVM running the same lambda: as machine code, and on the Vector API with
 * the widths of NEON, AVX2 and AVX-512.
 */
@ParameterizedClass
@CsvSource({"128,", "256,", "512,", "256,AVX2", "512,AVX512"})
class SimdTest {
  private static final int N = 203;

  @Parameter(0)
  int bits;

  @Parameter(1)
  Isa isa;

  private final List<String> explanations = new ArrayList<>();
  private Device lanes;

  @BeforeEach
  void openDevice() {
    lanes =
        isa == null
            ? Internals.inLanes(bits, explanations::add)
            : Internals.inMachineCode(isa, Simd.Mode.ALWAYS, explanations::add);
  }

  @Test
  void neighboursUniformValuesAndGathersAgree() {
    assertSame(
        (x, y) ->
            x.device()
                .forEach(N - 1, i -> y.set(i, x.get(i + 1) * x.get(7) - x.get(i * 37 % N) + i)));
  }

  @Test
  void branchesAndLoopsDiverge() {
    assertSame(
        (x, y) ->
            x.device()
                .forEach(
                    N,
                    i -> {
                      float value = x.get(i);
                      if (value < -0.8f) return;
                      int steps = 0;
                      while (Math.abs(value) < 9 && steps < i % 13) {
                        if (++steps % 3 == 0) continue;
                        value = value > 0 ? value * 2.5f : 0.3f - value;
                      }
                      y.set(i, value + steps);
                    }));
  }

  @Test
  void wideAndNarrowTypesMix() {
    assertSame(
        (x, y) -> {
          I8Array bytes = I8Array.zeros(x.device(), N);
          x.device().forEach(N, i -> bytes.set(i, (byte) (x.get(i) * 1000)));
          x.device()
              .forEach(
                  N, i -> y.set(i, (float) (Math.sqrt(i + 0.1) + ((bytes.get(i) * 3L) << 33))));
        });
  }

  /** No vector holds them, so there are as many lanes as for floats. */
  @Test
  void wideValuesThatGoLaneByLaneHaveRoomForEveryLane() {
    assertSame(
        (x, y) -> {
          I64Array wide = I64Array.zeros(x.device(), N);
          x.device().forEach(N, i -> wide.set(i, (long) i << 33));
          x.device().forEach(N, i -> y.set(i, (float) (wide.get(i * 37 % N) - wide.get(i / 3))));
        });
    assertTrue(explanations.getLast().contains(bits / 32 + " lanes"), explanations.getLast());
  }

  @Test
  void eachLaneHasItsOwnLocalArray() {
    assertSame(
        (x, y) ->
            x.device()
                .forEach(
                    N,
                    i -> {
                      float[] own = new float[5];
                      for (int k = 0; k < 4; k++) own[k] = x.get(i) * k;
                      own[i % 5] += 1;
                      y.set(i, own[(i + 2) % 5] + own[3]);
                    }));
  }

  @Test
  void aStencilKeepsToItsRows() {
    assertSame(
        (x, y) -> {
          F32Array in = x.reshape(7, 29);
          F32Array out = y.reshape(7, 29);
          x.device()
              .forEach(
                  7,
                  29,
                  (i, j) -> {
                    float left = in.get(i, Math.max(j - 1, 0));
                    if (i > 0 && j < 28) out.set(i, j, left + in.get(i - 1, j + 1));
                  });
        });
  }

  @Test
  void atomicsCountEachLaneOnce() {
    assertSame(
        (x, y) ->
            x.device()
                .forEach(
                    N,
                    i -> {
                      if (x.get(i) > 0) y.atomicAdd(i % 3, 1);
                    }));
  }

  @Test
  void aLongKernelIsSplitIntoMethods() {
    assertSame((x, y) -> x.device().forEach(N, i -> y.set(i, chain(x.get(i), 0.5f, 120))));
  }

  private static float chain(float a, float b, int links) {
    return links == 0 ? a + b : chain(a * 0.9f + b, b * 0.5f - a * 0.001f, links - 1);
  }

  @Test
  void functionsHaveTheScalarCodesBits() {
    BiConsumer<F32Array, F32Array> launch =
        (x, y) ->
            x.device()
                .forEach(
                    N,
                    i -> {
                      float v = 3 * x.get(i);
                      float logarithm = (float) Math.log(Math.abs(v));
                      y.set(
                          i,
                          (float) Math.exp(v)
                              + logarithm * KernelMath.erf(v)
                              + (float) Math.sin(v));
                    });
    assertArrayEquals(run(Device.of("cpu"), launch), run(lanes, launch));
    assertVectorized();
  }

  @Test
  void theLowestItemsFaultIsThrownAndTheOtherItemsRun() {
    F32Array y = F32Array.zeros(lanes, 16);
    lanes.forEach(
        16,
        i -> {
          y.set(i, 1);
          int quotient = 12 / (i - 3);
          y.set(i == 1 ? 99 : i, quotient);
        });

    var thrown = assertThrows(IndexOutOfBoundsException.class, lanes::synchronize);

    assertTrue(thrown.getMessage().contains("99"), thrown.getMessage());
    assertArrayEquals(
        new float[] {-4, 1, -12, 1, 12, 6, 4, 3, 2, 2, 1, 1, 1, 1, 1, 1}, y.toArray());
    assertVectorized();
  }

  @Test
  void lanesPastAnArraysEndTouchNothing() {
    F32Array whole = F32Array.zeros(lanes, 64);
    F32Array part = whole.slice(0, 21);
    lanes.forEach(64, i -> part.set(i, 1));

    var thrown = assertThrows(IndexOutOfBoundsException.class, lanes::synchronize);

    assertTrue(thrown.getMessage().contains("21"), thrown.getMessage());
    float[] values = whole.toArray();
    for (int i = 0; i < values.length; i++) assertEquals(i < 21 ? 1 : 0, values[i]);
    assertVectorized();
  }

  @Test
  void aKernelThatStaysScalarSaysWhyAndWhere() {
    F32Array y = F32Array.zeros(lanes, 32);
    I32Array turn = I32Array.zeros(lanes, 1);
    lanes.forEach(
        32,
        i -> {
          while (turn.getAcquire(0) != i) Thread.onSpinWait();
          y.set(i, i == 0 ? 1 : y.get(i - 1) + 1);
          turn.setRelease(0, i + 1);
        });

    assertEquals(32, y.get(31));
    assertTrue(
        explanations
            .getLast()
            .matches(".*\\(SimdTest.java:\\d+\\) stays scalar: it waits for other threads.*"),
        explanations.getLast());
  }

  private void assertSame(BiConsumer<F32Array, F32Array> launch) {
    assertArrayEquals(run(Device.of("jvm"), launch), run(lanes, launch));
    assertVectorized();
  }

  private void assertVectorized() {
    assertTrue(
        !explanations.isEmpty()
            && explanations.stream().allMatch(text -> text.matches(".*runs? in \\d+ lanes.*")),
        explanations.toString());
  }

  private static float[] run(Device device, BiConsumer<F32Array, F32Array> launch) {
    float[] values = new float[N];
    Random random = new Random(1);
    for (int i = 0; i < N; i++) values[i] = random.nextFloat(-1, 1);
    try (var _ = Scope.open()) {
      F32Array y = F32Array.zeros(device, N);
      launch.accept(F32Array.of(device, values), y);
      return y.toArray();
    }
  }
}
