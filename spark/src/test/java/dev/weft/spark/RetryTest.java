package dev.weft.spark;

import static dev.weft.spark.TestSpark.assertExecutorsHold;
import static dev.weft.spark.TestSpark.await;
import static dev.weft.spark.TestSpark.awaitFreedBroadcasts;
import static dev.weft.spark.TestSpark.cluster;
import static dev.weft.spark.TestSpark.onEachExecutor;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.I64Array;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.SparkExecutorInfo;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.api.java.function.VoidFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** It comes last, and its last test too, so that none waits for a new executor. */
@Order(Integer.MAX_VALUE)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RetryTest {
  private static final int PARTITIONS = 8;
  private static final int ROWS = 40;
  private static final long[] WEIGHTS = LongStream.generate(() -> 1).limit(128).toArray();

  /** Each executor has its own. */
  private static final AtomicBoolean BEGAN = new AtomicBoolean();

  private final DeviceBroadcast<I64Array> weights =
      DeviceBroadcast.of(cluster(), WEIGHTS, I64Array::of);

  @BeforeEach
  void theExecutorsAreEmpty() {
    awaitFreedBroadcasts();
  }

  @AfterEach
  void closeTheBroadcast() {
    weights.close();
  }

  @Test
  void afterAnException() {
    assertRetriedOnce(
        _ -> {
          throw new IOException("planted");
        });
  }

  @Test
  void afterAFaultThatTheTaskNeverWaitedFor() {
    assertRetriedOnce(RetryTest::fault);
  }

  @Test
  void afterAFaultAndThenAnException() {
    assertRetriedOnce(
        rows -> {
          fault(rows);
          throw new IOException("planted");
        });
  }

  @Test
  void afterRunningOutOfDeviceMemory() {
    assertRetriedOnce(rows -> I64Array.uninitialized(rows.device(), 1L << 50).close());
  }

  @Test
  void aCancelledTaskStopsAtItsNextBatch() {
    JavaFutureAction<Long> job =
        DeviceBatches.range(cluster(), Long.MAX_VALUE, 1)
            .withMaxRows(1000)
            .map(_ -> BEGAN.getAndSet(true))
            .countAsync();
    await(RetryTest::anyExecutorBegan);
    assertTrue(job.cancel(false));
    await(() -> runningTasks() == 0);
    assertExecutorsHold(0);
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void afterAnExecutorDies() {
    Set<Long> before = onEachExecutor(() -> 0).keySet();
    long victim = Collections.min(before);
    long[] attempts =
        attemptsOfRows(
            _ -> {
              if (ProcessHandle.current().pid() == victim) Runtime.getRuntime().halt(1);
            });
    assertTrue(Arrays.stream(attempts).anyMatch(attempt -> attempt > 0));
  }

  /** A fault that reached the thread's next task would cost that one an attempt. */
  private void assertRetriedOnce(VoidFunction<I64Array> mishap) {
    long[] expected = new long[PARTITIONS * ROWS];
    Arrays.fill(expected, 1);
    assertArrayEquals(expected, attemptsOfRows(mishap));
    assertExecutorsHold((long) WEIGHTS.length * Long.BYTES);
  }

  /**
   * Has the third batch of each task's first attempt meet a mishap, and checks that each row is
   * counted once.
   */
  private long[] attemptsOfRows(VoidFunction<I64Array> mishap) {
    int count = PARTITIONS * ROWS;
    DeviceBroadcast<I64Array> weight = weights;
    long[][] totals =
        DeviceBatches.range(cluster(), count, PARTITIONS)
            .withMaxRows(ROWS / 4)
            .reduce(
                new long[2][count],
                rows -> {
                  long[][] found = tally(rows, weight.get(), count);
                  if (TaskContext.get().attemptNumber() == 0 && rows.get(0) % ROWS == ROWS / 2)
                    mishap.call(rows);
                  return found;
                },
                RetryTest::add);
    assertEquals(Collections.nCopies(count, 1L), Arrays.stream(totals[0]).boxed().toList());
    return totals[1];
  }

  /** For each row, its weight and the attempt that counted it. */
  private static long[][] tally(I64Array rows, I64Array weight, int count) {
    Device device = rows.device();
    I64Array seen = I64Array.zeros(device, count);
    I64Array attempts = I64Array.zeros(device, count);
    int attempt = TaskContext.get().attemptNumber();
    device.forEach(
        rows.length(),
        i -> {
          seen.set(rows.get(i), weight.get(0));
          attempts.set(rows.get(i), attempt);
        });
    return new long[][] {seen.toArray(), attempts.toArray()};
  }

  private static long[][] add(long[][] total, long[][] more) {
    for (int k = 0; k < total.length; k++) {
      for (int row = 0; row < total[k].length; row++) total[k][row] += more[k][row];
    }
    return total;
  }

  private static void fault(I64Array rows) {
    rows.device().forEach(rows.length() + 1, i -> rows.set(i, 0));
  }

  private static boolean anyExecutorBegan() {
    return cluster()
        .parallelize(Collections.nCopies(4, 0), 4)
        .map(_ -> BEGAN.get())
        .reduce(Boolean::logicalOr);
  }

  private static int runningTasks() {
    return Stream.of(cluster().sc().statusTracker().getExecutorInfos())
        .mapToInt(SparkExecutorInfo::numRunningTasks)
        .sum();
  }
}
