package dev.weft.optim.opf.internal.matpower;

import dev.weft.internal.text.BadFileException;
import dev.weft.internal.text.Decimals;
import dev.weft.internal.text.TextScanner;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * MATLAB text as numbers, names with their fields, quoted text and symbols, without comments and
 * continuations. A line's end is the token {@link #LINE_END}, and quoted text keeps a first quote,
 * so that it cannot pass for code.
 */
final class Tokens {
  static final String LINE_END = "\n";
  static final String FILE_END = "";

  /** The limit of the file, and so of a line too, since a whole case may stand on one. */
  static final int MAX_BYTES = 256 << 20;

  private static final int MAX_WORD = 1024;

  /** No operator is ++ or --, and so they are refused: MATLAB and Octave read them differently. */
  private static final List<String> PAIRS =
      List.of("==", "~=", "!=", "<=", ">=", "&&", "||", ".*", "./", ".^", ".'", "++", "--");

  private static final char BYTE_ORDER_MARK = 0xFEFF;

  private final TextScanner text;
  private final double[] plainRow = new double[64];
  private String line = "";
  private int column;
  private String token = LINE_END;
  private boolean followsSpace;

  Tokens(TextScanner text) {
    this.text = text;
  }

  String token() {
    return token;
  }

  boolean isAt(String word) {
    return token.equals(word);
  }

  /** Whether the token starts as a number does. Its rest may be malformed. */
  boolean isNumber() {
    return startsNumber(token, 0);
  }

  boolean isName() {
    return isLetter(charAt(token, 0));
  }

  boolean isText() {
    return charAt(token, 0) == '"';
  }

  boolean followsSpace() {
    return followsSpace;
  }

  boolean precedesSpace() {
    return isSpace(charAt(line, column));
  }

  int line() {
    return (int) text.line();
  }

  boolean endsStatement() {
    return isAt(";") || isAt(",") || isAt(LINE_END) || isAt(FILE_END);
  }

  /** Moves on if the token is this one. */
  boolean take(String word) throws BadFileException {
    if (!isAt(word)) return false;
    next();
    return true;
  }

  void expect(String word) throws BadFileException {
    if (!take(word)) throw unexpected(TextScanner.quote(word));
  }

  void next() throws BadFileException {
    if (isAt(FILE_END)) return;
    token = !isAt(LINE_END) || nextLineOfCode() ? read() : FILE_END;
    while (isAt("...")) {
      token = nextLineOfCode() ? read() : FILE_END;
      followsSpace = true;
    }
  }

  /**
   * Takes the numbers up to a row's end at once, if it has nothing else. Nearly all of a large case
   * is such rows. Otherwise it takes nothing, and gives null.
   */
  double @Nullable [] takePlainRow() throws BadFileException {
    if (!isNumber() && !isAt("-")) return null;
    int resume = column;
    column -= token.length();
    for (int count = 0; count < plainRow.length; ) {
      int start = column;
      if (charAt(line, column) == '-') column++;
      if (!startsNumber(line, column)) break;
      while (continuesNumber()) column++;
      int end = column;
      if (end - start > MAX_WORD) break;
      plainRow[count] = Decimals.parseOrNaN(line.substring(start, end));
      if (Double.isNaN(plainRow[count++])) break;
      while (precedesSpace()) column++;
      if (charAt(line, column) == ',') column++;
      while (precedesSpace()) column++;
      if (isAtLineEnd() || line.charAt(column) == ';') {
        next();
        return Arrays.copyOf(plainRow, count);
      }
      if (column == end) break;
    }
    column = resume;
    return null;
  }

  BadFileException unexpected(String expected) {
    String found =
        switch (token) {
          case FILE_END -> "the end of the file";
          case LINE_END -> "the end of the line";
          default -> isText() ? "quoted text" : TextScanner.quote(token);
        };
    return text.error("Expected " + expected + ", but found " + found);
  }

  private String read() throws BadFileException {
    int previousEnd = column;
    while (precedesSpace()) column++;
    followsSpace = column > previousEnd;
    if (isAtLineEnd()) return text.atEnd() ? FILE_END : LINE_END;
    int start = column++;
    char first = line.charAt(start);
    if (first == '"' || (first == '\'' && !isTranspose(start))) return readText(first);
    if (startsNumber(line, start)) {
      while (continuesNumber()) column++;
    } else if (isLetter(first)) {
      while (isInName(charAt(line, column)) || startsField()) column++;
    } else if (line.startsWith("...", start)) {
      column += 2;
    } else if ("=&|*/^'+-".indexOf(charAt(line, column)) >= 0
        && PAIRS.contains(line.substring(start, column + 1))) {
      column++;
    }
    if (column - start > MAX_WORD)
      throw text.error("A word is longer than " + MAX_WORD + " characters");
    return line.substring(start, column);
  }

  /** Letters and further points belong to it, so that 9O and 1.2.3 are each one bad number. */
  private boolean continuesNumber() {
    char c = charAt(line, column);
    return isDigit(c)
        || switch (c) {
          case '.' ->
              "*/^'".indexOf(charAt(line, column + 1)) < 0 && !line.startsWith("...", column);
          case '+', '-' -> "eEdD".indexOf(line.charAt(column - 1)) >= 0;
          default -> isInName(c);
        };
  }

  private boolean startsField() {
    return charAt(line, column) == '.' && isLetter(charAt(line, column + 1));
  }

  /** A quote that touches a value is the transpose. */
  private boolean isTranspose(int quote) {
    char before = quote == 0 ? ' ' : line.charAt(quote - 1);
    return isInName(before) || ".)]}'".indexOf(before) >= 0;
  }

  private String readText(char quote) throws BadFileException {
    int start = column;
    // Two quotes in a row stand for one.
    for (int end; (end = line.indexOf(quote, column)) >= 0; column++) {
      column = end + 1;
      if (column == line.length() || line.charAt(column) != quote)
        return '"' + line.substring(start, end);
    }
    throw text.error("The line ends inside quoted text");
  }

  /** A block comment counts as one line with a comment. */
  private boolean nextLineOfCode() throws BadFileException {
    if (!nextLine()) return false;
    long first = text.line();
    for (int depth = Math.max(blockMark(), 0); depth > 0; depth += blockMark()) {
      if (!nextLine()) throw text.errorAt(first, "The file ends inside this block comment");
    }
    return true;
  }

  private boolean nextLine() throws BadFileException {
    if (!text.nextLine()) return false;
    if (text.bytesRead() > MAX_BYTES) throw text.errorAt(0, "It is longer than 256 MiB");
    line = text.restOfLine();
    column = 0;
    return true;
  }

  /** 1 if the line only opens a block comment, -1 if it closes one, and otherwise 0. */
  private int blockMark() {
    return switch (line.strip()) {
      case "%{", "#{" -> 1;
      case "%}", "#}" -> -1;
      default -> 0;
    };
  }

  private boolean isAtLineEnd() {
    return column == line.length() || line.charAt(column) == '%' || line.charAt(column) == '#';
  }

  private static boolean startsNumber(String text, int at) {
    return isDigit(charAt(text, charAt(text, at) == '.' ? at + 1 : at));
  }

  private static char charAt(String text, int at) {
    return at < text.length() ? text.charAt(at) : '\0';
  }

  private static boolean isSpace(char c) {
    if (c > ' ' && c <= '~') return false;
    return c == ' ' || c == '\t' || Character.isWhitespace(c) || c == BYTE_ORDER_MARK;
  }

  private static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }

  private static boolean isLetter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  }

  private static boolean isInName(char c) {
    return isDigit(c) || isLetter(c) || c == '_';
  }
}
