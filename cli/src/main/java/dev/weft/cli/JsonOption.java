package dev.weft.cli;

import picocli.CommandLine.Option;

/** Mixed into the commands that have a result. {@link Output} acts on it. */
final class JsonOption {
  @Option(names = Output.JSON, description = "Print one JSON object.")
  boolean json;
}
