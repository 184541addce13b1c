package dev.weft.tensor.internal.signal;

import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.kernels.Derivatives;
import dev.weft.tensor.internal.kernels.products.ChannelsLast;
import dev.weft.tensor.internal.kernels.products.ChannelsLast.Fold;
import dev.weft.tensor.internal.kernels.products.Factor.Axes;
import dev.weft.tensor.internal.kernels.products.Multiplication;
import dev.weft.tensor.internal.kernels.products.Output;
import dev.weft.tensor.internal.kernels.products.PaddedPlanes;
import dev.weft.tensor.internal.kernels.products.Pieces;
import dev.weft.tensor.internal.kernels.products.ProductKernel;
import dev.weft.tensor.internal.kernels.products.VectorProduct;
import dev.weft.tensor.internal.kernels.signal.PatchKernels.Step;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.layout.Strided;
import dev.weft.tensor.internal.linalg.SumsOfProducts;
import dev.weft.tensor.internal.ops.Autograd;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.ShapeOps;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.ops.Views;
import java.util.Arrays;
import java.util.stream.Stream;

/**
 * A convolutional layer and its gradients, as products that read the windows where they lie. Once
 * the input has its padding and its channels last, the windows are a strided view of it. A CPU
 * keeps the channels apart, and has neighbouring places in the lanes of its vectors.
 *
 * <p>Inputs are {@code [items, groups, channels, axes...]}, and weights {@code [groups, outputs,
 * channels, window...]}. The caller has a scope.
 */
final class ImplicitLayer {
  private static final int FEW_CHANNELS = 8;
  private static final int MAX_FOLDED = 32;

  private final Step[] steps;
  private final long[] places;

  /** Whether the products take tiles. Groups of a few channels would leave those empty. */
  private final boolean tiled;

  /** The windows that the input's copy has as channels. */
  private final Fold folded;

  private ImplicitLayer(Step[] steps, long[] places, boolean tiled, Fold folded) {
    this.folded = folded;
    this.steps = steps;
    this.places = places;
    this.tiled = tiled;
  }

  /** False where it is faster to unwrap the windows for BLAS. */
  static boolean suits(Value x, Value weights, Step[] steps, long[] places) {
    long pixels = x.extent(0) * Extents.size(places);
    return (Tuning.PRODUCT.cooperates(x.device())
            || (Tuning.hasVectorsOutsideGraph(x.device())
                && x.size() + pixels * (x.extent(1) * (x.extent(2) + weights.extent(1))) < 1 << 29))
        && !Derivatives.inForwardMode(x.device())
        && x.type().isFloatingPoint()
        && Math.min(pixels, Math.min(x.size(), weights.size())) > 0
        && Math.max(pixels, Math.max(x.size() / x.extent(2), weights.size())) < 1 << 29
        // The input's gradient fills the gaps of such windows with zeros.
        && Stream.of(steps)
            .allMatch(s -> s.stride() == 1 || (s.stride() <= 2 * s.window() && s.dilation() <= 4));
  }

  /** The result in this shape, of a layer that {@link #suits}. */
  static Value of(Value x, Value weights, Step[] steps, long[] places, long[] shape) {
    boolean tiled = Math.max(weights.extent(1), weights.extent(2)) > ProductKernel.FEW_LINES;
    ImplicitLayer layer = new ImplicitLayer(steps, places, tiled, Fold.NONE);
    // Tiles of so few channels would be mostly padding, so a window's columns become channels.
    boolean folds =
        !isPlanar(x) && tiled && x.extent(2) < FEW_CHANNELS && weights.extent(-1) <= MAX_FOLDED;
    ImplicitLayer forward = folds ? layer.withLastAxisFolded() : layer;
    Value bank = folds ? asChannels(weights.expandDims(-1)) : weights;
    Value packed = forward.withPadding(x);
    Value y = Autograd.ignoring(x.device(), () -> forward.correlate(packed, bank, shape, false));
    long[] input = x.shape();
    long[] filters = bank.shape();
    long[] grouped = Extents.append(new long[] {input[0], input[1], filters[1]}, places);
    Autograd.addRule(
        y,
        rule -> {
          if (rule.needs(x)) {
            Value saved = rule.save(weights);
            rule.propagate(x, g -> layer.ofInput(g.reshape(grouped), saved, input));
          }
          if (rule.needs(bank)) {
            Value saved = rule.save(packed);
            rule.propagate(bank, g -> forward.ofWeights(g.reshape(grouped), saved, filters));
          }
        });
    return y;
  }

