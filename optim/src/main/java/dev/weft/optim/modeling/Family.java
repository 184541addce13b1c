package dev.weft.optim.modeling;

import java.util.Objects;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Terms with one code.
 *
 * @param rows the sum that each goes to
 */
@SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
record Family(Term term, int[] rows) {
  static Family of(int count, IntUnaryOperator row, Term term) {
    if (count < 0) throw new IllegalArgumentException("There cannot be " + count + " terms");
    return new Family(Objects.requireNonNull(term), IntStream.range(0, count).map(row).toArray());
  }

  int count() {
    return rows.length;
  }
}
