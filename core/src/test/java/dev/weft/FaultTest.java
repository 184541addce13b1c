package dev.weft;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.TestDevices;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;

/** A kernel's exceptions. */
@Tag("faults")
@Timeout(60)
class FaultTest {
  private static <E extends Throwable> E thrown(Device device, Class<E> type, Runnable launch) {
    return assertThrows(
        type,
        () -> {
          launch.run();
          device.synchronize();
        });
  }

  @OnEveryDevice
  void aBadIndexTouchesNothingAndNamesItsLine(Device device) {
    I32Array whole = I32Array.zeros(device, 6);
    I32Array part = whole.slice(1, 4);
    Snippets.kernel("out.set(i + 1, 7);").accept(part);
    Throwable fault = assertThrows(IndexOutOfBoundsException.class, whole::toArray);
    assertEquals("Index 3 out of bounds for length 3", fault.getMessage());
    assertTrue(
        Stream.of(fault.getStackTrace())
            .anyMatch(frame -> frame.toString().endsWith("(Snippet.java:4)")));
    assertArrayEquals(new int[] {0, 0, 7, 7, 0, 0}, whole.toArray());
  }

  @OnEveryDevice
  void eachKindIsJavasOwn(Device device) {
    I32Array x = I32Array.of(device, new int[] {0, -1});
    int[] small = new int[1];
    assertEquals(
        "/ by zero",
        thrown(
                device,
                ArithmeticException.class,
                () -> device.forEach(1, i -> x.set(i, 1 % x.get(0))))
            .getMessage());
    assertEquals(
        "Index -1 out of bounds for length 1",
        thrown(
                device,
                ArrayIndexOutOfBoundsException.class,
                () -> device.forEach(1, _ -> small[x.get(1)]++))
            .getMessage());
    assertEquals(
        "integer overflow",
        thrown(
                device,
                ArithmeticException.class,
                () -> device.forEach(1, i -> x.set(i, Math.addExact(x.get(1), Integer.MIN_VALUE))))
            .getMessage());
    assertEquals(
        "Index 4294967296 out of bounds for length 2",
        thrown(
                device,
                IndexOutOfBoundsException.class,
                () -> device.forEach(1, i -> x.set((1L << 32) + i, 1)))
            .getMessage());
    thrown(
        device,
        NullPointerException.class,
        () -> device.forEach(2, i -> new I32Array[] {null, x}[i].set(0, 0)));
    thrown(
        device,
        ClassCastException.class,
        () -> device.forEach(2, i -> ((I32Array) (i == 0 ? (Object) "text" : x)).set(0, 0)));
    thrown(device, IllegalArgumentException.class, () -> device.forEach(1, i -> x.set(i, i, 0)));
    I32Array matrix = I32Array.zeros(device, 2, 2);
    thrown(
        device,
        IndexOutOfBoundsException.class,
        () -> device.forEach(1, i -> matrix.set(i, i + 2, 1)));
    assertArrayEquals(new int[4], matrix.toArray());
  }

  static final class TooHot extends RuntimeException {
    final double degrees;

    TooHot(int cell, double degrees) {
      super("cell " + cell);
      this.degrees = degrees;
    }
  }

  @OnEveryDevice
  void aUsersExceptionCarriesItsValues(Device device) {
    F64Array heat = F64Array.of(device, new double[] {1, 451.5});
    TooHot hot =
        thrown(
            device,
            TooHot.class,
            () ->
                device.forEach(
                    2,
                    i -> {
                      if (heat.get(i) > 100) throw new TooHot(i, heat.get(i));
                    }));
    assertEquals("cell 1", hot.getMessage());
    assertEquals(451.5, hot.degrees);
  }

  @OnEveryDevice
  void inALargeLaunchOnlyTheFaultingIndexIsLost(Device device) {
    int count = TestDevices.size(device, 5_000_003, 5003);
    int faulty = count / 5 * 2;
    I32Array source = I32Array.zeros(device, count);
    I32Array out = I32Array.zeros(device, count);
    source.set(faulty, -1);
    thrown(
        device,
        IndexOutOfBoundsException.class,
        () -> device.forEach(count, i -> out.set(i, out.get(i) + 1 + source.get(source.get(i)))));
    int[] expected = new int[count];
    Arrays.setAll(expected, i -> i == faulty ? 0 : 1);
    assertArrayEquals(expected, out.toArray());
  }

  @Unchecked
  private static int uncheckedTotal(KernelThread t, int value) {
    return t.sum(t.lanes(32).sum(value));
  }

  @OnEveryDevice
  void aGroupLeavesTogetherAtItsNextCollective(Device device) {
    I32Array in = I32Array.zeros(device, 127);
    I32Array out = I32Array.zeros(device, 128);
    thrown(
        device,
        IndexOutOfBoundsException.class,
        () ->
            device.launch(
                Grid.of(2, 64), t -> out.set(t.index(), uncheckedTotal(t, in.get(t.index()) + 1))));
    assertArrayEquals(
        IntStream.range(0, 128).map(i -> i < 64 ? 32 * 64 : 0).toArray(), out.toArray());
  }

