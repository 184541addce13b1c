package dev.weft.cli;

/** A subcommand, whose options picocli has set. */
interface Subcommand {
  /** Gives an {@link Exit} code, or throws what {@link Failures} turns into one. */
  int execute(Output output) throws Throwable;
}
