package dev.weft.sparse.internal.direct.supernodal;

import static dev.weft.sparse.internal.direct.supernodal.Square.STRIDE;
import static dev.weft.sparse.internal.direct.supernodal.Supernodes.PANEL;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.Unchecked;

/**
 * Solves with the factored squares of a front's panels, in place in x. A block brings a square into
 * its own memory, with a row for each unknown, and its first wave substitutes.
 */
@Unchecked
record Triangle<T>(
    Team team,
    Layout layout,
    DeviceArray<T> factors,
    Front<T> front,
    DeviceArray<T> x,
    DeviceArray<T> matrix,
    DeviceArray<T> vector) {
  static <T> Triangle<T> of(
      Team team, Layout layout, DeviceArray<T> factors, Front<T> front, DeviceArray<T> x) {
    DeviceArray<T> matrix = team.memory(x.type(), PANEL * STRIDE);
    return new Triangle<>(team, layout, factors, front, x, matrix, team.memory(x.type(), PANEL));
  }

  /** With Uᴴ if {@code forward}, and else with U. It starts and ends with a barrier. */
  void solve(int from, int to, boolean forward) {
    int size = to - from;
    for (int i = team.wave(); team.block() != null && i < size; i += team.waves()) {
      for (int j = team.lane(); j < i; j = team.next(j))
        matrix.store(forward ? j * STRIDE + i : i * STRIDE + j, share(from, i, j, forward));
    }
    team.barrier();
    if (team.wave() == 0) substitute(from, size, forward);
    team.barrier();
  }

  /** What unknown j adds to a later i, or i to j on the way back, before either is divided. */
  private T share(int from, int i, int j, boolean forward) {
    DType<T> type = x.type();
    T reciprocal = layout.reciprocals(factors).load(front.first() + from + (forward ? j : i));
    T scaled = type.multiply(front.get(from + i, from + j), reciprocal);
    return type.negate(forward ? type.conjugate(scaled) : scaled);
  }

  private void substitute(int from, int size, boolean forward) {
    DType<T> type = x.type();
    int first = front.first() + from;
    boolean indefinite = layout.indefinite().get();
    for (int k = team.lane(); k < size; k = team.next(k))
      vector.store(k, indefinite && forward ? rotated(first, k, true) : x.load(first + k));
    team.waveBarrier();
    for (int step = 0; step < size - 1; step++) {
      int k = forward ? step : size - 1 - step;
      T known = vector.load(k);
      int end = forward ? size : k;
      for (int i = (forward ? k + 1 : 0) + team.lane(); i < end; i = team.next(i)) {
        T share =
            team.block() == null
                ? share(from, forward ? i : k, forward ? k : i, forward)
                : matrix.load(k * STRIDE + i);
        vector.store(i, type.multiplyAdd(share, known, vector.load(i)));
      }
      team.waveBarrier();
    }
    boolean rotates = indefinite && !forward;
    for (int k = team.lane(); k < size; k = team.next(k)) {
      T value = type.multiply(vector.load(k), layout.reciprocals(factors).load(first + k));
      x.store(first + (rotates ? layout.choice(factors, first + k).own() : k), value);
    }
    if (!rotates) return;
    team.waveBarrier();
    for (int k = team.lane(); k < size; k = team.next(k)) vector.store(k, rotated(first, k, false));
    team.waveBarrier();
    for (int k = team.lane(); k < size; k = team.next(k))
      x.store(first + layout.choice(factors, first + k).own(), vector.load(k));
  }

  private T rotated(int first, int k, boolean forward) {
    DType<T> type = x.type();
    Choice<T> choice = layout.choice(factors, first + k);
    T own = x.load(first + choice.own());
    if (layout.unsymmetric().get())
      return type.multiply(forward ? choice.sine() : type.conjugate(choice.sine()), own);
    T sine = forward ? choice.sine() : type.negate(choice.sine());
    return Choice.rotate(type, Choice.cosine(type, sine), sine, own, x.load(first + choice.mate()));
  }
}
