package dev.weft;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.weft.testing.OnEveryDevice;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;

/** Who is told of a fault, when a pool's thread runs one task after another. */
@Tag("faults")
@Timeout(60)
class FaultDeliveryTest {
  private final ExecutorService pool = Executors.newSingleThreadExecutor();
  private final Logger logger = Logger.getLogger("dev.weft");
  private final List<String> logged = new CopyOnWriteArrayList<>();

  @BeforeEach
  void listen() {
    logger.setFilter(
        record -> {
          if (record.getLevel().equals(Level.SEVERE)) logged.add(record.getThrown().getMessage());
          return false;
        });
  }

  @AfterEach
  void stop() {
    logger.setFilter(null);
    pool.close();
  }

  private void task(Runnable work) {
    CompletableFuture.runAsync(work, pool).join();
  }

  private static I32Array spoilt(Device device) {
    I32Array x = I32Array.zeros(device, 2);
    device.forEach(3, i -> x.set(i, 1 / (2 - i)));
    return x;
  }

  private static I32Array successors(I32Array x) {
    I32Array y = I32Array.zeros(x.device(), x.length());
    x.device().forEach(x.length(), i -> y.set(i, x.get(i) + 1));
    return y;
  }

  /** It waits in each way that names its data, and shares a sheet of counters with other tasks. */
  private static void unrelatedWork(Device device) {
    try (var _ = Scope.open()) {
      I32Array x = successors(I32Array.zeros(device, 1));
      device.launch(Grid.of(1, 32), t -> x.atomicAdd(0, 1 + t.ticket()));
      int[] copy = new int[1];
      device.forEach(1, i -> copy[i] = x.get(i));
      assertArrayEquals(new int[] {33}, copy);
      assertEquals(33, x.get(0));
    }
  }

  @OnEveryDevice
  void aFaultWhoseResultsAreClosedIsLogged(Device device) {
    task(
        () -> {
          try (var _ = Scope.open()) {
            I32Array _ = successors(spoilt(device));
          }
        });
    task(
        () -> {
          unrelatedWork(device);
          device.synchronize();
        });
    assertEquals(List.of("/ by zero"), logged);
  }

  @OnEveryDevice
  void aFaultWaitsForTheReaderOfWhatWasComputedFromIt(Device device) {
    I32Array[] result = new I32Array[1];
    task(
        () -> {
          try (var _ = Scope.open()) {
            I32Array x = I32Array.zeros(device, 2);
            device.launch(Grid.of(1, 3), t -> x.set(t.index(), 1 / (2 - t.index() + t.ticket())));
            result[0] = successors(successors(x).copy()).keep();
          }
        });
    task(() -> unrelatedWork(device));
    assertThrows(ArithmeticException.class, result[0]::toArray);
    assertArrayEquals(new int[] {2, 3}, result[0].toArray());
    result[0].close();
    task(device::synchronize);
    assertEquals(List.of(), logged);
  }

  @OnEveryDevice
  void aFaultFollowsThousandsOfLaunchesAndReplays(Device device) {
    I32Array[] result = new I32Array[1];
    I32Array x = I32Array.zeros(device, 2);
    Graph faulty = device.record(() -> device.forEach(3, i -> x.set(i, 1 / (2 - i))));
    task(
        () -> {
          faulty.replay();
          result[0] = successors(x);
          for (int step = 0; step < 20_000; step++) {
            try (I32Array previous = result[0]) {
              result[0] = previous.copy();
            }
          }
        });
    task(() -> unrelatedWork(device));
    assertThrows(ArithmeticException.class, result[0]::toArray);
    result[0].close();
  }

  @OnEveryDevice
  void aTaskThatWaitsGetsItsOwnFault(Device device) {
    task(
        () -> {
          try (I32Array _ = spoilt(device)) {
            assertThrows(ArithmeticException.class, device::synchronize);
          }
          try (var _ = Scope.open()) {
            spoilt(device).close();
            assertThrows(ArithmeticException.class, () -> unrelatedWork(device));
          }
          int[] out = new int[1];
          assertThrows(ArithmeticException.class, () -> device.forEach(1, i -> out[i] = 1 / i));
          device.forEach(1, i -> Math.floorDiv(1, i));
          assertThrows(ArithmeticException.class, device::synchronize);
        });
    assertEquals(List.of(), logged);
  }

  @OnEveryDevice
  void anotherTasksSynchronizeIsSpared(Device device) {
    I32Array[] left = new I32Array[1];
    task(() -> left[0] = spoilt(device));
    task(device::synchronize);
    left[0].close();
    assertEquals(List.of("/ by zero"), logged);
  }

  @OnEveryDevice
  void theNextRunOfOneHandlerIsSpared(Device device) {
    List<I32Array> left = new ArrayList<>();
    for (int request = 0; request < 3; request++) {
      int divisor = request;
      task(
          () -> {
            I32Array x = I32Array.zeros(device, 1);
            left.add(x);
            device.forEach(1, i -> x.set(i, 6 / divisor));
            if (divisor > 0) device.synchronize();
          });
    }
    assertEquals(3, left.getLast().get(0));
    left.forEach(I32Array::close);
    task(device::synchronize);
    assertEquals(List.of("/ by zero"), logged);
  }

  @OnEveryDevice
  void theFaultOfAThreadThatHasEndedIsLogged(Device device) throws InterruptedException {
    Thread.ofVirtual().start(() -> spoilt(device).close()).join();
    device.synchronize();
    assertEquals(List.of("/ by zero"), logged);
  }
}
