package dev.weft.spark;

import static dev.weft.spark.TestSpark.assertExecutorsHold;
import static dev.weft.spark.TestSpark.assertFails;
import static dev.weft.spark.TestSpark.cluster;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.DeviceArray;
import dev.weft.F64Array;
import dev.weft.I64Array;
import dev.weft.RecordArray;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class DeviceBatchesTest {
  record Trade(byte side, double price, int shares) implements Serializable {}

  /** A total, and how many additions were made on the driver. */
  record Tally(long sum, int onDriver) implements Serializable {
    Tally plus(Tally other) {
      int here = TaskContext.get() == null ? 1 : 0;
      return new Tally(sum + other.sum, onDriver + other.onDriver + here);
    }
  }

  @AfterAll
  static void nothingIsLeft() {
    assertExecutorsHold(0);
  }

  @Test
  void batchesAreBoundedAndKeepTheOrderOfTheirPartition() {
    JavaRDD<Long> rows = cluster().parallelize(LongStream.range(0, 20).boxed().toList(), 4);
    List<long[]> batches =
        DeviceBatches.of(rows.filter(k -> k < 4 || k >= 10), RowFormat.longs())
            .withMaxRows(2)
            .map(I64Array::toArray)
            .collect();
    assertArrayEquals(
        new long[][] {{0, 1}, {2, 3}, {10, 11}, {12, 13}, {14}, {15, 16}, {17, 18}, {19}},
        batches.toArray());
  }

  @Test
  void aPartitionWithoutEndIsReadOneBatchAtATime() {
    AtomicInteger read = new AtomicInteger();
    JavaRDD<float[]> endless =
        cluster()
            .parallelize(List.of(0), 1)
            .flatMap(_ -> Stream.generate(() -> counted(read, 1 << 20)).iterator());
    List<String> first =
        DeviceBatches.of(endless, RowFormat.floatVectors(1 << 20))
            .map(batch -> Arrays.toString(batch.shape()) + " to " + batch.get(3, 0))
            .take(2);
    assertEquals(List.of("[4, 1048576] to 4.0", "[4, 1048576] to 8.0"), first);
  }

  @Test
  void everyFormatComesBackAsItWent() {
    Random random = new Random(1);
    assertRoundTrip(RowFormat.ints(), random.ints(23).boxed().toList());
    assertRoundTrip(RowFormat.longs(), random.longs(23).boxed().toList());
    assertRoundTrip(RowFormat.floats(), List.of(-0f, Float.NaN, Float.MIN_VALUE));
    assertRoundTrip(RowFormat.doubles(), random.doubles(23).boxed().toList());
    assertRoundTrip(
        RowFormat.doubleVectors(3),
        Stream.generate(() -> random.doubles(3).toArray()).limit(23).toList());
  }

  @Test
  void aKernelTurnsRecordsIntoOtherRows() {
    List<Trade> trades =
        IntStream.range(0, 1000).mapToObj(k -> new Trade((byte) (k % 3 - 1), k / 7.0, k)).toList();
    DeviceBatches<RecordArray<Trade>> batches =
        DeviceBatches.of(cluster().parallelize(trades, 3), RowFormat.records(Trade.class))
            .withMaxRows(64);
    JavaRDD<Double> values =
        batches.mapRows(
            RowFormat.doubles(),
            batch -> {
              F64Array out = F64Array.uninitialized(batch.device(), batch.length());
              batch.device().forEach(batch.length(), i -> out.set(i, value(batch.get(i))));
              return out;
            });
    assertEquals(trades.stream().map(DeviceBatchesTest::value).toList(), values.collect());
    assertEquals(trades, batches.mapRows(RowFormat.records(Trade.class), b -> b).collect());
    assertEquals(0, batches.mapRows(RowFormat.records(Trade.class), b -> b.slice(0, 0)).count());
  }

  @Test
  void aSourceMayUseOneArrayForAllItsRowsAndAResultMayBeAView() {
    JavaRDD<float[]> rows =
        cluster()
            .parallelize(List.of(1, 2, 3), 1)
            .mapPartitions(
                numbers -> {
                  float[] row = new float[2];
                  return Stream.iterate(0, _ -> numbers.hasNext(), k -> k)
                      .map(_ -> filled(row, numbers.next()))
                      .iterator();
                });
    JavaRDD<float[]> columns =
        DeviceBatches.of(rows, RowFormat.floatVectors(2))
            .mapRows(RowFormat.floatVectors(3), batch -> batch.transpose());
    assertArrayEquals(new float[][] {{1, 2, 3}, {-1, -2, -3}}, columns.collect().toArray());
  }

  @Test
  void aRangeHasEachNumberOnce() {
    for (int count : new int[] {0, 3, 101}) {
      assertEquals(
          LongStream.range(0, count).boxed().toList(),
          DeviceBatches.range(cluster(), count, 7)
              .withMaxRows(5)
              .mapRows(RowFormat.longs(), rows -> rows)
              .collect());
    }
    IndexRange last = IndexRange.part(Long.MAX_VALUE, 1000, 999);
    assertEquals(Long.MAX_VALUE, last.start() + last.length());
  }

  @Test
  void mostOfAReductionHappensOnTheExecutors() {
    Tally total =
        DeviceBatches.range(cluster(), 1000, 25)
            .withMaxRows(16)
            .reduce(
                new Tally(0, 0),
                rows -> new Tally(Arrays.stream(rows.toArray()).sum(), 0),
                Tally::plus);
    assertEquals(999 * 1000 / 2, total.sum);
    assertTrue(total.onDriver <= 5, total.toString());
    assertEquals(
        0, DeviceBatches.range(cluster(), 0, 2).reduce(0L, DeviceArray::length, Long::sum));
  }

  @Test
  void aBadRowIsNamed() {
    JavaRDD<Double> gaps = cluster().parallelize(Arrays.asList(1., 2., 3., 4., 5., null), 2);
    assertFails(
        "Row 2 of partition 1 is null",
        () -> DeviceBatches.of(gaps, RowFormat.doubles()).withMaxRows(2).map(_ -> 0).count());
    JavaRDD<float[]> ragged = cluster().parallelize(List.of(new float[2], new float[3]), 1);
    assertFails(
        "Row 1 of partition 0 has 3 elements",
        () -> DeviceBatches.of(ragged, RowFormat.floatVectors(2)).map(_ -> 0).count());
  }

  @Test
  void aBadResultIsRefused() {
    DeviceBatches<I64Array> range = DeviceBatches.range(cluster(), 6, 1);
    assertFails("cannot leave its batch", () -> range.map(rows -> rows).count());
    assertFails(
        "one axis, not i64[2, 3]",
        () -> range.mapRows(RowFormat.longs(), rows -> rows.reshape(2, 3)).count());
    assertFails(
        "not f64[2, 3]",
        () ->
            range
                .mapRows(RowFormat.doubleVectors(2), rows -> F64Array.zeros(rows.device(), 2, 3))
                .count());
  }

  @Test
  void badArgumentsAreRefusedOnTheDriver() {
    record Named(String name) {}
    DeviceBatches<I64Array> range = DeviceBatches.range(cluster(), 6, 1);
    assertFails("not 0", () -> range.withMaxRows(0));
    assertFails("to 134217728 rows", () -> range.withMaxRows(Integer.MAX_VALUE));
    assertFails("negative", () -> DeviceBatches.range(cluster(), -1, 1));
    assertFails("one partition", () -> DeviceBatches.range(cluster(), 1, 0));
    assertFails("not 0", () -> RowFormat.floatVectors(0));
    assertFails("name", () -> RowFormat.records(Named.class));
  }

  private static <T, A extends DeviceArray<?>> void assertRoundTrip(
      RowFormat<T, A> format, List<T> rows) {
    JavaRDD<T> back =
        DeviceBatches.of(cluster().parallelize(rows, 2), format)
            .withMaxRows(9)
            .mapRows(format, batch -> batch);
    assertArrayEquals(rows.toArray(), back.collect().toArray());
  }

  private static double value(Trade trade) {
    return trade.side * trade.price * trade.shares;
  }

  private static float[] counted(AtomicInteger read, int length) {
    return filled(new float[length], read.incrementAndGet());
  }

  private static float[] filled(float[] row, int number) {
    row[0] = number;
    row[1] = -number;
    return row;
  }
}
