package dev.weft.tensor.internal.ops;

import static dev.weft.tensor.internal.ops.ElementwiseOps.orZero;

import dev.weft.tensor.internal.elements.BinaryOp;
import dev.weft.tensor.internal.elements.UnaryOp;
import java.util.function.BinaryOperator;

/**
 * The gradient rules of element-wise arithmetic with complex numbers. The gradient of a complex
 * number has the slopes along its real and imaginary parts as its own parts, as in PyTorch. So an
 * analytic function multiplies it by the conjugate of its derivative.
 */
record ComplexRules(Rule rule, Value result) {
  void unary(UnaryOp op, Value input) {
    switch (op) {
      case REAL -> rule.propagate(input, g -> g);
      case IMAGINARY -> rule.propagate(input, ComplexRules::timesI);
      case CONJUGATE -> rule.propagate(input, Value::conjugate);
      case NEGATE -> rule.propagate(input, Value::negate);
      case ABS -> by(input, input, (g, z) -> times(g, z.apply(UnaryOp.SIGN)));
      case ANGLE ->
          by(input, input, (g, z) -> orZero(z.notEqualTo(0), over(timesI(g), z.conjugate())));
      case EXP -> by(input, result, (g, y) -> times(g, y.conjugate()));
      case LOG -> by(input, input, (g, z) -> over(g, z.conjugate()));
      case SQRT -> by(input, result, (g, y) -> over(g, y.conjugate().multiply(2)));
      default -> rule.refuse("complex " + Checks.nameOf(op), input);
    }
  }

  void binary(BinaryOp op, Value left, Value right) {
    switch (op) {
      case COMPLEX -> {
        rule.propagate(left, Value::real);
        rule.propagate(right, Value::imaginary);
      }
      case ADD, SUBTRACT -> {
        rule.propagate(left, g -> g);
        rule.propagate(right, g -> op == BinaryOp.ADD ? g : g.negate());
      }
      case MULTIPLY -> {
        by(left, right, (g, b) -> times(g, b.conjugate()));
        by(right, left, (g, a) -> times(g, a.conjugate()));
      }
      case DIVIDE -> {
        by(left, right, (g, b) -> over(g, b.conjugate()));
        if (!rule.needs(right)) return;
        Value y = rule.save(result);
        by(right, right, (g, b) -> times(over(g, b.conjugate()), y.conjugate()).negate());
      }
      default -> {
        rule.refuse("complex " + Checks.nameOf(op), left);
        rule.refuse("complex " + Checks.nameOf(op), right);
      }
    }
  }

  /** The share of {@code input} is a function of the gradient and of {@code value}. */
  private void by(Value input, Value value, BinaryOperator<Value> share) {
    if (!rule.needs(input)) return;
    Value saved = rule.save(value);
    rule.propagate(input, g -> share.apply(g, saved));
  }

  private static Value timesI(Value real) {
    return real.scalar(0).apply(BinaryOp.COMPLEX, real);
  }

  /** A gradient of zero hides a slope that is not finite. */
  private static Value times(Value g, Value slope) {
    return orZero(g.notEqualTo(0), g.multiply(slope));
  }

  private static Value over(Value g, Value divisor) {
    return orZero(g.notEqualTo(0), g.divide(divisor));
  }
}
