package dev.weft;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.internal.backend.asm.Isa;
import dev.weft.internal.backend.cpu.Simd;
import dev.weft.internal.foreign.CLibrary;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** The corners of the x86-64 back end, against the JVM running the same lambda. */
@ParameterizedClass
@CsvSource({"AVX2,OFF", "AVX2,ALWAYS", "AVX512,OFF", "AVX512,ALWAYS"})
class MachineCodeTest {
  private static final long[] LONGS = {
    0,
    1,
    -1,
    2,
    -2,
    3,
    7,
    -7,
    16,
    31,
    32,
    63,
    64,
    641,
    1 << 16,
    Integer.MAX_VALUE,
    Integer.MIN_VALUE,
    1L << 31,
    0xFFFF_FFFFL,
    1L << 32,
    (1L << 53) + 1,
    0x0100_0001_0000_0001L,
    0x9E37_79B9_7F4A_7C15L,
    Long.MAX_VALUE,
    Long.MIN_VALUE
  };

  private static final double[] DOUBLES = {
    0,
    -0.0,
    1,
    -1,
    0.5,
    -1.5,
    2.5,
    1e-40,
    0x1p31,
    -0x1p31,
    0x1p31 - 0.5,
    0x1p63,
    -0x1p63,
    65520,
    1e300,
    Double.MIN_VALUE,
    Double.POSITIVE_INFINITY,
    Double.NEGATIVE_INFINITY,
    Double.NaN
  };

  @Parameter(0)
  Isa isa;

  @Parameter(1)
  Simd.Mode mode;

  private Device cpu;

  @BeforeEach
  void openDevice() {
    cpu = Internals.inMachineCode(isa, mode, _ -> {});
  }

  @Test
  void integersAgreeForAllPairsOfEdgeValues() {
    int n = LONGS.length;
    int pairs = n * n;
    assertSame(
        pairs * 40,
        out -> {
          I64Array values = I64Array.of(out.device(), LONGS);
          out.device()
              .forEach(pairs, i -> integers(values.get(i / n), values.get(i % n), out, 40 * i));
        });
  }

  private static void integers(long a, long b, I64Array out, int at) {
    int x = (int) a;
    int y = (int) b;
    long[] results = {
      a * b,
      a >> b,
      a >>> b,
      a << b,
      x >> y,
      x >>> y,
      x << y,
      Math.abs(a),
      Math.min(a, b),
      Math.multiplyHigh(a, b),
      Math.unsignedMultiplyHigh(a, b),
      Long.bitCount(a),
      Long.reverse(a),
      Integer.reverse(x),
      Long.numberOfLeadingZeros(a),
      Long.numberOfTrailingZeros(a),
      Integer.numberOfLeadingZeros(x),
      Integer.numberOfTrailingZeros(x),
      (long) x * y,
      Integer.toUnsignedLong(x) * Integer.toUnsignedLong(y),
      x / 7,
      x % 641,
      x / 16,
      x % 16,
      a / 64,
      a % 64,
      a / 10,
      Long.compareUnsigned(a, b),
      Integer.compareUnsigned(x, y),
      Float.floatToIntBits((float) a),
      Double.doubleToLongBits((double) a),
      (int) (a * b + 5),
      b == 0 ? 0 : a / b,
      b == 0 ? 0 : a % b,
      b == 0 ? 0 : Long.divideUnsigned(a, b),
      y == 0 ? 0 : x / y,
      y == 0 ? 0 : x % y,
      y == 0 ? 0 : Integer.divideUnsigned(x, y),
      y == 0 ? 0 : Integer.remainderUnsigned(x, y),
      (a & 0xFFFF) / ((b & 0xFF) + 1)
    };
    for (int k = 0; k < results.length; k++) out.set(at + k, results[k]);
  }

  @Test
  void floatsAgreeForAllPairsOfEdgeValues() {
    int n = DOUBLES.length;
    int pairs = n * n;
    assertSame(
        pairs * 28,
        out -> {
          F64Array values = F64Array.of(out.device(), DOUBLES);
          out.device()
              .forEach(pairs, i -> floats(values.get(i / n), values.get(i % n), out, 28 * i));
        });
  }

