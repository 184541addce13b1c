package dev.weft.internal.compiler.lanes;

import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;

/**
 * The elementary functions of doubles without branches, within 3 ulps for ordinary arguments. The
 * polynomials are Chebyshev fits.
 */
final class Elementary {
  /** (e^r - 1 - r) / r^2, for |r| up to half of ln 2. */
  private static final double[] EXP = {
    0.5,
    0.1666666666666667,
    0.04166666666666667,
    0.008333333333326084,
    0.0013888888888883711,
    0.0001984126987500228,
    2.480158732567746e-05,
    2.755725517000089e-06,
    2.755727347871858e-07,
    2.5105312729622103e-08,
    2.09147553258932e-09
  };

  /** (2 atanh(s) / s - 2) / s^2, in s^2. */
  private static final double[] LOG = {
    0.666666666666667,
    0.3999999999989889,
    0.28571428626253836,
    0.22222211089379496,
    0.1818289243253687,
    0.15331611722055008,
    0.14617807153417325
  };

  /** (sin(r) / r - 1) / r^2, in r^2, for |r| up to a quarter of pi. */
  private static final double[] SIN = {
    -0.16666666666666666,
    0.008333333333330936,
    -0.00019841269836740532,
    2.7557316093198404e-06,
    -2.5051129896450185e-08,
    1.5917988979397435e-10
  };

  /** (cos(r) - 1) / r^2, likewise. */
  private static final double[] COS = {
    -0.5,
    0.041666666666666664,
    -0.0013888888888887389,
    2.48015872987544e-05,
    -2.755731726587808e-07,
    2.087614504941318e-09,
    -1.138254464534925e-11
  };

  /** (atan(t) / t - 1) / t^2, in t^2, for |t| up to the tangent of an eighth of pi. */
  private static final double[] ATAN = {
    -0.3333333333333333,
    0.1999999999999548,
    -0.14285714284657894,
    0.11111111014561013,
    -0.09090904549884611,
    0.07692182535116648,
    -0.06664502215671447,
    0.058580687568615106,
    -0.05085030492810941,
    0.03921955253255129,
    -0.019162068915902577
  };

  /** erf(x) / x - 1, in x^2, up to 1. */
  private static final double[] ERF = {
    0.12837916709551256,
    -0.37612638903183543,
    0.11283791670945006,
    -0.02686617064323777,
    0.0052239776071164225,
    -0.0008548325975389692,
    0.00012055294904839707,
    -1.492473690741966e-05,
    1.6447424703317362e-06,
    -1.6208483801871705e-07,
    1.3720064546777686e-08,
    -7.795898827002142e-10
  };

  /** erfc(x) e^(x^2), in (x - 3) / (x + 3), for x from 1 to 6. */
  private static final double[] ERFC = {
    0.17900115118138996,
    -0.32623356004303716,
    0.24560380171233195,
    -0.15011593650078744,
    0.07166583719774874,
    -0.024392499318273194,
    0.004269136347508256,
    0.0007077464443901538,
    -0.0005970623517093284,
    4.525472635483354e-05,
    6.406182073530546e-05,
    -1.284889451252353e-05,
    -8.008021319412685e-06,
    2.023603179641757e-06,
    1.2801900862962662e-06
  };

  /** Each constant is the sum of its parts. */
  private static final double[] LN_2 = {0.6931471805599453, 2.3190468138462996e-17};

  private static final double[] HALF_PI = {
    Math.PI / 2, 6.123233995736766e-17, -1.4973849048591698e-33
  };

  /** Adding it leaves a small number's nearest integer in the low bits. */
  private static final double ROUNDER = 0x1.8p52;

  private static final Constant FRACTION_BITS = Constant.of(52);
  private static final double MAX_EXPONENT = 700;
  private static final double MAX_ANGLE = 1e9;

  private final Builder out;

  /** Whether the arguments so far are those for which the results hold. */
  Value ordinary = Constant.TRUE;

  Elementary(Builder out) {
    this.out = out;
  }

  /** Some lose bits that only a float can spare. */
  static boolean has(Op op, Type type) {
    return switch (op) {
      case EXP, LOG, EXPM1, LOG1P, SIN, COS, TAN, SINH, COSH, TANH, ERF -> true;
      case ASIN, ACOS, ATAN, ATAN2, HYPOT, POW -> true;
      case LOG10 -> type == Type.F32;
      case REM -> type.isFloating();
      default -> false;
    };
  }

