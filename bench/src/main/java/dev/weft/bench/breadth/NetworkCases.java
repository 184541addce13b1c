package dev.weft.bench.breadth;

import static dev.weft.tensor.ScalarType.BF16;
import static dev.weft.tensor.ScalarType.F64;

import dev.weft.bench.breadth.Sample.Match;
import dev.weft.bench.breadth.Table.Inputs;
import dev.weft.tensor.Attention;
import dev.weft.tensor.AttentionOptions;
import dev.weft.tensor.Convolutions;
import dev.weft.tensor.Elementwise;
import dev.weft.tensor.Indexing;
import dev.weft.tensor.Losses;
import dev.weft.tensor.Normalization;
import dev.weft.tensor.PatchOptions;
import dev.weft.tensor.Patches;
import dev.weft.tensor.Pooling;
import dev.weft.tensor.RandomTensors;
import dev.weft.tensor.Reductions;
import dev.weft.tensor.ScalarType;
import dev.weft.tensor.Tensor;
import java.util.List;
import java.util.Map;

/** The cases of neural networks: layers, what users compose in their place, and random numbers. */
final class NetworkCases {
  private static final double EPSILON = 1e-5;
  private static final PatchOptions PADDED = PatchOptions.defaults().withPadding(1);

  private NetworkCases() {}

  static void addTo(Table t) {
    composed(t);
    layers(t);
    random(t);
  }

  private static void composed(Table t) {
    // A long line's sum of powers overflows f16.
    Inputs summable = d -> List.of(d.matrix().as(d.type == ScalarType.F16 ? BF16 : d.type));
    Inputs wide = d -> List.of(d.matrix().as(d.wide), d.wide(d.rows, d.columns));
    t.add("own-layer-norm", 3, NetworkCases::rows, NetworkCases::layerNorm);
    t.add(
        "own-rms-norm",
        NetworkCases::rows,
        in ->
            in.x()
                .multiply(Elementwise.rsqrt(in.x().pow(2).mean(1).expandDims(1).add(EPSILON)))
                .multiply(in.y()));
    t.add("own-softmax", 3, summable, NetworkCases::softmax);
    t.add("own-variance", 2, ArrayCases.MATRIX, NetworkCases::variance);
    t.add("own-batch-norm", 2, NetworkCases::channels, NetworkCases::batchNorm);
    t.add(
        "own-cosine",
        wide,
        in ->
            in.x()
                .multiply(in.y())
                .sum(in.axis)
                .divide(in.x().pow(2).sum(in.axis).multiply(in.y().pow(2).sum(in.axis)).sqrt()));
    t.gradient("own-layer-norm", NetworkCases::rows, in -> layerNorm(in).multiply(in.w()));
    t.gradient("own-softmax", wide, in -> softmax(in).multiply(in.y()));
    t.gradient("own-variance", ArrayCases.WIDE, NetworkCases::variance);
    t.gradient("own-batch-norm", NetworkCases::channels, in -> batchNorm(in).multiply(in.w()));
    t.gradient(
        "mean-023", d -> List.of(d.activations(1).as(d.wide)), in -> in.x().mean(0, 2, 3).pow(2));
  }

