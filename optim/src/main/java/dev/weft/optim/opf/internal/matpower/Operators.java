package dev.weft.optim.opf.internal.matpower;

/** MATLAB's operators between two matrices. */
final class Operators {
  static final int RANGE = 6;
  private static final int COMPARISON = 5;

  private Operators() {}

  /** A higher one binds more tightly. It is 0 for any other token, and for powers. */
  static int precedence(String symbol) {
    return switch (symbol) {
      case "||" -> 1;
      case "&&" -> 2;
      case "|" -> 3;
      case "&" -> 4;
      case "==", "~=", "!=", "<", "<=", ">", ">=" -> COMPARISON;
      case ":" -> RANGE;
      case "+", "-" -> 7;
      case "*", ".*", "/", "./" -> 8;
      default -> 0;
    };
  }

  static double number(boolean truth) {
    return truth ? 1 : 0;
  }

  static boolean truth(double number) {
    if (Double.isNaN(number)) throw new Refusal("NaN is neither true nor false");
    return number != 0;
  }

  static Matrix apply(String symbol, Matrix left, Matrix right, Budget budget) {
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
    return left.combine(right, (a, b) -> apply(symbol, a, b), budget)
        .logical(precedence(symbol) > 0 && precedence(symbol) <= COMPARISON);
  }

  private static double apply(String symbol, double a, double b) {
    return switch (symbol) {
      case "||", "|" -> number(truth(a) || truth(b));
      case "&&", "&" -> number(truth(a) && truth(b));
      case "==" -> number(a == b);
      case "~=", "!=" -> number(a != b);
      case "<" -> number(a < b);
      case "<=" -> number(a <= b);
      case ">" -> number(a > b);
      case ">=" -> number(a >= b);
      case "+" -> a + b;
      case "-" -> a - b;
      case "*", ".*" -> a * b;
      case "/", "./" -> a / b;
      case "^", ".^" -> a == 1 ? 1 : Functions.real(Math.pow(a, b), a + b);
      default -> throw new IllegalArgumentException(symbol);
    };
  }
}