  private static void floats(double a, double b, I64Array out, int at) {
    float x = (float) a;
    float y = (float) b;
    double[] results = {
      Math.min(a, b),
      Math.max(a, b),
      Math.min(x, y),
      Math.max(x, y),
      Math.max(x, 0f),
      Math.min(a, 0.0),
      Math.max(-1f, x),
      x < y ? x : y,
      a > b ? a : b,
      x >= y ? x : y,
      a % b,
      x / 4,
      Math.rint(a),
      Math.floor(x),
      Math.ceil(a),
      Math.fma(x, y, x),
      (int) a,
      (int) x,
      -x,
      Float.float16ToFloat(Float.floatToFloat16(x)),
      a == b ? 1 : 0,
      x != y ? 1 : 0,
      a <= b ? 1 : 0,
      (float) ((double) x / y),
      (float) Math.abs((double) x),
      (float) Math.max((double) x, 0.1)
    };
    for (int k = 0; k < results.length; k++) out.set(at + k, Double.doubleToLongBits(results[k]));
    out.set(at + 26, (long) a);
    out.set(at + 27, (long) x);
  }

  @Test
  void remaindersAreExactNearWholeQuotients() {
    Random random = new Random(1);
    int n = 20_000;
    double[] divisors =
        random.doubles(n).map(d -> Math.scalb(d - 0.5, random.nextInt(-60, 60))).toArray();
    double[] dividends = new double[n];
    for (int i = 0; i < n; i++) {
      double multiple = divisors[i] * (double) (random.nextLong() >> random.nextInt(64));
      dividends[i] = multiple + (i % 3 - 1) * Math.ulp(multiple);
    }
    assertSame(
        2 * n,
        out -> {
          F64Array a = F64Array.of(out.device(), dividends);
          F64Array b = F64Array.of(out.device(), divisors);
          out.device()
              .forEach(
                  n,
                  i -> {
                    out.set(i, Double.doubleToLongBits(a.get(i) % b.get(i)));
                    out.set(n + i, Float.floatToIntBits((float) a.get(i) % (float) b.get(i)));
                  });
        });
  }

  @Test
  void stridedAccessesTouchOnlyTheirOwnElements() {
    for (int stride = -5; stride <= 5; stride++) {
      if (stride == 0) continue;
      Const<Integer> step = Const.of(stride);
      assertSame(
          2 * 400,
          out -> {
            Device device = out.device();
            I32Array ints = I32Array.of(device, IntStream.range(0, 400).toArray());
            I16Array shorts = I16Array.zeros(device, 400);
            device.forEach(
                37,
                i -> {
                  int at = 200 + i * step.get();
                  ints.set(at, -ints.get(at));
                  shorts.set(at, (short) (i * 2000));
                  out.set(at, out.get(at) + ((long) i << 40));
                });
            device.forEach(400, i -> out.set(400 + i, ints.get(i) * 100_000L + shorts.get(i)));
          });
    }
  }

  /** The pages on both sides of the array are not mapped, so a stray lane would end the JVM. */
  @Test
  void restingLanesReadNothingPastAnArray() {
    int page = 4096;
    long start = CLibrary.call(CLibrary.function("mmap"), 0, 3L * page, 0, 0x22, -1, 0) + page;
    assertEquals(0, (int) CLibrary.call(CLibrary.function("mprotect"), start, page, 3));
    I8Array bytes = (I8Array) DeviceArray.wrap(cpu, DType.I8, start, page);
    F64Array doubles = (F64Array) DeviceArray.wrap(cpu, DType.F64, start, page / 8);
    F32Array sums = F32Array.zeros(cpu, 35);
    doubles.fill(0x1.0000000000001p0);
    cpu.forEach(
        35,
        i -> {
          double sum = bytes.get(page - 35 + i) + doubles.get(512 - 35 + i);
          sum += doubles.get(511 - 3 * 34 + 3 * i) + doubles.get(34 - i);
          if (i >= 3) sum += doubles.get(i - 3) + bytes.get(i - 3);
          sums.set(i, (float) sum);
        });

    assertEquals(0x3F + 4 + 0x3F, sums.get(34));
    assertEquals(0, (int) CLibrary.call(CLibrary.function("munmap"), start - page, 3L * page, 0));
  }

