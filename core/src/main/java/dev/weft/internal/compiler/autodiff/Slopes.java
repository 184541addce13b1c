package dev.weft.internal.compiler.autodiff;

import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.ir.Words;
import java.util.List;
import java.util.stream.IntStream;

/** The derivative of each operation, for both directions. */
final class Slopes {
  private final Builder out;
  private final Type type;

  /** Whether the slopes may be differentiated in turn. */
  private final boolean again;

  private Slopes(Builder out, Type type, boolean again) {
    this.again = again;
    this.out = out;
    this.type = type;
  }

  /** The positions of the operands that a result varies with. Steps and comparisons have none. */
  static int[] positions(Instruction i) {
    if (!i.type().isFloating() || i.accessesMemory()) return new int[0];
    return switch (i.op()) {
      case FLOOR, CEIL, RINT, DETACH -> new int[0];
      case SLOPE -> new int[] {0, 1};
      default ->
          IntStream.range(0, i.operands().size())
              .filter(k -> i.operand(k).type().isFloating())
              .toArray();
    };
  }

  static List<Value> sources(Instruction i) {
    return IntStream.of(positions(i)).mapToObj(i::operand).toList();
  }

  /**
   * {@code change} times the slope of {@code result} along one operand, in the type of {@code
   * change}. No change gives none even where the slope is infinite, as it is for a square root of
   * zero that is never used.
   */
  static Value scale(
      Builder out,
      Op op,
      Value[] operands,
      Value result,
      int position,
      Value change,
      boolean again) {
    Slopes slopes = new Slopes(out, result.type(), again);
    Value none = Constant.zero(change.type());
    Value a = operands[0];
    Value b = operands[Math.min(1, operands.length - 1)];
    boolean first = position == 0;
    if (op == Op.NO_DERIVATIVE) return unlessRefused(out, operands, change);
    if (op == Op.DIV && !(b instanceof Constant)) {
      // In this order, a quotient's slope overflows only if the product does.
      Value relative = out.apply(Op.DIV, change, b);
      return slopes.unlessUnchanged(
          change, first ? relative : out.apply(Op.NEG, out.apply(Op.MUL, relative, result)));
    }
    Value passes =
        switch (op) {
          case SELECT -> position == 1 ? a : out.not(a);
          // The first of equal operands wins.
          case MIN, MAX -> {
            Value firstWins = op == Op.MIN ? out.apply(Op.LE, a, b) : out.apply(Op.LE, b, a);
            yield first ? firstWins : out.not(firstWins);
          }
          default -> null;
        };
    if (passes != null) return out.apply(Op.SELECT, passes, change, none);
    Value slope = slopes.slope(op, operands, result, position);
    if (slope instanceof Constant known && Math.abs(known.asDouble()) == 1)
      return known.asDouble() > 0 ? change : out.apply(Op.NEG, change);
    Value factor = out.convert(change.type(), slope);
    if (change instanceof Constant known && known.asDouble() == 1) return factor;
    Value product = out.apply(Op.MUL, change, factor);
    return slope instanceof Constant ? product : slopes.unlessUnchanged(change, product);
  }

  /** A change that is zero here may yet vary, and then the product does too. */
  private Value unlessUnchanged(Value change, Value product) {
    Value none = Constant.zero(change.type());
    Value guarded = choose(out.apply(Op.EQ, change, none), none, product);
    if (!again || change instanceof Constant) return guarded;
    Value one = out.convert(change.type(), Constant.of(1));
    return out.apply(Op.SLOPE, out.apply(Op.DETACH, guarded), product, one);
  }

  private static Value unlessRefused(Builder out, Value[] operands, Value change) {
    Value passes = out.apply(Op.NE, change, Constant.zero(change.type()));
    out.exitIf(
        out.apply(Op.AND, operands[1], passes),
        () -> {
          out.add(new Node.Fault((int) ((Constant) operands[2]).bits(), List.of(), out.line()));
          out.add(new Node.Return());
        });
    return change;
  }

