package dev.weft.sparse.internal.direct.supernodal;

import static dev.weft.sparse.internal.vectors.Numbers.magnitude;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.F64Array;
import dev.weft.I32Array;
import dev.weft.Owner;
import dev.weft.Unchecked;
import dev.weft.sparse.internal.direct.Pivots;
import dev.weft.sparse.internal.pattern.DevicePattern;
import dev.weft.sparse.internal.pattern.HostIndices;
import dev.weft.sparse.internal.pattern.HostPattern;
import dev.weft.sparse.internal.vectors.Numbers;

/**
 * Puts a matrix's values into the fronts.
 *
 * @param pivotOf each of the matrix's rows
 * @param places each entry's column in its row's front, or -1 if it falls below the diagonal
 * @param scales of the matrix's rows, and of its columns
 */
@Unchecked
record Entries(
    Layout layout, DevicePattern pattern, I32Array pivotOf, I32Array places, F64Array scales) {
  static I32Array places(Supernodes shape, HostPattern borders, HostPattern pattern, Owner owner) {
    int[] places = HostIndices.filled(pattern.entries(), -1);
    int[] placeOf = new int[pattern.rows()];
    for (int s = 0; s < shape.count(); s++) {
      shape.spread(s, borders, placeOf);
      for (int pivot = shape.firsts[s]; pivot < shape.firsts[s + 1]; pivot++) {
        int row = shape.columns[pivot];
        for (int entry = pattern.starts[row]; entry < pattern.starts[row + 1]; entry++) {
          int other = shape.pivotOf[pattern.indices[entry]];
          if (other >= pivot) places[entry] = placeOf[other];
        }
      }
    }
    return owner.upload(places);
  }

  /**
   * Also finds the floors of {@link Panels}. A definite matrix's pivot is measured against its
   * diagonal entry, and an indefinite one's against its row.
   */
  <T> void load(DeviceArray<T> values, DeviceArray<T> factors, F64Array floors, I32Array flags) {
    DType<T> type = values.type();
    double noise = SupernodalPivots.noise(type);
    factors.fill(type.zero());
    values
        .device()
        .forEach(
            values.extent(0),
            layout.size(),
            (system, row) -> {
              int pivot = pivotOf.get(row);
              DeviceArray<T> own = layout.row(factors.select(0, system), pivot);
              double largest = 0;
              int end = pattern.end(row);
              for (int entry = pattern.start(row); entry < end; entry++) {
                T value = values.load(system, entry);
                if (!Double.isFinite(magnitude(type, value)))
                  flags.atomicOr(system, Pivots.NOT_FINITE);
                int column = pattern.index(entry);
                if (layout.indefinite().get())
                  value = Numbers.scale(type, value, scales.get(row) * scales.get(column));
                if (layout.indefinite().get() || column == row)
                  largest = Math.max(largest, magnitude(type, value));
                if (places.get(entry) >= 0) own.store(places.get(entry), value);
              }
              floors.set(system, pivot, noise * largest);
            });
  }
}
