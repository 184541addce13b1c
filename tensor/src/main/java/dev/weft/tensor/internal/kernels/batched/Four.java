package dev.weft.tensor.internal.kernels.batched;

import dev.weft.Unchecked;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;

/** Values that stay in registers on every device. */
@Unchecked
record Four<T>(T a, T b, T c, T d) {
  static <T> Four<T> of(IntFunction<T> element) {
    return new Four<>(element.apply(0), element.apply(1), element.apply(2), element.apply(3));
  }

  /** Evenly spaced indices. Those that would reach the end repeat the first. */
  static Four<Integer> spaced(int first, int step, int end) {
    return of(k -> first + k * step < end ? first + k * step : first);
  }

  <R> Four<R> map(Function<T, R> function) {
    return of(k -> function.apply(get(k)));
  }

  /** For a constant index. */
  T get(int k) {
    return k == 0 ? a : k == 1 ? b : k == 2 ? c : d;
  }

  void forEach(ObjIntConsumer<T> action) {
    action.accept(a, 0);
    action.accept(b, 1);
    action.accept(c, 2);
    action.accept(d, 3);
  }
}
