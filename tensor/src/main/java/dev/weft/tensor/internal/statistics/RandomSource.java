package dev.weft.tensor.internal.statistics;

import static dev.weft.tensor.internal.elements.ElementType.BOOL;
import static dev.weft.tensor.internal.elements.ElementType.F16;
import static dev.weft.tensor.internal.elements.ElementType.F32;
import static dev.weft.tensor.internal.elements.ElementType.F64;
import static dev.weft.tensor.internal.elements.ElementType.I64;

import dev.weft.CounterRandom;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.Fn2;
import dev.weft.I64Array;
import dev.weft.IndexFn;
import dev.weft.Kernels;
import dev.weft.tensor.internal.elements.BinaryOp;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.ops.Autograd;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.CreationOps;
import dev.weft.tensor.internal.ops.ElementwiseOps;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.UserFunctions;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.reductions.ReductionOps;
import dev.weft.tensor.internal.schedule.Operation;
import dev.weft.tensor.internal.sorting.SortOps;
import java.io.Serializable;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A seeded source of lazy random values. An element depends only on the seed, the number of earlier
 * draws, and its index.
 */
public final class RandomSource {
  private static final int SINE_TERMS = 11;

  private final Device device;
  private final CounterRandom generator;
  private final AtomicLong drawn = new AtomicLong();

  /** The number of dropouts and recorded draws so far, which each replay advances. */
  private @Nullable I64Array drawnOnDevice;

  private interface Element extends Serializable {
    Object at(CounterRandom random, long index);
  }

  public RandomSource(Device device, long seed) {
    this.device = Objects.requireNonNull(device, "device");
    generator = CounterRandom.of(seed);
  }

  public Value uniform(ElementType type, long... shape) {
    if (type.isComplex())
      return inPairs(type, shape, (random, i) -> unit(type.real(), random.longAt(i)));
    if (type.isFloatingPoint())
      return draw(type, shape, (random, i) -> unit(type, share(random, i, type.bytes())));
    return draw(
        type, shape, (random, i) -> type.fromLong(random.longAt(i) & (type == BOOL ? 1 : -1)));
  }

  public Value normal(ElementType type, long... shape) {
    if (type.isExact()) throw new IllegalArgumentException("Normal numbers cannot be " + type);
    Element element =
        type.real() == F64
            ? RandomSource::gaussian
            : (random, i) -> type.real().fromDouble(random.normalAt(i));
    return type.isComplex() ? inPairs(type, shape, element) : draw(type, shape, element);
  }

  public Value integers(long from, long to, long... shape) {
    if (from >= to)
      throw new IllegalArgumentException("There is no integer from " + from + " up to " + to);
    return draw(
        I64, shape, (random, i) -> from + Math.unsignedMultiplyHigh(random.longAt(i), to - from));
  }

  public Value permutation(long count) {
    return Results.scoped(() -> SortOps.argSortOfRandom(uniform(I64, count)));
  }

  public Value dropout(Value x, double rate) {
    if (!(rate >= 0 && rate <= 1))
      throw new IllegalArgumentException("The rate " + rate + " is not from 0 to 1");
    requireFloatsHere("dropout", x);
    if (rate == 0) return x.copy();
    long threshold = Math.round(rate * (1 << Short.SIZE));
    // Four neighbours, which a thread computes together, share one round of the generator.
    Element keeps =
        (random, i) -> {
          long bits = random.longAt(i >>> 2) >>> (Short.SIZE * (i & 3));
          return (byte) ((bits & 0xFFFF) >= threshold ? 1 : 0);
        };
    return Results.scoped(
        () -> {
          Value kept = drawOnDevice(BOOL, x.shape(), keeps);
          return ElementwiseOps.orZero(kept, x.multiply(rate == 1 ? 0 : 1 / (1 - rate)));
        });
  }

  /** The class that is greatest once Gumbel's noise is added. */
  public Value categorical(Value logits) {
    requireFloatsHere("categorical", logits);
    if (logits.rank() == 0 || logits.extent(-1) == 0)
      throw Checks.mismatch("The logits must be for at least one class", logits);
    return Results.scoped(
        () -> Autograd.ignoring(device, () -> noisyMaximum(Autograd.detach(logits))));
  }

