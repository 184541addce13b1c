package dev.weft;

import dev.weft.internal.runtime.DeviceRuntime;
import dev.weft.internal.runtime.Recorder;
import org.jspecify.annotations.Nullable;

/** The time in which a thread that is recording runs its work at once. */
public final class RecordingPause implements AutoCloseable {
  private final DeviceRuntime runtime;
  private final Thread owner = Thread.currentThread();
  private @Nullable Recorder paused;

  RecordingPause(DeviceRuntime runtime) {
    this.runtime = runtime;
    paused = runtime.recorder();
    runtime.setRecorder(null);
  }

  /** Goes on recording. The thread that paused must call it, before its recording ends. */
  @Override
  public void close() {
    if (!Thread.currentThread().equals(owner))
      throw new IllegalStateException("A pause must be ended by the thread that began it");
    if (paused != null && paused.isOpen()) runtime.setRecorder(paused);
    paused = null;
  }
}
