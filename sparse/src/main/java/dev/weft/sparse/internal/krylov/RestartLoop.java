package dev.weft.sparse.internal.krylov;

import static dev.weft.sparse.internal.schedules.SolveState.FINISH;
import static dev.weft.sparse.internal.schedules.SolveState.MEASURE;
import static dev.weft.sparse.internal.schedules.SolveState.NO_RUN;
import static dev.weft.sparse.internal.vectors.Scalar.at;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.Owner;
import dev.weft.Unchecked;
import dev.weft.sparse.internal.schedules.Residual.Scales;
import dev.weft.sparse.internal.schedules.Schedule;
import dev.weft.sparse.internal.schedules.SolveState;
import dev.weft.sparse.internal.schedules.Sums;
import dev.weft.sparse.internal.schedules.Sums.Fold;
import dev.weft.sparse.internal.storage.MatrixRows;
import dev.weft.sparse.internal.vectors.Numbers;
import dev.weft.sparse.internal.vectors.Scalar;
import dev.weft.sparse.internal.vectors.Vectors;
import org.jspecify.annotations.Nullable;

/**
 * A whole solve: it measures the true residual, runs the method on it, and does so again until
 * there is a stopping. All that it has to remember is in the state, so it can pause and go on.
 *
 * @param b the solver's own copy, as is x
 */
@Unchecked
record RestartLoop<T>(
    Recurrence method,
    Workspace<T> work,
    StoppingTest stopping,
    @Nullable MatrixRows<T> rows,
    DeviceArray<T> b,
    DeviceArray<T> x,
    Wide<?> wide)
    implements Schedule.Program {
  /** The argument and the result of the product for the true residual. */
  record Wide<W>(DeviceArray<W> input, DeviceArray<W> output) {
    static <W> Wide<W> of(Owner owner, DType<W> type, Workspace<?> work) {
      long size = work.r().length();
      return type.equals(work.type())
          ? new Wide<>(Vectors.cast(work.p(), type), Vectors.cast(work.q(), type))
          : new Wide<>(owner.zeros(type, size), owner.zeros(type, size));
    }
  }

  /** Works until every system is done or has paused. */
  @Override
  public void run(Schedule schedule) {
    schedule.repeatWhile(
        SolveState::wantsWork,
        () -> {
          measure(schedule, wide);
          schedule.when(
              SolveState::wantsWork,
              () -> {
                method.start(schedule);
                schedule.repeatWhile(SolveState::wantsStep, () -> method.step(schedule));
                method.finish(schedule);
                schedule.decide(FINISH, s -> s.in(MEASURE, s.ending()));
              });
        });
  }

  /** Moves x by the last run's correction, and leaves its scaled residual in r. */
  private <W> void measure(Schedule schedule, Wide<W> vectors) {
    DType<W> type = vectors.input.type();
    schedule.reduce(
        MEASURE,
        Fold.MAX,
        (s, i) ->
            new Sums(at(b, i).largestPart(), at(x, i).largestPart(), corrected(s, i).largestPart()),
        RestartLoop::chooseScales);
    schedule.update(
        MEASURE,
        (s, i) -> {
          Scalar xi = s.ending() == SolveState.NOT_FINITE ? at(x, i) : corrected(s, i);
          if (s.residual().scales().zeroB()) xi = Scalar.of(0);
          x.store(i, xi.as(x.type()));
          work.d().store(i, x.type().zero());
          vectors.input.store(i, scaled(xi, -s.residual().scales().product()).as(type));
        });
    schedule.multiplyAndReduce(
        MEASURE,
        vectors.input,
        vectors.output,
        Fold.MAX,
        (s, i) -> new Sums(difference(s, i).largestPart(), 0, 0),
        (s, largest) ->
            s.with(s.residual().with(s.residual().scales().withDifference(largest.first()))));
    schedule.reduce(MEASURE, Fold.SUM, this::storeResidual, this::judge);
  }

  /** A correction that is not finite is dropped, which leaves x as it was. */
  private static SolveState chooseScales(SolveState s, Sums largest) {
    boolean usable = s.ending() != SolveState.NOT_FINITE && Double.isFinite(largest.third());
    Scales scales = Scales.of(largest.first(), usable ? largest.third() : largest.second());
    // The correction is still to be applied, in the old unit.
    scales = scales.keepingUnitOf(s.residual().scales());
    return s.with(s.residual().with(scales))
        .in(MEASURE, usable ? s.ending() : SolveState.NOT_FINITE);
  }

  /** Gives the squares of the residual, of b, and of the diagonal's share of A x. */
  private Sums storeResidual(SolveState s, int i) {
    Scales scales = s.residual().scales();
    Scalar ri = scaled(difference(s, i), -scales.difference());
    work.r().store(i, ri.as(x.type()));
    double share = 0;
    if (rows != null && s.ranItsCourse()) {
      Scalar diagonal = Scalar.of(x.type(), rows.element(i, i));
      share = diagonal.times(scaled(at(x, i), -scales.b())).square();
    }
    return new Sums(ri.square(), scaled(at(b, i), -scales.b()).square(), share);
  }

  private SolveState judge(SolveState s, Sums squares) {
    Scales scales = s.residual().scales();
    double normOfB = Math.sqrt(squares.second());
    double relative = scaled(Math.sqrt(squares.first()) / normOfB, scales.unit() - scales.b());
    // An empty column of the matrix hides its element of x from the product.
    if (!scales.finiteX()) relative = Double.NaN;
    if (scales.zeroB()) relative = 0;
    double level = stopping.roundoff() * Math.sqrt(squares.third()) / normOfB;
    return stopping.judge(s, relative, scaled(normOfB, scales.b()), level);
  }

  /** An element of x after the correction, rounded to its type. */
  private Scalar corrected(SolveState s, int i) {
    if (s.ending() == NO_RUN) return at(x, i);
    Scalar sum = at(x, i).plus(scaled(at(work.d(), i), s.residual().scales().unit()));
    return Scalar.of(x.type(), sum.as(x.type()));
  }

  private Scalar difference(SolveState s, int i) {
    return scaled(at(b, i), -s.residual().scales().product()).minus(at(wide.output, i));
  }

  /** Times a power of two, in two steps so that the factors are within f64's range. */
  private static double scaled(double value, int exponent) {
    int half = exponent / 2;
    return value * Numbers.powerOfTwo(half) * Numbers.powerOfTwo(exponent - half);
  }

  private static Scalar scaled(Scalar value, int exponent) {
    return new Scalar(
        scaled(value.re(), exponent), value.im() == 0 ? 0 : scaled(value.im(), exponent));
  }
}
