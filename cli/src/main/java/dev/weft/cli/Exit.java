package dev.weft.cli;

/** The exit codes of every command. */
final class Exit {
  static final int DONE = 0;

  /** Not converged, or a check failed. */
  static final int FAILED = 1;

  static final int BAD_INPUT = 2;

  private Exit() {}
}
