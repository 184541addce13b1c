package dev.weft.spark;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.Device;
import dev.weft.I64Array;
import dev.weft.spark.example.CreditRisk;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** It comes first, since it stops the cluster. */
@Order(0)
class LocalModeTest {
  private static final String DEVICE = "weft.device";

  @AfterEach
  void forgetTheDevice() {
    System.clearProperty(DEVICE);
  }

  @Test
  void theSettingChoosesTheDeviceAndTheExamplesAnswerStays() {
    Map<String, String> kryo =
        Map.of("spark.serializer", "org.apache.spark.serializer.KryoSerializer");
    try (JavaSparkContext spark = TestSpark.local(kryo)) {
      long[] onCpu = CreditRisk.simulate(spark, 70, 2);
      for (String device : List.of("jvm", "sim:wave64")) {
        System.setProperty(DEVICE, device);
        assertEquals(
            List.of(device),
            DeviceBatches.range(spark, 1, 1).map(rows -> rows.device().name()).collect());
        assertArrayEquals(onCpu, CreditRisk.simulate(spark, 70, 3));
      }
    }
  }

  @Test
  void stoppingSparkFreesABroadcast() {
    Device cpu = Device.of("cpu");
    DeviceBroadcast<I64Array> table;
    try (JavaSparkContext spark = TestSpark.local(Map.of())) {
      table = DeviceBroadcast.of(spark, new long[128], I64Array::of);
      assertEquals(
          256, DeviceBatches.range(spark, 2, 2).reduce(0L, _ -> table.get().length(), Long::sum));
      assertEquals(1024, cpu.memory().usedBytes());
    }
    assertEquals(0, cpu.memory().usedBytes());
    table.close();
  }
}
