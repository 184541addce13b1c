package dev.weft;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.OnFastDevices;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Scopes, the pool and the collector. */
class MemoryTest {
  @OnEveryDevice
  void aScopeClosesAllButWhatIsKept(Device device) {
    F32Array dropped;
    F32Array kept;
    try (var _ = Scope.open()) {
      try (var _ = Scope.open()) {
        dropped = F32Array.zeros(device, 4);
        kept = F32Array.zeros(device, 4).slice(1, 2).keep();
      }
      assertTrue(dropped.isClosed());
      assertEquals(0, kept.get(0));
    }
    assertTrue(kept.isClosed());
    assertThrows(IllegalStateException.class, dropped::toArray);
    assertThrows(IllegalStateException.class, () -> dropped.set(0, 1));
    assertThrows(IllegalStateException.class, dropped::address);
    assertTrue(
        assertThrows(IllegalStateException.class, () -> device.forEach(1, i -> dropped.set(i, 1)))
            .getMessage()
            .contains("closed"));
    dropped.close();
  }

  @Test
  void scopesCloseInOrderOnTheirOwnThread() {
    try (Scope outer = Scope.open();
        Scope inner = Scope.open()) {
      assertThrows(
          CompletionException.class,
          () -> CompletableFuture.runAsync(inner::close, Thread::startVirtualThread).join());
      assertThrows(IllegalStateException.class, outer::close);
    }
  }

  @OnEveryDevice
  void closingAndTrimmingGivesEverythingBack(Device device) {
    Runnable work =
        () -> {
          try (var _ = Scope.open()) {
            for (int size = 0; size < 40; size++) I8Array.uninitialized(device, 1L << (size % 26));
          }
        };
    work.run();
    device.trim();
    MemoryStatistics before = device.memory();
    work.run();
    long fromDriver = device.memory().driverAllocations();
    assertTrue(device.memory().freeBytes() < before.freeBytes());
    work.run();
    assertEquals(fromDriver, device.memory().driverAllocations());
    assertEquals(before.allocations() + 80, device.memory().allocations());
    device.trim();
    assertEquals(before.reservedBytes(), device.memory().reservedBytes());
    assertEquals(before.freeBytes(), device.memory().freeBytes());
  }

  @OnFastDevices
  void droppedArraysDoNotPileUp(Device device) {
    long most =
        CompletableFuture.supplyAsync(
                () -> {
                  long reserved = 0;
                  for (int i = 0; i < 400; i++) {
                    I8Array.uninitialized(device, 64 << 20);
                    reserved = Math.max(reserved, device.memory().usedBytes());
                  }
                  return reserved;
                },
                Thread::startVirtualThread)
            .join();
    assertTrue(most < 4L << 30, most + " bytes");
    // What is still uncollected would disturb other tests' counts.
    assertThrows(OutOfDeviceMemoryException.class, () -> I8Array.uninitialized(device, 1L << 45));
  }

  @OnEveryDevice
  void runningOutGivesTheSizesAndLeavesTheDeviceUsable(Device device) {
    String message =
        assertThrows(OutOfDeviceMemoryException.class, () -> F64Array.zeros(device, 1L << 42))
            .getMessage();
    assertTrue(
        message.startsWith("Cannot allocate 35,184,372,088,832 bytes on " + device), message);
    assertArrayEquals(new double[2], F64Array.zeros(device, 2).toArray());
  }

  @OnEveryDevice
  void sixteenThreadsAllocateLaunchAndClose(Device device) {
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      IntStream.range(0, 16)
          .mapToObj(
              id ->
                  CompletableFuture.runAsync(
                      () -> {
                        try (DeviceStream stream =
                                id % 2 == 0 ? device.newStream() : device.currentStream();
                            var _ = stream.use()) {
                          for (int round = 0; round < 40; round++) {
                            int salt = id * 1000 + round;
                            try (I32Array x = I32Array.zeros(device, 50 + round)) {
                              device.forEach(x.length(), i -> x.set(i, x.get(i) + i + salt));
                              assertArrayEquals(
                                  IntStream.range(salt, salt + 50 + round).toArray(), x.toArray());
                            }
                          }
                        }
                      },
                      threads))
          .toList()
          .forEach(CompletableFuture::join);
    }
  }
}
