package dev.weft.sparse;

import static dev.weft.sparse.SolveState.BROKE_DOWN;
import static dev.weft.sparse.SolveState.INTERRUPTED;
import static dev.weft.sparse.SolveState.ITERATE;
import static dev.weft.sparse.SolveState.START;

import dev.weft.DeviceArray;
import dev.weft.Unchecked;

/**
 * Van der Vorst's stabilised biconjugate gradients.
 *
 * @param shadow the run's first residual
 * @param v the operator times p
 */
@Unchecked
record BiCgStab<T>(
    Workspace<T> w, SidedOperator<T> operator, DeviceArray<T> shadow, DeviceArray<T> v)
    implements Recurrence {
  @Override
  public void start(Schedule schedule) {
    operator.start(schedule);
    schedule.reduce(
        START,
        w.sum(),
        (_, i) -> {
          T ri = operator.firstResidual(i);
          w.r().store(i, ri);
          shadow.store(i, ri);
          operator.storeArgument(w.p(), i, ri);
          return w.square(ri);
        },
        (s, sums) -> s.started(sums.norm(), Scalar.of(sums.squaredNorm())));
  }

  @Override
  public void step(Schedule schedule) {
    operator.multiplyAndSum(
        schedule,
        w.p(),
        v,
        (_, i) -> w.dot(shadow.load(i), v.load(i)),
        (s, sums) -> restartingIfBroken(s.steppingBy(sums.product())));
    schedule.reduce(
        ITERATE,
        w.sum(),
        (s, i) -> {
          T ri = move(i, s.run().alpha(), w.p(), v);
          operator.storeArgument(w.r(), i, ri);
          return w.square(ri);
        },
        (s, sums) -> s.counted().reaching(sums.norm()));
    operator.multiplyAndSum(
        schedule,
        w.r(),
        w.q(),
        (_, i) -> w.dot(w.q().load(i), w.r().load(i)).andSquare(w.type(), w.q().load(i)),
        (s, sums) ->
            sums.product().isZero()
                ? s.ended(INTERRUPTED)
                : s.withOmega(sums.product().over(sums.squaredNorm())));
    schedule.reduce(
        ITERATE,
        w.sum(),
        (s, i) -> {
          T ri = move(i, s.run().omega(), w.r(), w.q());
          w.r().store(i, ri);
          return w.dot(shadow.load(i), ri).andSquare(w.type(), ri);
        },
        BiCgStab::turn);
    schedule.update(
        ITERATE,
        (s, i) -> {
          T old = w.minus(w.p().load(i), s.run().omega(), v.load(i));
          operator.storeArgument(w.p(), i, w.plus(w.r().load(i), s.run().beta(), old));
        });
  }

  /** Moves the correction along an argument's direction, and gives the residual's new element. */
  private T move(int i, Scalar length, DeviceArray<T> argument, DeviceArray<T> product) {
    T ri = w.minus(w.r().load(i), length, product.load(i));
    w.d().store(i, w.plus(w.d().load(i), length, operator.direction(argument).load(i)));
    return ri;
  }

  private static SolveState turn(SolveState s, Sums sums) {
    SolveState.Run run = s.run();
    Scalar beta = sums.product().over(run.rho()).times(run.alpha().over(run.omega()));
    return s.withRho(sums.product(), beta).reaching(sums.norm()).withinLimit();
  }

  /** After any progress, a new run has another shadow residual, which as a rule is the cure. */
  private static SolveState restartingIfBroken(SolveState s) {
    return s.ending() == BROKE_DOWN && s.run().steps() > 0 ? s.ended(INTERRUPTED) : s;
  }
}