  /** A unary function ignores {@code y}. */
  Real apply(Op op, Type type, Real x, Real y) {
    Real size = x.apply(Op.ABS);
    Real one = x.number(1);
    return switch (op) {
      case EXP -> exp(x);
      case EXPM1 -> x.where(x.isZero(), expm1(x));
      case LOG -> log(x);
      case LOG10 -> log(x).times(1 / Math.log(10));
      case LOG1P -> {
        Real sum = x.plus(1);
        yield x.where(x.isZero(), log(sum).plus(x.minus(sum.plus(-1)).over(sum)));
      }
      case POW -> type == Type.F32 ? exp(log(x).times(y)) : power(x, y);
      case SIN -> sine(size, 0).flippedBy(x.bits());
      case COS -> sine(size, 1);
      case TAN -> sine(size, 0).over(sine(size, 1)).flippedBy(x.bits());
      case SINH -> {
        Real less = expm1(size);
        yield less.plus(less.over(less.plus(1))).times(0.5).flippedBy(x.bits());
      }
      case COSH -> exp(size).plus(one.over(exp(size))).times(0.5);
      case TANH -> {
        Real less = expm1(atMost(20, size).times(2));
        yield less.over(less.plus(2)).flippedBy(x.bits());
      }
      case ATAN -> angle(x, one);
      case ATAN2 -> angle(x, y);
      case ASIN -> angle(x, one.minus(x).times(one.plus(x)).apply(Op.SQRT));
      case ACOS -> angle(one.minus(x).times(one.plus(x)).apply(Op.SQRT), x);
      case REM -> remainder(size, y.apply(Op.ABS)).flippedBy(x.bits());
      case HYPOT -> {
        Real squares = x.fma(x, y.times(y));
        require(squares.isBelow(0x1p1000));
        require(either(squares.isAbove(0x1p-900), size.plus(y.apply(Op.ABS)).isZero()));
        yield squares.apply(Op.SQRT);
      }
      default -> erf(atMost(6, size)).flippedBy(x.bits());
    };
  }

  /** The rounded quotient is at most one too large, and what is left is exact either way. */
  private Real remainder(Real x, Real y) {
    Real quotient = x.over(y).apply(Op.FLOOR);
    require(quotient.isBelow(0x1p52));
    require(y.isBelow(Double.POSITIVE_INFINITY));
    Real rest = quotient.apply(Op.NEG).fma(y, x);
    return rest.plus(y).where(rest.isBelow(0), rest);
  }

  private Real exp(Real x) {
    // A mask's minus infinity is common, and all below this gives zero.
    Value vanishes = x.isBelow(-746);
    require(either(x.apply(Op.ABS).isBelow(MAX_EXPONENT), vanishes));
    Value scaled = out.apply(Op.ADD, expm1OfRest(x).plus(1).bits(), exponentOf(x));
    return x.number(0).where(vanishes, x.ofBits(scaled));
  }

  private Real expm1(Real x) {
    require(x.apply(Op.ABS).isBelow(MAX_EXPONENT));
    Real power = x.ofBits(out.apply(Op.ADD, x.number(1).bits(), exponentOf(x)));
    return power.fma(expm1OfRest(x), power.plus(-1));
  }

  /** The nearest multiple of ln 2, in the place of a double's exponent. */
  private Value exponentOf(Real x) {
    return out.apply(Op.SHL, rounded(x, LN_2).bits(), FRACTION_BITS);
  }

  private static Real expm1OfRest(Real x) {
    Real rest = rest(x, LN_2);
    return rest.times(rest).fma(rest.polynomial(EXP), rest);
  }

  private static Real rounded(Real x, double[] unit) {
    return x.fma(1 / unit[0], x.number(ROUNDER));
  }

  private static Real rest(Real x, double[] unit) {
    Real multiple = rounded(x, unit).plus(-ROUNDER);
    for (double part : unit) x = multiple.fma(-part, x);
    return x;
  }

  /** A positive number as {@code 2^exponent (1 + f)}, with {@code f} near zero. */
  private record Parts(Real exponent, Real f) {}

  private Parts split(Real x) {
    require(x.isAbove(Double.MIN_NORMAL));
    require(x.isBelow(Double.POSITIVE_INFINITY));
    // From the root of a half on, with an exponent that is not negative.
    Value raise = out.apply(Op.SUB, x.number(1).bits(), x.number(Math.sqrt(0.5)).bits());
    Value biased = out.apply(Op.USHR, out.apply(Op.ADD, x.bits(), raise), FRACTION_BITS);
    Value whole = out.apply(Op.SUB, out.apply(Op.SHL, biased, FRACTION_BITS), x.number(1).bits());
    Real f = x.ofBits(out.apply(Op.SUB, x.bits(), whole)).plus(-1);
    Real exponent =
        x.ofBits(out.apply(Op.OR, biased, x.number(0x1p52).bits()))
            .plus(-0x1p52 - Double.MAX_EXPONENT);
    return new Parts(exponent, f);
  }