  @OnEveryDevice
  void aThreadThatThrowsInALoopIsNotMissedAtItsBarrier(Device device) {
    I32Array last = I32Array.of(device, new int[] {2});
    Runnable launch =
        () ->
            device.launch(
                Grid.of(1, 64),
                t -> {
                  for (int round = 0; round <= last.get(0); round++) {
                    if (t.index() == 56 && round == 1)
                      throw new IllegalArgumentException("at " + round);
                    t.barrier();
                  }
                });

    assertEquals("at 1", thrown(device, IllegalArgumentException.class, launch).getMessage());
  }

  @OnEveryDevice
  void aCollectiveThatSomeThreadsSkipIsAnError(Device device) {
    I32Array out = I32Array.zeros(device, 1);
    assertTrue(
        thrown(
                device,
                IllegalStateException.class,
                () ->
                    device.launch(
                        Grid.of(1, 64),
                        t -> {
                          if (t.index() < 40) t.barrier();
                        }))
            .getMessage()
            .contains("part of"));
    assertTrue(
        thrown(
                device,
                IllegalStateException.class,
                () ->
                    device.launch(
                        Grid.of(1, 32),
                        t -> {
                          if (t.index() < 9) out.atomicAdd(0, t.lanes(16).sum(1));
                        }))
            .getMessage()
            .contains("part of"));
    assertEquals(0, out.get(0));
  }

  @OnEveryDevice
  void pollingLoopsGiveUpAfterAFault(Device device) {
    I32Array flag = I32Array.zeros(device, 1);
    thrown(
        device,
        ArithmeticException.class,
        () ->
            device.launch(
                Grid.of(1, 128),
                t -> {
                  if (t.index() == 127) flag.setRelease(0, 1 / flag.getOpaque(0));
                  while (t.index() == 0 && flag.getAcquire(0) == 0) {}
                }));
    thrown(
        device,
        IndexOutOfBoundsException.class,
        () ->
            device.launch(
                Grid.resident(32).withMaxBlocks(3),
                t -> {
                  if (t.index() == 0) flag.set(1, 1);
                  t.gridBarrier();
                }));
    device.launch(
        Grid.resident(32).withMaxBlocks(3),
        t -> {
          t.gridBarrier();
          if (t.index() == 0) flag.set(0, 5);
        });
    assertEquals(5, flag.get(0));
  }

  @OnEveryDevice
  void anotherThreadIsToldOnlyIfItReadsWhatTheKernelWrote(Device device) {
    I32Array bad = I32Array.zeros(device, 1);
    I32Array good = I32Array.zeros(device, 1);
    device.forEach(2, i -> bad.set(i, 1));
    CompletableFuture.runAsync(
            () -> {
              device.forEach(1, i -> good.set(i, 2));
              device.synchronize();
              assertEquals(2, good.get(0));
              assertThrows(IndexOutOfBoundsException.class, bad::toArray);
            },
            Thread::startVirtualThread)
        .join();
    assertThrows(IndexOutOfBoundsException.class, good::toArray);
    bad.fill(3);
    assertEquals(
        3, CompletableFuture.supplyAsync(() -> bad.get(0), Thread::startVirtualThread).join());
  }

  @OnEveryDevice
  void aFaultOutlastsThousandsOfLaterLaunches(Device device) {
    I32Array x = I32Array.zeros(device, 1);
    for (int launch = 0; launch < 10_000; launch++) {
      int index = launch == 5 ? 77 : 0;
      device.forEach(1, _ -> x.set(index, x.get(0) + 1));
    }
    assertEquals(
        "Index 77 out of bounds for length 1",
        assertThrows(IndexOutOfBoundsException.class, device::synchronize).getMessage());
    assertEquals(9999, x.get(0));
  }

  @Unchecked
  private static void uncheckedForEach(Device device, IndexKernel inner) {
    device.forEach(2, i -> inner.run(i));
  }

  @OnEveryDevice
  void uncheckedDoesNotReachIntoOtherCode(Device device) {
    I32Array x = I32Array.zeros(device, 1);
    thrown(
        device, IndexOutOfBoundsException.class, () -> uncheckedForEach(device, i -> x.set(i, 1)));
  }

  @SuppressWarnings("StaticAssignmentOfThrowable") // Programs do it.
  private static final IllegalStateException SHARED = new IllegalStateException("shared");

  @OnEveryDevice
  void twoLaunchesMayThrowOneException(Device device) {
    for (int launch = 0; launch < 2; launch++)
      device.forEach(
          1,
          _ -> {
            throw SHARED;
          });
    assertEquals(SHARED, assertThrows(IllegalStateException.class, device::synchronize));
  }

  @OnEveryDevice
  @SuppressWarnings("UnnecessaryStringBuilder") // It is what is tested.
  void localArraysAndBuildersFailAsInJava(Device device) {
    assertThrows(
        ArrayStoreException.class,
        () -> {
          device.forEach(
              2,
              i -> {
                Object[] words = new String[1];
                words[0] = i == 0 ? "zero" : i;
              });
          device.synchronize();
        });
    device.forEach(
        1,
        i -> {
          int[][] none = new int[0][-1];
          assert none.length == i;
        });
    assertThrows(NegativeArraySizeException.class, device::synchronize);
    device.forEach(
        1,
        i -> {
          StringBuilder first = new StringBuilder().append(i);
          StringBuilder copy = new StringBuilder(first);
          first.append("!");
          throw new IllegalStateException(copy + " " + first);
        });
    assertEquals(
        "0 0!", assertThrows(IllegalStateException.class, device::synchronize).getMessage());
  }
}
