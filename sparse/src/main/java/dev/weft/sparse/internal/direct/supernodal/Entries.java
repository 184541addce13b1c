package dev.weft.sparse.internal.direct.supernodal;

import static dev.weft.sparse.internal.vectors.Numbers.magnitude;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.F64Array;
import dev.weft.I32Array;
import dev.weft.Owner;
import dev.weft.Unchecked;
import dev.weft.sparse.internal.direct.Pivots;
import dev.weft.sparse.internal.direct.SystemPattern;
import dev.weft.sparse.internal.pattern.DevicePattern;
import dev.weft.sparse.internal.pattern.HostIndices;
import dev.weft.sparse.internal.pattern.HostPattern;
import dev.weft.sparse.internal.vectors.Numbers;
import org.jspecify.annotations.Nullable;

/**
 * Puts a matrix's values into the fronts.
 *
 * @param places each entry's column in its row's front. Below the diagonal it is negative: the
 *     complement of its row's place in its column's front, on V's side if there is one
 */
@Unchecked
record Entries(Layout layout, DevicePattern pattern, Lines rows, Lines columns, I32Array places) {
  /** The pivot of each of the matrix's rows or columns, and its scale unless that is definite. */
  record Lines(I32Array pivotOf, F64Array scales) {}

  static Entries upload(
      Layout layout,
      SystemPattern structure,
      Supernodes shape,
      HostPattern borders,
      @Nullable Balance balance,
      Owner owner) {
    Lines columns =
        new Lines(
            owner.upload(shape.pivotOf),
            owner.upload(balance == null ? new double[0] : balance.columnScales));
    Lines rows = columns;
    int[] pivotOfRow = shape.pivotOf;
    int[] places = HostIndices.filled(structure.rows.entries(), -1);
    if (balance != null && balance.columnOfRow != null) {
      pivotOfRow = HostIndices.pick(shape.pivotOf, balance.columnOfRow);
      rows = new Lines(owner.upload(pivotOfRow), owner.upload(balance.rowScales));
      int[] sources = structure.columns.sources;
      place(
          shape,
          borders,
          structure.columns.pattern,
          shape.pivotOf,
          pivotOfRow,
          (entry, place) -> places[sources[entry]] = ~place);
    }
    place(
        shape,
        borders,
        structure.rows,
        pivotOfRow,
        shape.pivotOf,
        (entry, place) -> places[entry] = place);
    return new Entries(
        layout, structure.residuals(false).pattern(), rows, columns, owner.upload(places));
  }

  private interface Places {
    void set(int entry, int place);
  }

  /** Finds the places of a pattern's entries from the diagonal on. */
  private static void place(
      Supernodes shape,
      HostPattern borders,
      HostPattern pattern,
      int[] pivotOfRow,
      int[] pivotOfColumn,
      Places places) {
    int[] rowOfPivot = HostIndices.inverse(pivotOfRow);
    int[] placeOf = new int[pattern.rows()];
    for (int s = 0; s < shape.count(); s++) {
      shape.spread(s, borders, placeOf);
      for (int pivot = shape.firsts[s]; pivot < shape.firsts[s + 1]; pivot++) {
        int row = rowOfPivot[pivot];
        for (int entry = pattern.starts[row]; entry < pattern.starts[row + 1]; entry++) {
          int other = pivotOfColumn[pattern.indices[entry]];
          if (other >= pivot) places.set(entry, placeOf[other]);
        }
      }
    }
  }

  /**
   * Also finds the floors of {@link Panels}. A definite matrix's pivot is measured against its
   * diagonal entry, and an indefinite one's against its row.
   */
  <T> void load(
      DeviceArray<T> values,
      DeviceArray<T> factors,
      double noise,
      F64Array floors,
      I32Array flags) {
    DType<T> type = values.type();
    factors.fill(type.zero());
    DeviceArray<T> upper = layout.side(factors, false);
    DeviceArray<T> lower = layout.side(factors, true);
    values
        .device()
        .forEach(
            values.extent(0),
            layout.size(),
            (system, row) -> {
              int pivot = rows.pivotOf.get(row);
              DeviceArray<T> own = layout.row(upper.select(0, system), pivot);
              double largest = 0;
              int end = pattern.end(row);
              for (int entry = pattern.start(row); entry < end; entry++) {
                T value = values.load(system, entry);
                if (!Double.isFinite(magnitude(type, value)))
                  flags.atomicOr(system, Pivots.NOT_FINITE);
                int column = pattern.index(entry);
                if (layout.indefinite().get())
                  value =
                      Numbers.scale(type, value, rows.scales.get(row) * columns.scales.get(column));
                if (layout.indefinite().get() || column == row)
                  largest = Math.max(largest, magnitude(type, value));
                int place = places.get(entry);
                if (place >= 0) own.store(place, value);
                else if (layout.unsymmetric().get())
                  layout
                      .row(lower.select(0, system), columns.pivotOf.get(column))
                      .store(~place, type.conjugate(value));
              }
              floors.set(system, pivot, noise * largest);
            });
  }
}
