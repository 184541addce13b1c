package dev.weft.bench.breadth;

import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.I32;
import static dev.weft.tensor.ScalarType.U8;

import dev.weft.bench.breadth.Table.Inputs;
import dev.weft.tensor.Elementwise;
import dev.weft.tensor.Index;
import dev.weft.tensor.Indexing;
import dev.weft.tensor.Padding;
import dev.weft.tensor.Reduction;
import dev.weft.tensor.Reductions;
import dev.weft.tensor.Scans;
import dev.weft.tensor.Sets;
import dev.weft.tensor.Shapes;
import dev.weft.tensor.SkippingNaN;
import dev.weft.tensor.Sorting;
import dev.weft.tensor.Statistics;
import dev.weft.tensor.Tensors;
import java.util.List;
import java.util.Map;

/** The cases of element-wise functions, shapes, indexing, reductions, scans, sorts and sets. */
final class ArrayCases {
  static final Inputs MATRIX = d -> List.of(d.matrix());
  static final Inputs TWO = d -> List.of(d.matrix(), d.floats(d.rows, d.columns));
  static final Inputs WIDE = d -> List.of(d.matrix().as(d.wide));

  private ArrayCases() {}

  static void addTo(Table t) {
    elementwise(t);
    shapes(t);
    indexing(t);
    reductions(t);
    orders(t);
    statistics(t);
  }

  private static void elementwise(Table t) {
    Inputs fractions = d -> List.of(d.matrix().between(0.125, 0.875));
    Inputs positive =
        d -> List.of(d.matrix().between(1, 3), d.floats(d.rows, d.columns).between(1, 2));
    Inputs integers =
        d -> List.of(d.integers(1 << 20, d.n).as(I32), d.integers(0, d.n).between(1, 9).as(I32));
    t.family(
        "unary",
        2,
        fractions,
        Map.of(
            "exp",
            in -> in.x().exp(),
            "log",
            in -> in.x().log(),
            "sqrt",
            in -> in.x().sqrt(),
            "abs",
            in -> in.x().abs(),
            "log1p",
            in -> Elementwise.log1p(in.x()),
            "expm1",
            in -> Elementwise.expm1(in.x()),
            "log2",
            in -> Elementwise.log2(in.x()),
            "ceil",
            in -> Elementwise.ceil(in.x()),
            "sign",
            in -> Elementwise.sign(in.x())));
    t.family(
        "angles",
        2,
        fractions,
        Map.of(
            "sin",
            in -> Elementwise.sin(in.x()),
            "cos",
            in -> Elementwise.cos(in.x()),
            "tan",
            in -> Elementwise.tan(in.x()),
            "tanh",
            in -> Elementwise.tanh(in.x()),
            "sinh",
            in -> Elementwise.sinh(in.x()),
            "arcsin",
            in -> Elementwise.asin(in.x()),
            "arctan",
            in -> Elementwise.atan(in.x()),
            "arctanh",
            in -> Elementwise.atanh(in.x())));
    t.family(
        "special",
        1,
        fractions,
        Map.of(
            "erf",
            in -> Elementwise.erf(in.x()),
            "erfc",
            in -> Elementwise.erfc(in.x()),
            "gammaln",
            in -> Elementwise.logGamma(in.x()),
            "expit",
            in -> Elementwise.sigmoid(in.x())));
    t.family(
        "binary",
        2,
        positive,
        Map.of(
            "add",
            in -> in.x().add(in.y()),
            "divide",
            in -> in.x().divide(in.y()),
            "maximum",
            in -> in.x().maximum(in.y()),
            "less",
            in -> in.x().less(in.y()),
            "hypot",
            in -> Elementwise.hypot(in.x(), in.y()),
            "arctan2",
            in -> Elementwise.atan2(in.x(), in.y()),
            "remainder",
            in -> Elementwise.mod(in.x(), in.y())));
    t.family(
        "integer",
        1,
        integers,
        Map.of(
            "bitwise_xor",
            in -> in.x().xor(in.y()),
            "floor_divide",
            in -> Elementwise.floorDivide(in.x(), in.y()),
            "remainder",
            in -> Elementwise.mod(in.x(), in.y())));
    t.add("power", positive, in -> in.x().pow(in.y()));
    t.add("axpy", 2, TWO, in -> in.x().multiply(2).add(in.y()));
    t.add(
        "broadcast",
        2,
        d -> List.of(d.matrix(), d.axis == 0 ? d.floats(d.columns) : d.floats(d.rows, 1)),
        in -> in.x().add(in.y()));
    t.add("where", TWO, in -> Elementwise.where(in.x().greater(0), in.x(), in.y()));
    t.add("clamp", MATRIX, in -> Elementwise.clamp(in.x(), -0.5, 0.5));
    t.add("cast", d -> List.of(d.matrix().between(0, 100)), in -> in.x().cast(U8));
    t.add(
        "complex",
        d -> List.of(d.wide(d.n), d.wide(d.n)),
        in -> Elementwise.complex(in.x(), in.y()).exp());
    t.add("map", d -> List.of(d.matrix().as(F32)), in -> in.x().map(v -> v * v + 1));
    t.add("fill", MATRIX, in -> Tensors.full(in.device, in.x().type(), 3, in.x().shape()));
    t.add("range", MATRIX, in -> Tensors.range(in.device, in.x().size()));
  }

