package dev.weft.sparse.internal.direct.supernodal;

import dev.weft.DType;
import dev.weft.Unchecked;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;

/** Values that a thread works on side by side. Unlike an array, they stay in a CPU's registers. */
@Unchecked
record Four<T>(T a, T b, T c, T d) {
  static <T> Four<T> of(IntFunction<T> value) {
    return new Four<>(value.apply(0), value.apply(1), value.apply(2), value.apply(3));
  }

  static <T> Four<T> zeros(DType<T> type) {
    return of(_ -> type.zero());
  }

  T get(int i) {
    return i == 0 ? a : i == 1 ? b : i == 2 ? c : d;
  }

  <R> Four<R> map(Function<T, R> function) {
    return zip(this, (value, _) -> function.apply(value));
  }

  <S, R> Four<R> zip(Four<S> other, BiFunction<T, S, R> function) {
    return new Four<>(
        function.apply(a, other.a),
        function.apply(b, other.b),
        function.apply(c, other.c),
        function.apply(d, other.d));
  }

  /** These plus a multiple of others. */
  Four<T> plus(DType<T> type, T factor, Four<T> other) {
    return zip(other, (sum, value) -> type.multiplyAdd(factor, value, sum));
  }

  <S> void forEach(Four<S> other, BiConsumer<T, S> action) {
    action.accept(a, other.a);
    action.accept(b, other.b);
    action.accept(c, other.c);
    action.accept(d, other.d);
  }
}
