package dev.weft;

import dev.weft.internal.runtime.DeviceRuntime;
import dev.weft.internal.runtime.Event;
import dev.weft.internal.runtime.OrderedStream;
import dev.weft.internal.runtime.Recorder;
import org.jspecify.annotations.Nullable;

/**
 * A queue of work that runs in order.
 *
 * {@snippet :
 * try (DeviceStream stream = device.newStream(); var _ = stream.use()) {
 *   device.forEach(x.length(), i -> x.set(i, 1));
 * }
 * }
 *
 * <p>Work that uses an array waits by itself for earlier work in other streams that wrote it, or
 * that read it if this work writes.
 */
public final class DeviceStream implements AutoCloseable {
  private final Device device;
  private final OrderedStream stream;

  DeviceStream(Device device, OrderedStream stream) {
    this.device = device;
    this.stream = stream;
  }

  /** The time for which a stream is a thread's current one. */
  public static final class Use implements AutoCloseable {
    private final DeviceRuntime runtime;
    private final OrderedStream previous;
    private final Thread owner = Thread.currentThread();
    private boolean closed;

    private Use(DeviceRuntime runtime, OrderedStream next) {
      this.runtime = runtime;
      previous = runtime.currentStream();
      runtime.setCurrentStream(next);
    }

    /**
     * Makes the stream before it current again. A second call does nothing.
     *
     * @throws IllegalStateException if another thread began it
     */
    @Override
    public void close() {
      if (!Thread.currentThread().equals(owner))
        throw new IllegalStateException("A stream's use must be ended by the thread that began it");
      if (!closed) runtime.setCurrentStream(previous);
      closed = true;
    }
  }

  /** The device that it belongs to. */
  public Device device() {
    return device;
  }

  /** Sends the calling thread's work for this device here, until the result is closed. */
  public Use use() {
    stream.checkOpen();
    return new Use(device.runtime, stream);
  }

  /** Waits for the work so far. */
  public void synchronize() {
    stream.synchronize();
  }

  /** An event that happens when the work so far is done. In a graph, each replay renews it. */
  public DeviceEvent mark() {
    Event event = new Event();
    Recorder recorder = device.runtime.recorder();
    if (recorder == null) event.set(stream.mark());
    else recorder.mark(stream, event);
    return new DeviceEvent(device, event);
  }

  /** Holds later work in this stream back until an event of the same device has happened. */
  public void waitFor(DeviceEvent event) {
    Recorder recorder = device.runtime.recorder();
    if (recorder == null) stream.await(event.on(device));
    else recorder.await(stream, event.on(device));
  }

  /** The vendor's own stream, for other native code, or 0 on the host. */
  public long handle() {
    return stream.handle();
  }

  /** Waits for the work so far and frees the stream. The device's own stream stays open. */
  @Override
  public void close() {
    if (stream != device.runtime.defaultStream()) stream.close();
    if (device.runtime.recorder() == null) synchronize();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof DeviceStream that && stream == that.stream;
  }

  @Override
  public int hashCode() {
    return stream.hashCode();
  }
}
