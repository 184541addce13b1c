package dev.weft.sparse.internal.direct.supernodal;

import static dev.weft.sparse.internal.direct.supernodal.Supernodes.PANEL;
import static dev.weft.sparse.internal.vectors.Numbers.magnitude;
import static dev.weft.sparse.internal.vectors.Numbers.scale;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.F64Array;
import dev.weft.I32Array;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import dev.weft.sparse.internal.direct.Pivots;

/**
 * Turns a panel's rows into rows of U. Each team factors the panel's square for itself, which saves
 * a launch, and then solves for some of the columns to its right. A side solves with its twin's
 * part of the square, and stores that.
 *
 * @param tasks a supernode, the panel's first row and its end, and the team's first column
 */
@Unchecked
record Panels(Layout layout, I32Array tasks) {
  /** What one team solves for. */
  static final int COLUMNS = 256;

  /** With a larger multiplier, too few digits are left for refinement to build on. */
  private static final double MAX_MULTIPLIER = 1e10;

  /**
   * @param floors for each system and pivot, the size up to which that is rounding noise
   */
  <T> void run(Plan.Launch launch, DeviceArray<T> factors, F64Array floors, I32Array flags) {
    Device device = factors.device();
    int systems = (int) factors.extent(0);
    int size = Team.sizeFor(device, (long) (launch.to() - launch.from()) * systems, COLUMNS);
    Team.run(
        device,
        launch.from(),
        launch.to(),
        systems,
        size,
        (team, task, side) -> {
          int system = layout.systemOf(side);
          if (!eliminate(team, task, factors, side, floors.select(0, system)))
            flags.atomicOr(system, Pivots.BAD_PIVOT);
        });
  }

  private <T> boolean eliminate(
      Team team, int task, DeviceArray<T> factors, int side, F64Array floors) {
    int s = tasks.get(4L * task);
    Front<T> front = layout.front(factors.select(0, side), s);
    Front<T> twin = layout.twin(front, s, factors, side);
    int from = tasks.get(4L * task + 1);
    int to = tasks.get(4L * task + 2);
    int left = tasks.get(4L * task + 3);
    Square<T> square = Square.of(team, factors.type(), to - from, layout.indefinite().get());
    if (layout.unsymmetric().get()) {
      Front<T> upper = layout.front(factors.select(0, side & -2), s);
      Front<T> lower = layout.front(factors.select(0, side | 1), s);
      UnsymmetricSquare.of(square).factor(upper, lower, from, side % 2 == 0);
    } else {
      square.factor(front, from);
    }
    boolean sound =
        left > to || keep(square, twin, from, factors.select(0, layout.twin(side)), floors);
    int right = Math.min(left + COLUMNS, front.length());
    for (int column = left + team.rank(); column < right; column += team.size())
      sound &= solve(square, front, from, column);
    return sound;
  }

  /** Stores a factored square. A bad pivot's reciprocal is NaN. */
  private <T> boolean keep(
      Square<T> square, Front<T> front, int from, DeviceArray<T> factors, F64Array floors) {
    DType<T> type = factors.type();
    Team team = square.team();
    int first = front.first() + from;
    for (int i = team.wave(); i < square.size(); i += team.waves()) {
      for (int k = team.lane(); k < i; k = team.next(k))
        front.set(from + i, from + k, square.upper(k, i));
    }
    boolean sound = true;
    for (int k = team.rank(); k < square.size(); k += team.size()) {
      double reciprocal = square.reciprocal(k);
      double pivot = 1 / (reciprocal * (square.indefinite() ? reciprocal : Math.abs(reciprocal)));
      boolean large = pivot > floors.get(first + square.row(k)) && Double.isFinite(pivot);
      T kept = type.fromDouble(large ? reciprocal : Double.NaN);
      layout.reciprocals(factors).store(first + k, kept);
      if (square.indefinite()) layout.setChoice(factors, first + k, square.choice(k));
      sound &= large;
    }
    return sound;
  }

  /** Forward substitution, with one column of the panel in a thread's registers. */
  private static <T> boolean solve(Square<T> square, Front<T> front, int from, int column) {
    DType<T> type = front.slots().type();
    int size = square.size();
    int bound = square.team().bound(size, PANEL);
    DeviceArray<T> x = Kernels.uninitializedLocal(type, PANEL);
    for (int k = 0; k < bound; k++) {
      Kernels.unroll();
      x.store(k, k < size ? square.transformed(k, front, from, column) : type.zero());
    }
    double largest = 0;
    for (int k = 0; k < bound; k++) {
      Kernels.unroll();
      if (k >= size) continue;
      double reciprocal = square.reciprocal(k);
      T solved = scale(type, x.load(k), square.indefinite() ? Math.abs(reciprocal) : reciprocal);
      front.set(from + k, column, solved);
      T multiple = square.indefinite() && reciprocal < 0 ? solved : type.negate(solved);
      double multiplier = magnitude(type, solved) * Math.abs(reciprocal);
      if (square.indefinite() && multiplier > largest) largest = multiplier;
      for (int i = k + 1; i < bound; i++) {
        Kernels.unroll();
        x.store(i, type.multiplyAdd(type.conjugate(square.upper(k, i)), multiple, x.load(i)));
      }
    }
    return largest <= MAX_MULTIPLIER;
  }
}