  @Test
  void moreValuesThanRegistersSurviveALoopAndTheJvmsFunctions() {
    assertSame(
        45,
        out ->
            out.device()
                .forEach(
                    45,
                    i -> {
                      long[] longs = new long[24];
                      double[] doubles = new double[40];
                      for (int round = 0; round < 3 + i % 4; round++) {
                        for (int k = 0; k < 40; k++) {
                          Kernels.unroll();
                          doubles[k] = doubles[(k + 7) % 40] * 0.5 + k + i;
                          longs[k % 24] += longs[(k + 5) % 24] * 31 + (long) doubles[k] + round;
                        }
                        doubles[0] = Math.cbrt(doubles[3]);
                      }
                      long hash = Double.doubleToLongBits(doubles[0] + doubles[39]);
                      out.set(i, hash + longs[0] + longs[11] + longs[23]);
                    }));
  }

  @Test
  void anIndexThatOverflowsBetweenLanesIsStillJavas() {
    int base = Integer.MAX_VALUE - 5;
    assertSame(
        64,
        out -> {
          out.device().forEach(32, i -> out.set(i, base + i < 7 ? base + i : 3L * (base + i)));
          out.device()
              .launch(Grid.of(1, 8), t -> out.set(32 + t.index(), (long) (base + t.index())));
        });
  }

  @Test
  void lanesExchangeValuesInGroupsOfEveryWidth() {
    for (int lanes = 2; lanes <= 32; lanes *= 4) {
      Const<Integer> width = Const.of(lanes);
      assertSame(
          3 * 96,
          out ->
              out.device()
                  .launch(
                      Grid.of(3, 96),
                      t -> {
                        Lanes group = t.lanes(width.get());
                        long own = t.index() * 0x1_0000_0003L;
                        I64Array shared = t.sharedI64(96);
                        shared.set(95 - t.indexInBlock(), group.shuffle(own, t.index() * 5 + 1));
                        t.barrier();
                        long sum = shared.get(t.indexInBlock()) + group.inclusiveSum(own);
                        sum += group.shuffle(own, t.block()) + group.ballot(t.index() % 3 == 0);
                        out.set(t.index(), sum + group.match(t.index() % 5) + t.max(t.index()));
                      }));
    }
  }

  @Test
  void aFaultAfterALoopGoesBeforeThatOfTheBarrierThatMissedItsThread() {
    I32Array x = I32Array.zeros(cpu, 64);
    cpu.launch(
        Grid.of(1, 64),
        t -> {
          int round = 0;
          for (; round <= x.get(0) && t.index() != 56; round++) t.barrier();
          if (round == 0) throw new IllegalArgumentException();
        });

    assertThrows(IllegalArgumentException.class, cpu::synchronize);
  }

  @Test
  void threadsThatHaveEndedAreMissedAtABarrier() {
    I32Array reached = I32Array.zeros(cpu, 2 * 50);
    cpu.launch(
        Grid.of(2, 50),
        t -> {
          if (t.block() == 0 && t.indexInBlock() < 16) return;
          t.barrier();
          reached.set(t.index(), 1);
        });

    assertThrows(IllegalStateException.class, cpu::synchronize);
    int[] values = reached.toArray();
    for (int i = 0; i < values.length; i++) assertEquals(i / 50, values[i]);
  }

  @Test
  void floatFunctionsHaveTheJvmsBits() {
    int n = 1 << 16;
    Random random = new Random(1);
    float[] arguments = new float[n];
    for (int i = 0; i < n; i++)
      arguments[i] =
          i < DOUBLES.length
              ? (float) DOUBLES[i]
              : i % 4 == 0
                  ? Float.intBitsToFloat(random.nextInt())
                  : random.nextFloat(-i % 23 - 1, 2);
    F32Array x = F32Array.of(cpu, arguments);
    F32Array results = F32Array.zeros(cpu, 15, n);
    cpu.forEach(
        n,
        i -> {
          float[] all = floatFunctions(x.get(i), x.get(n - 1 - i));
          for (int k = 0; k < all.length; k++) results.set(k, i, all[k]);
        });

    float[] found = results.toArray();
    for (int i = 0; i < n; i++) {
      float[] all = floatFunctions(arguments[i], arguments[n - 1 - i]);
      for (int k = 0; k < all.length; k++) assertEquals(all[k], found[k * n + i]);
    }
  }

