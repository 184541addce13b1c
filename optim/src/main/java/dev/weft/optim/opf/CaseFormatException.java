package dev.weft.optim.opf;

import java.io.IOException;
import java.nio.file.Path;

/** A MATPOWER file that is malformed or unsupported. The message names the file and the line. */
public final class CaseFormatException extends IOException {
  private static final long serialVersionUID = 1;

  /** A line of zero means the file as a whole. */
  CaseFormatException(Path file, int line, String cause) {
    super(file + (line > 0 ? ":" + line : "") + ": " + cause);
  }
}
