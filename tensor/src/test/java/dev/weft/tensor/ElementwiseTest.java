package dev.weft.tensor;

import static dev.weft.tensor.Host.refuses;
import static dev.weft.tensor.ScalarType.BF16;
import static dev.weft.tensor.ScalarType.BOOL;
import static dev.weft.tensor.ScalarType.COMPLEX128;
import static dev.weft.tensor.ScalarType.COMPLEX64;
import static dev.weft.tensor.ScalarType.F16;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static dev.weft.tensor.ScalarType.I16;
import static dev.weft.tensor.ScalarType.I32;
import static dev.weft.tensor.ScalarType.I64;
import static dev.weft.tensor.ScalarType.I8;
import static dev.weft.tensor.ScalarType.U16;
import static dev.weft.tensor.ScalarType.U32;
import static dev.weft.tensor.ScalarType.U64;
import static dev.weft.tensor.ScalarType.U8;
import static java.math.BigInteger.ONE;
import static java.math.BigInteger.ZERO;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.I8Array;
import dev.weft.KernelMath;
import dev.weft.testing.OnEveryDevice;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ElementwiseTest {
  private static final double NAN = Double.NaN;
  private static final double INF = Double.POSITIVE_INFINITY;
  private static final Host FLOATS =
      Host.vector(NAN, INF, -INF, 0, -0.0, 1, -1, 0.5, -0.75, 2.5, -1.5, 3, 8);
  private static final Device CPU = Device.of("cpu");

  private record Real(String name, UnaryOperator<Tensor> weft, DoubleUnaryOperator java) {}

  private record Pair(String name, BinaryOperator<Tensor> weft, DoubleBinaryOperator java) {}

  private record Whole(String name, BinaryOperator<Tensor> weft, BinaryOperator<BigInteger> java) {}

  private static final List<Real> REAL =
      List.of(
          new Real("negate", Tensor::negate, x -> -x),
          new Real("abs", Tensor::abs, Math::abs),
          new Real("sqrt", Tensor::sqrt, StrictMath::sqrt),
          new Real("exp", Tensor::exp, StrictMath::exp),
          new Real("log", Tensor::log, StrictMath::log),
          new Real("sign", Elementwise::sign, Math::signum),
          new Real("round", Elementwise::round, Math::rint),
          new Real("floor", Elementwise::floor, Math::floor),
          new Real("ceil", Elementwise::ceil, Math::ceil),
          new Real(
              "truncate", Elementwise::truncate, x -> Double.isFinite(x) ? (double) (long) x : x),
          new Real("isNaN", Elementwise::isNaN, x -> Double.isNaN(x) ? 1 : 0),
          new Real("isInfinite", Elementwise::isInfinite, x -> Math.abs(x) == INF ? 1 : 0),
          new Real("isFinite", Elementwise::isFinite, x -> Math.abs(x) < INF ? 1 : 0),
          new Real("real", Elementwise::real, x -> x),
          new Real("imaginary", Elementwise::imaginary, _ -> 0),
          new Real("angle", Elementwise::angle, x -> StrictMath.atan2(0, x)),
          new Real("rsqrt", Elementwise::rsqrt, x -> 1 / Math.sqrt(x)),
          new Real("cbrt", Elementwise::cbrt, StrictMath::cbrt),
          new Real("exp2", Elementwise::exp2, x -> StrictMath.pow(2, x)),
          new Real("expm1", Elementwise::expm1, StrictMath::expm1),
          new Real("log2", Elementwise::log2, x -> StrictMath.log10(x) / StrictMath.log10(2)),
          new Real("log10", Elementwise::log10, StrictMath::log10),
          new Real("log1p", Elementwise::log1p, StrictMath::log1p),
          new Real("sigmoid", Elementwise::sigmoid, x -> 0.5 + 0.5 * StrictMath.tanh(x / 2)),
          new Real("sin", Elementwise::sin, StrictMath::sin),
          new Real("cos", Elementwise::cos, StrictMath::cos),
          new Real("tan", Elementwise::tan, StrictMath::tan),
          new Real("asin", Elementwise::asin, StrictMath::asin),
          new Real("acos", Elementwise::acos, StrictMath::acos),
          new Real("atan", Elementwise::atan, StrictMath::atan),
          new Real("sinh", Elementwise::sinh, StrictMath::sinh),
          new Real("cosh", Elementwise::cosh, StrictMath::cosh),
          new Real("tanh", Elementwise::tanh, StrictMath::tanh),
          new Real(
              "asinh",
              Elementwise::asinh,
              x -> Math.signum(x) * Math.log(Math.abs(x) + Math.hypot(x, 1))),
          new Real(
              "acosh", Elementwise::acosh, x -> x < 1 ? NAN : Math.log(x + Math.sqrt(x * x - 1))),
          new Real("atanh", Elementwise::atanh, x -> 0.5 * Math.log((1 + x) / (1 - x))),
          new Real("clamp", x -> Elementwise.clamp(x, -1, 2), x -> Math.clamp(x, -1, 2)),
          new Real("replaceNaN", x -> Elementwise.replaceNaN(x, 7), x -> Double.isNaN(x) ? 7 : x));

  private static final List<Pair> PAIRS =
      List.of(
          new Pair("add", Tensor::add, (a, b) -> a + b),
          new Pair("subtract", Tensor::subtract, (a, b) -> a - b),
          new Pair("multiply", Tensor::multiply, (a, b) -> a * b),
          new Pair("divide", Tensor::divide, (a, b) -> a / b),
          new Pair("minimum", Tensor::minimum, Math::min),
          new Pair("maximum", Tensor::maximum, Math::max),
          new Pair("remainder", Elementwise::remainder, (a, b) -> a % b),
          new Pair("atan2", Elementwise::atan2, StrictMath::atan2),
          new Pair("hypot", Elementwise::hypot, StrictMath::hypot),
          new Pair("copySign", Elementwise::copySign, Math::copySign),
          new Pair("equalTo", Tensor::equalTo, (a, b) -> a == b ? 1 : 0),
          new Pair("notEqualTo", Tensor::notEqualTo, (a, b) -> a != b ? 1 : 0),
          new Pair("less", Tensor::less, (a, b) -> a < b ? 1 : 0),
          new Pair("lessOrEqual", Tensor::lessOrEqual, (a, b) -> a <= b ? 1 : 0),
          new Pair("greater", Tensor::greater, (a, b) -> a > b ? 1 : 0),
          new Pair("greaterOrEqual", Tensor::greaterOrEqual, (a, b) -> a >= b ? 1 : 0),
          new Pair("where", (a, b) -> Elementwise.where(a, b, a), (a, b) -> a != 0 ? b : a));

  @OnEveryDevice
  void whereTakesNumbers(Device device) {
    Tensor x = Host.vector(1, -2).on(device, ScalarType.F16);
    Tensor positive = x.greater(0);
    Host.vector(1, 0.5).assertIs(Elementwise.where(positive, x, 0.5));
    Host.vector(3, -2).assertIs(Elementwise.where(positive, 3, x));
    Host.vector(3, 0.5).assertIs(Elementwise.where(positive, 3, 0.5));
    assertEquals(ScalarType.F16, Elementwise.where(positive, x, 0.5).type());
    assertEquals(ScalarType.I64, Elementwise.where(positive, 3, 4).type());
    Host.refuses(() -> Elementwise.where(positive, x.cast(ScalarType.U8), 300), "300");
  }

  @OnEveryDevice
  void realFunctionsAgreeWithJava(Device device) {
    for (ScalarType type : List.of(F16, BF16, F32, F64)) {
      Tensor x = FLOATS.strided(device, type);
      long[] square = Host.shape(FLOATS.values.length, FLOATS.values.length);
      try (var expect = new Expectations()) {
        for (Real f : REAL) expect.near(f.name, FLOATS.map(f.java), f.weft.apply(x));
        for (Pair f : PAIRS) {
          Host expected =
              Host.of(square, p -> f.java.applyAsDouble(FLOATS.at(p[0]), FLOATS.at(p[1])));
          expect.near(f.name, expected, f.weft.apply(x.expandDims(1), x));
        }
      }
    }
  }

  @OnEveryDevice
  void theErrorFunctionOfEveryHalfIsNearlyTheNearest(Device device) {
    for (ScalarType type : List.of(ScalarType.F16, ScalarType.BF16)) {
      boolean f16 = type == ScalarType.F16;
      float[] all = new float[1 << 16];
      for (int bits = 0; bits < all.length; bits++)
        all[bits] = f16 ? Float.float16ToFloat((short) bits) : Float.intBitsToFloat(bits << 16);
      float[] found = Elementwise.erf(Tensor.of(device, all).cast(type)).toFloatArray();
      for (int i = 0; i < all.length; i++) {
        double exact = KernelMath.erf((double) all[i]);
        int exponent = Math.clamp(Math.getExponent(exact), f16 ? -14 : -126, 0);
        assertEquals(exact, found[i], Math.scalb(0.52, exponent - (f16 ? 10 : 7)));
      }
    }
  }

  /** The expected values are Python's. */
  @OnEveryDevice
  void functionsThatJavaLacksHaveTheirKnownValues(Device device) {
    for (ScalarType type : List.of(F32, F64)) {
      Tensor x = Host.vector(0.5, -2.5, 5, 20.25, -3, NAN).on(device, type);
      Tensor y = Host.vector(2, 2, -2, 0, -INF, 0).on(device, type);
      try (var expect = new Expectations()) {
        expect.near(
            "erf",
            Host.vector(
                0.5204998778130465,
                -0.999593047982555,
                0.9999999999984626,
                1.0,
                -0.9999779095030014,
                NAN),
            Elementwise.erf(x));
        Host erfc =
            Host.vector(
                0.4795001221869535,
                1.999593047982555,
                1.5374597944280351e-12,
                2.272956417880784e-180,
                1.9999779095030015,
                NAN);
        expect.add(Elementwise.erfc(x), r -> erfc.assertNear(r, "erfc"));
        expect.add(
            Elementwise.erfc(x),
            r -> assertEquals(1, r.toDoubleArray()[2] / erfc.at(2), 8 * Host.epsilon(type)));
        double tolerance = 64 * Host.epsilon(type);
        Host gamma =
            Host.vector(
                1.7724538509055159, -0.9453087204829417, 24.0, 2.560401333284765e+17, NAN, NAN);
        expect.add(Elementwise.gamma(x), r -> gamma.assertNear(r, tolerance, "gamma"));
        expect.add(
            Elementwise.factorial(x.subtract(1)), r -> gamma.assertNear(r, tolerance, "factorial"));
        Host logGamma =
            Host.vector(
                0.5723649429247004,
                -0.05624371649767457,
                3.178053830347945,
                40.084110597917345,
                INF,
                NAN);
        expect.add(Elementwise.logGamma(x), r -> logGamma.assertNear(r, tolerance, "logGamma"));
        expect.near("mod", Host.vector(0.5, 1.5, -1, NAN, -3, NAN), Elementwise.mod(x, y));
        expect.near(
            "floorDivide", Host.vector(0, -2, -3, INF, 0, NAN), Elementwise.floorDivide(x, y));
        expect.near("pow", Host.vector(0.25, 6.25, 0.04, 1, 0, 1), x.pow(y));
        expect.near("1^x", Host.vector(1, 1, 1, 1, 1, 1), x.scalar(1).pow(x));
        expect.near("root", Host.from(x).map(Math::sqrt), Elementwise.root(x, x.scalar(2)));
      }
    }
  }

  @OnEveryDevice
  void integersWrapLikeUnboundedOnesCutToSize(Device device) {
    for (ScalarType type : List.of(I8, U8, I16, U16, I32, U32, I64, U64)) {
      int bits = 8 * type.bytes();
      long top = 1L << (bits - 1);
      long[] words = {0, 1, 2, 7, bits, -1, -7, top, top - 1};
      List<BigInteger> values =
          LongStream.of(words).mapToObj(w -> cut(BigInteger.valueOf(w), type)).toList();
      Tensor x = Tensor.of(device, words).cast(type).eval();
      try (var expect = new Expectations()) {
        for (Whole f : wholeFunctions(BigInteger.valueOf(bits))) {
          long[] expected =
              values.stream()
                  .flatMap(a -> values.stream().map(b -> cut(f.java.apply(a, b), type)))
                  .mapToLong(BigInteger::longValue)
                  .toArray();
          expect.add(
              f.weft.apply(x.expandDims(1), x),
              r -> assertArrayEquals(expected, r.toLongArray(), f.name + " " + type));
        }
        double[] real = values.stream().mapToDouble(BigInteger::doubleValue).toArray();
        expect.exactly("divide", Host.vector(real).map(v -> v / 300), x.divide(300));
      }
    }
  }

  private static List<Whole> wholeFunctions(BigInteger bits) {
    ToLongFunction<BigInteger> count = b -> (b.signum() < 0 ? bits : b.min(bits)).longValue();
    BinaryOperator<BigInteger> floor =
        (a, b) ->
            b.signum() == 0
                ? ZERO
                : new BigDecimal(a).divide(new BigDecimal(b), 0, RoundingMode.FLOOR).toBigInteger();
    return List.of(
        new Whole("add", Tensor::add, BigInteger::add),
        new Whole("subtract", Tensor::subtract, BigInteger::subtract),
        new Whole("multiply", Tensor::multiply, BigInteger::multiply),
        new Whole("floorDivide", Elementwise::floorDivide, floor),
        new Whole(
            "mod",
            Elementwise::mod,
            (a, b) -> b.signum() == 0 ? ZERO : a.subtract(floor.apply(a, b).multiply(b))),
        new Whole(
            "remainder", Elementwise::remainder, (a, b) -> b.signum() == 0 ? ZERO : a.remainder(b)),
        new Whole("pow", (a, b) -> a.pow(b.and(7)), (a, b) -> a.pow(b.intValue() & 7)),
        new Whole("minimum", Tensor::minimum, BigInteger::min),
        new Whole("maximum", Tensor::maximum, BigInteger::max),
        new Whole("or", Tensor::or, BigInteger::or),
        new Whole("xor", (a, b) -> a.xor(b.not()), (a, b) -> a.xor(b.not())),
        new Whole("abs", (a, b) -> a.abs().and(b.negate()), (a, b) -> a.abs().and(b.negate())),
        new Whole(
            "sign",
            (a, b) -> Elementwise.sign(a).add(b),
            (a, b) -> BigInteger.valueOf(a.signum()).add(b)),
        new Whole(
            "shiftLeft", Elementwise::shiftLeft, (a, b) -> a.shiftLeft((int) count.applyAsLong(b))),
        new Whole(
            "shiftRight",
            Elementwise::shiftRight,
            (a, b) -> a.shiftRight((int) count.applyAsLong(b))),
        new Whole("less", Tensor::less, (a, b) -> a.compareTo(b) < 0 ? ONE : ZERO),
        new Whole(
            "greaterOrEqual", Tensor::greaterOrEqual, (a, b) -> a.compareTo(b) >= 0 ? ONE : ZERO));
  }

  private static BigInteger cut(BigInteger value, ScalarType type) {
    BigInteger range = ONE.shiftLeft(8 * type.bytes());
    BigInteger low = value.mod(range);
    return type.isUnsigned() || low.shiftLeft(1).compareTo(range) < 0 ? low : low.subtract(range);
  }

  /** The expected values are those of Python's cmath at 0.5 - 1.25i, and on the cut at -2 + 0i. */
  @OnEveryDevice
  void complexFunctionsHaveTheirKnownValues(Device device) {
    for (ScalarType type : List.of(COMPLEX64, COMPLEX128)) {
      Tensor z = Host.vector(0.5, -2).on(device, type, Host.vector(-1.25, 0));
      try (var expect = new Expectations()) {
        BiConsumer<Tensor, double[]> is =
            (result, parts) ->
                expect.add(
                    result,
                    r ->
                        assertArrayEquals(
                            parts,
                            Stream.of(r.toComplexArray())
                                .flatMapToDouble(c -> DoubleStream.of(c.re() + 0.0, c.im() + 0.0))
                                .toArray(),
                            64 * Host.epsilon(type)));
        is.accept(
            z.sqrt(),
            new double[] {0.9608046632337985, -0.6504964265019547, 0.0, 1.4142135623730951});
        is.accept(
            z.exp(),
            new double[] {0.5198786860084937, -1.5646111274988195, 0.1353352832366127, 0.0});
        is.accept(
            z.log(),
            new double[] {
              0.2973535538733464, -1.1902899496825317, 0.6931471805599453, 3.141592653589793
            });
        is.accept(z.abs(), new double[] {1.346291201783626, 0.0, 2.0, 0.0});
        is.accept(z.pow(z), new double[] {0.14882483968475904, -0.21569904878504625, 0.25, 0.0});
        is.accept(
            z.pow(-3), new double[] {-0.37262700397720283, -0.17056869900364918, -0.125, 0.0});
        is.accept(
            z.add(1).divide(z.negate()),
            new double[] {-1.2758620689655173, -0.6896551724137931, -0.5, 0.0});
        is.accept(z.multiply(Elementwise.conjugate(z)), new double[] {1.8125, 0.0, 4.0, 0.0});
        is.accept(
            Elementwise.complex(Elementwise.imaginary(z), Elementwise.real(z)),
            new double[] {-1.25, 0.5, 0.0, -2.0});
        is.accept(
            Elementwise.sin(z),
            new double[] {0.9053586344209573, -1.4058162504314684, -0.9092974268256817, 0.0});
        is.accept(
            Elementwise.cos(z),
            new double[] {1.6572478640539148, 0.7680009178735728, -0.4161468365471424, 0.0});
        is.accept(
            Elementwise.tan(z),
            new double[] {0.1261085664842344, -0.906724804319431, 2.185039863261519, 0.0});
        is.accept(
            Elementwise.asin(z),
            new double[] {
              0.30798137157211863, -1.0855765577207785, -1.5707963267948966, 1.3169578969248166
            });
        is.accept(
            Elementwise.acos(z),
            new double[] {
              1.262814955222778, 1.0855765577207785, 3.141592653589793, -1.3169578969248166
            });
        is.accept(
            Elementwise.atan(z),
            new double[] {1.1265564408348223, -0.708303336014054, -1.1071487177940904, 0.0});
        is.accept(
            Elementwise.sinh(z),
            new double[] {0.16431300276137265, -1.0700996973668526, -3.626860407847019, 0.0});
        is.accept(
            Elementwise.cosh(z),
            new double[] {0.355565683247121, -0.49451143013196674, 3.7621956910836314, 0.0});
        is.accept(
            Elementwise.tanh(z),
            new double[] {1.5839635482844239, -0.8066346988510739, -0.9640275800758169, 0.0});
        is.accept(
            Elementwise.asinh(z),
            new double[] {0.8988936293694824, -1.0611857724687428, -1.4436354751788103, 0.0});
        is.accept(
            Elementwise.acosh(z),
            new double[] {
              1.0855765577207785, -1.262814955222778, 1.3169578969248166, 3.141592653589793
            });
        is.accept(
            Elementwise.atanh(z),
            new double[] {
              0.1858945085467093, -0.9425141129396175, -0.5493061443340549, 1.5707963267948966
            });
        is.accept(
            Elementwise.log10(z),
            new double[] {
              0.12913900762151564, -0.5169363570120227, 0.30102999566398114, 1.3643763538418412
            });
        is.accept(
            Elementwise.angle(z), new double[] {-1.1902899496825317, 0.0, 3.141592653589793, 0.0});
        is.accept(
            Elementwise.sign(z), new double[] {0.3713906763541037, -0.9284766908852594, -1.0, 0.0});
        is.accept(
            Elementwise.expm1(z),
            new double[] {-0.48012131399150626, -1.5646111274988195, -0.8646647167633873, 0.0});
        is.accept(
            Elementwise.log1p(z),
            new double[] {0.669142570966765, -0.6947382761967031, 0.0, 3.141592653589793});
        is.accept(
            Elementwise.sigmoid(z),
            new double[] {0.6805661698086823, -0.32883527469514817, 0.11920292202211755, 0.0});
        is.accept(
            Elementwise.rsqrt(z),
            new double[] {0.7136677874451546, 0.4831766156089769, 0.0, -0.7071067811865475});
      }
    }
  }

  @OnEveryDevice
  void booleansAndMixedSignsFollowNumPy(Device device) {
    Tensor a = Tensor.of(I8Array.of(device, new byte[] {0, 0, 5, -1}), BOOL);
    Tensor b = Tensor.of(device, new boolean[] {false, true, false, true});
    Tensor huge = Tensors.full(device, U64, ONE.shiftLeft(63), 4);
    Tensor signed = Tensor.of(device, new long[] {Long.MAX_VALUE, Long.MIN_VALUE, -1, 0});
    try (var expect = new Expectations()) {
      expect.exactly("add", Host.vector(0, 1, 1, 1), a.add(b));
      expect.exactly("xor", Host.vector(0, 1, 1, 0), a.xor(b));
      expect.exactly("not", Host.vector(1, 1, 0, 0), a.not());
      expect.exactly("number", Host.vector(2, 2, 3, 3), a.add(2));
      expect.exactly("signs", Host.vector(1, 1, 1, 1), huge.greater(signed));
      expect.exactly("wide", Host.vector(1, 1, 1, 1), a.cast(U8).greater(-300));
    }
  }

  @OnEveryDevice
  void everyTypeCastsToEveryOther(Device device) {
    for (ScalarType from : Host.TYPES) {
      Host host = Host.digits(from, 7);
      Tensor x = host.on(device, from);
      try (var expect = new Expectations()) {
        for (ScalarType to : Host.TYPES)
          expect.exactly("from " + from, to == BOOL ? host.map(Math::signum) : host, x.cast(to));
      }
    }
    Tensor large = Tensor.of(device, new double[] {0x1p63 + 2048, 4e9});
    assertArrayEquals(new double[] {0x1p63 + 2048, 4e9}, large.cast(U64).cast(F64).toDoubleArray());
  }

  /** A row for each type, of what NumPy's result_type gives with each. It has no bf16. */
  @Test
  void typesPromoteAsInNumPy() {
    String table =
        """
        bool i8 u8 i16 u16 i32 u32 i64 u64 f16 f32 f64 c64 c128
        i8 i8 i16 i16 i32 i32 i64 i64 f64 f16 f32 f64 c64 c128
        u8 i16 u8 i16 u16 i32 u32 i64 u64 f16 f32 f64 c64 c128
        i16 i16 i16 i16 i32 i32 i64 i64 f64 f32 f32 f64 c64 c128
        u16 i32 u16 i32 u16 i32 u32 i64 u64 f32 f32 f64 c64 c128
        i32 i32 i32 i32 i32 i32 i64 i64 f64 f64 f64 f64 c128 c128
        u32 i64 u32 i64 u32 i64 u32 i64 u64 f64 f64 f64 c128 c128
        i64 i64 i64 i64 i64 i64 i64 i64 f64 f64 f64 f64 c128 c128
        u64 f64 u64 f64 u64 f64 u64 f64 u64 f64 f64 f64 c128 c128
        f16 f16 f16 f32 f32 f64 f64 f64 f64 f16 f32 f64 c64 c128
        f32 f32 f32 f32 f32 f64 f64 f64 f64 f32 f32 f64 c64 c128
        f64 f64 f64 f64 f64 f64 f64 f64 f64 f64 f64 f64 c128 c128
        c64 c64 c64 c64 c64 c128 c128 c128 c128 c64 c64 c128 c64 c128
        c128 c128 c128 c128 c128 c128 c128 c128 c128 c128 c128 c128 c128 c128
        """;
    List<ScalarType> types = Host.TYPES.stream().filter(type -> type != BF16).toList();
    Function<ScalarType, String> brief = type -> type.toString().replace("complex", "c");
    assertEquals(
        table.lines().toList(),
        types.stream()
            .map(a -> types.stream().map(a::promote).map(brief).collect(Collectors.joining(" ")))
            .toList());
    assertEquals(
        List.of(F32, BF16, F32, COMPLEX64),
        Stream.of(F16, U8, I16, COMPLEX64).map(BF16::promote).toList());

    Tensor bytes = Tensors.ones(CPU, U8, 2);
    assertEquals(
        List.of(U8, F64, F64, F16, F16, F32),
        Stream.of(
                bytes.add(1),
                bytes.add(1.0),
                bytes.divide(bytes),
                bytes.sqrt(),
                bytes.cast(F16).add(1.0),
                bytes.cast(COMPLEX64).abs())
            .map(Tensor::type)
            .toList());
  }

  @Test
  void mismatchesThrowAtTheCallAndNameBothSides() {
    Tensor x = Tensors.ones(CPU, F32, 2, 3);
    refuses(() -> x.add(Tensors.ones(CPU, I8, 2)), "f32[2, 3]", "i8[2]");
    refuses(() -> x.add(Tensors.ones(Device.of("jvm"), F32)), "cpu", "jvm");
    refuses(() -> x.and(x.cast(I8)), "integers", "f32[2, 3]", "i8[2, 3]");
    refuses(() -> x.cast(COMPLEX64).less(x), "real", "complex64[2, 3]");
    refuses(() -> x.cast(BOOL).negate(), "bool[2, 3]");
    refuses(() -> x.cast(U8).add(300), "300", "u8");
    refuses(() -> Tensor.of(CPU, new int[5], 2, 3), "i32[2, 3]", "5");
    refuses(() -> x.array(DType.F64), "f32[2, 3]", "f64");
    refuses(x::doubleValue, "one element");
    Host.throwsWith(
        ArithmeticException.class, () -> x.cast(I32).pow(-1).toIntArray(), "negative power");
  }
}
