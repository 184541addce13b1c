package dev.weft;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.testing.OnFastDevices;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ObservationTest {
  @TempDir Path folder;

  @OnFastDevices
  void theFlightRecorderSeesEachKindOfWork(Device device) throws IOException {
    Path file = folder.resolve("work.jfr");
    try (Recording recording = new Recording()) {
      recording.start();
      try (var _ = ProfileRange.open("doubling")) {
        I32Array x = I32Array.of(device, new int[] {1, 2, 3});
        device.forEach(3, i -> x.set(i, 2 * x.get(i)));
        device.record(() -> device.forEach(2, i -> x.set(i, 0))).replay();
        assertEquals(6, x.toArray()[2]);
      }
      recording.stop();
      recording.dump(file);
    }
    List<RecordedEvent> events = RecordingFile.readAllEvents(file);

    RecordedEvent launch = named("Launch", events).getFirst();
    assertEquals(1, named("Launch", events).size());
    assertEquals(device.name(), launch.getString("device"));
    assertEquals(3, launch.getLong("count"));
    String kernel = launch.getString("kernel");
    assertTrue(kernel.matches("ObservationTest.the\\w+ \\(ObservationTest.java:\\d+\\)"), kernel);
    assertEquals(
        List.of("code", "translation"),
        named("Compile", events).stream()
            .filter(event -> event.getString("kernel").equals(kernel))
            .map(event -> event.getString("stage"))
            .sorted()
            .toList());
    assertEquals(
        List.of("to the device", "to the host"),
        named("Copy", events).stream()
            .filter(event -> event.getLong("bytes") == 12)
            .map(event -> event.getString("direction"))
            .sorted()
            .toList());
    assertTrue(named("Allocate", events).stream().anyMatch(event -> event.getLong("bytes") == 12));
    assertEquals(1, named("Replay", events).size());
    assertEquals("doubling", named("Range", events).getFirst().getString("name"));
  }

  private static List<RecordedEvent> named(String name, List<RecordedEvent> events) {
    return events.stream()
        .filter(event -> event.getEventType().getName().equals("dev.weft." + name))
        .toList();
  }

  @Test
  void onlyItsOwnThreadClosesARange() {
    try (ProfileRange range = ProfileRange.open("mine")) {
      var closing = CompletableFuture.runAsync(range::close, Thread.ofPlatform()::start);
      assertInstanceOf(
          IllegalStateException.class,
          assertThrows(CompletionException.class, closing::join).getCause());
    }
  }
}