  /** The logarithm has a second double, as the power multiplies its error. */
  private Real power(Real x, Real y) {
    // The JVM is exact where the result can be, as for 10^2 and 9^0.5.
    Real quarters = y.times(4);
    require(out.apply(Op.NE, quarters.apply(Op.RINT).value(), quarters.value()));
    Parts parts = split(x);
    Real f = parts.f;
    Real sum = f.plus(2);
    Real inverse = x.number(1).over(sum);
    Real s = f.times(inverse);
    Real minus = s.apply(Op.NEG);
    Real restOfS = minus.fma(x.number(2).minus(sum).plus(f), minus.fma(sum, f)).times(inverse);
    Real square = s.times(s);
    Real tail = s.times(square).times(square.polynomial(LOG));
    require(tail.times(y).apply(Op.ABS).isBelow(0.125));
    Real whole = parts.exponent.times(LN_2[0]);
    Real rough = whole.plus(s.times(2));
    Real small =
        whole
            .minus(rough)
            .plus(s.times(2))
            .plus(parts.exponent.fma(LN_2[1], parts.exponent.fma(LN_2[0], whole.apply(Op.NEG))))
            .plus(square.fma(2, x.number(2)).fma(restOfS, tail));
    Real high = rough.plus(small);
    Real product = high.times(y);
    require(product.apply(Op.ABS).isBelow(MAX_EXPONENT));
    Real rest = rough.minus(high).plus(small).fma(y, high.fma(y, product.apply(Op.NEG)));
    Real result = exp(product);
    return result.fma(rest, result);
  }

  private Real log(Real x) {
    Parts parts = split(x);
    Real f = parts.f;
    Real exponent = parts.exponent;
    Real s = f.over(f.plus(2));
    Real square = s.times(s);
    Real half = f.times(f).times(0.5);
    Real small = s.fma(square.fma(square.polynomial(LOG), half), exponent.times(LN_2[1]));
    return exponent.fma(LN_2[0], f.minus(half.minus(small)));
  }

  /** The sine of so many right angles more. */
  private Real sine(Real size, int turns) {
    require(size.isBelow(MAX_ANGLE));
    Real rest = rest(size, HALF_PI);
    Real square = rest.times(rest);
    Real sine = rest.times(square).fma(square.polynomial(SIN), rest);
    Real cosine = square.fma(square.polynomial(COS), size.number(1));
    Value quadrant = out.apply(Op.ADD, rounded(size, HALF_PI).bits(), Constant.of((long) turns));
    Value even = out.apply(Op.EQ, out.apply(Op.AND, quadrant, Constant.of(1L)), Constant.of(0L));
    return sine.where(even, cosine).flippedBy(out.apply(Op.SHL, quadrant, Constant.of(62)));
  }

  private Real angle(Real y, Real x) {
    Real up = y.apply(Op.ABS);
    Real across = x.apply(Op.ABS);
    Real sum = up.plus(across);
    require(sum.isAbove(0x1p-900));
    require(sum.isBelow(0x1p1000));
    Value steep = across.isBelow(up);
    Real less = across.where(steep, up);
    Real more = up.where(steep, across);
    Value diagonal = more.times(Math.sqrt(2) - 1).isBelow(less);
    Real t = less.minus(more).where(diagonal, less).over(sum.where(diagonal, more));
    Real square = t.times(t);
    Real rest = t.times(square).fma(square.polynomial(ATAN), t);
    // So many eighths of a turn, plus or minus the rest.
    Real eighths = y.number(1).where(diagonal, y.number(0));
    eighths = y.number(2).minus(eighths).where(steep, eighths);
    Value left = x.isBelow(0);
    eighths = y.number(4).minus(eighths).where(left, eighths);
    rest = rest.apply(Op.NEG).where(out.apply(Op.XOR, steep, left), rest);
    return eighths.fma(HALF_PI[0] / 2, eighths.fma(HALF_PI[1] / 2, rest)).flippedBy(y.bits());
  }

  private Real erf(Real size) {
    Real square = size.times(size);
    Real near = size.fma(square.polynomial(ERF), size);
    Real tail = size.plus(-3).over(size.plus(3)).polynomial(ERFC);
    Real far = exp(square.apply(Op.NEG)).apply(Op.NEG).fma(tail, size.number(1));
    return near.where(size.isBelow(1), far);
  }

  /** Keeps a NaN. */
  private static Real atMost(double limit, Real x) {
    return x.number(limit).where(x.isAbove(limit), x);
  }

  private Value either(Value a, Value b) {
    return out.apply(Op.OR, a, b);
  }

  void require(Value condition) {
    ordinary = out.apply(Op.AND, ordinary, condition);
  }
}