  private static void layers(Table t) {
    Inputs labelled = d -> List.of(d.matrix().as(d.wide), d.integers(d.columns, d.rows));
    Inputs images = d -> List.of(d.activations(1));
    Inputs linear =
        d -> {
          long width = d.extent(16, d.side(d.n / 4));
          return List.of(
              d.floats(d.batch(4 * width), width), d.floats(width, width), d.floats(width));
        };
    Inputs convolution =
        d -> {
          Operand x = d.activations(4);
          return List.of(x, d.floats(d.extent(16, 64), x.shape().get(1), 3, 3));
        };
    Inputs heads =
        d -> {
          long length = d.extent(16, Math.clamp(d.n / 1024, 16, 4096));
          Operand x =
              Operand.of(
                  d.type == F64 ? BF16 : d.type, d.batch(2048 * length), 4, length, 64L << d.axis);
          return List.of(x, x, x);
        };
    t.family(
        "activation",
        1,
        ArrayCases.MATRIX,
        Map.of("gelu", in -> Elementwise.gelu(in.x()), "silu", in -> Elementwise.silu(in.x())));
    t.add("softmax", 2, ArrayCases.MATRIX, in -> Reductions.softmax(in.x(), in.axis));
    t.add("log-softmax", ArrayCases.MATRIX, in -> Reductions.logSoftmax(in.x(), in.axis));
    t.add(
        "layer-norm",
        NetworkCases::rows,
        in -> Normalization.layerNorm(in.x(), in.y(), in.z(), EPSILON));
    t.add("rms-norm", NetworkCases::rows, in -> Normalization.rmsNorm(in.x(), in.y(), EPSILON));
    t.add("cross-entropy", labelled, in -> Losses.crossEntropy(in.x(), in.y()));
    t.add("linear-relu", linear, in -> in.x().matmul(in.y()).add(in.z()).maximum(0));
    t.add("conv-layer", 2, convolution, in -> Convolutions.layer(in.x(), in.y(), PADDED));
    t.add("max-pool", images, in -> Pooling.max(in.x(), 2, 2));
    t.add("average-pool", images, in -> Pooling.average(in.x(), new long[] {3, 3}, PADDED));
    t.add(
        "patches",
        d -> List.of(d.image(8)),
        in -> Patches.of(new long[] {3, 3}, PADDED).unwrap(in.x()));
    t.add("attention", heads, in -> Attention.of(in.x(), in.y(), in.z()));
    t.gradient(
        "attention",
        heads,
        in -> Attention.of(in.x(), in.y(), in.z(), AttentionOptions.defaults().withCausal(true)));
    t.gradient("cross-entropy", labelled, in -> Losses.crossEntropy(in.x(), in.y()));
    t.gradient(
        "linear-tanh",
        linear,
        in -> Elementwise.tanh(in.x().matmul(in.y()).add(in.z()).multiply(0.0625)));
    t.gradient("conv-layer", convolution, in -> Convolutions.layer(in.x(), in.y(), PADDED).pow(2));
    t.gradient("max-pool", images, in -> Pooling.max(in.x(), 2, 2));
    t.gradient(
        "embedding",
        d -> List.of(d.wide(d.rows, d.columns), d.integers(d.rows, d.rows)),
        in -> Indexing.take(in.x(), in.y(), 0).pow(2));
  }

  private static void random(Table t) {
    t.add(
        "normal",
        ArrayCases.MATRIX,
        Match.MOMENTS,
        in -> source(in).normal(in.x().type(), in.x().shape()));
    t.add(
        "uniform",
        ArrayCases.MATRIX,
        Match.MOMENTS,
        in -> source(in).uniform(in.x().type(), in.x().shape()));
    t.add(
        "integers",
        ArrayCases.MATRIX,
        Match.MOMENTS,
        in -> source(in).integers(0, 1000, in.x().shape()));
    t.add(
        "permutation",
        d -> List.of(d.wide(d.n / 4)),
        Match.MOMENTS,
        in -> source(in).permutation(in.x().size()));
    t.add(
        "dropout",
        d -> List.of(d.matrix().between(1, 2)),
        Match.MOMENTS,
        in -> source(in).dropout(in.x(), 0.25));
    t.add(
        "categorical",
        d -> List.of(d.wide(Math.max(256, d.rows), Math.min(d.columns, d.n / 256))),
        Match.MOMENTS,
        in -> source(in).categorical(in.x()));
  }

  /** A matrix, a gain, a bias, and the weights of a loss. */
  private static List<Operand> rows(Draw d) {
    return List.of(
        d.matrix(), d.floats(d.columns), d.floats(d.columns), d.floats(d.rows, d.columns));
  }

  /** Likewise for images, with a gain for each channel. */
  private static List<Operand> channels(Draw d) {
    Operand x = d.activations(1);
    Operand gain = d.floats(x.shape().get(1), 1, 1);
    return List.of(x, gain, gain, x);
  }

  private static RandomTensors source(Operands in) {
    return RandomTensors.of(in.device, in.k);
  }

  private static Tensor layerNorm(Operands in) {
    Tensor centred = in.x().subtract(in.x().mean(1).expandDims(1));
    Tensor variance = centred.multiply(centred).mean(1).expandDims(1);
    return centred.multiply(Elementwise.rsqrt(variance.add(EPSILON))).multiply(in.y()).add(in.z());
  }

  private static Tensor batchNorm(Operands in) {
    long[] shape = in.y().shape();
    Tensor centred = in.x().subtract(in.x().mean(0, 2, 3).reshape(shape));
    Tensor variance = centred.multiply(centred).mean(0, 2, 3).reshape(shape);
    return centred.divide(variance.add(EPSILON).sqrt()).multiply(in.y()).add(in.z());
  }

  private static Tensor softmax(Operands in) {
    Tensor powers = in.x().subtract(in.x().max(in.axis).expandDims(in.axis)).exp();
    return powers.divide(powers.sum(in.axis).expandDims(in.axis));
  }

  private static Tensor variance(Operands in) {
    return in.x().subtract(in.x().mean(in.axis).expandDims(in.axis)).pow(2).mean(in.axis);
  }
}
