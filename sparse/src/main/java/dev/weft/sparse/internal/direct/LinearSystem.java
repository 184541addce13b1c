package dev.weft.sparse.internal.direct;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.Owner;
import dev.weft.Scope;
import dev.weft.sparse.internal.vectors.HostValues;
import dev.weft.sparse.lu.Factorization;
import dev.weft.sparse.lu.LuStatus;
import org.jspecify.annotations.Nullable;

/**
 * One set of values with its factors, on the device that computes. It decides when to choose the
 * pivots afresh. What is known about the values is kept in a word on the device, so that it stays
 * true when a recorded graph refactors. A graph keeps the pivots and factors that it was recorded
 * with, so the word also has the stamp of the factors that belong to the values.
 */
public final class LinearSystem<T> {
  /** Flags beside those of {@link Pivots}: the host has judged these values. */
  private static final int FRESH = 4;

  private static final int SINGULAR = 8;

  /** The bits above the flags hold the stamp, which is zero for no factors. */
  private static final int FLAG_BITS = 4;

  private static final int FLAGS = (1 << FLAG_BITS) - 1;

  private final SystemPattern structure;
  private final Pivoting pivoting;
  private final DirectSettings settings;
  private final Owner owner;
  private final DeviceArray<T> values;
  private final I32Array flags;
  private @Nullable Factors<T> factored;
  private @Nullable Pivoting fallback;
  private Factorization reason = Factorization.FIRST;
  private int analyses;

  /** The stamp of the first refactorization that was recorded, if any was. */
  private @Nullable Integer firstRecorded;

  public LinearSystem(
      Owner owner,
      SystemPattern structure,
      Pivoting pivoting,
      DType<T> type,
      DirectSettings settings) {
    this.structure = structure;
    this.pivoting = pivoting;
    this.settings = settings;
    this.owner = owner;
    values = owner.zeros(type, 1, structure.rows.entries());
    flags = (I32Array) owner.zeros(DType.I32, 1);
  }

  /** Null until a matrix has been regular. */
  public @Nullable Pivots pivots() {
    return factored == null ? null : factored.pivots;
  }

  public int analyses() {
    return analyses;
  }

  public void refactor(DeviceArray<T> newValues) {
    values.select(0, 0).copyFrom(newValues);
    if (firstRecorded == null && values.device().isRecording()) firstRecorded = stamp();
    refactor();
  }

  /** Skips the attempt with the present pivots. */
  public void factor(DeviceArray<T> newValues, Factorization why) {
    values.select(0, 0).copyFrom(newValues);
    factorAfresh(why, pivoting);
  }

  /** Waits for the refactorization, and factors afresh if it met a bad pivot. */
  public LuStatus status() {
    return status(settle());
  }

  public T determinantSign() {
    DType<T> type = values.type();
    LuStatus status = status();
    if (status != LuStatus.SOLVED)
      return type.fromDouble(status == LuStatus.SINGULAR ? 0 : Double.NaN);
    Factors<T> present = requireFactors();
    return present.pivots.determinantSign(present.slots);
  }

  /** Sets a flag to whether the factors are sound. */
  public void storeFactored(I32Array flag) {
    catchUp();
    int stamp = stamp();
    flag.device().forEach(1, _ -> flag.set(0, isSound(flags.get(0), stamp) ? 1 : 0));
  }

  /** The solutions replace the right-hand sides. They are NaN unless the factors are sound. */
  public void substitute(DeviceArray<T> vectors) {
    catchUp();
    Factors<T> present = requireFactors();
    DType<T> type = vectors.type();
    DeviceArray<T> b = DeviceArray.uninitialized(vectors.device(), type, vectors.shape());
    int stamp = present.stamp;
    vectors
        .device()
        .forEach(
            b.length(),
            i -> {
              int word = flags.get(0);
              b.store(
                  i,
                  isSound(word, stamp) ? vectors.load(i) : type.fromParts(Double.NaN, Double.NaN));
              if (i == 0 && (word & ~FLAGS) != stamp)
                throw new IllegalStateException(
                    "The present values were factored with other pivots than this substitute was recorded with. Record it again, together with refactor");
            });
    present.substitution(false).run(present.slots, b, vectors);
  }

  public Report solve(DeviceArray<T> b, DeviceArray<T> x, boolean transposed) {
    int word = settle();
    if (status(word) != LuStatus.SOLVED) return failure(status(word), word, x);
    Report result = attempt(word, b, x, transposed);
    if (result.status() == LuStatus.SOLVED) return result;
    if (result.status() == LuStatus.NOT_FINITE && !Transfers.download(b).allFinite()) return result;
    return chooseAgain() ? solve(b, x, transposed) : result;
  }

