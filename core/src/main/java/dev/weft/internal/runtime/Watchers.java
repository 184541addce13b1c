package dev.weft.internal.runtime;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Those who must hear of an allocation's next write. They are held weakly. */
final class Watchers {
  private static final int FIRST_SWEEP = 16;

  /** A reader, and the recording in which it began to watch. */
  private record Watcher(Reference<Runnable> reader, Reference<@Nullable Recorder> recorder) {}

  private final List<Watcher> all = new ArrayList<>();
  private int sweepAt = FIRST_SWEEP;

  static void add(Allocation watched, Runnable reader) {
    add(
        watched,
        new Watcher(new WeakReference<>(reader), new WeakReference<>(watched.device.recorder())));
  }

  private static void add(Allocation watched, Watcher watcher) {
    synchronized (watched) {
      Watchers watchers = Objects.requireNonNullElseGet(watched.watchers, Watchers::new);
      if (watchers.all.size() >= watchers.sweepAt) {
        watchers.all.removeIf(each -> each.reader.refersTo(null));
        watchers.sweepAt = 2 * watchers.all.size() + FIRST_SWEEP;
      }
      watchers.all.add(watcher);
      watched.watchers = watchers;
    }
  }

  static void tell(Allocation watched) {
    Watchers watchers;
    synchronized (watched) {
      watchers = watched.watchers;
      watched.watchers = null;
    }
    if (watchers == null) return;
    try {
      // The newest first, since it is likely to include the others and make their work needless.
      for (; !watchers.all.isEmpty(); watchers.all.removeLast())
        tell(watched.device, watchers.all.getLast());
    } finally {
      // One that throws has stopped the write, so it and the rest go on watching.
      watchers.all.forEach(watcher -> add(watched, watcher));
    }
  }

  private static void tell(DeviceRuntime device, Watcher watcher) {
    Runnable reader = watcher.reader.get();
    if (reader == null) return;
    // One from before the recording wants the contents of now, not those of a replay.
    if (watcher.recorder.refersTo(device.recorder())) reader.run();
    else device.withRecorder(null, reader);
  }
}
