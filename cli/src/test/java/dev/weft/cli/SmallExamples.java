package dev.weft.cli;

import java.nio.file.Path;
import java.util.stream.Stream;

/** Arguments that make each example small enough for the simulators. */
final class SmallExamples {
  private SmallExamples() {}

  /** {@code words}, and then the arguments of an example, which may write into {@code folder}. */
  static Object[] command(Path folder, String example, Object... words) {
    return Stream.concat(Stream.of(words), arguments(folder, example)).toArray();
  }

  @SuppressWarnings("UnusedVariable")
  private static Stream<?> arguments(Path folder, String example) {
    return switch (example) {
      case "Gcn" -> Stream.of("--epochs", 2);
      case "GraphSage" -> Stream.of(1);
      case "Life" -> Stream.of(2);
      case "Nlp" -> Stream.of("hs71");
      default -> Stream.of(300);
    };
  }
}