  /** Gives up pivots that have proved inaccurate, unless there can be no better ones. */
  public boolean chooseAgain() {
    if (pivoting.fixed() != null) return false;
    Pivoting next = (settle() & FRESH) == 0 ? pivoting : fallback;
    if (next == null) return false;
    factorAfresh(Factorization.LARGE_RESIDUAL, next);
    return true;
  }

  private Report attempt(int word, DeviceArray<T> b, DeviceArray<T> x, boolean transposed) {
    Factors<T> present = requireFactors();
    double tolerance = settings.tolerance();
    try (var _ = Scope.open()) {
      Refinement<T> refinement =
          new Refinement<>(
              present.substitution(transposed),
              structure.residuals(transposed),
              values,
              present.slots,
              b,
              x,
              tolerance);
      refinement.correctPlainly(_ -> true, settings.maxRefinementSteps());
      refinement.correctByKrylov(settings.maxRefinementSteps());
      double error = refinement.worstError();
      if (!Double.isFinite(error)) return failure(LuStatus.NOT_FINITE, word, x);
      LuStatus status = error <= tolerance ? LuStatus.SOLVED : LuStatus.INACCURATE;
      return result(status, word, refinement.mostSteps(), error);
    }
  }

  private void refactor() {
    if (factored == null) flags.fill(Pivots.BAD_PIVOT);
    else factored.refactorization.run();
  }

  private int stamp() {
    return factored == null ? 0 : factored.stamp;
  }

  /** Whether the latest values came from a graph that has earlier pivots. */
  private boolean isBehind(int word) {
    return (word & ~FLAGS) != stamp();
  }

  private static boolean isSound(int word, int stamp) {
    return (word & ~FRESH) == stamp;
  }

  private void catchUp() {
    if (firstRecorded == null || firstRecorded == stamp()) return;
    try (var _ = values.device().pauseRecording()) {
      if (isBehind(flags.get(0))) settle();
    }
  }

  /** Gives the flags, once the present factors belong to the values if any can. */
  private int settle() {
    int word = flags.get(0);
    if (isBehind(word)) {
      refactor();
      word = flags.get(0);
    }
    if ((word & FLAGS) != Pivots.BAD_PIVOT || pivoting.fixed() != null) return word & FLAGS;
    return factorAfresh(
        factored == null ? Factorization.FIRST : Factorization.SMALL_PIVOT, pivoting);
  }

  /** A singular matrix leaves the old pivots in place, since the next one may suit them again. */
  private int factorAfresh(Factorization why, Pivoting how) {
    Pivots fixed = how.fixed();
    fallback = null;
    reason = fixed == null || why == Factorization.FIRST ? why : Factorization.REFACTORED;
    analyses++;
    int word = FRESH | (fixed == null ? choosePivots(how, why == Factorization.FIRST) : use(fixed));
    flags.fill(stamp() | word);
    return word;
  }

  private int choosePivots(Pivoting how, boolean thorough) {
    HostValues onHost = Transfers.download(values);
    if (!onHost.allFinite()) return Pivots.NOT_FINITE;
    Owner own = owner.add(Owner.open(owner.device()));
    Chosen<T> chosen = null;
    try {
      chosen = how.choose(values, onHost, thorough, own);
    } finally {
      if (chosen == null) owner.release(own);
    }
    if (chosen == null) return SINGULAR;
    replaceFactors(chosen, own);
    fallback = chosen.fallback();
    return 0;
  }

  private int use(Pivots fixed) {
    if (factored == null) replaceFactors(new Chosen<>(fixed, null, null), owner);
    else refactor();
    return flags.get(0) & FLAGS;
  }

  private void replaceFactors(Chosen<T> chosen, Owner own) {
    if (factored != null) owner.release(factored.owner);
    factored = null;
    int size = structure.rows.rows();
    factored = new Factors<>(chosen, values, size, flags, analyses << FLAG_BITS, own);
  }

  /** One row. */
  public DeviceArray<T> values() {
    return values;
  }

  public Factors<T> requireFactors() {
    if (factored == null)
      throw new IllegalStateException("There are no factors: no matrix so far has been regular");
    return factored;
  }

  private static LuStatus status(int word) {
    if ((word & Pivots.NOT_FINITE) != 0) return LuStatus.NOT_FINITE;
    if ((word & Pivots.BAD_PIVOT) != 0) return LuStatus.NOT_DEFINITE;
    return (word & SINGULAR) != 0 ? LuStatus.SINGULAR : LuStatus.SOLVED;
  }

  private Report failure(LuStatus status, int word, DeviceArray<T> x) {
    Transfers.fillWithNaN(x);
    return result(status, word, 0, Double.NaN);
  }

  private Report result(LuStatus status, int word, int steps, double error) {
    Factorization how = (word & FRESH) != 0 ? reason : Factorization.REFACTORED;
    return new Report(status, how, steps, error);
  }
}
