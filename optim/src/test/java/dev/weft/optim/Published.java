package dev.weft.optim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Stream;

/** A problem from the literature, with the objectives of its known local minima. */
record Published(String name, List<Double> minima, double tolerance, String statement) {
  static List<Published> hockSchittkowski() {
    return parse(read("hock-schittkowski.txt"), 1e-6);
  }

  static List<Published> control(int steps) {
    return parse(read("control.txt").replace("N", Integer.toString(steps)), 1e-4);
  }

  static Published named(String name) {
    return hockSchittkowski().stream().filter(p -> p.name.equals(name)).findAny().orElseThrow();
  }

  Program program() {
    return new Program(statement);
  }

  Solution assertSolved(Program program, InteriorPointOptions options) {
    Solution solution = InteriorPoint.solve(program, options);
    String message = name + ": " + solution;
    assertEquals(SolutionStatus.OPTIMAL, solution.status(), message);
    assertTrue(solution.violation() <= 1e-6, message);
    assertTrue(
        minima.stream()
            .anyMatch(
                f -> Math.abs(solution.objective() - f) <= tolerance * Math.max(1, Math.abs(f))),
        message);
    return solution;
  }

  private static List<Published> parse(String text, double tolerance) {
    return Stream.of(text.replaceAll("#.*\n", "").split("\n(?=\\S)"))
        .map(
            entry -> {
              String[] halves = entry.split(":", 2);
              List<String> head = List.of(halves[0].split(" "));
              return new Published(
                  head.getFirst(),
                  head.stream().skip(1).map(Double::valueOf).toList(),
                  tolerance,
                  halves[1]);
            })
        .toList();
  }

  private static String read(String file) {
    try (InputStream in = Published.class.getResourceAsStream(file)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
