package dev.weft.sparse;

import java.io.IOException;
import java.nio.file.Path;

/** A file that cannot be read as a matrix. The message is one line: {@code file:line: cause}. */
public final class MatrixMarketException extends IOException {
  private static final long serialVersionUID = 1;

  private final long line;

  MatrixMarketException(Path file, long line, String cause) {
    super(file + ":" + line + ": " + cause);
    this.line = line;
  }

  /** The line at which reading stopped, counted from 1. */
  public long line() {
    return line;
  }
}
