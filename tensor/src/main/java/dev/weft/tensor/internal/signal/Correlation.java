package dev.weft.tensor.internal.signal;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.tensor.ConvolutionOptions.Method;
import dev.weft.tensor.OutputSize;
import dev.weft.tensor.Padding;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.elements.UnaryOp;
import dev.weft.tensor.internal.kernels.signal.WeightedSum;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.layout.Strided;
import dev.weft.tensor.internal.layout.Windows;
import dev.weft.tensor.internal.linalg.SumsOfProducts;
import dev.weft.tensor.internal.linalg.SumsOfProducts.Factor;
import dev.weft.tensor.internal.ops.Autograd;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.IndexOps;
import dev.weft.tensor.internal.ops.ReductionRules;
import dev.weft.tensor.internal.ops.ShapeOps;
import dev.weft.tensor.internal.ops.UserFunctions;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.ops.Views;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Every convolution: {@code y[i] = w[0] x[i - before] + w[1] x[i - before + 1] + ...} along each of
 * the last axes. The caller has a scope.
 *
 * @param x the signal, broadcast to the whole batch
 * @param shape the result's
 */
@SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
record Correlation(
    Value x, Value weights, long[] shape, int[] before, Padding padding, Method method) {
  /** A convolution by FFT costs about this many products for each of its n log2 n. */
  private static final double FFT_COST = 48;

  private static final int MIN_FRAME = 1024;

  /** From here on a signal is cut into frames, which costs two more copies. */
  private static final int MIN_FRAMES = 64;

  static Correlation of(Value x, Value weights, ConvolutionSettings options) {
    int count = axisCount(weights, options);
    if (x.rank() < count)
      throw Checks.mismatch("The signal needs at least " + count + " axes", x, weights);
    Checks.requireSameDevice(x, weights);
    long[] batch = Extents.broadcast(batchOf(x, count), batchOf(weights, count));
    if (batch == null) throw Checks.mismatch("The batches do not broadcast", x, weights);
    Value all = x.as(x.type(), Extents.splice(x.shape(), 0, x.rank() - count, batch));
    SlidingWindow window = SlidingWindow.of(windowOf(weights, count)).withSize(options.size());
    return new Correlation(
        all,
        weights,
        window.resultShape(all),
        window.before(),
        options.padding(),
        options.method());
  }

  /** The first results of the full convolution along the last axis. */
  static Correlation causal(Value x, Value weights) {
    ConvolutionSettings options =
        new ConvolutionSettings(OutputSize.SAME, Padding.ZERO, Method.AUTOMATIC, 1);
    Correlation same = of(x, mirrored(weights, axisCount(weights, options)), options);
    int[] before = {(int) weights.extent(-1) - 1};
    return new Correlation(same.x, same.weights, same.shape, before, same.padding, same.method);
  }

  static int axisCount(Value weights, ConvolutionSettings options) {
    int count = options.axes() > 0 ? options.axes() : weights.rank();
    if (count < 1 || count > Math.min(Windows.MAX_AXES, weights.rank()))
      throw Checks.mismatch(
          options.axes() > 0
              ? "The weights need at least " + count + " axes"
              : "The weights need 1 to 3 axes, unless withAxes makes some a batch",
          weights);
    return count;
  }

  static Value mirrored(Value weights, int count) {
    return ShapeOps.flip(weights, lastAxes(count));
  }

  Value compute() {
    ElementType type = x.type().promote(weights.type()).fractional();
    Value signal = x.as(type.widened());
    Value taps = weights.as(type.widened());
    Correlation wide = new Correlation(signal, taps, shape, before, padding, method);
    boolean tracked = Autograd.tracks(signal) || Autograd.tracks(taps);
    if (tracked && Extents.size(shape) > 0) return wide.overPadded().withRule().cast(type);
    Value y = Autograd.ignoring(x.device(), () -> wide.evaluate(type));
    if (tracked) Autograd.addRule(y, rule -> List.of(signal, taps).forEach(rule::flat));
    // Sums of integers are whole, whatever an FFT rounds.
    boolean whole = x.type().isExact() && weights.type().isExact();
    return whole && !isDirect() ? y.apply(UnaryOp.ROUND).add(0) : y;
  }

  private Value evaluate(ElementType type) {
    return isDirect()
        ? directly(type)
        : overPadded().definition().repair(bySpectra(), false).cast(type);
  }

  private boolean isDirect() {
    return Extents.size(shape) == 0
        || (method == Method.AUTOMATIC ? isCheaperDirectly() : method == Method.DIRECT);
  }

  private boolean isCheaperDirectly() {
    double products = 1;
    double points = 1;
    for (int back = 1; back <= before.length; back++) {
      products *= (double) shape[shape.length - back] * (double) weights.extent(-back);
      points *= (double) (x.extent(-back) + weights.extent(-back));
    }
    return products <= FFT_COST * points * Math.log(points) / Math.log(2);
  }

  private Value directly(ElementType type) {
    int count = before.length;
    SlidingWindow stencil = SlidingWindow.of(windowOf(weights, count)).withPadding(padding);
    boolean shared = weights.size() == stencil.elements();
    long[] each = Extents.splice(weights.shape(), 0, weights.rank() - count, batchOf(x, count));
    try (DeviceArray<Object> taps = (shared ? weights : weights.broadcastTo(each)).borrow()) {
      WeightedSum sum = new WeightedSum(taps, shared ? 0 : stencil.elements());
      return stencil.run(x, shape, before, type, sum);
    }
  }

  private Value bySpectra() {
    if (padding != Padding.ZERO) return overPadded().bySpectra();
    long frame = Math.max(MIN_FRAME, Long.highestOneBit(weights.extent(-1)) * 8);
    if (before.length == 1 && shape[shape.length - 1] >= MIN_FRAMES * frame)
      return overPadded().byFrames(frame);
    int[] axes = lastAxes(before.length);
    Value signal = x;
    Value taps = mirrored(weights, before.length);
    for (int own = 0; own < axes.length; own++) {
      int axis = axes[own];
      long end = shape[shape.length + axis] + weights.extent(axis) - 1;
      // What wraps around must meet only zeros, or results that are dropped.
      long needed = Math.max(x.extent(axis) + before[own], end - before[own]);
      long length = smoothLength(Math.max(needed, weights.extent(axis)));
      signal = ShapeOps.resize(signal, axis, length);
      taps = ShapeOps.resize(taps, axis, length);
    }
    Value y =
        x.type().isComplex()
            ? FftOps.inverse(
                FftOps.forward(signal, axes).multiply(FftOps.forward(taps, axes)), axes)
            : FftOps.inverseReal(
                FftOps.forwardReal(signal, axes).multiply(FftOps.forwardReal(taps, axes)),
                signal.extent(-1),
                axes);
    for (int own = 0; own < axes.length; own++) {
      int axis = shape.length + axes[own];
      y = Views.narrow(y, axis, weights.extent(axes[own]) - 1 - before[own], shape[axis]);
    }
    return y.eval();
  }

  /**
   * Overlap-save, for a correlation without borders. Short transforms pass over memory once, and
   * that of the weights costs next to nothing.
   */
  private Value byFrames(long frame) {
    int last = shape.length - 1;
    long hop = frame - weights.extent(-1) + 1;
    long frames = Math.ceilDiv(shape[last], hop);
    Value whole = ShapeOps.resize(x, last, (frames - 1) * hop + frame);
    int bits = Long.numberOfTrailingZeros(frame);
    Value places =
        UserFunctions.generate(
            x.device(), DType.I64, i -> (i >> bits) * hop + (i & (frame - 1)), frames * frame);
    Value cut =
        IndexOps.remap(whole, last, places)
            .reshape(Extents.splice(shape, last, last + 1, frames, frame));
    long[] framed = Extents.splice(shape, last, last + 1, frames, hop);
    Value y =
        new Correlation(cut, weights.expandDims(-2), framed, before, padding, method).bySpectra();
    return Views.narrow(y.reshape(Extents.with(shape, last, frames * hop)), last, 0, shape[last])
        .eval();
  }

  /** The same sums, over a signal with so much padding that no window leaves it. */
  private Correlation overPadded() {
    long[] first = new long[x.rank()];
    long[] last = new long[x.rank()];
    for (int back = 1; back <= before.length; back++) {
      int axis = x.rank() - back;
      first[axis] = before[before.length - back];
      last[axis] = shape[axis] + weights.extent(-back) - 1 - first[axis] - x.extent(axis);
    }
    Value padded = ShapeOps.pad(x, first, last, padding);
    return new Correlation(padded, weights, shape, new int[before.length], Padding.ZERO, method);
  }

  /** The sums of a correlation without borders, one by one. */
  private SumsOfProducts definition() {
    int first = x.rank() - before.length;
    int[] window = IntStream.range(first, x.rank()).toArray();
    long[] extents =
        Arrays.copyOfRange(weights.shape(), weights.rank() - before.length, weights.rank());
    long[] strides = Strided.dense(x.shape()).strides();
    long[] bank = Extents.splice(shape, first, shape.length, extents);
    Strided taps = Strided.dense(weights.shape()).broadcast(bank);
    long[] items = taps.strides().clone();
    Arrays.fill(items, first, items.length, 0);
    return new SumsOfProducts(
        new Factor(
            x,
            new Strided(shape, strides, 0),
            new Strided(extents, Extents.pick(strides, window), 0)),
        new Factor(weights, new Strided(shape, items, 0), taps.permute(window)));
  }

  /** Like {@link #compute}, where a zero gradient hides a factor that is not finite. */
  private Value chained() {
    return overPadded().definition().repair(compute().eval(), true);
  }

  /** Both gradients of a correlation without borders are such sums too. */
  private Value withRule() {
    int count = before.length;
    ConvolutionSettings options =
        new ConvolutionSettings(OutputSize.SAME, Padding.ZERO, method, count);
    long[] own = weights.shape();
    Value y = Autograd.ignoring(x.device(), () -> evaluate(x.type()));
    Autograd.addRule(
        y,
        rule -> {
          if (x.type().isComplex()) {
            List.of(x, weights).forEach(input -> rule.refuse("complex convolutions", input));
            return;
          }
          Value signal = rule.save(x);
          Value taps = rule.save(weights);
          rule.propagate(
              x, g -> of(g, mirrored(taps, count), options.withSize(OutputSize.FULL)).chained());
          rule.propagate(
              weights,
              g ->
                  ReductionRules.summedTo(
                      own, of(signal, g, options.withSize(OutputSize.VALID)).chained()));
        });
    return y;
  }

  /** The least number from this one on that has no prime factor above 5. */
  private static long smoothLength(long least) {
    long best = Long.MAX_VALUE;
    for (long fives = 1; fives < 5 * least; fives *= 5) {
      for (long odd = fives; odd < 3 * least; odd *= 3) {
        long length = odd;
        while (length < least) length *= 2;
        best = Math.min(best, length);
      }
    }
    return best;
  }

  private static int[] lastAxes(int count) {
    return IntStream.range(-count, 0).toArray();
  }

  private static long[] batchOf(Value x, int count) {
    return Arrays.copyOf(x.shape(), x.rank() - count);
  }

  private static int[] windowOf(Value weights, int count) {
    return IntStream.range(-count, 0)
        .map(axis -> (int) Math.min(weights.extent(axis), Integer.MAX_VALUE))
        .toArray();
  }
}
