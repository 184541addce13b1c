package dev.weft.spark;

import dev.weft.Device;
import dev.weft.DeviceArray;
import java.io.Serializable;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function2;
import org.apache.spark.broadcast.Broadcast;
import org.jspecify.annotations.Nullable;

/**
 * Read-only data that goes once to each device of an executor, and stays there for later tasks.
 *
 * {@snippet :
 * try (DeviceBroadcast<F64Array> table = DeviceBroadcast.of(spark, values, F64Array::of)) {
 *   return batches.reduce(0.0, batch -> score(batch, table.get()), Double::sum);
 * }
 * }
 */
public final class DeviceBroadcast<A extends DeviceArray<?>>
    implements AutoCloseable, Serializable {
  private static final long serialVersionUID = 1;

  private final Source<?, A> source;

  /** Apart from the data, which may be too large for Spark to keep the same object in memory. */
  private final Broadcast<DeviceCopies> copies;

  private final transient @Nullable JavaSparkContext spark;
  private final AtomicBoolean closed = new AtomicBoolean();

  private record Source<H, A>(Broadcast<H> value, Function2<Device, H, A> upload)
      implements Serializable {
    A on(Device device) throws Exception {
      return upload.call(device, value.value());
    }
  }

  private DeviceBroadcast(JavaSparkContext spark, Source<?, A> source) {
    this.spark = spark;
    this.source = source;
    copies = spark.broadcast(new DeviceCopies());
  }

  /**
   * Broadcasts a value.
   *
   * @param upload makes a new array of it on an executor, such as {@code F64Array::of}. It may run
   *     kernels, and its other arrays are freed when it returns
   */
  public static <H, A extends DeviceArray<?>> DeviceBroadcast<A> of(
      JavaSparkContext spark, H value, Function2<Device, H, A> upload) {
    Objects.requireNonNull(value, "value");
    Objects.requireNonNull(upload, "upload");
    return new DeviceBroadcast<>(spark, new Source<>(spark.broadcast(value), upload));
  }

  /**
   * In a task, the array on its {@link TaskDevice}, which is valid until the task ends. Writing to
   * it throws, since other tasks and later attempts would see the change.
   *
   * @throws IllegalStateException if this is not a task's thread
   */
  @SuppressWarnings("unchecked") // The copies are those of this source.
  public A get() {
    TaskContext task = TaskDevice.currentTask();
    Device device = TaskDevice.get();
    return (A) copies.value().heldBy(task, device, () -> source.on(device));
  }

  /**
   * On the driver, has all executors free the data, without waiting for them. No later job can use
   * it. A second call does nothing.
   *
   * @throws IllegalStateException in a task
   */
  @Override
  public void close() {
    if (spark == null)
      throw new IllegalStateException("Only the driver can close a broadcast, and not a task");
    if (closed.getAndSet(true) || spark.sc().isStopped()) return;
    copies.destroy();
    source.value.destroy();
  }
}
