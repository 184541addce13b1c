package dev.weft.sparse;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.Unchecked;

/** A preconditioner that has been built for one operator. */
@Unchecked
interface Inverse<T> {
  /** Sets result to the preconditioned vector. It may overwrite systems in other phases too. */
  default void apply(Schedule schedule, int phase, DeviceArray<T> vector, DeviceArray<T> result) {
    schedule.update(phase, (_, i) -> result.store(i, scale(i, vector.load(i))));
  }

  /** Whether an element of the result needs only that of the vector, through {@link #scale}. */
  default boolean isPointwise() {
    return false;
  }

  default T scale(int i, T element) {
    throw new UnsupportedOperationException("The preconditioner is not pointwise");
  }

  /** Whether {@link #apply} uses only the schedule, and so can run inside a kernel. */
  default boolean fitsInKernel() {
    return true;
  }

  /** Queues the work that computes it from the matrix's values. */
  default void compute() {}

  /** Waits, and throws if it has met a zero that it must divide by. */
  default void check() {}

  record Identity<T>() implements Inverse<T> {
    @Override
    public boolean isPointwise() {
      return true;
    }

    @Override
    public T scale(int i, T element) {
      return element;
    }
  }

  record Jacobi<T>(Rows<T> matrix, boolean absolute, DeviceArray<T> inverses)
      implements Inverse<T> {
    @Override
    public boolean isPointwise() {
      return true;
    }

    @Override
    public T scale(int i, T element) {
      return inverses.type().multiply(inverses.load(i), element);
    }

    @Override
    public void compute() {
      DType<T> type = inverses.type();
      inverses
          .device()
          .forEach(
              inverses.length(),
              i -> {
                Scalar diagonal = Scalar.of(type, matrix.element(i, i));
                inverses.store(
                    i, Scalar.of(1).over(absolute ? Scalar.of(diagonal.abs()) : diagonal).as(type));
              });
    }

    @Override
    public void check() {
      Vectors.refuseFirst(
          inverses.device(),
          (int) inverses.length(),
          i -> Numbers.isZero(inverses.type(), matrix.element(i, i)),
          "The Jacobi preconditioner divides by the diagonal, which is zero in row %d (counted from 0)");
    }
  }

  record Custom<T>(LinearOperator<T> operator) implements Inverse<T> {
    @Override
    public void apply(Schedule schedule, int phase, DeviceArray<T> vector, DeviceArray<T> result) {
      // It may be as costly as a direct solve, so it does not run for nothing.
      schedule.when(s -> s.phase() == phase, () -> operator.multiply(vector, result));
    }

    @Override
    public boolean fitsInKernel() {
      return false;
    }
  }
}