  private static void shapes(Table t) {
    t.add("transpose", 2, d -> List.of(d.floats(d.rows, d.columns)), in -> in.x().transpose());
    t.add("channels-last", d -> List.of(d.activations(1)), in -> in.x().transpose(0, 2, 3, 1));
    t.add("concatenate", 2, TWO, in -> Shapes.concatenate(in.axis, in.x(), in.y()));
    t.add("stack", TWO, in -> Shapes.stack(2 * in.axis, in.x(), in.y()));
    t.add("flip", MATRIX, in -> Shapes.flip(in.x(), in.axis));
    t.add("roll", MATRIX, in -> Shapes.roll(in.x(), in.k, in.axis));
    t.add("repeat", MATRIX, in -> Shapes.repeat(in.x(), 2, in.axis));
    t.add("tile", MATRIX, in -> Shapes.tile(in.x(), 1 + in.axis, 2 - in.axis));
    t.add(
        "pad",
        MATRIX,
        in -> Shapes.pad(in.x(), new long[] {1, 2}, new long[] {1, 2}, Padding.REFLECT));
    t.add("triangle", MATRIX, in -> Shapes.lowerTriangle(in.x(), in.k));
    t.add("difference", MATRIX, in -> Scans.difference(in.x(), 1, in.axis));
  }

  private static void indexing(Table t) {
    t.add(
        "take",
        2,
        d -> List.of(d.matrix(), d.integers(d.along(), d.along())),
        in -> Indexing.take(in.x(), in.y(), in.axis));
    t.add(
        "gather",
        d -> List.of(d.floats(d.n), d.integers(d.n, d.n)),
        in -> in.x().get(Index.of(in.y())));
    t.add(
        "take-along",
        d -> List.of(d.matrix(), d.integers(d.along(), d.rows, d.columns)),
        in -> Indexing.takeAlongAxis(in.x(), in.y(), in.axis));
    t.add("mask", MATRIX, in -> in.x().get(Index.of(in.x().greater(0))));
    t.add("non-zero", MATRIX, in -> Indexing.nonZero(in.x().greater(0.5)));
    t.add(
        "set-rows",
        d ->
            List.of(
                d.floats(d.rows, d.columns),
                d.integers(0, d.rows / 2).rising(2, 2),
                d.floats(d.rows / 2, d.columns)),
        in -> {
          in.x().set(in.z(), Index.of(in.y()));
          return in.x();
        });
    t.add(
        "add-at",
        d ->
            List.of(
                d.wide(d.rows, d.columns),
                d.integers(d.rows, d.rows / 2),
                d.wide(d.rows / 2, d.columns)),
        in -> Indexing.addAt(in.x(), in.z(), Index.of(in.y())));
    t.add(
        "put-along",
        d ->
            List.of(
                d.floats(d.rows, d.columns), d.integers(d.columns, d.rows, 1), d.floats(d.rows, 1)),
        in -> {
          Indexing.putAlongAxis(in.x(), in.y(), in.z(), 1);
          return in.x();
        });
  }

