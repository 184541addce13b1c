package dev.weft.optim.opf.internal.matpower;

import static dev.weft.optim.opf.internal.matpower.Tokens.FILE_END;

import dev.weft.internal.text.BadFileException;
import dev.weft.internal.text.TextScanner;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;

/** Runs the statements of a case file: assignments and if blocks. It refuses every other one. */
final class Script {
  private static final int MAX_STATEMENTS = 1 << 16;
  private static final int MAX_FIELDS = 8;
  private static final Pattern COSTS = Pattern.compile("(?i)\\w+\\.(gen|dcline)cost");
  private static final Set<String> BRANCH_ENDS = Set.of("elseif", "else", "end", "endif");
  private static final Set<String> FUNCTION_ENDS = Set.of("end", "endfunction", "return");
  private static final Set<String> OTHER_BLOCKS = Set.of("for", "parfor", "while", "switch", "try");
  private static final Set<String> BLOCK_ENDS =
      Set.of("end", "endif", "endfor", "endparfor", "endwhile", "endswitch", "end_try_catch");

  final Struct variables = new Struct();

  /** The variable that the function returns. */
  String output = "mpc";

  private final Budget budget = new Budget();
  private final Tokens tokens;
  private final Expressions expressions;
  private int statementCount;

  Script(TextScanner text) throws BadFileException {
    tokens = new Tokens(text);
    expressions = new Expressions(tokens, variables, budget);
    try {
      if (nextStatement() && tokens.take("function")) readSignature();
      while (nextStatement() && !isAt(FUNCTION_ENDS)) run(0);
      for (; nextStatement(); tokens.next()) {
        if (!isAt(FUNCTION_ENDS))
          throw new Refusal("This statement is after the end of the case's function");
      }
    } catch (Refusal refusal) {
      throw text.error(Objects.requireNonNull(refusal.getMessage()));
    }
  }

  private boolean isAt(Set<String> words) {
    return words.contains(tokens.token());
  }

  private boolean nextStatement() throws BadFileException {
    while (tokens.endsStatement() && !tokens.isAt(FILE_END)) tokens.next();
    return !tokens.isAt(FILE_END);
  }

  private void readSignature() throws BadFileException {
    boolean bracketed = tokens.take("[");
    output = takeName();
    if (bracketed && !tokens.take("]"))
      throw new Refusal("Only cases of version 2 can be read, which return one struct");
    tokens.expect("=");
    // MATLAB calls a function by its file's name, so this one may be anything.
    do tokens.next();
    while (!tokens.endsStatement() && !tokens.followsSpace() && !tokens.isAt("("));
    if (tokens.take("(")) {
      while (tokens.isName() || tokens.isAt(",")) tokens.next();
      tokens.expect(")");
    }
    endStatement();
  }

  private void countStatement() {
    if (++statementCount > MAX_STATEMENTS)
      throw new Refusal("There are more than " + MAX_STATEMENTS + " statements");
  }

  private void run(int depth) throws BadFileException {
    countStatement();
    if (tokens.isAt("if")) runIf(depth + 1);
    else if (tokens.take("[")) assignColumnNames();
    else if (tokens.take("define_constants"))
      ColumnNames.BY_FUNCTION.values().forEach(names -> ColumnNames.define(names, variables));
    else assign();
    endStatement();
  }

  private void endStatement() throws BadFileException {
    if (!tokens.endsStatement() && !isAt(BRANCH_ENDS))
      throw tokens.unexpected("the end of the statement");
  }

  private void runIf(int depth) throws BadFileException {
    Budget.checkNesting(depth);
    int firstLine = tokens.line();
    boolean taken = false;
    boolean isLast = false;
    while (!tokens.take("end") && !tokens.take("endif")) {
      if (tokens.isAt(FILE_END))
        throw new Refusal("The file ends inside the if block of line " + firstLine);
      if (isLast) throw tokens.unexpected("'end'");
      isLast = tokens.isAt("else");
      tokens.next();
      if (!taken && (isLast || holds(expressions.read().numbers()))) {
        taken = true;
        while (nextStatement() && !isAt(BRANCH_ENDS)) run(depth);
      } else {
        passBranch();
      }
    }
  }