  private static boolean isPlanar(Value x) {
    return !Tuning.PRODUCT.cooperates(x.device());
  }

  private ImplicitLayer withLastAxisFolded() {
    Step last = steps[steps.length - 1];
    Step[] rest = steps.clone();
    rest[rest.length - 1] = new Step(1, 1, 1, last.padding());
    return new ImplicitLayer(
        rest, places, tiled, new Fold(last.window(), last.stride(), last.dilation()));
  }

  /** Joins the last axis but one to the channels. */
  private static Value asChannels(Value x) {
    long[] shape = Extents.splice(x.shape(), x.rank() - 2, x.rank() - 1);
    shape[2] *= x.extent(-2);
    return x.reshape(Extents.size(x.shape(), 0, 3), -1, x.extent(-2), x.extent(-1))
        .transpose(0, 2, 1, 3)
        .reshape(shape);
  }

  private Value correlate(Value packed, Value weights, long[] shape, boolean chained) {
    long items = packed.extent(0);
    long groups = packed.extent(1);
    long outputs = weights.extent(1);
    long pixels = Extents.size(places);
    Value filters =
        isPlanar(packed)
            ? weights.eval()
            : channelsLast(
                weights,
                Arrays.copyOfRange(weights.shape(), 3, weights.rank()),
                new int[steps.length],
                Fold.NONE);
    long depth = filters.size() / groups / outputs;
    Axes left = Axes.of(Strided.dense(new long[] {groups, outputs, depth}));
    long[] grid = grid(packed);
    Strided spread = Strided.line(items, groups * outputs * pixels).then(Strided.dense(places));
    Output.Placement placement =
        new Output.Placement(
            pixels,
            new Strided(Extents.splice(grid, 0, 0, items), spread.strides(), 0),
            spread.shape());
    Multiplication kernel =
        isPlanar(packed)
            ? VectorProduct.PACKED
            : tiled ? tiles(packed, weights.size() * items * pixels) : ProductKernel.DIRECT;
    Value y =
        new StridedProduct(kernel, left, windows(packed, grid), placement)
            .of(filters, packed, shape);
    if (!chained) return y;
    Axes right = windows(packed, places);
    Strided rows = Strided.line(items, 0).then(left.matrices()).then(left.lines());
    Strided columns =
        right.lines().insert(1, groups, right.matrices().strides()[0]).insert(2, outputs, 0);
    return new SumsOfProducts(
            new SumsOfProducts.Factor(filters, rows.insert(3, pixels, 0), left.depths()),
            new SumsOfProducts.Factor(packed, columns, right.depths()))
        .repair(y, true);
  }

  /** For so many products of elements. With few channels, steps are too short for pieces. */
  private static ProductKernel tiles(Value input, long work) {
    return Pieces.suit(input.device().capabilities(), input.type())
            && work >= 0x1p29
            && input.extent(-1) >= 32
        ? ProductKernel.IN_PIECES
        : ProductKernel.TILED;
  }

  /**
   * The places to compute. With a window at every padded pixel, the rows of a tile follow each
   * other and load faster, which pays for some results that are dropped.
   */
  private long[] grid(Value packed) {
    if (isPlanar(packed)) return places;
    long[] padded = Arrays.copyOfRange(packed.shape(), 2, 2 + steps.length);
    boolean everyPixel =
        tiled
            && packed.extent(1) == 1
            && Stream.of(steps).allMatch(step -> step.stride() == 1)
            && Extents.size(padded) < 2 * Extents.size(places);
    return everyPixel ? padded : places;
  }

