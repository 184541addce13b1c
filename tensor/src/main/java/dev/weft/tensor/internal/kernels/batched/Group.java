package dev.weft.tensor.internal.kernels.batched;

import dev.weft.DType;
import dev.weft.Fn2;
import dev.weft.KernelThread;
import dev.weft.Kernels;
import dev.weft.Lanes;
import dev.weft.Unchecked;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The threads that work on one task: some lanes of a wave, or a whole block. A group of one uses no
 * collective, so the same code serves an index of a {@code forEach}.
 *
 * <p>Collectives of part of a wave are slow, so these use all {@link #WAVE} lanes. The groups and
 * teams in a wave must therefore reach each one together, whatever their data, and fault last.
 *
 * @param thread null in a {@code forEach}
 * @param teamWidth the lanes of a team, which is a part of the group that shares a column
 * @param slot the group's number within its launch
 * @param repeats whether it only fills up a wave, with another group's task
 * @param active if not, its loops are empty
 */
@Unchecked
record Group(
    @Nullable KernelThread thread,
    int width,
    int teamWidth,
    long task,
    long slot,
    boolean repeats,
    boolean active) {
  static final int WAVE = 32;

  interface Condition {
    boolean at(int row, int column);
  }

  private record Candidate(double key, int index) {
    @SuppressWarnings("ShortCircuitBoolean") // A branch would cost more than the comparisons.
    Candidate better(Candidate other) {
      return (other.key > key) | ((other.key == key) & (other.index < index)) ? other : this;
    }
  }

  int rank() {
    return width == 1 ? 0 : own().indexInBlock() & (width - 1);
  }

  boolean isLeader() {
    return active && rank() == 0;
  }

  /** The same lanes, for writing results. */
  Group writers() {
    return new Group(thread, width, teamWidth, task, slot, repeats, !repeats);
  }

  Group team(boolean hasWork) {
    return new Group(thread, teamWidth, teamWidth, task, slot, repeats, hasWork);
  }

  int teamNumber() {
    return rank() / teamWidth;
  }

  int teams() {
    return width / teamWidth;
  }

  void barrier() {
    if (width > WAVE) own().barrier();
    else if (width > 1) wave().barrier();
  }

  boolean any(boolean condition) {
    if (width == 1 || width >= WAVE) return anyInStep(condition);
    int first = own().indexInBlock() & (WAVE - width);
    return ((wave().ballot(condition) >>> first) & ((1L << width) - 1)) != 0;
  }

  /** Like {@link #any}, over all groups that must stay in step with this one. */
  boolean anyInStep(boolean condition) {
    if (width > WAVE) return own().max(condition ? 1 : 0) != 0;
    return width == 1 ? condition : wave().any(condition);
  }

  /** With a commutative operator. */
  <T> T reduce(DType<T> type, T value, Fn2<T, T, T> operator) {
    if (width == 1) return value;
    if (width > WAVE) return own().reduce(type, value, operator);
    T total = value;
    for (int distance = 1; distance < width; distance *= 2) {
      Kernels.unroll();
      total = operator.apply(total, wave().shuffleXor(type, total, distance));
    }
    return total;
  }

  <T> T sum(DType<T> type, T value) {
    return reduce(type, value, (a, b) -> type.add(a, b));
  }

  /** Shares out a range. Each lane takes {@code from + rank} and so on, here and below. */
  void forEach(int from, int to, IntConsumer action) {
    for (int i = from + rank(); i < end(to); i += width) {
      Kernels.unroll(1);
      action.accept(i);
    }
  }

  /**
   * Like {@link #forEach}, for work that loads all before it stores, which the compiler would not
   * arrange by itself. An index may come more than once in the same call.
   */
  void forEachFour(int from, int to, Consumer<Four<Integer>> action) {
    for (int i = from + rank(); i < end(to); i += 4 * width) {
      Kernels.unroll(1);
      action.accept(Four.spaced(i, width, to));
    }
  }

  /** Gives each index to one team. Past the end, a team comes along but is not active. */
  void forEachByTeam(int from, int to, ObjIntConsumer<Group> action) {
    int inWave = rank() % WAVE / teamWidth;
    for (int first = from + teamNumber() - inWave; first < to; first += teams()) {
      Kernels.unroll(1);
      action.accept(team(first + inWave < to), first + inWave);
    }
  }

  <T> T reduce(DType<T> type, T identity, int from, int to, IntFunction<T> term, Fn2<T, T, T> op) {
    T total = identity;
    for (int i = from + rank(); i < end(to); i += width) {
      Kernels.unroll(2);
      total = op.apply(total, term.apply(i));
    }
    return reduce(type, total, op);
  }

  <T> T sum(DType<T> type, int from, int to, IntFunction<T> term) {
    return reduce(type, type.zero(), from, to, term, (a, b) -> type.add(a, b));
  }

  /** The greatest of some sizes, or 0. NaNs lose. */
  double greatest(int from, int to, IntFunction<Double> size) {
    return reduce(DType.F64, 0.0, from, to, size, (a, b) -> b > a ? b : a);
  }

  /** The first index where a condition holds, or else {@code to}. */
  int first(int to, IntPredicate condition) {
    return reduce(DType.I32, to, 0, to, i -> condition.test(i) ? i : to, (a, b) -> Math.min(a, b));
  }

  /** The first index with the greatest key. NaNs lose. */
  int argMax(int from, int to, IntToDoubleFunction key) {
    Candidate best = new Candidate(Double.NEGATIVE_INFINITY, from);
    for (int i = from + rank(); i < end(to); i += width) {
      Kernels.unroll(1);
      double own = key.applyAsDouble(i);
      if (own > best.key) best = new Candidate(own, i);
    }
    return reduce(DType.of(Candidate.class), best, (a, b) -> a.better(b)).index;
  }

  /** Like {@link #visit}, and tells all lanes whether the condition held everywhere. */
  boolean all(int rows, int columns, Condition condition) {
    return !any(!visit(rows, columns, condition));
  }

  /**
   * Visits each element once, with neighbouring lanes at neighbours in a row.
   *
   * @return whether the condition held for this lane's
   */
  boolean visit(int rows, int columns, Condition condition) {
    // The lanes form a rectangle, which is as wide as the matrix if there are enough of them.
    int bits = Integer.numberOfTrailingZeros(width);
    int across =
        width == 1 ? 0 : Math.min(bits, Integer.SIZE - Integer.numberOfLeadingZeros(columns - 1));
    int down = bits - across;
    int top = rank() >> across;
    int rounds = (rows - top + (1 << down) - 1) >> down;
    boolean held = true;
    for (int j = rank() - (top << across); j < end(columns); j += 1 << across) {
      Kernels.unroll(1);
      for (int round = 0; round < rounds; round++) {
        Kernels.unroll(4);
        held &= condition.at(top + (round << down), j);
      }
    }
    return held;
  }

  int end(int to) {
    return active ? to : 0;
  }

  private Lanes wave() {
    return own().lanes(WAVE);
  }

  private KernelThread own() {
    return Objects.requireNonNull(thread);
  }
}
