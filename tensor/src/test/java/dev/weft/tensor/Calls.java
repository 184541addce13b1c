package dev.weft.tensor;

import static dev.weft.parallel.SortDirection.DESCENDING;
import static dev.weft.tensor.LinearAlgebra.adjoint;
import static dev.weft.tensor.Reduction.MAX;
import static dev.weft.tensor.Reduction.PRODUCT;
import static dev.weft.tensor.Reduction.SUM;
import static dev.weft.tensor.ScalarType.F64;

import dev.weft.DType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A call of every public function from floats to floats. The operands are square matrices of f64,
 * whose elements are distinct and lie between 0.1 and 0.9.
 */
final class Calls {
  /**
   * @param names a class, and those of its methods that are called
   */
  record Call(String names, boolean refused, BinaryOperator<Tensor> function) {}

  /** Their results are integers or booleans, or hold what is passed on. */
  static final List<String> WITHOUT_SLOPES =
      List.of(
          "Tensor equalTo notEqualTo less lessOrEqual greater greaterOrEqual and or xor not all any",
          "Tensor of scalar keep",
          "Elementwise isNaN isInfinite isFinite shiftLeft shiftRight",
          "Reductions argMin argMax",
          "SkippingNaN argMin argMax",
          "Sorting argSort lowerBound upperBound",
          "Indexing nonZero",
          "Sets isIn",
          "RandomTensors categorical",
          "LinearAlgebra rank",
          "Lu permutation keep",
          "Indexed values indices",
          "Keyed keys values",
          "Gradients of detach",
          "GradientRule save");

  private final List<Call> calls = new ArrayList<>();

  private Calls() {}

  static List<Call> all() {
    Calls table = new Calls();
    table.elementwise();
    table.shapes();
    table.reductions();
    table.statistics();
    table.products();
    table.spectra();
    table.solutions();
    table.withoutRules();
    return table.calls;
  }

  private void elementwise() {
    add(
        "Tensor add subtract multiply divide pow negate",
        (a, b) -> mixed(a.multiply(b), a.divide(b), a.pow(b), a.negate().pow(3).subtract(b)));
    add(
        "Tensor minimum maximum abs sqrt exp log",
        (a, b) ->
            mixed(a.minimum(b), a.maximum(b), a.subtract(b).abs(), a.sqrt(), a.exp(), a.log()));
    each(
        "rsqrt cbrt exp2 expm1 sigmoid",
        Elementwise::rsqrt,
        Elementwise::cbrt,
        Elementwise::exp2,
        Elementwise::expm1,
        Elementwise::sigmoid);
    each("silu gelu geluTanh", Elementwise::silu, Elementwise::gelu, Elementwise::geluTanh);
    each(
        "log2 log10 log1p erf erfc",
        Elementwise::log2,
        Elementwise::log10,
        Elementwise::log1p,
        Elementwise::erf,
        x -> Elementwise.erfc(x.multiply(3)));
    each(
        "sin cos tan asin acos atan",
        Elementwise::sin,
        Elementwise::cos,
        Elementwise::tan,
        Elementwise::asin,
        Elementwise::acos,
        Elementwise::atan);
    each(
        "sinh cosh tanh asinh acosh atanh",
        Elementwise::sinh,
        Elementwise::cosh,
        Elementwise::tanh,
        Elementwise::asinh,
        x -> Elementwise.acosh(x.add(1)),
        Elementwise::atanh);
    each(
        "real conjugate imaginary angle sign",
        Elementwise::real,
        Elementwise::conjugate,
        Elementwise::imaginary,
        Elementwise::angle,
        Elementwise::sign);
    each(
        "round floor ceil truncate",
        Elementwise::round,
        Elementwise::floor,
        Elementwise::ceil,
        Elementwise::truncate);
    each(
        "gamma logGamma factorial",
        x -> Elementwise.gamma(x.subtract(2)),
        x -> Elementwise.logGamma(x.multiply(30)),
        Elementwise::factorial);
    add(
        "Elementwise atan2 hypot copySign root",
        (a, b) ->
            mixed(
                Elementwise.atan2(a, b),
                Elementwise.hypot(a, b),
                Elementwise.copySign(a, b.subtract(a)),
                Elementwise.root(a, b)));
    add(
        "Elementwise mod remainder floorDivide",
        (a, b) ->
            mixed(
                Elementwise.mod(a.negate().exp(), b),
                Elementwise.remainder(a.exp().negate(), b),
                Elementwise.floorDivide(a.exp(), b)));
    add(
        "Elementwise clamp where replaceNaN",
        (a, b) ->
            mixed(
                Elementwise.clamp(a, b.multiply(b), b),
                Elementwise.where(a.less(b), a, b.negate()),
                Elementwise.replaceNaN(
                    a.subtract(0.5).sqrt().multiply(a.subtract(0.5).pow(2)), 0)));
    add(
        "Elementwise map combine",
        (a, b) ->
            Elementwise.combine(
                Elementwise.map(a, DType.F64, DType.F64, v -> v * v),
                b,
                DType.F64,
                DType.F64,
                (p, q) -> p * Math.sin(q)));
    add("Tensor mapDouble", (a, _) -> a.mapDouble(Math::cos));
    add("RandomTensors dropout", (a, _) -> RandomTensors.of(a.device(), 1).dropout(a, 0.3));
  }

