package dev.weft.spark;

import static dev.weft.spark.TestSpark.assertExecutorsHold;
import static dev.weft.spark.TestSpark.assertFails;
import static dev.weft.spark.TestSpark.awaitFreedBroadcasts;
import static dev.weft.spark.TestSpark.cluster;
import static dev.weft.spark.TestSpark.onEachExecutor;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.I64Array;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.apache.spark.SparkException;
import org.apache.spark.TaskContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class DeviceBroadcastTest {
  private static final long[] SQUARES = LongStream.range(0, 512).map(k -> k * k).toArray();
  private static final long SUM = 511L * 512 * 1023 / 6;

  /** Each executor has its own. */
  private static final AtomicInteger UPLOADS = new AtomicInteger();

  @AfterEach
  void nothingIsLeft() {
    awaitFreedBroadcasts();
  }

  @Test
  void itGoesUpOnceOnEachExecutorForAllTasksAndJobs() {
    var table =
        DeviceBroadcast.of(
            cluster(),
            SQUARES,
            (device, values) -> {
              UPLOADS.incrementAndGet();
              // The tasks beside this one arrive meanwhile.
              Thread.sleep(100);
              return I64Array.of(device, values).copy();
            });
    assertEquals(SUM, lookUpAll(table));
    assertEquals(SUM, lookUpAll(table));
    assertEquals(List.of(1, 1), List.copyOf(onEachExecutor(() -> UPLOADS.get()).values()));
    assertExecutorsHold((long) SQUARES.length * Long.BYTES);

    table.close();
    table.close();
    Throwable cause = assertThrows(SparkException.class, () -> lookUpAll(table)).getCause();
    assertTrue(cause.toString().contains("destroyed"), cause.toString());
  }

  @Test
  void noTaskCanSpoilItForTheOthers() {
    try (var table = DeviceBroadcast.of(cluster(), SQUARES, I64Array::of)) {
      DeviceBatches<I64Array> one = DeviceBatches.range(cluster(), 1, 1);
      assertFails(
          "cannot be written",
          () ->
              one.map(
                      rows -> {
                        I64Array shared = table.get();
                        rows.device().forEach(5, i -> shared.set(i, 7));
                        return 0;
                      })
                  .count());
      assertFails("Only the driver", () -> one.map(_ -> closed(table)).count());
      assertEquals(Set.of(9L), Set.copyOf(onEachExecutor(() -> afterClosingIt(table)).values()));
      assertFails("not running a Spark task", table::get);
      assertEquals(SUM, lookUpAll(table));
    }
  }

  @Test
  void aFailedUploadIsNotKept() {
    try (var table =
        DeviceBroadcast.of(
            cluster(),
            SQUARES,
            (device, values) -> {
              I64Array array = I64Array.of(device, values);
              if (TaskContext.get().attemptNumber() == 0)
                device.forEach(values.length + 1, i -> array.set(i, 0));
              return array;
            })) {
      assertEquals(SUM, lookUpAll(table));
    }
    try (var table =
        DeviceBroadcast.of(cluster(), SQUARES, (_, v) -> I64Array.of(Device.of("jvm"), v))) {
      assertFails(
          "is on jvm, but its task is on cpu", () -> onEachExecutor(() -> table.get().length()));
    }
  }

  @Test
  void itsFirstUseMayBeInARecording() {
    try (var table = DeviceBroadcast.of(cluster(), SQUARES, I64Array::of)) {
      List<Long> found =
          DeviceBatches.range(cluster(), 3, 1)
              .mapRows(
                  RowFormat.longs(),
                  rows -> {
                    Graph twice = rows.device().record(() -> lookUp(rows, table.get()));
                    twice.replay();
                    twice.replay();
                    return rows;
                  })
              .collect();
      assertEquals(List.of(0L, 1L, 16L), found);
    }
  }

  @Test
  void aTaskKeepsItsArrayWhenSparkDropsTheBroadcast() {
    assertEquals(
        Set.of(9L), Set.copyOf(onEachExecutor(DeviceBroadcastTest::afterEviction).values()));
    assertExecutorsHold(0);
  }

  private static long afterEviction() {
    Device device = TaskDevice.get();
    I64Array held;
    try (DeviceCopies copies = new DeviceCopies()) {
      held =
          (I64Array) copies.heldBy(TaskContext.get(), device, () -> I64Array.of(device, SQUARES));
    }
    return held.get(3);
  }

  private static long lookUpAll(DeviceBroadcast<I64Array> table) {
    return DeviceBatches.range(cluster(), SQUARES.length, 12)
        .withMaxRows(10)
        .reduce(
            0L,
            rows -> {
              lookUp(rows, table.get());
              return LongStream.of(rows.toArray()).sum();
            },
            Long::sum);
  }

  private static void lookUp(I64Array rows, I64Array table) {
    rows.device().forEach(rows.length(), i -> rows.set(i, table.get(rows.get(i))));
  }

  private static int closed(DeviceBroadcast<?> table) {
    table.close();
    return 0;
  }

  private static long afterClosingIt(DeviceBroadcast<I64Array> table) {
    table.get().close();
    return table.get().get(3);
  }
}
