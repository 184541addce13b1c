package dev.weft.optim.opf.internal.matpower;

import java.util.HashMap;
import java.util.Map;
import java.util.function.DoubleBinaryOperator;
import org.jspecify.annotations.Nullable;

/** One of MATLAB's operators between two matrices. A higher precedence binds more tightly. */
record Operator(String symbol, int precedence, DoubleBinaryOperator function) {
  static final int COMPARISON = 5;
  static final int RANGE = 6;
  static final int SUM = 7;
  static final int PRODUCT = 8;
  static final int POWER = 9;

  private static final Map<String, Operator> ALL = new HashMap<>();

  static {
    define(1, (a, b) -> number(truth(a) || truth(b)), "||");
    define(2, (a, b) -> number(truth(a) && truth(b)), "&&");
    define(3, (a, b) -> number(truth(a) || truth(b)), "|");
    define(4, (a, b) -> number(truth(a) && truth(b)), "&");
    define(COMPARISON, (a, b) -> number(a == b), "==");
    define(COMPARISON, (a, b) -> number(a != b), "~=", "!=");
    define(COMPARISON, (a, b) -> number(a < b), "<");
    define(COMPARISON, (a, b) -> number(a <= b), "<=");
    define(COMPARISON, (a, b) -> number(a > b), ">");
    define(COMPARISON, (a, b) -> number(a >= b), ">=");
    define(SUM, (a, b) -> a + b, "+");
    define(SUM, (a, b) -> a - b, "-");
    define(PRODUCT, (a, b) -> a * b, "*", ".*");
    define(PRODUCT, (a, b) -> a / b, "/", "./");
    define(POWER, (a, b) -> a == 1 ? 1 : Functions.real(Math.pow(a, b), a + b), "^", ".^");
  }

  static @Nullable Operator of(String symbol) {
    return ALL.get(symbol);
  }

  static double number(boolean truth) {
    return truth ? 1 : 0;
  }

  static boolean truth(double number) {
    if (Double.isNaN(number)) throw new Refusal("NaN is neither true nor false");
    return number != 0;
  }

  Matrix apply(Matrix left, Matrix right, Budget budget) {
    boolean elementwise =
        switch (symbol) {
          case "*" -> left.isScalar() || right.isScalar();
          case "/" -> right.isScalar();
          case "^", "&&", "||" -> left.isScalar() && right.isScalar();
          default -> true;
        };
    if (!elementwise)
      throw new Refusal(
          "%s %s %s is not evaluated. Only operations element by element are, such as .* and &"
              .formatted(left.shape(), symbol, right.shape()));
    return left.combine(right, function, budget).logical(precedence <= COMPARISON);
  }

  private static void define(int precedence, DoubleBinaryOperator function, String... symbols) {
    for (String symbol : symbols) ALL.put(symbol, new Operator(symbol, precedence, function));
  }
}
