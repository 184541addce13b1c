package dev.weft.sparse.internal.direct.supernodal;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Unchecked;
import dev.weft.sparse.internal.direct.Refinement;
import dev.weft.sparse.internal.vectors.Numbers;
import java.util.List;

/**
 * Solves with Uᴴ S U, in the matrix's own order and scale. b and x may be the same.
 *
 * @param transposed whether to solve with the transpose, which is the matrix's conjugate
 */
@Unchecked
record Substitution(Entries matrix, Sweeps sweeps, List<Sweeps.Level> levels, boolean transposed)
    implements Refinement.Solves {
  /** The elements of the work vectors of one pass, which bounds the memory and the grids. */
  private static final long WORK_PER_PASS = 1 << 25;

  @Override
  public <T> void run(DeviceArray<T> factors, DeviceArray<T> b, DeviceArray<T> x) {
    long pass = Math.max(1, WORK_PER_PASS / Math.max(1, sweeps.workLength()));
    for (long from = 0; from < b.extent(0); from += pass) {
      long to = Math.min(from + pass, b.extent(0));
      DeviceArray<T> own = factors.extent(0) == 1 ? factors.select(0, 0) : factors.slice(from, to);
      solve(own, b.slice(from, to), x.slice(from, to));
    }
  }

  private <T> void solve(DeviceArray<T> factors, DeviceArray<T> b, DeviceArray<T> x) {
    Device device = b.device();
    DType<T> type = b.type();
    Layout layout = matrix.layout();
    long count = b.extent(0);
    long length = sweeps.workLength();
    int n = layout.size();
    boolean inRows = Team.cooperates(device);
    try (var work =
        DeviceArray.uninitialized(device, type, inRows ? count : length, inRows ? length : count)) {
      DeviceArray<T> rows = inRows ? work : work.transpose();
      device.forEach(
          count,
          n,
          (k, i) -> rows.store(k, matrix.pivotOf().get(i), scaled(type, b.load(k, i), i)));
      for (Sweeps.Level level : levels) sweeps.forward(level, factors, work);
      if (layout.indefinite().get())
        device.forEach(
            count,
            n,
            (k, i) -> rows.store(k, i, layout.signed(Sweeps.of(factors, k), i, rows.load(k, i))));
      for (Sweeps.Level level : levels.reversed()) sweeps.backward(level, factors, work);
      device.forEach(
          count,
          n,
          (k, i) -> x.store(k, i, scaled(type, rows.load(k, matrix.pivotOf().get(i)), i)));
    }
  }

  private <T> T scaled(DType<T> type, T value, int row) {
    T own = transposed ? type.conjugate(value) : value;
    if (!matrix.layout().indefinite().get()) return own;
    return Numbers.scale(type, own, matrix.scales().get(row));
  }
}