  private Value slope(Op op, Value[] operands, Value r, int position) {
    Value a = operands[0];
    Value b = operands[Math.min(1, operands.length - 1)];
    boolean first = position == 0;
    Value one = number(1);
    return switch (op) {
      case ADD, CONVERT, VARIABLE -> one;
      case SUB -> number(first ? 1 : -1);
      case NEG -> number(-1);
      case MUL -> first ? b : a;
      case FMA -> position == 2 ? one : first ? b : a;
      case SLOPE -> first ? one : operands[2];
      case DIV -> over(one, b);
      case REM -> first ? one : out.apply(Op.RINT, over(minus(r, a), b));
      case ABS ->
          choose(less(number(0), a), one, choose(less(a, number(0)), number(-1), number(0)));
      case SQRT -> over(number(0.5), r);
      case RSQRT -> times(number(-0.5), over(r, a));
      case CBRT -> over(number(1 / 3.0), times(r, r));
      case EXP -> r;
      case EXPM1 -> out.apply(Op.EXP, a);
      case LOG -> over(one, a);
      case LOG10 -> over(number(1 / Math.log(10)), a);
      case LOG1P -> over(one, plus(one, a));
      case SIN, SINH -> out.apply(op == Op.SIN ? Op.COS : Op.COSH, a);
      case COS -> negative(out.apply(Op.SIN, a));
      case COSH -> out.apply(Op.SINH, a);
      case TAN -> plus(one, times(r, r));
      case TANH -> minus(one, times(r, r));
      case ASIN, ACOS ->
          over(
              number(op == Op.ASIN ? 1 : -1),
              out.apply(Op.SQRT, times(minus(one, a), plus(one, a))));
      case ATAN -> over(one, plus(one, times(a, a)));
      case ERF -> times(number(2 / Math.sqrt(Math.PI)), out.apply(Op.EXP, negative(times(a, a))));
      case POW -> first ? powerAlongBase(a, b) : unlessZero(r, times(r, out.apply(Op.LOG, a)));
      case ATAN2 -> {
        Value radius = out.apply(Op.HYPOT, a, b);
        yield unlessZero(radius, over(over(first ? b : negative(a), radius), radius));
      }
      case HYPOT -> unlessZero(r, over(first ? a : b, r));
      default -> throw new IllegalArgumentException(op + " has no slope");
    };
  }

  private Value powerAlongBase(Value base, Value exponent) {
    Value lower = minus(exponent, number(1));
    if (lower.equals(number(0))) return exponent;
    Value product =
        times(exponent, lower.equals(number(1)) ? base : out.apply(Op.POW, base, lower));
    if (!again || exponent instanceof Constant) return unlessZero(exponent, product);
    // 0 to the power of 0 is flat, and so is its slope.
    Value bothZero =
        out.apply(Op.AND, out.apply(Op.EQ, base, number(0)), out.apply(Op.EQ, exponent, number(0)));
    return choose(bothZero, number(0), unlessUnchanged(exponent, product));
  }

  private Value number(double value) {
    return new Constant(type, Words.fromDouble(type, value));
  }

  private Value unlessZero(Value test, Value value) {
    return choose(out.apply(Op.EQ, test, number(0)), number(0), value);
  }

  private Value choose(Value condition, Value then, Value otherwise) {
    return out.apply(Op.SELECT, condition, then, otherwise);
  }

  private Value less(Value a, Value b) {
    return out.apply(Op.LT, a, b);
  }

  private Value negative(Value a) {
    return out.apply(Op.NEG, a);
  }

  private Value plus(Value a, Value b) {
    return out.apply(Op.ADD, a, b);
  }

  private Value minus(Value a, Value b) {
    return out.apply(Op.SUB, a, b);
  }

  private Value times(Value a, Value b) {
    return out.apply(Op.MUL, a, b);
  }

  private Value over(Value a, Value b) {
    return out.apply(Op.DIV, a, b);
  }
}
