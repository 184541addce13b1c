package dev.weft.bench.breadth;

import static dev.weft.bench.breadth.Table.with;
import static dev.weft.tensor.ScalarType.BF16;
import static dev.weft.tensor.ScalarType.F32;
import static java.util.stream.Collectors.toMap;

import dev.weft.DType;
import dev.weft.bench.breadth.Operand.Form;
import dev.weft.bench.breadth.Sample.Match;
import dev.weft.bench.breadth.Table.Inputs;
import dev.weft.tensor.Convolutions;
import dev.weft.tensor.Fft;
import dev.weft.tensor.Filters;
import dev.weft.tensor.Interpolation;
import dev.weft.tensor.Interpolator;
import dev.weft.tensor.LinearAlgebra;
import dev.weft.tensor.MatrixNorm;
import dev.weft.tensor.Products;
import dev.weft.tensor.Qr;
import dev.weft.tensor.QuantizedMatrix;
import dev.weft.tensor.Statistics;
import dev.weft.tensor.Stencil;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The cases of products, factorizations and signals. */
final class AlgebraCases {
  private AlgebraCases() {}

  static void addTo(Table t) {
    products(t);
    factorizations(t);
    signals(t);
  }

  private static void products(Table t) {
    Inputs matrices =
        d -> {
          long side = d.side(d.n / 4);
          long depth = d.extent(16, side);
          return List.of(d.floats(side, depth), d.floats(depth, d.extent(side / 4, side)));
        };
    Inputs batches =
        d -> {
          long side = d.extent(3, Math.min(128, d.side(d.n / 4)));
          Operand x = d.floats(d.batch(4 * side * side), side, side);
          return List.of(x, x);
        };
    Inputs variables =
        d -> {
          long count = d.extent(4, Math.min(512, d.side(d.n / 4)));
          return List.of(d.wide(count, d.batch(4 * count)));
        };
    t.add("matmul", 2, matrices, in -> in.x().matmul(in.y()));
    t.add("matmul-batch", 2, batches, in -> in.x().matmul(in.y()));
    t.add(
        "matrix-vector",
        2,
        d -> List.of(d.matrix(), d.floats(d.along())),
        in -> in.axis == 0 ? in.y().matmul(in.x()) : in.x().matmul(in.y()));
    t.family(
        "einsum",
        2,
        batches,
        Stream.of("bij_bkj-bik", "bij_bij-b", "bij_bji-bi", "bij_bik-jk")
            .collect(
                toMap(
                    name -> name,
                    name ->
                        in ->
                            Products.einsum(
                                name.replace("_", ",").replace("-", "->"), in.x(), in.y()))));
    for (int bits : new int[] {4, 8}) {
      quantized(t, bits, 1);
      quantized(t, bits, 4);
    }
    t.add("dot", d -> List.of(d.floats(d.n), d.floats(d.n)), in -> Products.dot(in.x(), in.y()));
    t.add(
        "outer",
        d -> List.of(d.floats(d.rows), d.floats(d.columns)),
        in -> Products.outer(in.x(), in.y()));
    t.add("norm", ArrayCases.WIDE, in -> LinearAlgebra.norm(in.x(), in.axis));
    t.add("matrix-norm", ArrayCases.WIDE, in -> LinearAlgebra.matrixNorm(in.x(), MatrixNorm.ONE));
    t.family(
        "covariance",
        1,
        variables,
        Map.of(
            "cov",
            in -> Statistics.covariance(in.x()),
            "corrcoef",
            in -> Statistics.correlation(in.x())));
  }

  /** The peer multiplies by the bf16 weights, so only the moments agree. */
  private static void quantized(Table t, int bits, int rows) {
    Inputs layer =
        d -> {
          long inputs = Math.ceilDiv(d.extent(d.side(d.n / 4), d.side(4 * d.n)), 128) * 128;
          return List.of(Operand.of(BF16, rows, inputs), Operand.of(BF16, d.batch(inputs), inputs));
        };
    t.prepared(
        "quantized/" + bits + "-bits-" + rows,
        layer,
        Match.MOMENTS,
        in -> {
          QuantizedMatrix weights = QuantizedMatrix.quantize(in.y(), bits, 128);
          return () -> weights.linear(in.x());
        });
  }