  /** For each group, the windows at these places of all items as lines. */
  private Axes windows(Value packed, long[] grid) {
    long[] strides = Strided.dense(packed.shape()).strides();
    Strided lines = Strided.line(packed.extent(0), strides[0]);
    boolean planar = isPlanar(packed);
    int channels = planar ? 2 : packed.rank() - 1;
    Strided depths = Strided.line(packed.extent(channels), strides[channels]);
    for (int i = 0; i < steps.length; i++) {
      long stride = strides[planar ? 3 + i : 2 + i];
      lines = lines.insert(i + 1, grid[i], stride * steps[i].stride());
      depths = depths.insert(planar ? i + 1 : i, steps[i].window(), stride * steps[i].dilation());
    }
    return new Axes(Strided.line(packed.extent(1), strides[1]), lines, depths);
  }

  /** The same windows, summed over the items and places. */
  private Value ofWeights(Value g, Value packed, long[] shape) {
    if (isPlanar(packed)) return ofWeightsInPlanes(g.eval(), packed, shape);
    long[] grid = grid(packed);
    Value gradients =
        channelsLast(ShapeOps.swapAxes(g, 0, 1), grid, new int[steps.length], Fold.NONE);
    Strided all = Strided.dense(gradients.shape());
    long pitch = gradients.extent(-1);
    Axes left =
        new Axes(
            Strided.line(shape[0], all.strides()[0]),
            Strided.line(shape[1], 1),
            Strided.line(all.strides()[0] / pitch, pitch));
    ProductKernel kernel =
        tiled
            ? tiles(packed, Extents.size(shape) * g.extent(0) * Extents.size(places))
            : ProductKernel.SKINNY;
    Value sums =
        new StridedProduct(kernel, left, windows(packed, grid).transposed(), null)
            .of(
                gradients,
                packed,
                shape[0] * shape[1],
                Extents.size(shape, 3, shape.length),
                packed.extent(-1));
    Axes right = windows(packed, places);
    Strided used =
        new Strided(right.lines().shape(), Arrays.copyOfRange(all.strides(), 1, all.rank() - 1), 0);
    new SumsOfProducts(
            new SumsOfProducts.Factor(
                gradients,
                left.matrices().then(left.lines()).insert(2, right.depths().size(), 0),
                used),
            new SumsOfProducts.Factor(
                packed,
                right.matrices().insert(1, shape[1], 0).then(right.depths()),
                right.lines()))
        .repair(sums, true);
    return Views.narrow(sums, 2, 0, shape[2]).transpose(0, 2, 1).reshape(shape);
  }

  /** The outputs take the lanes, as their long rows are the cheaper ones to transpose. */
  private Value ofWeightsInPlanes(Value g, Value packed, long[] shape) {
    Axes left = windows(packed, places).transposed();
    long pixels = Extents.size(places);
    Axes right =
        new Axes(
            Strided.line(shape[0], shape[1] * pixels),
            Strided.line(shape[1], pixels),
            Strided.line(g.extent(0), shape[0] * shape[1] * pixels).then(Strided.line(pixels, 1)));
    long taps = left.lines().size();
    Value sums =
        new StridedProduct(VectorProduct.PACKED, left, right, null)
            .of(packed, g, shape[0], taps, shape[1]);
    new SumsOfProducts(
            new SumsOfProducts.Factor(
                packed,
                left.matrices().then(left.lines()).then(Strided.line(shape[1], 0)),
                left.depths()),
            new SumsOfProducts.Factor(
                g, right.matrices().insert(1, taps, 0).then(right.lines()), right.depths()))
        .repair(sums, true);
    return sums.transpose(0, 2, 1).reshape(shape).as(g.type());
  }

