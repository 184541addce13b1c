package dev.weft.optim;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.ToIntFunction;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A function of some variables, read from text such as {@code 2 x1 sin(u[i + 1])^2 / 3}. */
record Formula(Function<IntFunction<HyperDual>, HyperDual> body, List<Integer> variables) {
  private static final Pattern TOKEN = Pattern.compile("[\\d.]+(E-?\\d+)?|[a-zA-Z]+\\d*|\\S");

  /** With its derivatives by two variables. */
  HyperDual at(double[] x, int first, int second) {
    return body.apply(k -> new HyperDual(x[k], k == first ? 1 : 0, k == second ? 1 : 0, 0));
  }

  static double value(List<Formula> terms, double... x) {
    double sum = 0;
    for (Formula term : terms) sum += term.at(x, -1, -1).value();
    return sum;
  }

  /** The terms of a sum, which are kept apart so that the Hessian is sparse. */
  static List<Formula> terms(String text, int i, ToIntFunction<String> variables) {
    Deque<String> tokens = new ArrayDeque<>();
    TOKEN.matcher(text + " )").results().map(MatchResult::group).forEach(tokens::add);
    List<Formula> terms = new Parser(tokens, i, variables).terms();
    if (!tokens.isEmpty()) throw new IllegalArgumentException(text);
    return terms;
  }

  private static Formula of(double constant) {
    return new Formula(_ -> new HyperDual(constant, 0, 0, 0), List.of());
  }

  private Formula map(Function<HyperDual, HyperDual> function) {
    return new Formula(body.andThen(function), variables);
  }

  private Formula with(Formula other, BinaryOperator<HyperDual> operator) {
    return new Formula(
        x -> operator.apply(body.apply(x), other.body.apply(x)),
        Stream.concat(variables.stream(), other.variables.stream()).distinct().toList());
  }

  private record Parser(Deque<String> tokens, int i, ToIntFunction<String> variables) {
    /** Up to a closing bracket. */
    List<Formula> terms() {
      List<Formula> terms = new ArrayList<>();
      while (!take(")") && !take("]")) {
        Formula product = take("-") ? of(-1) : of(1);
        take("+");
        while (!"+-)]".contains(tokens.element()))
          product =
              product.with(take("/") ? power().map(a -> a.power(-1)) : power(), HyperDual::times);
        terms.add(product);
      }
      return terms;
    }

    Formula power() {
      Formula base = atom();
      if (!take("^")) return base;
      double exponent = value(List.of(atom()));
      return base.map(a -> a.power(exponent));
    }

    Formula atom() {
      String token = tokens.remove();
      if (token.equals("("))
        return terms().stream().reduce((a, b) -> a.with(b, HyperDual::plus)).orElseThrow();
      if (token.matches("[\\d.].*|NaN")) return of(Double.parseDouble(token));
      if (token.matches("i|pi")) return of(token.equals("i") ? i : Math.PI);
      if (token.matches("sin|cos|exp|log|sqrt")) return atom().map(a -> a.apply(token));
      int k = variables.applyAsInt(take("[") ? token + Math.round(value(terms())) : token);
      return new Formula(x -> x.apply(k), List.of(k));
    }

    boolean take(String token) {
      return tokens.element().equals(token) && tokens.remove() != null;
    }
  }
}
