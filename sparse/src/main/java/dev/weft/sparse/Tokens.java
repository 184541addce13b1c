package dev.weft.sparse;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.internal.io.InputFiles;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A text file as lines of words and numbers, read in bounded memory and without a string a line.
 */
final class Tokens implements Closeable {
  static final int MAX_LINE = 1 << 16;

  private static final int MAX_QUOTED = 40;
  private static final char BYTE_ORDER_MARK = 0xFEFF;

  private final Path file;
  private final Reader reader;
  private final char[] buffer = new char[2 * MAX_LINE];
  private int filled;
  private int nextLineStart;
  private int lineEnd;
  private int tokenStart;
  private int position;
  private long line;
  private boolean afterCarriageReturn;

  private Tokens(Path file, InputStream bytes) {
    this.file = file;
    reader = new InputStreamReader(bytes, UTF_8);
  }

  static Tokens open(Path file) throws IOException {
    InputStream bytes = Files.newInputStream(file);
    try {
      return new Tokens(file, InputFiles.inflated(bytes));
    } catch (IOException e) {
      bytes.close();
      throw unreadable(file, 1, e);
    }
  }

  /** Moves to the next line that is not blank, if there is one. */
  boolean nextLine() throws IOException {
    while (advance()) {
      if (line == 1 && position < lineEnd && buffer[position] == BYTE_ORDER_MARK) position++;
      if (hasToken()) return true;
    }
    return false;
  }

  /** Moves to the next line that is neither blank nor a comment, if there is one. */
  boolean nextDataLine() throws IOException {
    while (nextLine()) {
      if (buffer[position] != '%') return true;
    }
    return false;
  }

  /** Checks that at most a comment is left on the line. */
  void endLine() throws MatrixMarketException {
    if (!hasToken() || buffer[position] == '%') return;
    take("");
    throw unexpected("the end of the line");
  }

  String word(String expected) throws MatrixMarketException {
    take(expected);
    return token();
  }

  /** A whole number that is not negative. */
  long count(String expected) throws MatrixMarketException {
    take(expected);
    long count = 0;
    for (int i = tokenStart; i < position; i++) {
      int digit = buffer[i] - '0';
      if (digit < 0 || digit > 9) throw unexpected(expected);
      if (count >= Long.MAX_VALUE / 10) throw error(quoted() + " is too large for " + expected);
      count = 10 * count + digit;
    }
    return count;
  }

  double number(String expected) throws MatrixMarketException {
    take(expected);
    try {
      return Decimals.parse(buffer, tokenStart, position);
    } catch (NumberFormatException e) {
      throw unexpected(expected);
    } catch (ArithmeticException e) {
      throw error(quoted() + " is too large for a double");
    }
  }

  /** An error about the token that was taken last. */
  MatrixMarketException unexpected(String expected) {
    return error("Expected " + expected + ", but found " + quoted());
  }

  MatrixMarketException error(String cause) {
    return new MatrixMarketException(file, Math.max(line, 1), cause);
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }

  private boolean hasToken() {
    while (position < lineEnd && isSpace(buffer[position])) position++;
    return position < lineEnd;
  }

  private void take(String expected) throws MatrixMarketException {
    if (!hasToken()) throw error("The line ends before " + expected);
    tokenStart = position;
    while (position < lineEnd && !isSpace(buffer[position])) position++;
  }

  private String token() {
    return new String(buffer, tokenStart, position - tokenStart);
  }

  private String quoted() {
    String token = token();
    if (token.length() > MAX_QUOTED) token = token.substring(0, MAX_QUOTED) + "...";
    return "'" + token.replaceAll("[^ -~]", "?") + "'";
  }

  /** Moves to the next line. Lines end in LF, CR LF or CR. */
  private boolean advance() throws IOException {
    if (!isBuffered(0)) return false;
    if (afterCarriageReturn && buffer[nextLineStart] == '\n') nextLineStart++;
    if (!isBuffered(0)) return false;
    int length = 0;
    while (isBuffered(length) && !isLineBreak(buffer[nextLineStart + length])) {
      if (++length > MAX_LINE)
        throw new MatrixMarketException(
            file, line + 1, "The line is longer than " + MAX_LINE + " characters");
    }
    line++;
    position = nextLineStart;
    lineEnd = position + length;
    afterCarriageReturn = lineEnd < filled && buffer[lineEnd] == '\r';
    nextLineStart = Math.min(lineEnd + 1, filled);
    return true;
  }

  /** Whether the file has a character this far into the next line. */
  private boolean isBuffered(int offset) throws MatrixMarketException {
    return nextLineStart + offset < filled || refill();
  }

  private boolean refill() throws MatrixMarketException {
    filled -= nextLineStart;
    System.arraycopy(buffer, nextLineStart, buffer, 0, filled);
    nextLineStart = 0;
    try {
      int count = reader.read(buffer, filled, buffer.length - filled);
      filled += Math.max(count, 0);
      return count > 0;
    } catch (IOException e) {
      throw unreadable(file, line + 1, e);
    }
  }

  private static MatrixMarketException unreadable(Path file, long line, IOException cause) {
    String reason =
        cause instanceof EOFException
            ? "The gzip data is truncated"
            : "Cannot read the file: " + cause.getMessage();
    MatrixMarketException error = new MatrixMarketException(file, line, reason);
    error.initCause(cause);
    return error;
  }

  private static boolean isSpace(char c) {
    return c == ' ' || c == '\t';
  }

  private static boolean isLineBreak(char c) {
    return c == '\n' || c == '\r';
  }
}
