package dev.weft;

import static dev.weft.MemoryScope.DEVICE;
import static dev.weft.MemoryScope.SYSTEM;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.testing.OnEveryDevice;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;

/** Semaphores, latches, barriers and users' own waiting. */
@Timeout(120)
class SynchronizationTest {
  @OnEveryDevice
  void everyThreadCountsUnderOneBinarySemaphore(Device device) {
    DeviceSemaphore lock = DeviceSemaphore.binary(device, DEVICE, 1);
    I32Array count = I32Array.zeros(device, 1);
    device.launch(
        Grid.of(64, 64),
        _ -> {
          lock.acquire();
          count.set(0, count.get(0) + 1);
          lock.release();
        });
    assertEquals(64 * 64, count.get(0));
  }

  @OnEveryDevice
  @Unchecked
  void aCollectiveRightAfterAReleaseDoesNotHoldItBack(Device device) {
    DeviceSemaphore lock = DeviceSemaphore.binary(device, DEVICE, 1);
    I32Array counts = I32Array.zeros(device, 3);
    device.launch(
        Grid.of(1, 96),
        t -> {
          lock.withPermit(() -> counts.set(0, counts.get(0) + 1));
          t.barrier();
          lock.withPermit(() -> counts.set(1, counts.get(1) + counts.get(0)));
          t.lanes(32).barrier();
          lock.withPermit(() -> counts.set(1, counts.get(1) + 1));
          counts.atomicAdd(2, t.lanes(32).sum(1));
        });
    assertArrayEquals(new int[] {96, 96 * 97, 96 * 32}, counts.toArray());
  }

  @OnEveryDevice
  void aLaneAcquiresWhatItsNeighbourReleases(Device device) {
    DeviceSemaphore ready = DeviceSemaphore.counting(device, DEVICE, 0);
    I32Array mail = I32Array.zeros(device, 2);
    for (int waiter = 0; waiter < 2; waiter++) {
      int receiver = waiter;
      device.launch(
          Grid.of(1, 2),
          t -> {
            if (t.index() == receiver) {
              ready.acquire();
              mail.set(1, mail.get(0));
            } else {
              mail.set(0, 7 + receiver);
              ready.release();
            }
          });
      assertEquals(7 + waiter, mail.get(1));
    }
  }

  @OnEveryDevice
  void aUsersOwnLoopPassesATokenDownAWaveBetweenCollectives(Device device) {
    I32Array out = I32Array.zeros(device, 2 * 96);
    device.launch(
        Grid.of(2, 96),
        t -> {
          I32Array turn = t.sharedI32(1);
          int total = 0;
          for (int round = 0; round < 2; round++) {
            if (t.indexInBlock() == 0) turn.set(0, 95);
            t.barrier();
            while (turn.getAcquire(0) != t.indexInBlock()) {}
            turn.setRelease(0, t.indexInBlock() - 1);
            total +=
                t.lanes(8).sum(t.indexInBlock())
                    + (int) t.lanes(4).shuffleXor((long) round, 1)
                    + Long.bitCount(t.lanes(32).ballot(t.index() % 2 == 0));
            t.barrier();
          }
          out.set(t.index(), total);
        });
    assertArrayEquals(
        IntStream.range(0, 192).map(i -> 2 * (i % 96 / 8 * 64 + 28) + 1 + 32).toArray(),
        out.toArray());
  }

  @OnEveryDevice
  void aCountingSemaphoreBoundsItsHolders(Device device) {
    SemaphoreArray slots = SemaphoreArray.counting(device, DEVICE, 2, 1);
    I32Array inside = I32Array.zeros(device, 2, 3);
    device.forEach(2, i -> slots.get(i).release(2));
    device.forEach(
        500,
        i ->
            slots
                .get(i % 2)
                .withPermit(
                    () -> {
                      I32Array own = inside.select(0, i % 2);
                      own.atomicMax(1, own.atomicAdd(0, 1) + 1);
                      own.atomicAdd(0, -1);
                    }));
    device.forEach(
        2,
        i -> {
          while (slots.get(i).tryAcquire()) inside.set(i, 2, inside.get(i, 2) + 1);
        });
    for (int i = 0; i < 2; i++) {
      assertTrue(inside.get(i, 1) >= 1 && inside.get(i, 1) <= 3);
      assertEquals(3, inside.get(i, 2));
    }
  }