  private void shapes() {
    add(
        "Tensor reshape flatten transpose expandDims squeeze broadcastTo copy cast eval copyTo",
        (a, _) ->
            a.transpose()
                .flatten()
                .copy()
                .cast(F64)
                .eval()
                .copyTo(a.device())
                .reshape(4, -1)
                .expandDims(0)
                .squeeze(0)
                .broadcastTo(2, 4, a.size() / 4));
    add("Tensor get", (a, b) -> a.get(Index.all().step(-3), Index.of(places(a))).add(b.get(-1)));
    add(
        "Shapes concatenate stack split",
        (a, b) ->
            Shapes.stack(
                1, Shapes.split(Shapes.concatenate(0, a, b, a), 0, 2).toArray(Tensor[]::new)));
    add(
        "Shapes swapAxes moveAxis flip roll",
        (a, b) ->
            Shapes.roll(Shapes.flip(Shapes.swapAxes(a, 0, 1), 1), 5, 0)
                .add(Shapes.moveAxis(b, 0, 1)));
    add("Shapes tile repeat", (a, b) -> Shapes.tile(a, 2, 1).add(Shapes.repeat(b, 2, 0)));
    add(
        "Shapes pad resize",
        (a, _) ->
            Shapes.resize(
                Shapes.pad(a, Host.shape(2, 0), Host.shape(3, 0), Padding.REFLECT),
                1,
                a.extent(1) + 2));
    add(
        "Shapes lowerTriangle upperTriangle diagonal diagonalMatrix",
        (a, b) ->
            mixed(
                Shapes.lowerTriangle(a, -1),
                Shapes.upperTriangle(b, 2),
                Shapes.diagonalMatrix(Shapes.diagonal(a, 1), -1)));
    add(
        "Indexing take takeAlongAxis",
        (a, b) ->
            Indexing.take(a, places(a), 0)
                .add(Indexing.takeAlongAxis(b, places(a).expandDims(1), 1)));
    add(
        "Indexing addAt addAlongAxis",
        (a, b) ->
            mixed(
                Indexing.addAt(a, b, Index.of(places(a))),
                Indexing.addAlongAxis(b, places(a).expandDims(1), corner(a, a.extent(0), 1), 0)));
    add("Fft shift inverseShift", (a, b) -> Fft.shift(a, 0).add(Fft.inverseShift(b, 1)));
    add(
        "Sorting sort sortByKey",
        (a, b) -> Sorting.sort(a, 0).add(Sorting.sortByKey(a, b, 1, DESCENDING).values()));
    add(
        "Sorting largest smallest",
        (a, b) -> Sorting.largest(a, 9, 1).values().add(Sorting.smallest(b, 9, 1).values()));
    add("Sets unique counts", (a, b) -> Sets.unique(a).add(Sets.counts(b).keys()));
    add(
        "Sets union intersection difference",
        (a, b) ->
            Shapes.concatenate(
                0, Sets.union(a, b), Sets.intersection(a, a), Sets.difference(a, b)));
  }

