package dev.weft.optim.opf.internal.matpower;

import dev.weft.internal.text.BadFileException;
import dev.weft.internal.text.TextScanner;
import dev.weft.optim.opf.internal.matpower.Struct.Field;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The numeric tables of a MATPOWER file, as they are when its MATLAB program has run. */
public final class CaseFile {
  /** The fields with which MATPOWER, PowerModels and MatACDC extend the problem. */
  private static final Pattern EXTENSIONS =
      Pattern.compile(
          "A|l|u|N|Cw|H|fparm|z0|zl|zu|user_constraints|userfcn|reserves|if|softlims|buslink|\\w+3p"
              + "|storage|switch|load|shunt|(bus|conv|branch)dc|dc(bus|conv|branch)");

  private final TextScanner text;
  private final Struct struct;

  /** A row of a table, whose columns count from 1 as in MATPOWER's manual. */
  public final class Row {
    private final String name;
    private final Matrix table;
    private final int row;
    private final int lastChange;

    private Row(String name, Matrix table, int row, int lastChange) {
      this.name = name;
      this.table = table;
      this.row = row;
      this.lastChange = lastChange;
    }

    public int length() {
      return table.columns;
    }

    /** A number that may be infinite. */
    public double limit(int column) throws BadFileException {
      if (column > length())
        throw error("it has " + length() + " columns, but needs at least " + column);
      double value = table.get(row, column - 1);
      if (Double.isNaN(value)) throw error("column " + column + " is missing or NaN");
      return value;
    }

    public double number(int column) throws BadFileException {
      double value = limit(column);
      if (Double.isInfinite(value)) throw error("column " + column + " is infinite");
      return value;
    }

    public int whole(int column) throws BadFileException {
      double value = number(column);
      if (value != (int) value)
        throw error("column " + column + " is " + value + ", not a whole number");
      return (int) value;
    }

    public BadFileException error(String cause) {
      int line = table.line(row);
      if (line == 0)
        return text.errorAt(lastChange, "In row " + (row + 1) + " of " + name + ", " + cause);
      String change = lastChange > line ? " as it is after line " + lastChange : "";
      return text.errorAt(line, "In this row of " + name + change + ", " + cause);
    }
  }

  private CaseFile(TextScanner text) throws BadFileException {
    this.text = text;
    struct = result(new Script(text));
    Field version = field("version");
    if (version != null && !isTwo(version.value()))
      throw text.errorAt(version.line(), "Only cases of version 2 can be read");
    for (Map.Entry<String, Field> field : struct.fields.entrySet()) {
      boolean isEmpty = field.getValue().value() instanceof Matrix matrix && matrix.size() == 0;
      if (!isEmpty && EXTENSIONS.matcher(field.getKey()).matches())
        throw text.errorAt(
            field.getValue().line(),
            "The field "
                + TextScanner.quote(field.getKey())
                + " extends the problem in a way that the model does not have");
    }
  }

  public static CaseFile read(Path path) throws IOException {
    try (TextScanner text = TextScanner.open(path, Tokens.MAX_BYTES)) {
      return new CaseFile(text);
    }
  }

  public List<Row> optional(String name) throws BadFileException {
    Field field = field(name);
    if (field == null) return List.of();
    if (!(field.value() instanceof Matrix table))
      throw text.errorAt(field.line(), "mpc." + name + " is not a table of numbers");
    return IntStream.range(0, table.rows)
        .mapToObj(row -> new Row(name, table, row, field.line()))
        .toList();
  }

  public List<Row> required(String name) throws BadFileException {
    if (field(name) == null)
      throw fileError("There is no mpc." + name + ", which optimal power flow needs");
    return optional(name);
  }

  public BadFileException fileError(String cause) {
    return text.errorAt(0, cause);
  }

  /** What the function returns. Where nothing has that name, the only struct with buses. */
  private static Struct result(Script script) {
    if (script.variables.get(script.output) instanceof Struct output) return output;
    List<Struct> cases =
        script.variables.fields.values().stream()
            .flatMap(field -> field.value() instanceof Struct s ? Stream.of(s) : Stream.empty())
            .filter(struct -> struct.fields.keySet().stream().anyMatch("bus"::equalsIgnoreCase))
            .toList();
    return cases.size() == 1 ? cases.getFirst() : new Struct();
  }

  /** Capitals count only where two fields differ in nothing else. */
  private @Nullable Field field(String name) {
    if (struct.fields.containsKey(name)) return struct.fields.get(name);
    return struct.fields.keySet().stream()
        .filter(name::equalsIgnoreCase)
        .findFirst()
        .map(struct.fields::get)
        .orElse(null);
  }

  private static boolean isTwo(Value version) {
    return (version instanceof Value.Text quoted && quoted.text().equals("2"))
        || (version instanceof Matrix number && number.isScalar() && number.scalar() == 2);
  }
}