  @OnEveryDevice
  void timedWaitsEnd(Device device) {
    DeviceSemaphore empty = DeviceSemaphore.counting(device, SYSTEM, 0);
    I64Array out = I64Array.zeros(device, 3);
    device.forEach(
        1,
        _ -> {
          out.set(
              0,
              empty.tryAcquireFor(0)
                      || empty.tryAcquireFor(Long.MIN_VALUE)
                      || empty.tryAcquireUntil(System.nanoTime() - 1)
                  ? 1
                  : 0);
          long start = System.nanoTime();
          out.set(
              1, empty.tryAcquireFor(3_000_000) || System.nanoTime() - start < 3_000_000 ? 1 : 0);
          empty.release();
          out.set(2, empty.tryAcquireFor(Long.MAX_VALUE) ? 1 : 0);
        });
    assertArrayEquals(new long[] {0, 0, 1}, out.toArray());
    assertFalse(empty.tryAcquireFor(0) || empty.tryAcquireFor(1_000_000));
  }

  @OnEveryDevice
  void semaphoresLatchesAndBarriersInSharedMemory(Device device) {
    I32Array out = I32Array.zeros(device, 3, 4);
    device.launch(
        Grid.of(3, 70),
        t -> {
          I32Array own = out.select(0, t.block());
          SemaphoreArray locks = SemaphoreArray.binary(t, 2, 1);
          DeviceLatch counted = DeviceLatch.of(t, 70);
          DeviceBarrier phases =
              DeviceBarrier.of(t, 70).withCompletion(() -> own.set(3, own.get(3) + 1));
          int slot = t.indexInBlock() % 2;
          locks.get(slot).withPermit(() -> own.set(slot, own.get(slot) + 1));
          counted.arriveAndAwait();
          own.atomicAdd(2, own.get(1 - slot));
          for (int phase = 0; phase < t.indexInBlock() % 4; phase++) phases.arriveAndAwait();
          phases.arriveAndDrop();
        });
    for (int block = 0; block < 3; block++)
      assertArrayEquals(new int[] {35, 35, 70 * 35, 4}, out.select(0, block).toArray());
  }

  @OnEveryDevice
  void aBarrierAndAtomicWaitsAcrossBlocks(Device device) {
    DeviceBarrier barrier = DeviceBarrier.of(device, DEVICE, 6);
    I64Array signal = I64Array.zeros(device, 1);
    I32Array cells = I32Array.zeros(device, 4, 5);
    device.launch(
        Grid.resident(5).withMaxBlocks(1),
        t -> {
          if (t.index() == 4) signal.setAndNotify(0, 1L << 40);
          cells.set(0, t.index(), t.index() + (int) (signal.atomicWait(0, 0) >> 40));
        });
    device.launch(
        Grid.resident(1).withMaxBlocks(5),
        t -> {
          for (int step = 1; step < 4; step++) {
            for (int i = t.index(); i < 5; i += t.blockCount())
              cells.set(step, i, cells.get(step - 1, (i + 1) % 5));
            barrier.await(barrier.arrive(t.block() == 0 ? 7 - t.blockCount() : 1));
          }
        });
    assertArrayEquals(new int[] {4, 5, 1, 2, 3}, cells.select(0, 3).toArray());
  }

