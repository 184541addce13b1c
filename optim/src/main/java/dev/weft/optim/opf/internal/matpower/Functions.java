package dev.weft.optim.opf.internal.matpower;

import dev.weft.internal.text.TextScanner;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/** The functions and constants of MATLAB that a case may use. */
final class Functions {
  private static final Map<String, DoubleUnaryOperator> ELEMENTWISE =
      Map.of(
          "abs", Math::abs,
          "sqrt", Math::sqrt,
          "exp", Math::exp,
          "log", Math::log,
          "sin", Math::sin,
          "cos", Math::cos,
          "tan", Math::tan,
          "asin", Math::asin,
          "acos", Math::acos,
          "atan", Math::atan);

  private static final Set<String> OTHERS =
      Set.of("isinf", "isnan", "isempty", "find", "zeros", "ones", "size", "struct", "idx_dcline");

  private Functions() {}

  static boolean exists(String name) {
    return ELEMENTWISE.containsKey(name) || OTHERS.contains(name);
  }

  static Value call(String name, List<Matrix> arguments, Budget budget) {
    return switch (arguments.size()) {
      case 0 -> constant(name);
      case 1 -> call(name, arguments.getFirst(), budget);
      case 2 -> call(name, arguments.getFirst(), arguments.getLast(), budget);
      default -> throw unknown(name);
    };
  }

  /** The places, from 1, of what is not zero. */
  static Matrix find(Matrix x, Budget budget) {
    budget.spend(x.rows, x.columns);
    int[] places = IntStream.range(0, x.size()).filter(i -> x.cells[i] != 0).toArray();
    Matrix result;
    if (x.isScalar() || x.isBlank()) result = new Matrix(places.length, places.length, budget);
    else if (x.rows == 1) result = new Matrix(1, places.length, budget);
    else result = new Matrix(places.length, 1, budget);
    Arrays.setAll(result.cells, i -> places[i] + 1);
    return result;
  }

  /** Only of whole numbers, where no rounding decides whether the last one is reached. */
  static Matrix range(double first, double step, double last, Budget budget) {
    if (first % 1 != 0 || step % 1 != 0 || last % 1 != 0)
      throw new Refusal("Only ranges of whole numbers are evaluated");
    double count = step == 0 ? 0 : Math.max(Math.floor((last - first) / step) + 1, 0);
    Matrix result = new Matrix(1, count, budget);
    Arrays.setAll(result.cells, i -> first + i * step);
    return result;
  }

  /** Where Java makes NaN of a number, MATLAB has a complex number. */
  static double real(double result, double argument) {
    if (Double.isNaN(result) && !Double.isNaN(argument))
      throw new Refusal("The result is not a real number");
    return result;
  }

  private static Value constant(String name) {
    return switch (name) {
      case "pi" -> new Matrix(Math.PI);
      case "true" -> new Matrix(1).logical(true);
      case "false" -> new Matrix(0).logical(true);
      case "struct" -> new Struct();
      case "idx_dcline" -> ColumnNames.ofDcLines();
      default ->
          switch (name.toLowerCase(Locale.ROOT)) {
            case "inf", "infinity" -> new Matrix(Double.POSITIVE_INFINITY);
            case "nan" -> new Matrix(Double.NaN);
            default -> throw unknown(name);
          };
    };
  }

  private static Matrix call(String name, Matrix x, Budget budget) {
    DoubleUnaryOperator function = ELEMENTWISE.get(name);
    if (function != null) return x.map(a -> real(function.applyAsDouble(a), a), budget);
    return switch (name) {
      case "isinf" -> x.map(a -> Operators.number(Double.isInfinite(a)), budget).logical(true);
      case "isnan" -> x.map(a -> Operators.number(Double.isNaN(a)), budget).logical(true);
      case "isempty" -> new Matrix(Operators.number(x.size() == 0)).logical(true);
      case "find" -> find(x, budget);
      default -> throw unknown(name);
    };
  }

  private static Matrix call(String name, Matrix x, Matrix y, Budget budget) {
    return switch (name) {
      case "zeros" -> new Matrix(count(x), count(y), budget);
      case "ones" -> new Matrix(count(x), count(y), budget).map(_ -> 1, budget);
      case "size" -> {
        if (y.scalar() != 1 && y.scalar() != 2) throw new Refusal("Expected the dimension 1 or 2");
        yield new Matrix(y.scalar() == 1 ? x.rows : x.columns);
      }
      default -> throw unknown(name);
    };
  }

  private static double count(Matrix x) {
    if (x.scalar() % 1 != 0) throw new Refusal("The size " + x.scalar() + " is not a whole number");
    return Math.max(x.scalar(), 0);
  }

  static Refusal unknown(String name) {
    return new Refusal(
        TextScanner.quote(name)
            + " is not a variable, or a call that is evaluated here."
            + " If MATPOWER runs the case, save it as plain tables with savecase");
  }
}
