package dev.weft.tensor.internal.elements;

import dev.weft.Derivative;

/** Real functions that {@link Math} lacks, for kernels. */
public final class RealMath {
  public static final double LN_2 = 0.6931471805599453;
  public static final double LN_10 = 2.302585092994046;
  private static final double SQRT_PI = 1.772453850905516;
  private static final double SQRT_TAU = 2.5066282746310002;
  private static final double LOG_SQRT_TAU = 0.9189385332046728;

  /** From here on, the square of a number hides a 1 that is added to it. */
  private static final double LARGE = 0x1p28;

  /** From here on, six terms of Stirling's series are exact in f64. */
  private static final double STIRLING_FROM = 15;

  private RealMath() {}

  @Derivative("sigmoidSlope")
  static double sigmoid(double x) {
    return 1 / (1 + Doubles.exp(-x));
  }

  @Derivative("singleSigmoidSlope")
  static float singleSigmoid(float x) {
    return 1 / (1 + (float) Math.exp(-x));
  }

  /**
   * For a result of 16 bits, in half the work of a float's. The polynomial has the least relative
   * error, a fiftieth of an f16's last place, up to where an f16 rounds to one.
   */
  @Derivative("halfErfSlope")
  static float halfErf(float x) {
    float near = Math.max(-2.625f, Math.min(x, 2.625f));
    float square = near * near;
    float sum = Math.fma(9.637581e-8f, square, -3.6551307e-6f);
    sum = Math.fma(sum, square, 6.27315e-5f);
    sum = Math.fma(sum, square, -6.567848e-4f);
    sum = Math.fma(sum, square, 4.7934214e-3f);
    sum = Math.fma(sum, square, -0.026312912f);
    sum = Math.fma(sum, square, 0.11246722f);
    sum = Math.fma(sum, square, -0.3760269f);
    return near * Math.fma(sum, square, 1.1283746f);
  }

  @Derivative("log2Slope")
  static double log2(double x) {
    double rounded = Doubles.log(x) / LN_2;
    long bits = Double.doubleToRawLongBits(x);
    boolean powerOfTwo = bits << 12 == 0 || Long.bitCount(bits) == 1;
    return powerOfTwo ? Math.rint(rounded) : rounded;
  }

  @Derivative("asinhSlope")
  static double asinh(double x) {
    double a = Math.abs(x);
    return Math.copySign(
        a > LARGE ? Doubles.log(a) + LN_2 : Doubles.log1p(a + a * a / (1 + Math.sqrt(1 + a * a))),
        x);
  }

  @Derivative("acoshSlope")
  static double acosh(double x) {
    if (x > LARGE) return Doubles.log(x) + LN_2;
    double above = x - 1;
    return above < 0 ? Double.NaN : Doubles.log1p(above + Math.sqrt(above * (x + 1)));
  }

  @Derivative("atanhSlope")
  static double atanh(double x) {
    double a = Math.abs(x);
    return a > 1 ? Double.NaN : Math.copySign(0.5 * Doubles.log1p(2 * a / (1 - a)), x);
  }

  /** For a result of up to 32 bits, which can spare what {@code 1 - erf} loses up to 4. */
  static double singleErfc(double x) {
    return x > 4 ? erfc(x) : 1 - Doubles.erf(x);
  }

  /** Past 1, where {@code 1 - erf} cancels, it is a continued fraction. */
  static double erfc(double x) {
    if (!(x > 1)) return 1 - Doubles.erf(x);
    if (x > 28) return 0;
    double square = x * x;
    double tail = 0;
    for (int k = 8 + (int) (110 / square); k > 0; k--)
      tail = k * (k - 0.5) / (square + 2 * k + 0.5 - tail);
    double decay = Doubles.exp(-square) * (1 - Math.fma(x, x, -square));
    return decay * (x / SQRT_PI / (square + 0.5 - tail));
  }

  @Derivative("gammaSlope")
  static double gamma(double x) {
    return anyGamma(x);
  }

  private static double anyGamma(double x) {
    if (x == 0) return 1 / x;
    boolean reflected = x < 0;
    double positive = positiveGamma(Math.abs(x));
    if (!reflected) return positive;
    return x == Math.rint(x) ? Double.NaN : -Math.PI / (x * sinPi(x)) / positive;
  }