  private static float[] floatFunctions(float x, float y) {
    return new float[] {
      (float) Math.sin(x), (float) Math.cos(x), (float) Math.tan(x), (float) Math.asin(x),
      (float) Math.acos(x), (float) Math.atan(x), (float) Math.sinh(x), (float) Math.cosh(x),
      (float) Math.tanh(x), (float) Math.expm1(x), (float) Math.log1p(x), (float) Math.log10(x),
      (float) Math.pow(x, y), (float) Math.atan2(x, y), (float) Math.hypot(x, y)
    };
  }

  @Test
  void fastDoubleFunctionsAreWithinThreeUlps() {
    int n = 1 << 15;
    Random random = new Random(2);
    double[] arguments = new double[n];
    for (int i = 0; i < n; i++)
      arguments[i] =
          i < DOUBLES.length
              ? DOUBLES[i]
              : Math.scalb(
                  random.nextDouble(-1, 1), i % 4 == 0 ? random.nextInt(-1080, 1020) : i % 13);
    F64Array x = F64Array.of(cpu, arguments);
    F64Array results = F64Array.zeros(cpu, 16, n);
    cpu.forEach(
        n,
        i -> {
          double[] all = doubleFunctions(x.get(i), x.get(n - 1 - i));
          for (int k = 0; k < all.length; k++) results.set(k, i, all[k]);
        });

    double[] found = results.toArray();
    for (int i = 0; i < n; i++) {
      double[] all = doubleFunctions(arguments[i], arguments[n - 1 - i]);
      for (int k = 0; k < all.length; k++) {
        long apart = Double.doubleToLongBits(all[k]) - Double.doubleToLongBits(found[k * n + i]);
        assertTrue(-3 <= apart && apart <= 3, k + " of " + arguments[i] + " is off by " + apart);
      }
    }
  }

  @Test
  void fastPowersAreWithinThreeUlpsAndExactForWholeExponents() {
    int n = 1 << 17;
    Random random = new Random(3);
    double[] bases = new double[n];
    double[] exponents = new double[n];
    for (int i = 0; i < n; i++) {
      bases[i] =
          Math.scalb(random.nextDouble(-0.1, 2), i % 4 == 0 ? random.nextInt(-1080, 1020) : 0);
      exponents[i] = Math.scalb(random.nextDouble(-1, 1), i % 13);
      if (i % 7 == 0) exponents[i] = Math.rint(exponents[i]);
      if (i % 11 == 0) bases[i] = DOUBLES[random.nextInt(DOUBLES.length)];
      if (i % 17 == 0) exponents[i] = DOUBLES[random.nextInt(DOUBLES.length)];
    }
    F64Array x = F64Array.of(cpu, bases);
    F64Array y = F64Array.of(cpu, exponents);
    cpu.forEach(n, i -> x.set(i, fastPower(x.get(i), y.get(i))));
    double[] found = x.toArray();
    for (int i = 0; i < n; i++) {
      double power = Math.pow(bases[i], exponents[i]);
      long apart = Math.abs(Double.doubleToLongBits(power) - Double.doubleToLongBits(found[i]));
      assertTrue(
          apart <= (exponents[i] % 1 == 0 ? 0 : 3),
          bases[i] + " to the " + exponents[i] + " is off by " + apart);
    }
  }

  @FastMath
  private static double fastPower(double x, double y) {
    return Math.pow(x, y);
  }

  @FastMath
  private static double[] doubleFunctions(double x, double y) {
    return new double[] {
      Math.exp(x),
      Math.log(x),
      Math.sin(x),
      Math.cos(x),
      Math.tan(x),
      Math.asin(x),
      Math.acos(x),
      Math.atan(x),
      Math.sinh(x),
      Math.cosh(x),
      Math.tanh(x),
      Math.expm1(x),
      Math.log1p(x),
      KernelMath.erf(x),
      Math.atan2(x, y),
      Math.hypot(x, y)
    };
  }

  private void assertSame(int length, Consumer<I64Array> launch) {
    assertArrayEquals(run(Device.of("jvm"), length, launch), run(cpu, length, launch));
  }

  private static long[] run(Device device, int length, Consumer<I64Array> launch) {
    try (var _ = Scope.open()) {
      I64Array out = I64Array.zeros(device, length);
      launch.accept(out);
      return out.toArray();
    }
  }
}
