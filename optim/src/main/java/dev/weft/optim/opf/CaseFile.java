package dev.weft.optim.opf;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.internal.io.InputFiles;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.CharBuffer;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipException;

/**
 * The numeric tables of a MATPOWER file. Such a file is a MATLAB program; this reads assignments of
 * literals, and refuses a statement that would compute or change a table.
 */
final class CaseFile {
  private static final int MAX_BYTES = 256 << 20;
  private static final Set<String> TABLES =
      Set.of("basemva", "bus", "gen", "gencost", "branch", "dcline");

  /**
   * Within one line: quoted text, which is dropped so that it cannot pass for code, or a comment.
   */
  private static final Pattern NOT_CODE = Pattern.compile("'[^']*+'|\"[^\"]*+\"|[%#].*");

  private static final Pattern FIELD =
      Pattern.compile("(?:^|;)\\s*+\\w++\\.(\\w++)\\s*+(=?)\\s*+(\\[?)");
  private static final Pattern TOKEN = Pattern.compile("\\.\\.\\.|[;\\]]|[^\\s,;\\]]++");
  private static final Pattern STATEMENT_END = Pattern.compile("\\s*+(;|$)");
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?(\\d++\\.?\\d*+|\\.\\d++)([eE][-+]?\\d++)?");

  private final Path path;
  private final Map<String, List<Row>> tables = new HashMap<>();
  private final Iterator<String> lines;

  /** The lines read so far, and what is left of the last. */
  private int line;

  /** A view, since a copy for each statement would take quadratic time on a long line. */
  private CharBuffer rest = CharBuffer.wrap("");

  /** A row of a table, whose columns count from 1 as in MATPOWER's manual. */
  final class Row {
    private final String table;
    private final int lineNumber = line;
    private final List<Double> cells;

    private Row(String table, List<Double> cells) {
      this.table = table;
      this.cells = List.copyOf(cells);
    }

    int length() {
      return cells.size();
    }

    /** A number that may be infinite. */
    double limit(int column) throws CaseFormatException {
      if (column > length())
        throw error("it has " + length() + " columns, but needs at least " + column);
      return cells.get(column - 1);
    }

    double number(int column) throws CaseFormatException {
      if (Double.isInfinite(limit(column))) throw error("column " + column + " is infinite");
      return limit(column);
    }

    int whole(int column) throws CaseFormatException {
      double value = number(column);
      if (value != (int) value)
        throw error("column " + column + " is " + value + ", not a whole number");
      return (int) value;
    }

    CaseFormatException error(String cause) {
      return new CaseFormatException(path, lineNumber, "In this row of " + table + ", " + cause);
    }
  }

  CaseFile(Path path) throws IOException {
    this.path = path;
    lines = text().lines().iterator();
    while (nextLine()) {
      for (Matcher field = FIELD.matcher(rest); field.find(); ) {
        String name = field.group(1).toLowerCase(Locale.ROOT);
        if (!TABLES.contains(name)) continue;
        if (field.group(2).isEmpty())
          throw error(
              "This statement computes with "
                  + name
                  + ". Save the case as plain tables, with savecase");
        skip(field.end());
        tables.put(name, readRows(name, !field.group(3).isEmpty()));
        field.reset(rest);
      }
    }
  }

  List<Row> optional(String name) {
    return tables.getOrDefault(name, List.of());
  }

  List<Row> required(String name) throws CaseFormatException {
    List<Row> rows = tables.get(name.toLowerCase(Locale.ROOT));
    if (rows == null)
      throw fileError("There is no mpc." + name + ", which a MATPOWER case of version 2 needs");
    return rows;
  }

  CaseFormatException fileError(String cause) {
    return new CaseFormatException(path, 0, cause);
  }

  private String text() throws IOException {
    try (InputStream raw = Files.newInputStream(path);
        InputStream in = InputFiles.inflated(raw)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) throw fileError("It is longer than 256 MiB");
      return new String(bytes, UTF_8).replace("\uFEFF", "");
    } catch (EOFException _) {
      throw fileError("The gzip data is truncated");
    } catch (ZipException e) {
      throw fileError("The gzip data is damaged: " + e.getMessage());
    } catch (FileSystemException | CaseFormatException e) {
      throw e;
    } catch (IOException e) {
      throw fileError("Cannot read the file: " + e.getMessage());
    }
  }

  private void skip(int characters) {
    rest = rest.subSequence(characters, rest.length());
  }

  private boolean nextLine() {
    for (int depth = 0; lines.hasNext(); ) {
      line++;
      String text = lines.next().strip();
      if (text.equals("%{")) {
        depth++;
      } else if (depth == 0) {
        rest =
            CharBuffer.wrap(
                NOT_CODE
                    .matcher(text)
                    .replaceAll(found -> "'\"".indexOf(found.group().charAt(0)) < 0 ? "" : "text"));
        return true;
      } else if (text.equals("%}")) {
        depth--;
      }
    }
    return false;
  }

  /** Reads up to the closing bracket, or without brackets to the end of the statement. */
  private List<Row> readRows(String name, boolean bracketed) throws CaseFormatException {
    List<Row> rows = new ArrayList<>();
    List<Double> cells = new ArrayList<>();
    Matcher token = TOKEN.matcher(rest);
    while (true) {
      boolean lineEnded = !token.find();
      String text = lineEnded ? ";" : token.group();
      if (text.equals(";") || text.equals("]")) {
        if (!cells.isEmpty()) rows.add(checked(new Row(name, cells), rows));
        cells.clear();
        if (!bracketed || text.equals("]")) {
          skip(lineEnded ? rest.length() : bracketed ? token.end() : token.start());
          if (!STATEMENT_END.matcher(rest).lookingAt())
            throw error("Expected the end of the statement after " + name);
          return rows;
        }
      } else if (!text.equals("...")) {
        cells.add(parse(text, name));
      }
      if (lineEnded || text.equals("...")) {
        if (!nextLine()) throw error("The file ends inside " + name);
        token.reset(rest);
      }
    }
  }

  /** Costs may differ in length. Elsewhere that means a lost or split number. */
  private static Row checked(Row row, List<Row> before) throws CaseFormatException {
    if (!before.isEmpty()
        && !row.table.equals("gencost")
        && row.length() != before.getFirst().length())
      throw row.error(
          "there are "
              + row.length()
              + " columns, but the first row has "
              + before.getFirst().length());
    return row;
  }

  private double parse(String text, String table) throws CaseFormatException {
    if (NUMBER.matcher(text).matches()) return Double.parseDouble(text);
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "inf", "+inf" -> Double.POSITIVE_INFINITY;
      case "-inf" -> Double.NEGATIVE_INFINITY;
      default ->
          throw error(
              "Expected a number in "
                  + table
                  + ", not '"
                  + text.substring(0, Math.min(text.length(), 40)).replaceAll("\\p{C}", "?")
                  + "'");
    };
  }

  private CaseFormatException error(String cause) {
    return new CaseFormatException(path, line, cause);
  }
}