  private void reductions() {
    add(
        "Tensor sum mean min max",
        (a, b) -> mixed(a.sum(0), b.mean(1), a.min(1), b.max(0), a.mean()));
    add("Tensor product", (a, _) -> a.add(0.53).product(1));
    add(
        "Reductions reduce reduceSkippingNaN ragged",
        (a, b) ->
            mixed(
                Reductions.reduce(a, MAX),
                Reductions.reduceSkippingNaN(
                    Elementwise.where(a.less(b), a, a.scalar(Double.NaN)), SUM, 1),
                Reductions.ragged(b, places(a), SUM, 1)));
    add(
        "Reductions minWithIndex maxWithIndex raggedMaxWithIndex",
        (a, b) ->
            mixed(
                Reductions.minWithIndex(a, 1).values(),
                Reductions.maxWithIndex(b, 1).values(),
                Reductions.raggedMaxWithIndex(a, places(a).add(1), 1).values()));
    add(
        "Reductions softmax logSoftmax logSumExp",
        (a, b) ->
            mixed(
                Reductions.softmax(a, 1).multiply(100),
                Reductions.logSoftmax(b, 1),
                Reductions.logSumExp(a, 1)));
    add("Attention of", (a, b) -> Attention.of(a, b, a.multiply(b)));
    add("Losses crossEntropy", (a, _) -> Losses.crossEntropy(a, places(a)));
    add("Losses crossEntropy", (a, _) -> Losses.crossEntropy(a, places(a).minimum(9), 9));
    add(
        "Normalization layerNorm rmsNorm",
        (a, b) ->
            mixed(
                Normalization.layerNorm(a, b.get(0), b.get(1), 1e-5),
                Normalization.rmsNorm(a, b.get(2), 1e-5)));
    add(
        "Scans cumulativeSum inclusive exclusive",
        (a, b) ->
            mixed(
                Scans.cumulativeSum(a, 1), Scans.inclusive(b, SUM, 0), Scans.exclusive(b, SUM, 1)));
    add("Scans difference", (a, _) -> Scans.difference(a, 2, 0));
    add(
        "Statistics mean weightedMean weightedVariance",
        (a, b) ->
            mixed(
                Statistics.mean(a, 1),
                Statistics.weightedMean(a, b, 1),
                Statistics.weightedVariance(a, b, 1)));
    add(
        "Statistics variance sampleVariance",
        (a, b) -> Statistics.variance(a, 1).add(Statistics.sampleVariance(b, 1)));
    add(
        "Statistics standardDeviation sampleStandardDeviation",
        (a, b) -> Statistics.standardDeviation(a, 1).add(Statistics.sampleStandardDeviation(b, 1)));
    add(
        "Statistics median quantile",
        (a, b) -> Statistics.median(a, 1).add(Statistics.quantile(b, 0.3, 1)));
    add(
        "Statistics covariance correlation",
        (a, b) -> Statistics.covariance(a).multiply(10).add(Statistics.correlation(b)));
    add(
        "LinearAlgebra norm vectorNorm",
        (a, b) ->
            mixed(
                LinearAlgebra.norm(a, 1),
                LinearAlgebra.vectorNorm(b, 3, 1),
                LinearAlgebra.vectorNorm(b, -2, 1)));
    add(
        "LinearAlgebra matrixNorm mixedNorm trace",
        (a, b) ->
            mixed(
                LinearAlgebra.matrixNorm(a, MatrixNorm.FROBENIUS),
                LinearAlgebra.matrixNorm(a, MatrixNorm.ONE),
                LinearAlgebra.mixedNorm(b, 2, 0.9),
                LinearAlgebra.trace(a)));
  }

