package dev.weft.tensor.internal.schedule;

import dev.weft.Fn;
import dev.weft.Fn2;
import dev.weft.IndexFn;
import dev.weft.tensor.internal.elements.BinaryOp;
import dev.weft.tensor.internal.elements.UnaryOp;
import dev.weft.tensor.internal.kernels.Accumulator;
import dev.weft.tensor.internal.kernels.Lines;
import dev.weft.tensor.internal.kernels.products.Multiplication;
import dev.weft.tensor.internal.layout.Strided;

/**
 * How a lazy tensor follows from its operands. Apart from a view's and a gather's source, the
 * operands have the result's shape, and the type that the operation computes in.
 */
public sealed interface Operation {
  record Constant(Object value) implements Operation {}

  /** A function of the row-major index. */
  record Generate(IndexFn<?> element) implements Operation {}

  record Unary(UnaryOp op) implements Operation {}

  record Binary(BinaryOp op) implements Operation {}

  /** With one value for the second operand. */
  record WithScalar(BinaryOp op, Object scalar) implements Operation {}

  record Cast() implements Operation {}

  /** Of a condition and two alternatives. */
  record Where() implements Operation {}

  record Apply(Fn<Object, ?> function) implements Operation {}

  record Combine(Fn2<Object, Object, ?> function) implements Operation {}

  record View(Strided layout) implements Operation {}

  /**
   * Of a source, and of i64 positions in it that have been checked. They are still kept in range,
   * as a kernel that stored them left anything where the check failed.
   */
  record Gather() implements Operation {}

  /** Of an operand whose elements are those of the lines. It has one element for each line. */
  record Reduce(Lines lines, Accumulator<?> accumulator) implements Operation {}

  /**
   * Of two operands with shapes of their own. It is never a step of a program, but its kernel can
   * run the program that reads it.
   */
  record Product(Multiplication multiplication) implements Operation {}
}
