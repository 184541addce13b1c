package dev.weft.tensor.internal.reductions;

import static dev.weft.tensor.internal.elements.ElementType.BOOL;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.parallel.Input;
import dev.weft.parallel.Monoid;
import dev.weft.parallel.Reduce;
import dev.weft.tensor.Reduction;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.Folds;
import dev.weft.tensor.internal.ops.Autograd;
import dev.weft.tensor.internal.ops.IndexOps;
import dev.weft.tensor.internal.ops.Reducer;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.ops.Views;
import dev.weft.tensor.internal.ops.WithKeys;
import java.util.function.Consumer;

/** A vector's reduction by key on a CPU, which finds the runs first and then needs no scan. */
@Unchecked
final class RunTotals {
  private RunTotals() {}

  static boolean suit(Value values, Reduction reduction) {
    return Tuning.hasVectors(values.device())
        && values.rank() == 1
        && values.size() > 0
        && reduction != Reduction.PRODUCT;
  }

  /** The results are in the caller's scope. */
  static WithKeys of(Value keys, Value values, Reduction reduction) {
    Device device = keys.device();
    long length = keys.size();
    Value cuts =
        Results.computed(
            device,
            BOOL,
            new long[] {length + 1},
            flags -> keys.withVector(all -> markCuts(keys.type(), all, flags)));
    Value offsets = IndexOps.nonZero(cuts);
    DeviceArray<Long> starts = offsets.array(DType.I64);
    long[] shape = {starts.length() - 1};
    Value x = Reducer.operands(reduction, values);
    Monoid<Object> monoid = Folds.of(reduction, x.type()).monoid();
    Consumer<DeviceArray<Object>> reduce =
        totals ->
            x.fuseInto(
                program ->
                    Reduce.segmented(
                        Input.of(totals.type(), length, program::at),
                        Input.of(starts),
                        monoid,
                        totals));
    Value totals =
        Autograd.refusing(
            "a scan or reduction by key",
            x,
            () -> Results.computed(device, x.type(), shape, reduce));
    return new WithKeys(
        IndexOps.gather(keys, Views.narrow(offsets, 0, 0, shape[0])),
        totals.as(Folds.resultType(reduction, values.type())).eval());
  }

  /** Marks the start of each run, and the end of the last. */
  private static void markCuts(
      ElementType type, DeviceArray<Object> keys, DeviceArray<Object> flags) {
    flags.fill((byte) 1);
    keys.device()
        .forEachLong(
            keys.length() - 1,
            i ->
                flags.store(
                    i + 1,
                    (byte)
                        (type.fromMemory(keys.load(i)).equals(type.fromMemory(keys.load(i + 1)))
                            ? 0
                            : 1)));
  }
}
