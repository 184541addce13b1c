package dev.weft.tensor.internal.ops;

import static dev.weft.tensor.internal.ops.ElementwiseOps.chain;
import static dev.weft.tensor.internal.ops.ElementwiseOps.chainOver;
import static dev.weft.tensor.internal.ops.ElementwiseOps.orZero;

import dev.weft.tensor.internal.elements.BinaryOp;
import dev.weft.tensor.internal.elements.RealMath;
import dev.weft.tensor.internal.elements.UnaryOp;
import dev.weft.tensor.internal.layout.Strided;
import dev.weft.tensor.internal.schedule.Operation;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/** The gradient rules of lazy operations. They are lazy too, so a backward pass fuses. */
final class ElementwiseRules {
  private static final double TWO_OVER_SQRT_PI = 1.1283791670955126;

  private final Rule rule;
  private final Value result;

  private ElementwiseRules(Rule rule, Value result) {
    this.rule = rule;
    this.result = result;
  }

  static void define(Rule rule, Operation operation, Value result, Value[] operands) {
    boolean needed = false;
    for (Value operand : operands) needed |= rule.needs(operand);
    if (needed) new ElementwiseRules(rule, result).of(operation, operands);
  }

  private void of(Operation operation, Value[] operands) {
    Value first = operands[0];
    switch (operation) {
      case Operation.Unary(UnaryOp op) -> unary(op, first);
      case Operation.Binary(BinaryOp op) -> binary(op, first, operands[1]);
      case Operation.WithScalar(BinaryOp op, Object scalar) -> {
        try (Value second =
            CreationOps.constant(first.device(), first.type(), scalar, first.shape())) {
          binary(op, first, second);
        }
      }
      case Operation.Cast _ -> rule.propagate(first, g -> g);
      case Operation.Where _ -> choice(rule.save(first), operands[1], operands[2]);
      case Operation.View(Strided layout) -> ShapeRules.view(rule, first, layout);
      case Operation.Gather _ -> ShapeRules.gather(rule, first, operands[1]);
      case Operation.Constant _,
          Operation.Generate _,
          Operation.Apply _,
          Operation.Combine _,
          Operation.Reduce _,
          Operation.Product _ -> {
        for (Value operand : operands) rule.refuse("a lazy function", operand);
      }
    }
  }

  private void unary(UnaryOp op, Value input) {
    if (input.type().isComplex()) {
      new ComplexRules(rule, result).unary(op, input);
      return;
    }
    switch (op) {
      case REAL, CONJUGATE -> rule.propagate(input, g -> g);
      case NEGATE -> rule.propagate(input, Value::negate);
      case SIGN, IMAGINARY, ROUND, FLOOR, CEIL, TRUNCATE, ANGLE -> rule.flat(input);
      case ABS -> byInput(input, x -> x.apply(UnaryOp.SIGN));
      case SQRT -> byResult(input, y -> over(0.5, y));
      case RSQRT -> byQuotient(input, result, input, (y, _) -> y.multiply(-0.5), (_, x) -> x);
      case CBRT -> byResult(input, y -> over(1.0 / 3, square(y)));
      case EXP -> byResult(input, y -> y);
      case EXP2 -> byResult(input, y -> y.multiply(RealMath.LN_2));
      case EXPM1 -> byInput(input, Value::exp);
      case LOG -> logarithm(input, 1);
      case LOG2 -> logarithm(input, RealMath.LN_2);
      case LOG10 -> logarithm(input, RealMath.LN_10);
      case LOG1P -> byInput(input, x -> over(1, x.add(1)));
      case SIGMOID -> byInput(input, ElementwiseRules::sigmoidSlope);
      case SIN -> byInput(input, x -> x.apply(UnaryOp.COS));
      case COS -> byInput(input, x -> x.apply(UnaryOp.SIN).negate());
      case TAN -> byResult(input, y -> square(y).add(1));
      case ASIN -> byInput(input, x -> oneLessSquare(x).apply(UnaryOp.RSQRT));
      case ACOS -> byInput(input, x -> oneLessSquare(x).apply(UnaryOp.RSQRT).negate());
      case ATAN -> arcTangent(input);
      case SINH -> byInput(input, x -> x.apply(UnaryOp.COSH));
      case COSH -> byInput(input, x -> x.apply(UnaryOp.SINH));
      case TANH -> byInput(input, x -> sigmoidSlope(x.multiply(2)).multiply(4));
      case ASINH -> byInput(input, x -> over(1, x.apply(BinaryOp.HYPOT, x.scalar(1))));
      case ACOSH -> byInput(input, x -> x.subtract(1).apply(UnaryOp.RSQRT).divide(x.add(1).sqrt()));
      case ATANH -> byInput(input, x -> over(1, oneLessSquare(x)));
      case ERF -> byInput(input, x -> square(x).negate().exp().multiply(TWO_OVER_SQRT_PI));
      case ERFC -> byInput(input, x -> square(x).negate().exp().multiply(-TWO_OVER_SQRT_PI));
      case GAMMA -> byInput(input, x -> x.apply(UnaryOp.GAMMA).multiply(x.apply(UnaryOp.DIGAMMA)));
      case LOG_GAMMA -> byInput(input, x -> x.apply(UnaryOp.DIGAMMA));
      default -> rule.refuse(Checks.nameOf(op), input);
    }
  }

