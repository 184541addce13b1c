package dev.weft.gnn;

import dev.weft.internal.io.InputFiles;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** A text file of short lines with fields, as people and their tools save them. */
final class TextTable {
  private static final int MAX_LINE = 1 << 16;
  private static final int MAX_QUOTED = 40;
  private static final int BUFFER = 1 << 16;
  private static final java.util.regex.Pattern NUMBER =
      java.util.regex.Pattern.compile("[-+]?+(\\d++\\.?+\\d*+|\\.\\d++)([eE][-+]?+\\d++)?+");

  private final Path file;
  private final Rows rows;
  private long line;

  /** Takes the fields of each line that has any. */
  interface Rows {
    void accept(TextTable table, List<String> fields) throws IOException;
  }

  private TextTable(Path file, Rows rows) {
    this.file = file;
    this.rows = rows;
  }

  static void read(Path file, Rows rows) throws IOException {
    TextTable table = new TextTable(file, rows);
    try (InputStream bytes = Files.newInputStream(file);
        Reader text = InputFiles.text(bytes, StandardCharsets.UTF_8)) {
      table.readLines(text);
    } catch (EOFException _) {
      throw table.error("The gzip data is truncated");
    } catch (FileSystemException | BadLine e) {
      throw e;
    } catch (IOException e) {
      throw new IOException(file + ": Cannot read the file: " + e.getMessage(), e);
    }
  }

  private void readLines(Reader text) throws IOException {
    char[] buffer = new char[BUFFER];
    StringBuilder current = new StringBuilder();
    char previous = 0;
    line = 1;
    for (int count = text.read(buffer); count >= 0; count = text.read(buffer)) {
      for (int i = 0; i < count; previous = buffer[i++]) {
        char c = buffer[i];
        if (c == '\r' || (c == '\n' && previous != '\r')) {
          parse(current.toString());
          current.setLength(0);
          line++;
        } else if (c != '\n' && c != 0xFEFF && current.append(c).length() > MAX_LINE) {
          throw error("The line is longer than " + MAX_LINE + " characters");
        }
      }
    }
    parse(current.toString());
  }

  private void parse(String text) throws IOException {
    if (line == 1 && text.strip().toLowerCase(Locale.ROOT).startsWith("%%matrixmarket"))
      throw error("This is a Matrix Market file, not a plain list");
    List<String> fields = Fields.of(text);
    if (!fields.isEmpty()) rows.accept(this, fields);
  }

  static boolean isName(String field) {
    return !field.isEmpty() && !NUMBER.matcher(field).matches();
  }

  /** NumPy's savetxt writes whole numbers as 1.000e+00 unless it is told otherwise. */
  long integer(String field, String role) throws IOException {
    try {
      if (field.indexOf('.') < 0) return Long.parseLong(field);
      double value = NUMBER.matcher(field).matches() ? Double.parseDouble(field) : Double.NaN;
      if (value == Math.rint(value) && Math.abs(value) < 0x1p53) return (long) value;
    } catch (NumberFormatException _) {
      // It is reported below.
    }
    throw error(
        "Expected a whole number of up to 64 bits as " + role + ", but found " + quoted(field));
  }

  double number(String field, String role) throws IOException {
    double value = NUMBER.matcher(field).matches() ? Double.parseDouble(field) : Double.NaN;
    if (Double.isFinite(value)) return value;
    throw error("Expected a finite number as " + role + ", but found " + quoted(field));
  }

  static String quoted(String field) {
    String shown = field.length() > MAX_QUOTED ? field.substring(0, MAX_QUOTED) + "..." : field;
    return "'" + shown.replaceAll("\\p{C}", "?") + "'";
  }

  IOException error(String cause) {
    return new BadLine(file + ":" + Math.max(line, 1) + ": " + cause);
  }

  private static final class BadLine extends IOException {
    private static final long serialVersionUID = 1;

    BadLine(String message) {
      super(message);
    }
  }
}