  private void statistics() {
    double[] fractions = {0.3, 0.9};
    add("Tensor keepingAxes", (a, _) -> a.divide(a.keepingAxes(Tensor::sum, 1)));
    add("Statistics quantiles", (a, _) -> Statistics.quantiles(a, fractions, 0));
    add(
        "Statistics bincount histogram",
        (a, b) ->
            mixed(
                Statistics.bincount(places(a), a.get(0), 200).get(Index.to(4)),
                Statistics.histogram(places(a), a.get(1), 4, 3, 30),
                Statistics.histogram(places(a), b.get(2), Tensors.range(a.device(), 0, 35, 7))));
    add(
        "SkippingNaN mean variance sampleVariance standardDeviation sampleStandardDeviation",
        (a, b) -> {
          Tensor x = Elementwise.where(b.less(0.7), a, Double.NaN);
          return mixed(
              SkippingNaN.mean(x, 1),
              SkippingNaN.variance(x, 1),
              SkippingNaN.sampleVariance(x, 0),
              SkippingNaN.standardDeviation(x, 1),
              SkippingNaN.sampleStandardDeviation(x, 0));
        });
    add(
        "SkippingNaN median quantile quantiles",
        (a, b) -> {
          Tensor x = Elementwise.where(b.less(0.7), a, Double.NaN);
          return mixed(
              SkippingNaN.median(x, 1),
              SkippingNaN.quantile(x, 0.3, 1),
              SkippingNaN.quantiles(x, fractions, 1));
        });
    add(
        "Interpolator piecewiseLinear",
        (a, b) ->
            Interpolator.piecewiseLinear(
                a.get(0).multiply(9), Scans.cumulativeSum(b.get(0), 0), corner(a, 3, a.extent(1))));
  }

  private void spectra() {
    add(
        "Elementwise complex",
        (a, b) -> {
          Tensor z = Elementwise.complex(a, b);
          Tensor w = Elementwise.conjugate(z.transpose()).negate().add(2);
          Tensor y = mixed(z.exp(), z.log(), z.sqrt(), z.multiply(w), z.divide(w).subtract(z));
          return mixed(parts(y), z.abs(), Elementwise.angle(w), parts(z.mean(0)));
        });
    add("Products matmul", (a, b) -> parts(Elementwise.complex(a, b).matmul(Fft.forward(b))));
    add("Fft forward", (a, b) -> parts(Fft.forward(Elementwise.complex(a, b), 0)));
    add("Fft inverse", (a, b) -> parts(Fft.inverse(Elementwise.complex(a, b), 0, 1)));
    add("Fft forwardReal", (a, _) -> parts(Fft.forwardReal(a)));
    add("Fft forwardReal", (a, _) -> parts(Fft.forwardReal(corner(a, 9, 6), 1, 0)));
    add("Fft inverseReal", (a, b) -> Fft.inverseReal(Elementwise.complex(a, b), 100));
    add(
        "Fft inverseReal",
        (a, b) -> Fft.inverseReal(corner(Elementwise.complex(a, b), 6, 3), 9, 0, 1));
    add("Fft inverseReal", (a, b) -> Fft.inverseReal(Elementwise.complex(a, b), 10, 0, 1));
  }

  /** Those of the whole operands go to LAPACK on a CPU, and the batches to Weft's kernels. */
  private void solutions() {
    add("LinearAlgebra solve", (a, b) -> LinearAlgebra.solve(dominant(a), b));
    add(
        "LinearAlgebra solve",
        (a, b) -> LinearAlgebra.solve(dominant(batch(a)), b.get(Index.at(0), Index.to(4))));
    add("LinearAlgebra solve", (a, b) -> LinearAlgebra.solve(dominant(corner(a, 4, 4)), batch(b)));
    add(
        "LinearAlgebra solve",
        (a, b) -> {
          Tensor z = batch(Elementwise.complex(a, b));
          return parts(LinearAlgebra.solve(dominant(z), z.get(0)));
        });
    add("LinearAlgebra inverse", (a, _) -> LinearAlgebra.inverse(dominant(a)));
    add("LinearAlgebra cholesky", (a, _) -> LinearAlgebra.cholesky(dominant(a)));
    add(
        "LinearAlgebra cholesky inverse",
        (a, b) -> {
          Tensor z = batch(Elementwise.complex(a, b));
          Tensor definite = dominant(z.matmul(adjoint(z)));
          return parts(LinearAlgebra.cholesky(definite).add(LinearAlgebra.inverse(dominant(z))));
        });
  }