  @OnEveryDevice
  @Tag("concurrent")
  void theHostAndAKernelShareALock(Device device) {
    DeviceSemaphore lock = DeviceSemaphore.counting(device, SYSTEM, 1);
    DeviceBarrier start = DeviceBarrier.of(device, SYSTEM, 8 + 2);
    DeviceLatch done = DeviceLatch.of(device, SYSTEM, 8 + 2);
    I32Array count = I32Array.pinned(device, 1).allowConcurrentUse();
    KernelAction work =
        () -> {
          start.arriveAndAwait();
          for (int round = 0; round < 50; round++)
            lock.withPermit(() -> count.set(0, count.get(0) + 1));
          done.countDown();
        };
    device.launch(Grid.of(1, 8), _ -> work.run());
    for (int thread = 0; thread < 2; thread++) Thread.ofPlatform().daemon().start(work::run);
    done.await();
    assertEquals(500, count.get(0));
  }

  @OnEveryDevice
  @Tag("concurrent")
  void kernelsInTwoStreamsHandWorkToEachOther(Device device) {
    SemaphoreArray turns = SemaphoreArray.binary(device, DEVICE, 2, 0);
    I64Array ball = I64Array.zeros(device, 1).allowConcurrentUse();
    try (DeviceStream other = device.newStream()) {
      for (int side = 0; side < 2; side++) {
        int own = side;
        try (var _ = (side == 0 ? other : device.currentStream()).use()) {
          device.forEach(
              1,
              _ -> {
                if (own == 1) turns.get(0).release();
                for (int round = 0; round < 10; round++) {
                  turns.get(own).acquire();
                  ball.set(0, 4 * ball.get(0) + own + 1);
                  turns.get(1 - own).release();
                }
              });
        }
      }
      assertEquals(0x66_6666_6666L, ball.get(0));
    }
  }

  @OnEveryDevice
  @Tag("faults")
  void aHostWaitEndsOnAnInterruptOrAFault(Device device) {
    DeviceSemaphore never = DeviceSemaphore.binary(device, SYSTEM, 0);
    Thread.currentThread().interrupt();
    assertThrows(CancellationException.class, never::acquire);
    assertTrue(Thread.interrupted());
    device.forEach(1, i -> never.release(2 + i));
    assertEquals(
        "The permits to release must be from 0 to 1, not 2",
        assertThrows(IllegalArgumentException.class, never::acquire).getMessage());
  }

  @OnEveryDevice
  @Tag("faults")
  void aFaultUnderALockEndsTheWaitersAndTheirBarrier(Device device) {
    DeviceSemaphore lock = DeviceSemaphore.binary(device, DEVICE, 1);
    I32Array x = I32Array.zeros(device, 1);
    device.launch(
        Grid.of(2, 96),
        t -> {
          lock.withPermit(() -> x.set(0, 1 / (t.index() - 40)));
          t.barrier();
        });
    assertThrows(ArithmeticException.class, device::synchronize);
  }

  @OnEveryDevice
  void misuseIsNamed(Device device) {
    assertThrows(IllegalArgumentException.class, () -> DeviceSemaphore.binary(device, DEVICE, 2));
    assertThrows(IllegalArgumentException.class, () -> DeviceBarrier.of(device, DEVICE, 0));
    assertTrue(
        assertThrows(
                IllegalStateException.class, DeviceSemaphore.binary(device, DEVICE, 1)::acquire)
            .getMessage()
            .contains("SYSTEM"));
    DeviceSemaphore full = DeviceSemaphore.counting(device, SYSTEM, Integer.MAX_VALUE);
    assertThrows(IllegalStateException.class, full::release);
    assertThrows(
        ArithmeticException.class,
        () ->
            full.withPermit(
                () -> Math.negateExact(Integer.MIN_VALUE + full.max() - Integer.MAX_VALUE)));
    assertThrows(IllegalStateException.class, full::release);
    full.close();
    assertThrows(IllegalStateException.class, full::tryAcquire);
  }

  @OnEveryDevice
  void aRefusedArrivalIsNotCounted(Device device) {
    DeviceBarrier barrier = DeviceBarrier.of(device, SYSTEM, 2);
    assertThrows(IllegalStateException.class, () -> barrier.arrive(3));
    int phase = barrier.arrive(2);
    assertEquals(phase + 1, barrier.arrive());
  }
}
