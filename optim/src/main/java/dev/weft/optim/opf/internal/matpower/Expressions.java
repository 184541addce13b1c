package dev.weft.optim.opf.internal.matpower;

import dev.weft.internal.text.BadFileException;
import dev.weft.internal.text.Decimals;
import dev.weft.internal.text.TextScanner;
import java.util.ArrayList;
import java.util.List;

/** Evaluates MATLAB's expressions as it reads them, so a table is never held as a tree. */
final class Expressions {
  /** Until its row ends, even a single number takes the room of so many. */
  private static final int NUMBERS_PER_PART = 8;

  private final Tokens tokens;
  private final Struct variables;
  private final Budget budget;
  private int depth;

  /** Whether rows may differ in length. */
  boolean ragged;

  /** Whether the innermost bracket is square or curly. There a space can separate two values. */
  private boolean inList;

  /** What {@code end} stands for, which is -1 outside subscripts. */
  private int end = -1;

  private boolean endWasUsed;

  Expressions(Tokens tokens, Struct variables, Budget budget) {
    this.tokens = tokens;
    this.variables = variables;
    this.budget = budget;
  }

  Value read() throws BadFileException {
    return binary(0);
  }

  /** Reads from an opening parenthesis to the closing one. */
  Subscripts subscripts(Matrix of) throws BadFileException {
    int outerEnd = end;
    boolean outerUse = endWasUsed;
    endWasUsed = false;
    List<Matrix> list = new ArrayList<>();
    do {
      tokens.next();
      end = list.isEmpty() ? of.rows : of.columns;
      list.add(tokens.take(":") ? Subscripts.ALL : enclosed());
    } while (list.size() <= 2 && tokens.isAt(","));
    // Only now is it known that end was not meant for the rows.
    if (list.size() == 1 && endWasUsed && of.columns != 1)
      throw new Refusal(
          "Unless the matrix is one column, end needs two subscripts, as in (1, end)");
    Subscripts subscripts = new Subscripts(list, budget);
    tokens.expect(")");
    end = outerEnd;
    endWasUsed = outerUse;
    return subscripts;
  }

  /** With all operators that bind more tightly than {@code above}. */
  private Value binary(int above) throws BadFileException {
    Value left = unary(false);
    while (Operators.precedence(tokens.token()) > above && !startsNextElement()) {
      String symbol = tokens.token();
      tokens.next();
      Matrix right = binary(Operators.precedence(symbol)).numbers();
      left =
          symbol.equals(":")
              ? range(left.numbers().scalar(), right.scalar())
              : Operators.apply(symbol, left.numbers(), right, budget);
    }
    return left;
  }

  /** [1 -2] has two elements, but [1 - 2] and [1-2] have one. */
  private boolean startsNextElement() {
    return inList
        && tokens.followsSpace()
        && (tokens.isAt("-") || tokens.isAt("+"))
        && !tokens.precedesSpace();
  }

  private boolean isAtPower() {
    return tokens.isAt("^") || tokens.isAt(".^");
  }

  private Matrix range(double first, double second) throws BadFileException {
    return tokens.take(":")
        ? Functions.range(first, second, binary(Operators.RANGE).numbers().scalar(), budget)
        : Functions.range(first, 1, second, budget);
  }

  /** Signs bind less tightly than the powers after them, unless they stand in an exponent. */
  private Value unary(boolean inExponent) throws BadFileException {
    Budget.checkNesting(depth++);
    Value value;
    if (tokens.take("-")) value = unary(inExponent).numbers().map(a -> -a, budget);
    else if (tokens.take("+")) value = unary(inExponent).numbers().map(a -> a, budget);
    else if (tokens.take("~") || tokens.take("!"))
      value =
          unary(inExponent)
              .numbers()
              .map(a -> Operators.number(!Operators.truth(a)), budget)
              .logical(true);
    else value = inExponent ? operand() : powers();
    depth--;
    return value;
  }