  /**
   * A layer with a stride of one and reversed weights. Positions that differ modulo the stride meet
   * different weights, so each such phase is an output of its own, and they are interleaved after.
   */
  private Value ofInput(Value g, Value weights, long[] shape) {
    int count = steps.length;
    Step[] back = new Step[count];
    long[] reach = new long[count];
    Value w = ShapeOps.swapAxes(weights, 1, 2);
    long[] filters = w.shape();
    for (int i = 0; i < count; i++) {
      Step step = steps[i];
      int stride = step.stride();
      int gaps = stride == 1 ? 1 : step.dilation();
      int taps = Math.ceilDiv((step.window() - 1) * gaps + 1, stride);
      int dilation = step.dilation() / gaps;
      back[i] = new Step(taps, 1, dilation, (taps - 1) * dilation - step.padding() / stride);
      reach[i] = Math.ceilDiv(step.padding() % stride + shape[3 + i], stride);
      long lines = filters[0] * filters[1];
      long after = Extents.size(filters, 4 + i, filters.length);
      w = ShapeOps.resize(w.reshape(-1, step.window(), 1, after), 2, gaps);
      w = ShapeOps.resize(w.reshape(w.extent(0), -1, after), 1, (long) taps * stride);
      w = ShapeOps.flip(w.reshape(lines, -1, taps, stride, after), 2).transpose(0, 3, 1, 2, 4);
      filters[1] *= stride;
      filters[3 + i] = taps;
    }
    ImplicitLayer layer = new ImplicitLayer(back, reach, tiled, Fold.NONE);
    long[] phases = Extents.append(new long[] {shape[0] * shape[1] * filters[1]}, reach);
    Value x = layer.correlate(layer.withPadding(g), w.reshape(filters), phases, true);
    for (int i = count - 1; i >= 0; i--) {
      int stride = steps[i].stride();
      long after = Extents.size(shape, 4 + i, shape.length);
      x = x.reshape(-1, stride, Extents.size(reach, 0, i + 1), after).transpose(0, 2, 1, 3);
      x =
          Views.narrow(
              x.reshape(-1, reach[i] * stride, after),
              1,
              steps[i].padding() % stride,
              shape[3 + i]);
    }
    return x.reshape(shape);
  }

  /** With just what the windows reach of each axis. */
  private Value withPadding(Value x) {
    long[] extents = new long[steps.length];
    Arrays.setAll(
        extents,
        i ->
            (places[i] - 1) * steps[i].stride()
                + (steps[i].window() - 1L) * steps[i].dilation()
                + 1);
    int[] paddings = Stream.of(steps).mapToInt(Step::padding).toArray();
    if (!isPlanar(x)) return channelsLast(x, extents, paddings, folded);
    long[] from = Extents.splice(x.shape(), 0, 3, Extents.size(x.shape(), 0, 3));
    PaddedPlanes copy = new PaddedPlanes(from, Extents.splice(extents, 0, 0, from[0]), paddings);
    return Results.computed(
        x.device(),
        x.type().widened(),
        Extents.splice(x.shape(), 3, x.rank(), extents),
        output -> x.withVector(input -> copy.store(x.type(), input, output)));
  }

  private Value channelsLast(Value x, long[] extents, int[] paddings, Fold windows) {
    long channels = x.extent(2) * windows.taps();
    int unit = !tiled ? 1 : channels <= 16 ? 16 : channels <= 96 ? 32 : 64;
    long[] from = Extents.splice(x.shape(), 0, 2, x.extent(0) * x.extent(1));
    long[] plane = Extents.append(extents, Math.ceilDiv(channels, unit) * unit);
    long[] to = Extents.splice(plane, 0, 0, from[0]);
    return Results.computed(
        x.device(),
        x.type(),
        Extents.splice(plane, 0, 0, x.extent(0), x.extent(1)),
        output ->
            x.fuseInto(
                input -> new ChannelsLast(from, to, paddings, windows).store(input, output)));
  }
}
