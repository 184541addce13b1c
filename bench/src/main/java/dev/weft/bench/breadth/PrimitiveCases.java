package dev.weft.bench.breadth;

import static dev.weft.tensor.ScalarType.F32;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.F32Array;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.bench.breadth.Table.Inputs;
import dev.weft.parallel.BinarySearch;
import dev.weft.parallel.Histogram;
import dev.weft.parallel.Input;
import dev.weft.parallel.Monoid;
import dev.weft.parallel.Reduce;
import dev.weft.parallel.Scan;
import dev.weft.parallel.Select;
import dev.weft.parallel.Sort;
import dev.weft.parallel.SortDirection;
import dev.weft.parallel.TopK;
import dev.weft.tensor.Tensor;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/** The cases of {@code dev.weft.parallel}. Each call allocates its outputs, as the peers' do. */
final class PrimitiveCases {
  private static final Monoid<Float> SUM = Monoid.sum(DType.F32);
  private static final SortDirection UP = SortDirection.ASCENDING;

  private PrimitiveCases() {}

  static void addTo(Table t) {
    Inputs vector = d -> List.of(Operand.of(F32, d.n));
    Inputs matrix = d -> List.of(Operand.of(F32, d.rows, d.columns));
    Inputs segments =
        d ->
            List.of(
                Operand.of(F32, d.rows * d.columns),
                d.integers(0, d.rows).rising((double) d.columns, (double) d.columns));
    Inputs searched =
        d ->
            List.of(
                Operand.of(F32, d.n).between(0, (double) d.rows),
                Operand.of(F32, d.rows).rising(1, 1));
    t.add("reduce-all", vector, in -> floats(in, 1, out -> Reduce.all(input(in), SUM, out)));
    t.add(
        "reduce-position",
        vector,
        in ->
            longs(
                in,
                1,
                out -> Reduce.maxWithIndex(input(in), F32Array.uninitialized(in.device, 1), out)));
    t.add(
        "reduce-segments",
        segments,
        in ->
            floats(
                in,
                in.y().size() - 1,
                out -> Reduce.segmented(input(in), Input.of(in.y().array()), SUM, out)));
    t.add(
        "scan",
        vector,
        in -> floats(in, in.x().size(), out -> Scan.inclusive(input(in), SUM, out)));
    t.add("select", vector, PrimitiveCases::select);
    t.add(
        "sort-keys", vector, in -> floats(in, in.x().size(), out -> Sort.keys(keys(in), out, UP)));
    t.add(
        "sort-pairs",
        d -> Collections.nCopies(2, Operand.of(F32, d.n)),
        in ->
            floats(
                in,
                in.x().size(),
                out ->
                    Sort.pairs(
                        keys(in),
                        in.y().array(DType.F32),
                        F32Array.uninitialized(in.device, out.length()),
                        out,
                        UP)));
    t.add("top-k", matrix, PrimitiveCases::smallest);
    t.add(
        "upper-bounds",
        searched,
        in ->
            longs(
                in,
                in.x().size(),
                out -> BinarySearch.upperBounds(in.y().array(DType.F32), keys(in), out, UP)));
    t.add(
        "count-bins",
        vector,
        in -> longs(in, 16L << in.k, out -> Histogram.even(keys(in), -1, 1, out)));
  }

  private static Tensor select(Operands in) {
    F32Array chosen = F32Array.uninitialized(in.device, in.x().size());
    Tensor count = longs(in, 1, out -> Select.where(input(in), v -> v > 0, chosen, out));
    return Tensor.of(chosen.slice(0, 0, count.longValue(), 1));
  }

  private static Tensor smallest(Operands in) {
    F32Array best = F32Array.uninitialized(in.device, in.x().extent(0), in.k);
    TopK.smallest(keys(in), best, I32Array.uninitialized(in.device, best.shape()));
    return Tensor.of(best);
  }

  private static DeviceArray<Float> keys(Operands in) {
    return in.x().array(DType.F32);
  }

  private static Input<Float> input(Operands in) {
    return Input.of(keys(in));
  }

  private static Tensor floats(Operands in, long length, Consumer<F32Array> write) {
    F32Array out = F32Array.uninitialized(in.device, length);
    write.accept(out);
    return Tensor.of(out);
  }

  private static Tensor longs(Operands in, long length, Consumer<I64Array> write) {
    I64Array out = I64Array.uninitialized(in.device, length);
    write.accept(out);
    return Tensor.of(out);
  }
}
