package dev.weft.tensor.internal.reductions;

import static dev.weft.tensor.internal.elements.ElementType.BOOL;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.IndexFn;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.parallel.Input;
import dev.weft.parallel.Monoid;
import dev.weft.parallel.Scan;
import dev.weft.tensor.Reduction;
import dev.weft.tensor.internal.elements.BinaryOp;
import dev.weft.tensor.internal.elements.Domain;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.Derivatives;
import dev.weft.tensor.internal.kernels.Fold;
import dev.weft.tensor.internal.kernels.Folds;
import dev.weft.tensor.internal.kernels.LaneRows;
import dev.weft.tensor.internal.kernels.Lines;
import dev.weft.tensor.internal.kernels.ScaledProduct;
import dev.weft.tensor.internal.ops.Autograd;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.Reducer;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.Rule;
import dev.weft.tensor.internal.ops.ShapeOps;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.ops.Views;
import java.util.Locale;
import java.util.function.BiConsumer;

/** Running totals and differences, with their gradient rule. */
public final class ScanOps {
  /** A thread for each shorter row is faster than one scan over all the rows. */
  private static final int SHORT_ROW = 16;

  private ScanOps() {}

  public static Value difference(Value x, int order, int axis) {
    if (order < 0) throw new IllegalArgumentException("The order " + order + " is negative");
    int along = Checks.axis(x, axis);
    BinaryOp op = x.type() == BOOL ? BinaryOp.NOT_EQUAL : BinaryOp.SUBTRACT;
    return Results.scoped(
        () -> {
          Value result = x.copy();
          for (int i = 0; i < order && result.extent(along) > 0; i++) {
            long length = result.extent(along) - 1;
            result =
                Views.narrow(result, along, 1, length)
                    .apply(op, Views.narrow(result, along, 0, length));
          }
          return result;
        });
  }

  public static Value scan(Value x, Reduction reduction, int given, boolean inclusive) {
    int axis = Checks.axis(x, given);
    return Results.scoped(
        () -> {
          Value input = Folds.widens(reduction, x.type()) ? x : Reducer.operands(reduction, x);
          Value result = along(input, reduction, axis, inclusive);
          Autograd.addRule(result, rule -> defineRule(rule, input, reduction, axis, inclusive));
          return result.as(Folds.resultType(reduction, x.type()));
        });
  }

  private static Value along(Value x, Reduction reduction, int axis, boolean inclusive) {
    Lines lines = Lines.of(x.shape(), axis, axis + 1);
    Fold<Object> fold = Folds.of(reduction, x.type());
    return running(
        x,
        reduction,
        (source, results) -> {
          Input<Object> input = Input.of(results.type(), x.size(), source);
          if (LaneRows.suitScan(lines, x.device()))
            LaneRows.of(lines, x.device()).scan(source, fold, inclusive, results);
          else if (lines.inner() > 1
              || lines.length() < (Tuning.hasVectors(x.device()) ? 2 * SHORT_ROW : SHORT_ROW)
              || Derivatives.inForwardMode(x.device()))
            lines.scan(source, fold, inclusive, results);
          else if (lines.outer() > 1) inSegments(input, lines.offsets(), fold, inclusive, results);
          else if (inclusive) Scan.inclusive(input, fold.monoid(), results);
          else Scan.exclusive(input, fold.monoid(), results);
        });
  }

  /** The result of a scan that stores the running totals of the reduction's operands. */
  private static Value running(
      Value x, Reduction reduction, BiConsumer<IndexFn<Object>, DeviceArray<Object>> scan) {
    ElementType type = x.type();
    Device device = x.device();
    return Results.computed(
        device,
        type,
        x.shape(),
        results -> {
          if (!Folds.isScaled(reduction, type)) {
            x.fuseInto(program -> scan.accept(program::at, results));
            return;
          }
          try (var totals =
              DeviceArray.uninitialized(device, Folds.of(reduction, type).type(), x.size())) {
            x.fuseInto(
                program -> scan.accept(i -> ScaledProduct.factor(type, program.at(i)), totals));
            device.forEachLong(
                x.size(), i -> results.store(i, ScaledProduct.value(type, totals.load(i))));
          }
        });
  }

  private static void inSegments(
      Input<Object> input,
      Input<?> offsets,
      Fold<Object> fold,
      boolean inclusive,
      DeviceArray<Object> results) {
    if (inclusive) Scan.inclusiveSegmented(input, offsets, fold.monoid(), results);
    else Scan.exclusiveSegmented(input, offsets, fold.monoid(), results);
  }

  /** A key, and the row that it is in, so that a run ends with its row. */
  record RowKey(long row, long key) {}

  public static Value byKey(Value keys, Value values, Reduction reduction, boolean inclusive) {
    requireKeys(keys, values);
    return Results.scoped(
        () -> {
          Value x = Reducer.operands(reduction, values);
          Monoid<Object> monoid = Folds.of(reduction, x.type()).monoid();
          BiConsumer<IndexFn<Object>, DeviceArray<Object>> scan =
              (source, results) ->
                  keys.withVector(
                      vector -> {
                        Input<RowKey> runs = inRows(vector, keys.type(), x.size());
                        Input<Object> input = Input.of(results.type(), x.size(), source);
                        if (inclusive) Scan.inclusiveByKey(runs, input, monoid, results);
                        else Scan.exclusiveByKey(runs, input, monoid, results);
                      });
          return Autograd.refusing(
                  "a scan or reduction by key", x, () -> running(x, reduction, scan))
              .as(Folds.resultType(reduction, values.type()));
        });
  }

  @Unchecked
  private static Input<RowKey> inRows(DeviceArray<Object> keys, ElementType type, long size) {
    return Input.of(
        DType.of(RowKey.class),
        size,
        i -> {
          long row = Long.divideUnsigned(i, keys.length());
          Object key = type.fromMemory(keys.load(i - row * keys.length()));
          return new RowKey(row, keys.type().toLong(key));
        });
  }

  static void requireKeys(Value keys, Value values) {
    Checks.requireSameDevice(keys, values);
    Checks.require(Domain.BITS, "A key", keys);
    if (keys.rank() != 1 || values.rank() == 0 || keys.size() != values.extent(-1))
      throw Checks.mismatch(
          "The keys must be a vector as long as the values' last axis", keys, values);
  }

  private static void defineRule(
      Rule rule, Value x, Reduction reduction, int axis, boolean inclusive) {
    if (x.type().isComplex()) rule.refuse("complex numbers", x);
    else if (reduction != Reduction.SUM)
      rule.refuse("a running " + reduction.name().toLowerCase(Locale.ROOT), x);
    else
      rule.propagate(
          x, g -> ShapeOps.flip(scan(ShapeOps.flip(g, axis), reduction, axis, inclusive), axis));
  }
}
