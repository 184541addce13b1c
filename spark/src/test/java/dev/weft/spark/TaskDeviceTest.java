package dev.weft.spark;

import static dev.weft.spark.TestSpark.SLOTS;
import static dev.weft.spark.TestSpark.assertFails;
import static dev.weft.spark.TestSpark.cluster;
import static dev.weft.spark.TestSpark.onEachExecutor;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.I64Array;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.TaskContext;
import org.apache.spark.resource.ResourceProfile;
import org.apache.spark.resource.ResourceProfileBuilder;
import org.apache.spark.resource.TaskResourceRequests;
import org.junit.jupiter.api.Test;

class TaskDeviceTest {
  @Test
  void aTaskThatAskedForNoGpuGetsTheCpuOfItsOwnProcess() {
    Map<Long, String> devices = onEachExecutor(() -> TaskDevice.get().name());
    assertEquals(Set.of("cpu"), Set.copyOf(devices.values()));
    assertFalse(devices.containsKey(ProcessHandle.current().pid()));
  }

  @Test
  void rowsAndBroadcastsGoToTheAssignedDeviceOrTheTaskFails() {
    ResourceProfile oneGpu =
        new ResourceProfileBuilder()
            .require(new TaskResourceRequests().cpus(1).resource("gpu", 1))
            .build();
    List<List<String>> outcomes;
    try (var offset = DeviceBroadcast.of(cluster(), new long[] {100}, I64Array::of)) {
      outcomes =
          DeviceBatches.range(cluster(), SLOTS, SLOTS)
              .map(
                  rows -> {
                    I64Array added = offset.get();
                    rows.device().forEach(1, i -> rows.set(i, rows.get(i) + added.get(0)));
                    return rows.device() + " gave " + (rows.get(0) - TaskContext.getPartitionId());
                  })
              .mapPartitions(results -> List.of(List.of(address(), outcome(results))).iterator())
              .withResources(oneGpu)
              .collect();
    }

    Set<String> seen = new HashSet<>();
    for (List<String> task : outcomes) {
      String address = task.getFirst();
      seen.add(address);
      if (address.startsWith("sim")) assertEquals(address + " gave 100", task.getLast());
      else assertTrue(task.getLast().contains("the GPU '999', which it cannot"), task.getLast());
    }
    assertEquals(Set.copyOf(TestSpark.ADDRESSES), seen);
  }

  @Test
  void theDriverHasNoTaskDevice() {
    assertFails("not running a Spark task", TaskDevice::get);
  }

  private static String address() {
    return TaskContext.get().resourcesJMap().get("gpu").addresses()[0];
  }

  private static String outcome(Iterator<String> results) {
    try {
      return results.next();
    } catch (IllegalStateException e) {
      return e.getMessage();
    }
  }
}
