package dev.weft.spark;

import dev.weft.Device;
import org.apache.spark.TaskContext;
import org.apache.spark.resource.ResourceInformation;

/** The device that a Spark task may use. */
public final class TaskDevice {
  private static final String RESOURCE = "gpu";

  private TaskDevice() {}

  /**
   * The GPU that Spark assigned to the calling task, or the first of several. A task without one
   * gets the device that {@code WEFT_DEVICE} names on its executor, or else the CPU. Unlike {@link
   * Device#best}, it never picks a GPU by itself, since that could be another task's.
   *
   * @throws IllegalStateException if this is not a task's thread, or its GPU cannot be used
   */
  public static Device get() {
    ResourceInformation assigned = currentTask().resourcesJMap().get(RESOURCE);
    if (assigned == null || assigned.addresses().length == 0) return withoutGpu();
    String address = assigned.addresses()[0];
    try {
      return Device.of(GpuAddresses.deviceName(address, Device::absent, System.getenv()));
    } catch (IllegalArgumentException e) {
      throw new IllegalStateException(
          "Spark gave this task the GPU '" + address + "', which it cannot use. " + e.getMessage(),
          e);
    }
  }

  static TaskContext currentTask() {
    TaskContext task = TaskContext.get();
    if (task == null)
      throw new IllegalStateException(
          "This thread is not running a Spark task. Call this in a function that Spark runs, and not on the driver or in a thread of your own");
    return task;
  }

  private static Device withoutGpu() {
    String chosen = System.getProperty("weft.device", System.getenv("WEFT_DEVICE"));
    return Device.of(chosen == null || chosen.isBlank() ? "cpu" : chosen);
  }
}