  private void products() {
    add("Products einsum", (a, b) -> Products.einsum("ij,kj,kk,l->ki", a, b, a, b.get(0)));
    add("Tensor matmul", (a, b) -> a.reshape(2, -1, a.extent(1)).matmul(b));
    add(
        "Products matmul matmulTf32 dot outer",
        (a, b) ->
            mixed(
                Products.matmul(a, b),
                Products.matmulTf32(b, a.get(0)),
                Products.dot(a.get(1), b.get(2)),
                Products.outer(a.get(3), b.get(4))));
    add(
        "QuantizedMatrix linear",
        (a, _) -> {
          Tensor weights = RandomTensors.of(a.device(), 1).normal(F64, 5, 32);
          return QuantizedMatrix.quantize(weights, 4, 32).linear(corner(a, 3, 32));
        });
    add("LinearAlgebra adjoint", (a, _) -> adjoint(a));
    ConvolutionOptions direct = ConvolutionOptions.defaults().withPadding(Padding.EDGE);
    ConvolutionOptions spectra = direct.withMethod(ConvolutionOptions.Method.FFT);
    add("Convolutions convolve", (a, b) -> Convolutions.convolve(a, corner(b, 3, 2)));
    add("Convolutions correlate", (a, b) -> Convolutions.correlate(a, b.get(0), spectra));
    add(
        "Convolutions separable",
        (a, b) -> Convolutions.separable(a, List.of(corner(b, 1, 3).flatten()), direct));
    add("Filters fir", (a, b) -> Filters.fir(a, corner(b, 1, 3).flatten()));
    add(
        "Convolutions layer",
        (a, b) ->
            Convolutions.layer(
                a.reshape(4, -1, a.extent(1)),
                corner(b, 6, 18).reshape(6, 2, 3, 3),
                PatchOptions.defaults().withPadding(1).withStride(2)));
    Patches patches = Patches.of(Host.shape(3, 2), PatchOptions.defaults().withDilation(2));
    PatchOptions overlapping = PatchOptions.defaults().withStride(2, 1).withPadding(1);
    add(
        "Pooling max average",
        (a, b) ->
            Pooling.max(a, Host.shape(3, 2), overlapping)
                .add(Pooling.average(b, Host.shape(3, 2), overlapping)));
    add("Patches unwrap wrap", (a, _) -> patches.wrap(patches.unwrap(a), a.shape()));
  }