  private void binary(BinaryOp op, Value left, Value right) {
    if (result.type().isComplex()) {
      new ComplexRules(rule, result).binary(op, left, right);
      return;
    }
    switch (op) {
      case ADD, SUBTRACT -> {
        rule.propagate(left, g -> g);
        rule.propagate(right, g -> op == BinaryOp.ADD ? g : g.negate());
      }
      case MULTIPLY -> {
        by(left, right, b -> b);
        by(right, left, a -> a);
      }
      case DIVIDE -> quotient(left, right);
      case POW -> {
        // One more negative power can leave the range, so that is a division of its own.
        byQuotient(
            left,
            left,
            right,
            (a, b) -> chain(b, a.pow(ElementwiseOps.where(b.less(0), b, b.subtract(1)))),
            (a, b) -> ElementwiseOps.where(b.less(0), a, a.scalar(1)));
        byBoth(right, left, result, (a, y) -> orZero(a.notEqualTo(0), y.multiply(a.log())));
      }
      case MINIMUM -> choice(saved(left.lessOrEqual(right), left), left, right);
      case MAXIMUM -> choice(saved(left.greaterOrEqual(right), left), left, right);
      case FLOOR_DIVIDE -> {
        rule.flat(left);
        rule.flat(right);
      }
      case MOD, REMAINDER -> {
        rule.propagate(left, g -> g);
        byBoth(
            right,
            left,
            right,
            (a, b) -> a.apply(op, b).subtract(a).divide(b).apply(UnaryOp.ROUND));
      }
      case ATAN2 -> {
        byBoth(left, left, right, (a, b) -> overRadius(overRadius(b, a, b), a, b));
        byBoth(right, left, right, (a, b) -> overRadius(overRadius(a, a, b), a, b).negate());
      }
      case HYPOT -> {
        byBoth(left, left, right, (a, b) -> overRadius(a, a, b));
        byBoth(right, left, right, (a, b) -> overRadius(b, a, b));
      }
      case COPY_SIGN -> {
        byBoth(left, left, result, (a, y) -> a.apply(UnaryOp.SIGN).multiply(y.apply(UnaryOp.SIGN)));
        rule.flat(right);
      }
      default -> {
        rule.refuse(Checks.nameOf(op), left);
        rule.refuse(Checks.nameOf(op), right);
      }
    }
  }

  private void logarithm(Value input, double ofBase) {
    Value x = rule.save(input);
    rule.propagate(input, g -> chainOver(ofBase == 1 ? g : wide(g).divide(ofBase), x));
  }

  /** Both parts of 1 / (1 + x * x) are divided by the greater of 1 and |x|. */
  private void arcTangent(Value input) {
    byQuotient(
        input,
        input,
        input,
        (x, _) -> over(1, x.abs().maximum(1)),
        (x, _) -> over(1, x.abs().maximum(1)).add(x.abs().minimum(1).multiply(x.abs())));
  }

  private void quotient(Value left, Value right) {
    Value b = rule.save(right);
    rule.propagate(left, g -> chainOver(g, b));
    if (!rule.needs(right)) return;
    Value y = rule.save(result);
    rule.propagate(right, g -> chain(chainOver(wide(g), b), y).negate());
  }

  /** Whether the first operand is the result, which a NaN always is. */
  private Value saved(Value wins, Value first) {
    try (wins;
        Value undefined = first.isNaN();
        Value chosen = wins.or(undefined)) {
      return rule.save(chosen);
    }
  }

  private void choice(Value condition, Value chosen, Value otherwise) {
    rule.propagate(chosen, g -> orZero(condition, g));
    rule.propagate(otherwise, g -> orZero(condition.not(), g));
  }

  private void byInput(Value input, UnaryOperator<Value> slope) {
    by(input, input, slope);
  }

  private void byResult(Value input, UnaryOperator<Value> slope) {
    by(input, result, slope);
  }

  /** The slope along {@code input} is a function of {@code value}. */
  private void by(Value input, Value value, UnaryOperator<Value> slope) {
    if (!rule.needs(input)) return;
    Value saved = rule.save(value);
    rule.propagate(input, g -> chain(g, slope.apply(wide(saved))));
  }

  private void byBoth(Value input, Value first, Value second, BinaryOperator<Value> slope) {
    if (!rule.needs(input)) return;
    Value a = rule.save(first);
    Value b = rule.save(second);
    rule.propagate(input, g -> chain(g, slope.apply(wide(a), wide(b))));
  }

  /** For a slope that could leave the range by itself: the gradient takes it in two steps. */
  private void byQuotient(
      Value input,
      Value first,
      Value second,
      BinaryOperator<Value> dividend,
      BinaryOperator<Value> divisor) {
    if (!rule.needs(input)) return;
    Value a = rule.save(first);
    Value b = rule.save(second);
    rule.propagate(
        input,
        g ->
            chainOver(chain(g, dividend.apply(wide(a), wide(b))), divisor.apply(wide(a), wide(b))));
  }

  /** A slope can overflow 16 bits where the gradient does not. */
  private static Value wide(Value x) {
    return x.as(x.type().widened());
  }

  /** From the argument, since a result that is rounded to 1 has lost it. */
  private static Value sigmoidSlope(Value x) {
    Value small = x.abs().negate().exp();
    return small.divide(square(small.add(1)));
  }

  private static Value over(double numerator, Value x) {
    return CreationOps.full(x.device(), x.type(), numerator, x.shape()).divide(x);
  }

  private static Value square(Value x) {
    return x.multiply(x);
  }

  private static Value oneLessSquare(Value x) {
    return x.negate().add(1).multiply(x.add(1));
  }

  private static Value overRadius(Value x, Value a, Value b) {
    return chainOver(x, a.apply(BinaryOp.HYPOT, b));
  }
}
