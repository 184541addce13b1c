package dev.weft;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.testing.OnEveryDevice;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Streams, events, and kernels that run while the host goes on. */
@Timeout(60)
class StreamTest {
  /** Launches a kernel that holds the current stream until the gate is opened. */
  private static void hold(Device device, I32Array gate) {
    device.forEach(
        1,
        i -> {
          while (gate.getAcquire(i) == 0) Kernels.spinWait();
        });
  }

  @OnEveryDevice
  @Tag("concurrent")
  void anArrayWaitsForItsUsersInOtherStreams(Device device) {
    I32Array gate = I32Array.pinned(device, 1);
    I32Array x = I32Array.zeros(device, 1);
    I32Array y = I32Array.zeros(device, 1);
    try (DeviceStream first = device.newStream();
        DeviceStream second = device.newStream()) {
      // The first round only loads the kernels, which may wait for the device.
      for (int open = 1; open >= 0; open--) {
        gate.setRelease(0, open);
        try (var _ = first.use()) {
          hold(device, gate);
          x.fill(1);
        }
        try (var _ = second.use()) {
          device.forEach(1, i -> y.set(i, x.get(i)));
        }
        x.fill(2);
        DeviceEvent copied = second.mark();
        assertTrue(open == 1 || !copied.isDone());
        gate.setRelease(0, 1);
        assertEquals(1, y.get(0));
        assertEquals(2, x.get(0));
        device.synchronize();
        assertTrue(copied.isDone());
      }
    }
  }

  @OnEveryDevice
  @Tag("concurrent")
  void eventsOrderStreamsAndMeasureTime(Device device) throws InterruptedException {
    I32Array gate = I32Array.pinned(device, 1);
    try (DeviceStream other = device.newStream()) {
      DeviceEvent start = device.currentStream().mark();
      start.synchronize();
      hold(device, gate);
      DeviceEvent end = device.currentStream().mark();
      other.waitFor(end);
      DeviceEvent after = other.mark();
      Thread.sleep(20);
      assertFalse(after.isDone());
      gate.setRelease(0, 1);
      assertTrue(end.since(start).toMillis() >= 19);
      after.synchronize();
    }
  }

  @OnEveryDevice
  void useIsUndoneAndAClosedStreamIsRefused(Device device) {
    DeviceStream own = device.currentStream();
    DeviceStream stream = device.newStream();
    I32Array x = I32Array.zeros(device, 1);
    try (var _ = stream.use()) {
      assertEquals(stream, device.currentStream());
      x.fill(4);
      stream.close();
      assertThrows(IllegalStateException.class, () -> x.fill(5));
    }
    assertEquals(own, device.currentStream());
    assertThrows(IllegalStateException.class, stream::use);
    assertEquals(4, x.get(0));
  }

  @Test
  void devicesAreFoundByNameOrRefusedWithTheReason() {
    assertSame(Device.of("cpu"), Device.of(" CPU "));
    assertTrue(
        assertThrows(IllegalArgumentException.class, () -> Device.of("tpu"))
            .getMessage()
            .contains("cuda, cuda:N"));
    assertTrue(
        assertThrows(IllegalArgumentException.class, () -> Device.of("cuda:99"))
            .getMessage()
            .contains("cuda:99 is not available"));
    Device.absent()
        .forEach(
            (kind, reason) -> {
              assertEquals(1, reason.lines().count());
              assertTrue(
                  assertThrows(IllegalArgumentException.class, () -> Device.of(kind))
                      .getMessage()
                      .contains(reason));
            });
  }

  @OnEveryDevice
  void aUseEndsOnceAndOnItsOwnThread(Device device) {
    try (DeviceStream first = device.newStream();
        DeviceStream second = device.newStream()) {
      DeviceStream.Use ended = first.use();
      ended.close();
      try (DeviceStream.Use use = second.use()) {
        ended.close();
        assertEquals(second, device.currentStream());
        var closing = CompletableFuture.runAsync(use::close, Thread.ofPlatform()::start);
        GraphTest.assertMessage("the thread that began it", closing::join);
      }
    }
  }
}