  @Derivative("digamma")
  static double logGamma(double x) {
    if (Double.isInfinite(x) || (x <= 0 && x == Math.rint(x))) return Double.POSITIVE_INFINITY;
    double a = Math.abs(x);
    double positive =
        a < STIRLING_FROM
            ? Doubles.log(positiveGamma(a + 1) / Math.max(a, 1)) - Doubles.log(Math.min(a, 1))
            : (a - 0.5) * (Doubles.log(a) - 1) - 0.5 + LOG_SQRT_TAU + stirlingSeries(a);
    return x > 0 ? positive : Doubles.log(Math.PI / Math.abs(sinPi(x))) - Doubles.log(a) - positive;
  }

  /** The slope of {@link #logGamma}. */
  static double digamma(double x) {
    if (x <= 0 && x == Math.rint(x)) return Double.NaN;
    double sum = x < 0 ? -Math.PI / Doubles.apply(UnaryOp.TAN, Math.PI * (x - Math.rint(x))) : 0;
    double shifted = x < 0 ? 1 - x : x;
    for (; shifted < STIRLING_FROM; shifted++) sum -= 1 / shifted;
    double r = 1 / (shifted * shifted);
    double series = 1.0 / 12 - r * (1.0 / 120 - r * (1.0 / 252 - r * (1.0 / 240 - r / 132)));
    return sum + Doubles.log(shifted) - 0.5 / shifted - r * series;
  }

  private static double positiveGamma(double x) {
    if (!(x < 172)) return x + Double.POSITIVE_INFINITY;
    double product = 1;
    if (x == Math.rint(x) && x < 24) {
      for (int factor = 2; factor < x; factor++) product *= factor;
      return product;
    }
    double shifted = x;
    for (int steps = 1; shifted < STIRLING_FROM; steps++) {
      product *= shifted;
      shifted = x + steps;
    }
    // In two halves, since the whole power overflows before the result does.
    double half = Doubles.pow(shifted, 0.5 * shifted - 0.25);
    return SQRT_TAU
        * Doubles.exp(stirlingSeries(shifted))
        * half
        * Doubles.exp(-shifted)
        * half
        / product;
  }

  private static double stirlingSeries(double x) {
    double r = 1 / (x * x);
    double tail = 1.0 / 1680 - r * (1.0 / 1188 - r * (691.0 / 360360));
    return (1.0 / 12 - r * (1.0 / 360 - r * (1.0 / 1260 - r * tail))) / x;
  }

  private static double sinPi(double x) {
    double nearest = Math.rint(x);
    double sine = Doubles.sin(Math.PI * (x - nearest));
    return nearest % 2 == 0 ? sine : -sine;
  }

  /** The remainder with the sign of the divisor. */
  @Derivative({"floorModByDividend", "floorModByDivisor"})
  static double floorMod(double a, double b) {
    double rest = a % b;
    if (rest == 0) return Math.copySign(0, b);
    return (rest < 0) == (b < 0) ? rest : rest + b;
  }

  /** The quotient that goes with {@link #floorMod}, which the floor of a rounded one may not be. */
  static double floorDivide(double a, double b) {
    if (b == 0) return a / b;
    double rest = a % b;
    double quotient = Math.rint((a - rest) / b);
    if (rest != 0 && (rest < 0) != (b < 0)) quotient--;
    return quotient == 0 ? Math.copySign(0, a / b) : quotient;
  }

  // The slopes for forward mode, which would get wrong ones from the special cases above.

  static double sigmoidSlope(double x) {
    double small = Math.exp(-Math.abs(x));
    return small / ((1 + small) * (1 + small));
  }

  static float singleSigmoidSlope(float x) {
    return (float) sigmoidSlope(x);
  }

  static float halfErfSlope(float x) {
    return (float) (2 / SQRT_PI) * (float) Math.exp(-x * x);
  }

  static double log2Slope(double x) {
    return 1 / LN_2 / x;
  }

  static double asinhSlope(double x) {
    return 1 / Math.hypot(x, 1);
  }

  static double acoshSlope(double x) {
    return 1 / (Math.sqrt(x - 1) * Math.sqrt(x + 1));
  }

  static double atanhSlope(double x) {
    return 1 / ((1 - x) * (1 + x));
  }

  static double gammaSlope(double x) {
    return anyGamma(x) * digamma(x);
  }

  static double floorModByDividend(double a, double b) {
    return 1;
  }

  static double floorModByDivisor(double a, double b) {
    return -floorDivide(a, b);
  }
}