  private void withoutRules() {
    refused("Elementwise sin", (a, b) -> Elementwise.sin(Elementwise.complex(a, b)).abs());
    refused(
        "Convolutions convolve",
        (a, b) -> Convolutions.convolve(Fft.forward(a), corner(b, 1, 3)).abs());
    refused("Scans inclusive", (a, _) -> Scans.inclusive(a, PRODUCT, 1));
    refused("Scans byKey", (a, _) -> Scans.byKey(places(a), a, SUM));
    refused("Scans exclusiveByKey", (a, _) -> Scans.exclusiveByKey(places(a), a, SUM));
    refused("Reductions byKey", (a, _) -> Reductions.byKey(places(a), a, SUM).values());
    refused(
        "Filters iir", (a, b) -> Filters.iir(a, b.get(0).get(Index.to(3)), a.scalar(2).reshape(1)));
    refused("Filters sections", (a, b) -> Filters.sections(a, corner(b, 1, 6)));
    refused("Filters median", (a, _) -> Filters.median(a, 3));
    refused("Filters rank", (a, _) -> Filters.rank(a, Stencil.of(90), 4));
    refused("Stencil apply", (a, _) -> Stencil.of(2).apply(a, DType.F64, F64, w -> w.get(1)));
    Interpolator linear = Interpolator.of(Interpolation.LINEAR);
    refused("Interpolator sample", (a, b) -> linear.sample(Gradients.detach(a), b.get(0)));
    refused("Interpolator sampleEach", (a, b) -> linear.sampleEach(a, Gradients.detach(b)));
    refused("Lu solve", (a, b) -> LinearAlgebra.lu(Gradients.detach(a)).solve(b));
    refused("LinearAlgebra leastSquares", LinearAlgebra::leastSquares);
    factor("LinearAlgebra pseudoInverse", LinearAlgebra::pseudoInverse);
    factor("LinearAlgebra determinant", LinearAlgebra::determinant);
    factor("LinearAlgebra singularValues", LinearAlgebra::singularValues);
    factor("LinearAlgebra symmetricEigenvalues", LinearAlgebra::symmetricEigenvalues);
    factor("LinearAlgebra lu, Lu lower", a -> LinearAlgebra.lu(a).lower());
    factor("Lu upper", a -> LinearAlgebra.lu(a).upper());
    factor("Lu determinant", a -> LinearAlgebra.lu(a).determinant());
    factor("Lu logAbsDeterminant", a -> LinearAlgebra.lu(a).logAbsDeterminant());
    factor("LinearAlgebra qr, Qr q", a -> LinearAlgebra.qr(a).q());
    factor("LinearAlgebra completeQr, Qr r", a -> LinearAlgebra.completeQr(a).r());
    factor("LinearAlgebra svd, Svd u", a -> LinearAlgebra.svd(a).u());
    factor("Svd s", a -> LinearAlgebra.svd(a).s());
    factor("LinearAlgebra completeSvd, Svd vh", a -> LinearAlgebra.completeSvd(a).vh());
    factor(
        "LinearAlgebra symmetricEigen, Eigen values",
        a -> LinearAlgebra.symmetricEigen(a).values());
    factor("Eigen vectors", a -> LinearAlgebra.symmetricEigen(a).vectors());
  }

  private void add(String names, BinaryOperator<Tensor> function) {
    calls.add(new Call(names, false, function));
  }

  @SafeVarargs
  private void each(String names, UnaryOperator<Tensor>... functions) {
    List<UnaryOperator<Tensor>> all = new ArrayList<>();
    for (UnaryOperator<Tensor> function : functions) all.add(function);
    add(
        "Elementwise " + names,
        (a, _) -> mixed(all.stream().map(f -> f.apply(a)).toArray(Tensor[]::new)));
  }

  private void refused(String names, BinaryOperator<Tensor> function) {
    calls.add(new Call(names, true, function));
  }

  private void factor(String names, UnaryOperator<Tensor> function) {
    refused(names, (a, _) -> function.apply(a));
  }

  /** With different weights, so that opposite errors do not cancel. They share their kernels. */
  private static Tensor mixed(Tensor... terms) {
    return Stream.of(terms).reduce((sum, term) -> sum.multiply(0.9).add(term)).orElseThrow();
  }

  /** A position for each row, of which some repeat. */
  private static Tensor places(Tensor a) {
    long n = a.extent(0);
    return Tensors.generate(a.device(), DType.I64, i -> i / 2 * 7 % n, n).eval();
  }

  private static Tensor corner(Tensor a, long rows, long columns) {
    return a.get(Index.to(rows), Index.to(columns));
  }

  private static Tensor parts(Tensor z) {
    return mixed(Elementwise.real(z), Elementwise.imaginary(z));
  }

  private static Tensor batch(Tensor a) {
    return corner(a, 24, 4).reshape(2, 3, 4, 4);
  }

  private static Tensor dominant(Tensor a) {
    long n = a.extent(-1);
    return a.add(Tensors.identity(a.device(), F64, n, n).multiply(n));
  }
}