  private boolean holds(Matrix condition) {
    budget.spend(condition.rows, condition.columns);
    return condition.size() > 0 && DoubleStream.of(condition.cells).allMatch(Operators::truth);
  }

  /** MATLAB does not run a branch that is not taken, so only its blocks and brackets matter. */
  private void passBranch() throws BadFileException {
    int blocks = 0;
    for (int brackets = 0; !tokens.isAt(FILE_END); tokens.next()) {
      switch (tokens.token()) {
        case "(", "[", "{" -> brackets++;
        case ")", "]", "}" -> brackets--;
        default -> {}
      }
      if (brackets < 0) throw tokens.unexpected("a statement");
      if (brackets > 0) continue;
      if (blocks == 0 && isAt(BRANCH_ENDS)) return;
      if (tokens.isAt("if") || isAt(OTHER_BLOCKS)) blocks++;
      else if (isAt(BLOCK_ENDS)) blocks--;
    }
  }

  /** As in {@code [PQ, PV, ~, NONE] = idx_bus}. */
  private void assignColumnNames() throws BadFileException {
    List<String> names = new ArrayList<>();
    while (!tokens.take("]")) {
      countStatement();
      names.add(tokens.take("~") ? "~" : takeName());
      tokens.take(",");
    }
    tokens.expect("=");
    String function = takeName();
    Map<String, Integer> constants = ColumnNames.BY_FUNCTION.get(function);
    if (constants == null) throw Functions.unknown(function);
    if (names.size() > constants.size())
      throw new Refusal(function + " has only " + constants.size() + " results");
    if (tokens.take("(")) tokens.expect(")");
    Iterator<Integer> numbers = constants.values().iterator();
    for (String name : names) variables.put(name, new Matrix(numbers.next()), tokens.line());
  }

  private void assign() throws BadFileException {
    int line = tokens.line();
    if (isAt(OTHER_BLOCKS) || isAt(FUNCTION_ENDS) || isAt(BRANCH_ENDS) || tokens.isAt("function"))
      throw tokens.unexpected("an assignment or an if block");
    String name = takeName();
    Value old = variables.get(name);
    // PowerModels leaves out the zeros that fill up rows of costs.
    expressions.ragged = COSTS.matcher(name).matches();
    if (old == null && !tokens.isAt("=") && !(tokens.isAt("(") && name.contains(".")))
      throw Functions.unknown(name);
    Value value;
    if (tokens.isAt("(")) {
      Matrix target = old == null ? new Matrix(0, 0, budget) : old.numbers();
      Subscripts subscripts = expressions.subscripts(target);
      tokens.expect("=");
      boolean bracketed = tokens.isAt("[");
      Matrix part = unshared(expressions.read()).numbers();
      value =
          bracketed && part.isBlank() ? subscripts.delete(target) : subscripts.assign(target, part);
    } else {
      tokens.expect("=");
      if (old instanceof Struct && tokens.take("toggle_dcline")) {
        passToggle(name);
        return;
      }
      value = unshared(expressions.read());
    }
    if (value instanceof Matrix matrix) matrix.held = true;
    variables.put(name, value, line);
  }

  private Value unshared(Value value) {
    return value instanceof Matrix matrix && matrix.held
        ? matrix.grown(matrix.rows, matrix.columns, budget)
        : value;
  }

  /** DC lines count anyway, so the call that switches them on changes nothing. */
  private void passToggle(String name) throws BadFileException {
    for (String word : List.of("(", name, ",")) tokens.expect(word);
    if (!tokens.token().equalsIgnoreCase("\"on"))
      throw new Refusal("DC lines can only be toggled 'on'. To leave them out, set dcline = []");
    tokens.next();
    tokens.expect(")");
  }

  private String takeName() throws BadFileException {
    String name = tokens.token();
    if (!tokens.isName()) throw tokens.unexpected("a name");
    if (name.chars().filter(c -> c == '.').count() > MAX_FIELDS)
      throw new Refusal("Structs are nested more than " + MAX_FIELDS + " deep");
    tokens.next();
    return name;
  }
}
