package dev.weft.spark;

import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Scope;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;

/**
 * The arrays of one broadcast on one executor. It travels empty, as a broadcast value. Spark keeps
 * one such object for each executor, and closes it when it drops it from memory.
 */
final class DeviceCopies implements AutoCloseable, Serializable {
  private static final long serialVersionUID = 1;

  /** It stops the write, and goes on watching. An array holds it weakly, so it needs a field. */
  @SuppressWarnings("UnnecessaryLambda")
  private static final Runnable REFUSE_WRITE =
      () -> {
        throw new IllegalStateException(
            "A broadcast array is shared by tasks, and cannot be written. Write to a copy() of it");
      };

  private final transient Map<Device, DeviceArray<?>> byDevice = new HashMap<>();

  /** A task has a hold of its own, so that the memory outlasts an eviction while the task runs. */
  private final transient Map<Long, DeviceArray<?>> byTask = new HashMap<>();

  synchronized DeviceArray<?> heldBy(
      TaskContext task, Device device, Callable<DeviceArray<?>> upload) {
    long id = task.taskAttemptId();
    DeviceArray<?> held = byTask.get(id);
    if (held != null && !held.isClosed()) return held;
    DeviceArray<?> hold = byDevice.computeIfAbsent(device, _ -> uploaded(device, upload)).share();
    byTask.put(id, hold);
    if (held == null) task.addTaskCompletionListener((TaskCompletionListener) _ -> release(id));
    return hold;
  }

  /** Spark calls it. A later task uploads again. */
  @Override
  public synchronized void close() {
    byDevice.values().forEach(DeviceArray::close);
    byDevice.clear();
  }

  private synchronized void release(long task) {
    DeviceArray<?> hold = byTask.remove(task);
    if (hold != null) hold.close();
  }

  private static DeviceArray<?> uploaded(Device device, Callable<DeviceArray<?>> upload) {
    // A task may ask for the first time while it records a graph.
    try (var _ = device.pauseRecording();
        var _ = Scope.open()) {
      DeviceArray<?> array = upload.call();
      if (!array.device().equals(device))
        throw new IllegalArgumentException(
            "A broadcast's array is on " + array.device() + ", but its task is on " + device);
      // What a faulty kernel left must not be kept for the next attempt.
      device.currentStream().synchronize();
      array.beforeNextWrite(REFUSE_WRITE);
      return array.share();
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException("A broadcast could not be put on " + device + ": " + e, e);
    }
  }

  /** Serialization runs no initializers. */
  private Object readResolve() {
    return new DeviceCopies();
  }
}