  private Value noisyMaximum(Value logits) {
    // Large logits would round the noise away.
    Value peak = UserFunctions.map(logits.max(-1), DType.F64, DType.F64, RandomSource::finite);
    Value noise = draw(F64, logits.shape(), RandomSource::gumbel);
    return ReductionOps.argMax(logits.subtract(peak.expandDims(-1)).add(noise), -1);
  }

  private static double finite(double peak) {
    if (!Double.isFinite(peak))
      throw new ArithmeticException("No class can be drawn from logits whose greatest is " + peak);
    return peak;
  }

  private static double gumbel(CounterRandom random, long index) {
    double inside = ((double) (random.longAt(index) >>> 12) + 0.5) * 0x1p-52;
    return -StrictMath.log(-StrictMath.log(inside));
  }

  private void requireFloatsHere(String function, Value x) {
    if (!x.type().isFloatingPoint()) throw Checks.mismatch(function + " takes real floats", x);
    if (!x.device().equals(device))
      throw new IllegalArgumentException(
          x.signature() + " is on " + x.device() + ", but the random numbers are on " + device);
  }

  /** Counts down from -1, so as not to meet the streams that the host counts. */
  private Value nextStream() {
    I64Array count = drawnOnDevice();
    return Results.computed(
        device,
        I64,
        new long[0],
        stream -> device.forEach(1, _ -> stream.store(0, -1 - count.atomicAdd(0, 1))));
  }

  private synchronized I64Array drawnOnDevice() {
    if (drawnOnDevice == null) {
      try (var _ = device.pauseRecording();
          I64Array zero = I64Array.zeros(device, 1)) {
        drawnOnDevice = zero.share();
      }
    }
    return drawnOnDevice;
  }

  private Value draw(ElementType type, long[] shape, Element element) {
    if (device.isRecording()) return Results.scoped(() -> drawOnDevice(type, shape, element));
    CounterRandom random = generator.stream(drawn.getAndIncrement());
    IndexFn<Object> each = i -> element.at(random, i);
    return Results.lazy(device, new Operation.Generate(each), type, shape);
  }

  /** The caller has a scope. */
  private Value drawOnDevice(ElementType type, long[] shape, Element element) {
    CounterRandom random = generator;
    Fn2<Object, Object, Object> each =
        (stream, i) -> element.at(random.stream((Long) stream), (Long) i);
    Value indices = CreationOps.range(device, Extents.size(Extents.checked(shape))).reshape(shape);
    return Results.lazy(
        new Operation.Combine(each), type, shape, nextStream().broadcastTo(shape), indices);
  }

  private Value inPairs(ElementType type, long[] shape, Element part) {
    return draw(
        type,
        shape,
        (random, i) ->
            BinaryOp.COMPLEX.apply(
                type.real(), part.at(random, 2 * i), part.at(random, 2 * i + 1)));
  }

  /** An element's bits at the top of a word. Narrow neighbours share one round of the generator. */
  private static long share(CounterRandom random, long index, int bytes) {
    int neighbours = Long.BYTES / bytes;
    long bits = random.longAt(index >>> Integer.numberOfTrailingZeros(neighbours));
    return bits << ((index & (neighbours - 1)) * bytes * Byte.SIZE);
  }

  /** Takes only as many bits as the type holds, so that nothing rounds up to 1. */
  private static Object unit(ElementType type, long bits) {
    if (type == F64) return (double) (bits >>> 11) * 0x1p-53;
    int precision = type == F32 ? 24 : type == F16 ? 11 : 8;
    return (float) (int) (bits >>> (Long.SIZE - precision)) * (1f / (1 << precision));
  }

  /** Box and Muller's transform, from operations that every device rounds alike. */
  private static double gaussian(CounterRandom random, long index) {
    double radius = Math.sqrt(-2 * StrictMath.log(1 - random.doubleAt(2 * index)));
    double angle = Math.PI * (random.doubleAt(2 * index + 1) - 0.5);
    double sine = 1;
    for (int k = SINE_TERMS; k > 0; k--) {
      Kernels.unroll();
      sine = 1 - sine * angle * angle * (1.0 / (2 * k * (2 * k + 1)));
    }
    return radius * sine * angle;
  }
}