  private static void factorizations(Table t) {
    Inputs one =
        d -> {
          long side = d.side(d.n / 32);
          return List.of(d.wide(side, side).as(Form.DEFINITE), d.wide(side, d.k));
        };
    Inputs lesser = d -> List.of(d.wide(d.side(d.n / 256), d.side(d.n / 256)).as(Form.DEFINITE));
    Inputs tall =
        d ->
            List.of(
                d.wide(4 * d.side(d.n / 512), d.side(d.n / 512)), d.wide(4 * d.side(d.n / 512), 1));
    Inputs many =
        d -> {
          long side = d.extent(3, 16);
          long count = d.batch(8192);
          return List.of(d.wide(count, side, side).as(Form.DEFINITE), d.wide(count, side, 1));
        };
    t.add("solve", one, in -> LinearAlgebra.solve(in.x(), in.y()));
    t.gradient("solve", one, in -> LinearAlgebra.solve(in.x(), in.y()));
    t.add("inverse", one, in -> LinearAlgebra.inverse(in.x()));
    t.add("cholesky", one, in -> LinearAlgebra.cholesky(in.x()));
    t.add("log-determinant", one, in -> LinearAlgebra.lu(in.x()).logAbsDeterminant());
    t.add(
        "qr",
        tall,
        Match.MAGNITUDES,
        in -> {
          Qr qr = LinearAlgebra.qr(in.x());
          return with(qr.q(), qr.r());
        });
    t.add("least-squares", tall, in -> LinearAlgebra.leastSquares(in.x(), in.y()));
    t.add("pseudo-inverse", tall, in -> LinearAlgebra.pseudoInverse(in.x()));
    t.add("svd", lesser, in -> LinearAlgebra.svd(in.x()).s());
    t.add("eigen", lesser, in -> LinearAlgebra.symmetricEigen(in.x()).values());
    t.family(
        "batch",
        2,
        many,
        Map.of(
            "inv",
            in -> LinearAlgebra.inverse(in.x()),
            "cholesky",
            in -> LinearAlgebra.cholesky(in.x()),
            "eigvalsh",
            in -> LinearAlgebra.symmetricEigenvalues(in.x())));
    t.add("batch-solve", many, in -> LinearAlgebra.solve(in.x(), in.y()));
  }

  private static void signals(Table t) {
    Inputs image = d -> List.of(d.image(2));
    Inputs filtered = d -> List.of(d.image(1), d.wide(d.k, d.k));
    Inputs lines =
        d ->
            List.of(
                d.wide(d.rows, d.columns), d.wide(d.k), d.wide(3).rising(-0.25, 0).between(1, 1));
    t.family(
        "fft",
        2,
        d -> List.of(d.wide(d.rows / 2, d.columns)),
        Map.of(
            "fft",
            in -> Fft.forward(in.x(), in.axis),
            "ifft",
            in -> Fft.inverse(in.x(), in.axis),
            "rfft",
            in -> Fft.forwardReal(in.x(), in.axis)));
    t.add(
        "fft-round-trip",
        image,
        in -> Fft.inverseReal(Fft.forwardReal(in.x(), 0, 1), in.x().extent(1), 0, 1));
    t.gradient(
        "fft",
        d -> List.of(d.wide(d.rows / 2, d.columns)),
        in -> Fft.forwardReal(in.x(), in.axis).abs());
    t.add("convolve", filtered, in -> Convolutions.convolve(in.x(), in.y()));
    t.add(
        "convolve-long",
        d -> List.of(d.wide(d.n / 4), d.wide(d.extent(16, Math.min(2048, d.n / 8)) | 1)),
        in -> Convolutions.convolve(in.x(), in.y()));
    t.add("fir", lines, in -> Filters.fir(in.x(), in.y()));
    t.add("iir", lines, in -> Filters.iir(in.x(), in.y(), in.z()));
    t.add("median-filter", d -> List.of(d.image(8)), in -> Filters.median(in.x(), in.k, in.k));
    t.add(
        "stencil",
        d -> List.of(d.image(1).as(F32)),
        in ->
            Stencil.of(3, 3)
                .apply(
                    in.x(),
                    DType.F32,
                    F32,
                    w -> w.get(0, 1) + w.get(1, 0) + w.get(1, 2) + w.get(2, 1) - 4 * w.get(1, 1)));
    t.add(
        "piecewise-linear",
        d ->
            List.of(
                d.wide(d.n).between(0, (double) d.columns),
                d.wide(d.columns).rising(1, 0.5),
                d.wide(d.columns)),
        in -> Interpolator.piecewiseLinear(in.x(), in.y(), in.z()));
    t.add(
        "interpolate",
        d ->
            List.of(
                d.image(2),
                d.wide(d.n / 2).between(0, (double) d.side(d.n / 2) - 2),
                d.wide(d.n / 2).between(0, (double) d.side(d.n / 2) - 2)),
        in -> Interpolator.of(Interpolation.LINEAR).sample(in.x(), in.y(), in.z()));
  }
}
