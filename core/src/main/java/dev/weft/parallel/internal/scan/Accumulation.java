package dev.weft.parallel.internal.scan;

import dev.weft.Fn;

/**
 * One operator in two precisions.
 *
 * @param near combines neighbours
 * @param far keeps the running total of a long sequence
 * @param commutes whether the operands may be taken in any order
 */
public record Accumulation<A, C>(
    Algebra<A> near, Algebra<C> far, Fn<A, C> widen, Fn<C, A> narrow, boolean commutes) {
  public static <A> Accumulation<A, A> in(Algebra<A> algebra) {
    return new Accumulation<>(algebra, algebra, x -> x, x -> x, false);
  }

  public Accumulation<A, C> commuting() {
    return new Accumulation<>(near, far, widen, narrow, true);
  }

  C append(C total, A value) {
    return far.combine(total, widen.apply(value));
  }

  /** See {@link TaggedAlgebra#ofRuns}. */
  public Accumulation<Tagged<A>, Tagged<C>> ofRuns() {
    return new Accumulation<>(
        TaggedAlgebra.ofRuns(near),
        TaggedAlgebra.ofRuns(far),
        x -> new Tagged<>(x.tag(), widen.apply(x.value())),
        x -> new Tagged<>(x.tag(), narrow.apply(x.value())),
        false);
  }
}
