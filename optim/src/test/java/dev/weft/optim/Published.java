package dev.weft.optim;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Stream;

/** A problem from the literature, with the objectives of its known local minima. */
record Published(String name, List<Double> minima, String statement) {
  static List<Published> hockSchittkowski() {
    return parse(read("hock-schittkowski.txt"));
  }

  static List<Published> control(int steps) {
    return parse(read("control.txt").replace("N", Integer.toString(steps)));
  }

  static Published named(String name) {
    return hockSchittkowski().stream().filter(p -> p.name.equals(name)).findAny().orElseThrow();
  }

  Program program() {
    return new Program(statement);
  }

  private static List<Published> parse(String text) {
    return Stream.of(text.replaceAll("#.*\n", "").split("\n(?=\\S)"))
        .map(
            entry -> {
              String[] halves = entry.split(":", 2);
              List<String> head = List.of(halves[0].split(" "));
              return new Published(
                  head.getFirst(), head.stream().skip(1).map(Double::valueOf).toList(), halves[1]);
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
