package dev.weft.tensor.internal.ops;

import static dev.weft.internal.tuning.Tuning.VECTOR;
import static dev.weft.tensor.internal.elements.ElementType.F64;

import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.F64Array;
import dev.weft.Grid;
import dev.weft.I64Array;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.kernels.Derivatives;
import dev.weft.tensor.internal.kernels.Program;

/**
 * Sums of weights on a CPU with vectors. Each core has a table, so it needs no atomics. Its lanes
 * compute a batch of places and weights, and one of them adds those.
 */
@Unchecked
public final class WeightTables {
  private static final int MIN_WEIGHTS_PER_TABLE = 1 << 13;
  private static final int BATCH = 256;

  private WeightTables() {}

  /** They take f64 without derivatives. */
  public static boolean suit(Value weights) {
    Device device = weights.device();
    return Tuning.hasVectors(device)
        && weights.type() == F64
        && !Autograd.tracks(weights)
        && !Derivatives.inForwardMode(device);
  }

  /**
   * The f64 tables {@code [tables, width or more]}, which no tape sees. The caller has a scope.
   *
   * @param places i64 from 0 up to the width, in the shape of the f64 weights
   */
  public static Value of(Value weights, Value places, long width) {
    long count = weights.size();
    int cores = weights.device().capabilities().multiprocessors();
    long tables = Math.clamp(count / Math.max(width, MIN_WEIGHTS_PER_TABLE), 1, cores);
    // The gap keeps the cores out of each other's cache lines.
    long pitch = width + VECTOR;
    return Results.computed(
        weights.device(),
        F64,
        new long[] {tables, pitch},
        sums -> {
          sums.fill(0.0);
          F64Array wide = (F64Array) (DeviceArray<?>) sums;
          if (count > 0)
            Value.fusePair(sums, places, weights, both -> add(both, count, wide, tables));
        });
  }

  private static void add(Program both, long count, F64Array sums, long tables) {
    long share = Math.ceilDiv(count, tables);
    long pitch = sums.length() / tables;
    sums.device()
        .launch(
            Grid.of(tables, VECTOR),
            t -> {
              I64Array places = t.sharedI64(BATCH);
              F64Array weights = t.sharedF64(BATCH);
              long end = Math.min((t.block() + 1) * share, count);
              for (long first = t.block() * share; first < end; first += BATCH) {
                int batch = (int) Math.min(BATCH, end - first);
                for (int k = 0; k < batch; k += VECTOR) {
                  int j = k + t.indexInBlock();
                  if (j >= batch) continue;
                  Object[] pair = both.at(first + j, 1)[0];
                  // A kernel that faulted can leave any place.
                  places.set(
                      j, t.block() * pitch + Math.max(0, Math.min((Long) pair[0], pitch - 1)));
                  weights.set(j, (Double) pair[1]);
                }
                t.barrier();
                if (t.indexInBlock() == 0) {
                  for (int j = 0; j < batch; j++) {
                    long place = places.get(j);
                    sums.set(place, sums.get(place) + weights.get(j));
                  }
                }
                t.barrier();
              }
            });
  }
}