  private static void reductions(Table t) {
    Inputs keyed = d -> List.of(d.wide(d.n), d.integers(0, d.n).rising(1.0 / (1 << d.k), 0));
    t.add("sum-all", d -> List.of(d.matrix().between(-1, 1.001)), in -> in.x().sum());
    t.add("sum", 3, MATRIX, in -> in.x().sum(in.axis));
    t.family(
        "extreme",
        2,
        MATRIX,
        Map.of("amax", in -> in.x().max(in.axis), "amin", in -> in.x().min(in.axis)));
    t.family(
        "position",
        2,
        MATRIX,
        Map.of(
            "argmax",
            in -> Reductions.argMax(in.x(), in.axis),
            "argmin",
            in -> Reductions.argMin(in.x(), in.axis)));
    t.add("any", MATRIX, in -> in.x().greater(0.99).any(in.axis));
    t.add("nan-sum", MATRIX, in -> Reductions.reduceSkippingNaN(in.x(), Reduction.SUM, in.axis));
    t.add("log-sum-exp", WIDE, in -> Reductions.logSumExp(in.x(), in.axis));
    t.add("mean-023", 2, d -> List.of(d.activations(1).between(0, 1)), in -> in.x().mean(0, 2, 3));
    t.family(
        "spread",
        2,
        MATRIX,
        Map.of(
            "var",
            in -> Statistics.variance(in.x(), in.axis),
            "std",
            in -> Statistics.standardDeviation(in.x(), in.axis)));
    t.add(
        "weighted-mean",
        d -> List.of(d.matrix().as(d.wide), d.wide(d.rows, d.columns).between(0, 1)),
        in -> Statistics.weightedMean(in.x(), in.y(), in.axis));
    t.add(
        "ragged-sum",
        d -> List.of(d.matrix(), d.integers(d.columns, d.rows)),
        in -> Reductions.ragged(in.x(), in.y(), Reduction.SUM, 1));
    t.add("sum-by-key", keyed, in -> Reductions.byKey(in.y(), in.x(), Reduction.SUM).values());
    t.add("cumulative-sum", 3, WIDE, in -> Scans.cumulativeSum(in.x(), in.axis));
    t.add("cumulative-max", MATRIX, in -> Scans.inclusive(in.x(), Reduction.MAX, in.axis));
  }

  private static void statistics(Table t) {
    Inputs lesser = d -> List.of(d.wide(d.rows / 4, d.columns));
    t.add(
        "quantiles",
        lesser,
        in -> Statistics.quantiles(in.x(), new double[] {0.25, 0.5, 0.75}, in.axis));
    t.family(
        "skipping-nan",
        2,
        lesser,
        Map.of(
            "nanmean", in -> SkippingNaN.mean(in.x(), in.axis),
            "nanvar", in -> SkippingNaN.variance(in.x(), in.axis),
            "nanmedian", in -> SkippingNaN.median(in.x(), in.axis)));
    t.add(
        "bincount", d -> List.of(d.integers(d.columns, d.n)), in -> Statistics.bincount(in.x(), 0));
    t.add(
        "bincount-weighted",
        d -> List.of(d.wide(d.n).between(0, 1), d.integers(d.columns, d.n)),
        in -> Statistics.bincount(in.y(), in.x(), 0));
    t.add(
        "histogram-even",
        d -> List.of(d.wide(d.n)),
        in -> Statistics.histogram(in.x(), 8 << in.k, -1, 1));
    t.add(
        "histogram-edges",
        d ->
            List.of(d.wide(d.n).between(1, (8 << d.k) - 1), d.wide((8L << d.k) + 1).rising(1, 0.5)),
        in -> Statistics.histogram(in.x(), in.y()));
  }

  private static void orders(Table t) {
    Inputs sets = d -> List.of(d.integers(d.n / 4, d.n / 2), d.integers(d.n / 4, d.n / 16));
    t.add("sort", 3, MATRIX, in -> Sorting.sort(in.x(), in.axis));
    t.add("arg-sort", 2, MATRIX, in -> Sorting.argSort(in.x(), in.axis));
    t.add("largest", 2, MATRIX, in -> Sorting.largest(in.x(), in.k, in.axis).values());
    t.add("median", WIDE, in -> Statistics.median(in.x(), in.axis));
    t.add("quantile", d -> List.of(d.wide(d.n / 4)), in -> Statistics.quantile(in.x(), 0.9));
    t.add(
        "lower-bound",
        d -> List.of(d.wide(d.rows).rising(1, 1), d.wide(d.n).between(0, (double) d.rows)),
        in -> Sorting.lowerBound(in.x(), in.y()));
    t.add("unique", sets, in -> Sets.unique(in.x()));
    t.add("counts", sets, in -> Sets.counts(in.x()).values());
    t.add("is-in", sets, in -> Sets.isIn(in.x(), in.y()));
    t.family(
        "sets",
        1,
        sets,
        Map.of(
            "union1d",
            in -> Sets.union(in.x(), in.y()),
            "intersect1d",
            in -> Sets.intersection(in.x(), in.y()),
            "setdiff1d",
            in -> Sets.difference(in.x(), in.y())));
  }
}
