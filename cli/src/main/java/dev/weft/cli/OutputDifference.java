package dev.weft.cli;

import com.google.gson.JsonObject;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The first line in which two runs' outputs differ. It is empty for an output that has ended. */
record OutputDifference(int line, Optional<String> left, Optional<String> right) {
  /** A program that says where it runs has no bug for that. */
  private static final Pattern SIMULATOR_NAME = Pattern.compile("sim:wave(32|64)");

  static Optional<OutputDifference> first(String left, String right) {
    List<String> leftLines = List.of(left.split("\n", -1));
    List<String> rightLines = List.of(right.split("\n", -1));
    for (int i = 0; i < Math.max(leftLines.size(), rightLines.size()); i++) {
      var lines = new OutputDifference(i + 1, lineAt(leftLines, i), lineAt(rightLines, i));
      if (!anonymous(lines.left).equals(anonymous(lines.right))) return Optional.of(lines);
    }
    return Optional.empty();
  }

  String text(String leftDevice, String rightDevice) {
    String ended = "(the output has ended)";
    return "The output differs at line %d:%n  %s: %s%n  %s: %s"
        .formatted(line, leftDevice, left.orElse(ended), rightDevice, right.orElse(ended));
  }

  JsonObject json(String leftDevice, String rightDevice) {
    return Json.object("line", line, leftDevice, left, rightDevice, right);
  }

  private static Optional<String> lineAt(List<String> lines, int index) {
    return index < lines.size() ? Optional.of(lines.get(index)) : Optional.empty();
  }

  private static Optional<String> anonymous(Optional<String> line) {
    return line.map(text -> SIMULATOR_NAME.matcher(text).replaceAll("sim:wave"));
  }
}