  private Value powers() throws BadFileException {
    Value value = operand();
    while (true) {
      if (tokens.take("'") || tokens.take(".'")) {
        value = value instanceof Matrix matrix ? matrix.transposed(budget) : new Value.Opaque();
      } else if (isAtPower()) {
        String symbol = tokens.token();
        tokens.next();
        boolean signed = !tokens.isNumber() && !tokens.isName() && !tokens.isAt("(");
        value = Operators.apply(symbol, value.numbers(), unary(true).numbers(), budget);
        if (signed && isAtPower())
          throw new Refusal("MATLAB and Octave read a^-b^c differently, so it needs parentheses");
      } else {
        return value;
      }
    }
  }

  private Value operand() throws BadFileException {
    String token = tokens.token();
    if (tokens.isNumber()) return number();
    if (tokens.isText()) {
      tokens.next();
      return new Value.Text(token.substring(1));
    }
    if (end >= 0 && tokens.take("end")) {
      endWasUsed = true;
      return new Matrix(end);
    }
    if (tokens.isName()) return named(token);
    if (tokens.isAt("[")) return list("]");
    if (tokens.isAt("{")) return list("}");
    if (!tokens.take("(")) throw tokens.unexpected("a value");
    Matrix value = enclosed();
    tokens.expect(")");
    return value;
  }

  private Matrix number() throws BadFileException {
    double number = Decimals.parseOrNaN(tokens.token());
    if (Double.isNaN(number)) throw tokens.unexpected("a number");
    budget.countWritten(1);
    tokens.next();
    return new Matrix(number);
  }

  private Matrix enclosed() throws BadFileException {
    boolean outer = inList;
    inList = false;
    Matrix value = read().numbers();
    inList = outer;
    return value;
  }

  private Value named(String name) throws BadFileException {
    Value variable = variables.get(name);
    if (variable instanceof Struct)
      throw new Refusal(
          "Only the fields of the struct " + TextScanner.quote(name) + " can be used");
    tokens.next();
    boolean applied = tokens.isAt("(") && !(inList && tokens.followsSpace());
    if (variable != null)
      return applied ? subscripts(variable.numbers()).select(variable.numbers()) : variable;
    List<Matrix> arguments = new ArrayList<>();
    if (applied) {
      // The name is the cause, whatever may be wrong with the arguments.
      if (!Functions.exists(name)) throw Functions.unknown(name);
      tokens.next();
      if (!tokens.isAt(")")) {
        do arguments.add(enclosed());
        while (arguments.size() <= 2 && tokens.take(","));
      }
    }
    Value result = Functions.call(name, arguments, budget);
    if (applied) tokens.expect(")");
    return result;
  }

  /** Reads from an opening bracket to the closing one. */
  private Value list(String closing) throws BadFileException {
    int firstLine = tokens.line();
    boolean outer = inList;
    inList = true;
    do tokens.next();
    while (tokens.isAt(Tokens.LINE_END));
    boolean numeric = closing.equals("]") && !tokens.isText();
    Concatenation matrix = new Concatenation(budget, ragged);
    while (!tokens.take(closing)) {
      if (tokens.take(";") || tokens.take(Tokens.LINE_END)) continue;
      int line = tokens.line();
      double[] plain = numeric ? tokens.takePlainRow() : null;
      List<Matrix> parts = plain == null ? row(closing, numeric) : List.of();
      if (tokens.isAt(Tokens.FILE_END))
        throw new Refusal("The file ends inside the bracket that opens on line " + firstLine);
      if (plain == null) {
        matrix.addSideBySide(parts, line);
      } else {
        budget.countWritten(plain.length);
        matrix.addRow(plain, line);
      }
    }
    inList = outer;
    return numeric ? matrix.result() : new Value.Opaque();
  }

  /** The parts of a row that are not empty, or none unless it is numeric. */
  private List<Matrix> row(String closing, boolean numeric) throws BadFileException {
    List<Matrix> parts = new ArrayList<>();
    boolean separated = true;
    while (!tokens.isAt(closing) && (!tokens.endsStatement() || tokens.isAt(","))) {
      if (!separated) throw tokens.unexpected("a space, ',' or ';'");
      Value part = read();
      if (numeric && part.numbers().size() > 0) {
        budget.spend(1, NUMBERS_PER_PART);
        parts.add(part.numbers());
      }
      separated = tokens.take(",") || tokens.followsSpace();
    }
    return parts;
  }
}
