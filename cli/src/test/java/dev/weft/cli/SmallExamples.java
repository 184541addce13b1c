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

  private static Stream<?> arguments(Path folder, String example) {
    return switch (example) {
      case "Attention" -> Stream.of(40);
      case "Beam" -> Stream.of(1, folder);
      case "Cloth" -> Stream.of(6, 1, folder);
      case "Coins" -> Stream.of(2, folder);
      case "Decode" -> Stream.of("--prompt", 7, "--tokens", 2);
      case "Gcn" -> Stream.of("--epochs", 2);
      case "GraphSage" -> Stream.of(1);
      case "Life" -> Stream.of(2);
      case "MatrixVector" -> Stream.of(70);
      case "Nlp" -> Stream.of("hs71");
      case "Particles" -> Stream.of(2, 1, folder);
      case "Stitch" -> Stream.of(64, folder);
      case "TaylorGreen" -> Stream.of("--cells", 2, "--steps", 2, "--pixels", 4, "--out", folder);
      default -> Stream.of(300);
    };
  }
}
