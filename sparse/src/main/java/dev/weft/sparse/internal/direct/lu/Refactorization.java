package dev.weft.sparse.internal.direct.lu;

import static dev.weft.sparse.internal.vectors.Numbers.magnitude;
import static dev.weft.sparse.internal.vectors.Numbers.scale;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.F64Array;
import dev.weft.I32Array;
import dev.weft.Owner;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.parallel.Input;
import dev.weft.parallel.Monoid;
import dev.weft.parallel.Reduce;
import dev.weft.sparse.internal.direct.Pivots;
import dev.weft.sparse.internal.pattern.DevicePattern;
import dev.weft.sparse.internal.pattern.HostIndices;

/**
 * Factors sets of values with the pivots of an earlier analysis. Each column subtracts the earlier
 * ones in ascending order, so all devices give the same bits.
 */
@Unchecked
record Refactorization(
    DevicePattern columns,
    I32Array diagonals,
    I32Array entryOfSlot,
    F64Array scaleOfEntry,
    int lightSteps) {
  /** With a larger multiplier in L, too few digits are left for refinement to build on. */
  private static final double MAX_MULTIPLIER = 1e10;

  private static final int FILL_IN = -1;
  private static final int MINUS_ONE = -2;

  static Refactorization upload(FactorLayout layout, Owner owner) {
    int[] entryOfSlot = HostIndices.filled(layout.slots(), FILL_IN);
    for (int entry = 0; entry < layout.slotOfEntry.length; entry++)
      entryOfSlot[layout.slotOfEntry[entry]] = entry;
    entryOfSlot[layout.entries()] = MINUS_ONE;
    return new Refactorization(
        DevicePattern.upload(owner, layout.columns),
        owner.upload(layout.diagonals),
        owner.upload(entryOfSlot),
        owner.upload(layout.scaleOfEntry),
        layout.lightSteps);
  }

  int size() {
    return (int) diagonals.length();
  }

  /** See {@link Pivots#refactor}. */
  <T> void run(DeviceArray<T> values, DeviceArray<T> factors, I32Array flags, int stamp) {
    Device device = values.device();
    DType<T> type = values.type();
    flags.fill(stamp);
    device.forEach(
        factors.extent(0),
        factors.extent(1),
        (system, slot) -> {
          int entry = entryOfSlot.get(slot);
          T value = type.fromDouble(entry == MINUS_ONE ? -1 : 0);
          if (entry >= 0) {
            value = values.load(system, entry);
            if (!Double.isFinite(magnitude(type, value))) flags.atomicOr(system, Pivots.NOT_FINITE);
            value = scale(type, value, scaleOfEntry.get(entry));
          }
          factors.store(system, slot, value);
        });
    if (Tuning.LU_REFACTOR.cooperates(device)) ColumnBlocks.run(this, factors, flags);
    else runInOrder(factors, flags);
  }

  /**
   * The schedule for a CPU: a system for each index, with the column spread over a dense vector.
   */
  private <T> void runInOrder(DeviceArray<T> factors, I32Array flags) {
    Device device = factors.device();
    try (var dense = DeviceArray.uninitialized(device, factors.type(), flags.length(), size())) {
      device.forEach(
          flags.length(),
          system -> {
            DeviceArray<T> own = factors.select(0, system);
            DeviceArray<T> column = dense.select(0, system);
            boolean sound = true;
            for (int step = 0; step < size(); step++) sound &= factorColumn(step, own, column);
            if (!sound) flags.atomicOr(system, Pivots.BAD_PIVOT);
          });
    }
  }

  private <T> boolean factorColumn(int step, DeviceArray<T> factors, DeviceArray<T> column) {
    DType<T> type = factors.type();
    int start = columns.start(step);
    int end = columns.end(step);
    int diagonal = diagonals.get(step);
    for (int slot = start; slot < end; slot++)
      column.store(columns.index(slot), factors.load(slot));
    for (int slot = start; slot < diagonal; slot++) {
      int earlier = columns.index(slot);
      T multiple = column.load(earlier);
      int last = columns.end(earlier);
      for (int lower = diagonals.get(earlier) + 1; lower < last; lower++)
        subtract(column, columns.index(lower), factors.load(lower), multiple);
    }
    T pivot = column.load(step);
    boolean sound = true;
    for (int slot = start; slot < end; slot++) {
      T value = column.load(columns.index(slot));
      sound &= suitsPivot(type, value, pivot, slot > diagonal);
      factors.store(slot, slot > diagonal ? type.divide(value, pivot) : value);
    }
    return sound;
  }

  /** The product of one system's pivots, each divided by its modulus. It waits for the device. */
  <T> T signOfPivots(DeviceArray<T> factors) {
    DType<T> type = factors.type();
    Input<T> signs =
        Input.of(type, size(), step -> factors.load(diagonals.get(step)))
            .map(type, pivot -> type.divide(pivot, type.fromDouble(type.abs(pivot))));
    try (DeviceArray<T> product = DeviceArray.uninitialized(factors.device(), type, 1)) {
      Reduce.all(signs, Monoid.of(type, type.one(), type::multiply), product);
      return product.load(0);
    }
  }

  static <T> void subtract(DeviceArray<T> column, int place, T lower, T multiple) {
    DType<T> type = column.type();
    column.store(place, type.subtract(column.load(place), type.multiply(lower, multiple)));
  }

  /** Whether a pivot is large enough beside an entry of its column, itself included. NaN is not. */
  static <T> boolean suitsPivot(DType<T> type, T value, T pivot, boolean below) {
    double least = below ? 1 / MAX_MULTIPLIER : Elimination.NOISE;
    return magnitude(type, pivot) > least * magnitude(type, value);
  }
}
