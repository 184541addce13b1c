package dev.weft.sparse.internal.direct.supernodal;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Unchecked;
import dev.weft.sparse.internal.direct.Refinement;
import dev.weft.sparse.internal.vectors.Numbers;
import java.util.List;

/**
 * Solves with Uᴴ S U or Vᴴ U, in the matrix's own order and scale. b and x may be the same.
 *
 * @param transposed whether to solve with the transpose, whose conjugate has the sides exchanged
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
      DeviceArray<T> own = factors.extent(0) == 1 ? factors : factors.slice(from, to);
      solve(side(own, !transposed), side(own, transposed), b.slice(from, to), x.slice(from, to));
    }
  }

  private <T> DeviceArray<T> side(DeviceArray<T> factors, boolean lower) {
    DeviceArray<T> side = matrix.layout().side(factors, lower);
    return side.extent(0) == 1 ? side.select(0, 0) : side;
  }

  private <T> void solve(
      DeviceArray<T> left, DeviceArray<T> right, DeviceArray<T> b, DeviceArray<T> x) {
    Device device = b.device();
    DType<T> type = b.type();
    Layout layout = matrix.layout();
    Entries.Lines equations = transposed ? matrix.columns() : matrix.rows();
    Entries.Lines unknowns = transposed ? matrix.rows() : matrix.columns();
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
          (k, i) ->
              rows.store(k, equations.pivotOf().get(i), scaled(type, b.load(k, i), equations, i)));
      for (Sweeps.Level level : levels) sweeps.forward(level, left, work);
      if (layout.hasSigns())
        device.forEach(
            count,
            n,
            (k, i) -> rows.store(k, i, layout.signed(Sweeps.of(left, k), i, rows.load(k, i))));
      for (Sweeps.Level level : levels.reversed()) sweeps.backward(level, right, work);
      device.forEach(
          count,
          n,
          (k, i) ->
              x.store(k, i, scaled(type, rows.load(k, unknowns.pivotOf().get(i)), unknowns, i)));
    }
  }

  private <T> T scaled(DType<T> type, T value, Entries.Lines lines, int line) {
    T own = transposed ? type.conjugate(value) : value;
    if (!matrix.layout().indefinite().get()) return own;
    return Numbers.scale(type, own, lines.scales().get(line));
  }
}
