package dev.weft.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On the best device there is, so that a GPU's own clock is tested where there is one. */
class ProfileTest {
  private static final String PROGRAM =
      """
      import dev.weft.*;
      void main() {
        Device device = Device.best();
        F32Array x = F32Array.zeros(device, 1000);
        try (var _ = ProfileRange.open("a \\"range\\"\\n"); var _ = F32Array.zeros(device, 77)) {
          for (int k = 0; k < 3; k++) device.forEach(1000, i -> x.set(i, x.get(i) + 1));
        }
        Graph graph = device.record(() -> device.forEach(10, i -> x.set(i, 2 * x.get(i))));
        for (int k = 0; k < 2; k++) graph.replay();
        // Before the last use of x, after which the collector may free it.
        var sites = device.memory().bytesBySite().entrySet().stream()
            .filter(site -> site.getKey().getLineNumber() <= 5).toList();
        IO.println(x.get(0) + " " + sites);
        dev.weft.tensor.Tensors.range(device, 5).eval();
      }
      """;

  @TempDir Path folder;

  @Test
  void printsEachKernelsTimeAndWritesATrace() throws Exception {
    Files.writeString(folder.resolve("Work.java"), PROGRAM);

    Result result =
        new Checkout(folder)
            .weftWith("WEFT_DEVICE", "", "run", "--profile", "Work.java")
            .assertCode(0);

    assertEquals("12.0 [Work.main(Work.java:4)=4000]\n", result.out());
    assertTrue(
        hasLine(result, " +[\\d.]+ +3 +[\\d.]+ +\\S+ +Work.main \\(Work.java:6\\)"), result.err());
    assertTrue(
        hasLine(result, " +[\\d.]+ +2 +[\\d.]+ +\\S+ +Work.main \\(Work.java:8\\)"), result.err());
    assertTrue(
        hasLine(result, "4,000 bytes were never closed on \\S+ from Work.main\\(Work.java:4\\)"),
        result.err());
    assertTrue(
        hasLine(result, ".* ElementwiseKernels.(store|forEach) for Work.java:14"), result.err());
    List<JsonObject> events =
        new Result(0, Files.readString(folder.resolve("weft-trace.json")), "")
            .json().getAsJsonArray("traceEvents").asList().stream()
                .map(JsonElement::getAsJsonObject)
                .toList();
    List<JsonObject> launches = named("Work.main (Work.java:6)", events);
    JsonObject range = named("a \"range\"\n", events).getFirst();
    assertEquals(3, launches.size());
    assertTrue(start(range) < start(launches.get(0)));
    assertTrue(
        start(launches.get(0)) + launches.get(0).get("dur").getAsDouble()
            <= start(launches.get(2)));
  }

  @Test
  void namesWhatTheCollectorFreedAndNotWhatWasClosed() throws Exception {
    Files.writeString(
        folder.resolve("Drop.java"),
        """
        import dev.weft.*;
        void main() {
          Device device = Device.of("cpu");
          for (int k = 0; k < 3; k++) F32Array.zeros(device, 1000);
          F32Array.zeros(device, 77).close();
          while (device.memory().usedBytes() > 0) System.gc();
          // It keeps tables for later transforms.
          try (var _ = Scope.open()) {
            dev.weft.tensor.Fft.forwardReal(dev.weft.tensor.Tensors.range(device, 60), 0).eval();
          }
        }
        """);

    Result result = new Checkout(folder).weft("run", "--profile", "Drop.java").assertCode(0);

    assertEquals(
        List.of("12,000 bytes were never closed on cpu from Drop.main(Drop.java:4)"),
        result.err().lines().filter(line -> line.contains("never closed")).toList());
  }

  @Test
  void theLogTellsOfCompilations() throws Exception {
    Files.writeString(folder.resolve("Work.java"), PROGRAM);
    Files.writeString(
        folder.resolve("log.properties"),
        """
        handlers=java.util.logging.ConsoleHandler
        java.util.logging.ConsoleHandler.level=FINE
        dev.weft.level=FINE
        """);

    Result result =
        new Checkout(folder)
            .weftWith(
                "WEFT_JAVA_OPTS",
                "-Djava.util.logging.config.file=log.properties",
                "run",
                "Work.java")
            .assertCode(0);

    assertEquals("12.0 []\n", result.out());
    assertTrue(
        hasLine(result, ".*The code of Work.main \\(Work.java:6\\) for cpu took \\d+ ms"),
        result.err());
  }

  private static boolean hasLine(Result result, String pattern) {
    return result.err().lines().anyMatch(line -> line.matches(pattern));
  }

  private static List<JsonObject> named(String name, List<JsonObject> events) {
    return events.stream().filter(event -> event.get("name").getAsString().equals(name)).toList();
  }

  private static double start(JsonObject event) {
    return event.get("ts").getAsDouble();
  }
}
