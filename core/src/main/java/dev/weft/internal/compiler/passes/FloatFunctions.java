package dev.weft.internal.compiler.passes;

import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Rewriter;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import java.util.function.BooleanSupplier;

/**
 * Spells the commonest {@code float} functions in plain arithmetic, without branches. So they have
 * the same bits in scalar and in vector code, and on every CPU that fuses multiply-adds. The
 * polynomials are minimax fits.
 */
public final class FloatFunctions extends Rewriter {
  /** (e^r - 1 - r) / r^2, for |r| up to half of ln 2. */
  private static final float[] EXP = {
    0.49999994f, 0.16666521f, 0.041668266f, 0.008368676f, 0.0013820743f
  };

  /** (2 atanh(s) / s - 2) / s^2, in s^2. */
  private static final float[] LOG = {0.66666776f, 0.39977583f, 0.29870808f};

  /** erf(x) / x - 1, in x^2, up to 1. */
  private static final float[] ERF = {
    0.12837917f, -0.3761263f, 0.11283618f, -0.026855126f, 0.005190734f, -8.0307614e-4f, 7.920368e-5f
  };

  /** The fourth root of erfc(1 + t), for t up to 3. */
  private static final float[] ROOT_ERFC = {
    0.6297695f,
    -0.4154854f,
    0.0043242304f,
    0.050809838f,
    -0.0037283094f,
    -0.0054928246f,
    0.0013286326f,
    2.1640637e-5f,
    -2.4982877e-5f
  };

  /** Short enough that a multiple by any exponent is exact. */
  private static final float LN2_HIGH = 0x1.62e4p-1f;

  private static final float LN2_LOW = (float) (Math.log(2) - LN2_HIGH);

  /** Adding it leaves a small number's nearest integer in the low bits. */
  private static final float ROUNDER = 0x1.8p23f;

  private static final int FRACTION_BITS = 23;

  private final boolean fuses;

  private FloatFunctions(boolean fuses) {
    super(new Builder());
    this.fuses = fuses;
  }

  /** It asks only if the kernel has a function. */
  public static Kernel expand(Kernel kernel, BooleanSupplier fuses) {
    if (!Regions.any(
        kernel.body(), node -> node instanceof Instruction i && i.op().kind() == Op.Kind.FUNCTION))
      return kernel;
    return new FloatFunctions(fuses.getAsBoolean()).rewrite(FloatForms.chooseFunctions(kernel));
  }

  @Override
  protected Value instruction(Instruction old, Value[] operands) {
    if (old.op() == Op.RSQRT)
      return out.apply(Op.DIV, out.convert(old.type(), number(1)), out.apply(Op.SQRT, operands[0]));
    if (old.type() != Type.F32) return super.instruction(old, operands);
    return switch (old.op()) {
      case EXP -> exp(operands[0]);
      case LOG -> log(operands[0]);
      case ERF -> erf(operands[0]);
      default -> super.instruction(old, operands);
    };
  }

  private Value exp(Value given) {
    Value x = atMost(89, select(less(given, number(-104)), number(-104), given));
    Value shifted = fma(x, number((float) (1 / Math.log(2))), number(ROUNDER));
    Value n = minus(shifted, number(ROUNDER));
    Value r = fma(n, number(-LN2_LOW), fma(n, number(-LN2_HIGH), x));
    Value mantissa = plus(number(1), fma(times(r, r), polynomial(r, EXP), r));
    // In two factors, since the whole could be past the range of a float.
    Value half = toExponentField(out.apply(Op.SHR, bits(shifted), Constant.of(1)));
    Value one = bits(number(1));
    Value rest = minus(toExponentField(bits(shifted)), half);
    return times(times(mantissa, fromBits(plus(half, one))), fromBits(plus(rest, one)));
  }

  private Value log(Value x) {
    Value subnormal = less(x, number(Float.MIN_NORMAL));
    Value normal = bits(select(subnormal, times(x, number(0x1p23f)), x));
    Value exponent =
        out.apply(
            Op.SHR,
            minus(normal, bits(number((float) Math.sqrt(0.5)))),
            Constant.of(FRACTION_BITS));
    Value f = minus(fromBits(minus(normal, toExponentField(exponent))), number(1));
    Value e =
        minus(out.convert(Type.F32, exponent), select(subnormal, number(FRACTION_BITS), number(0)));
    Value s = out.apply(Op.DIV, f, plus(f, number(2)));
    Value z = times(s, s);
    Value halfSquare = times(times(f, f), number(0.5f));
    Value small = fma(s, fma(z, polynomial(z, LOG), halfSquare), times(e, number(LN2_LOW)));
    Value finite = fma(e, number(LN2_HIGH), minus(f, minus(halfSquare, small)));
    Value atZero = out.apply(Op.EQ, x, number(0));
    return select(
        less(number(0), x),
        select(less(x, number(Float.POSITIVE_INFINITY)), finite, x),
        select(atZero, number(Float.NEGATIVE_INFINITY), number(Float.NaN)));
  }

  private Value erf(Value x) {
    Value size = atMost(4, out.apply(Op.ABS, x));
    Value near = fma(size, polynomial(times(size, size), ERF), size);
    Value root = polynomial(minus(size, number(1)), ROOT_ERFC);
    Value square = times(root, root);
    Value far = minus(number(1), times(square, square));
    Value sign = out.apply(Op.AND, bits(x), Constant.of(Integer.MIN_VALUE));
    return fromBits(out.apply(Op.OR, bits(select(less(number(1), size), far, near)), sign));
  }

  private Value polynomial(Value x, float[] ascending) {
    Value sum = number(ascending[ascending.length - 1]);
    for (int power = ascending.length - 2; power >= 0; power--)
      sum = fma(sum, x, number(ascending[power]));
    return sum;
  }

  private Value fma(Value a, Value b, Value c) {
    return fuses ? out.apply(Op.FMA, a, b, c) : plus(times(a, b), c);
  }

  /** Keeps a NaN, in fewer instructions than {@code Math.min}. */
  private Value atMost(float limit, Value x) {
    return select(less(number(limit), x), number(limit), x);
  }

  private Value toExponentField(Value exponent) {
    return out.apply(Op.SHL, exponent, Constant.of(FRACTION_BITS));
  }

  private Value bits(Value x) {
    return out.emit(Op.BITCAST, Type.I32, x);
  }

  private Value fromBits(Value bits) {
    return out.emit(Op.BITCAST, Type.F32, bits);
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

  private Value less(Value a, Value b) {
    return out.apply(Op.LT, a, b);
  }

  private Value select(Value condition, Value ifTrue, Value ifFalse) {
    return out.apply(Op.SELECT, condition, ifTrue, ifFalse);
  }

  private static Value number(float value) {
    return Constant.ofBox(value);
  }
}
