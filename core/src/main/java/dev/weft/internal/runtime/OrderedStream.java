package dev.weft.internal.runtime;

import dev.weft.internal.backend.backlog.BacklogQueue;
import dev.weft.internal.backend.spi.Backend;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.StampedLock;
import java.util.function.Consumer;

/**
 * A queue whose operations wait by themselves for earlier users of their memory in other queues.
 */
public final class OrderedStream {
  final Counters counters;
  private final DeviceRuntime device;
  private final BacklogQueue queue;
  private final AtomicLong submitted = new AtomicLong();
  private final AtomicLong done = new AtomicLong();

  /** For each other stream, how much of its work this one already waits for. */
  private final Map<OrderedStream, Long> awaited = Collections.synchronizedMap(new WeakHashMap<>());

  /** Held for reading while the queue is in use, so that it cannot be freed meanwhile. */
  private final StampedLock inUse = new StampedLock();

  private volatile boolean closed;

  OrderedStream(DeviceRuntime device, Backend.WorkQueue queue) {
    this.device = device;
    this.queue = new BacklogQueue(queue);
    counters = new Counters(device, this);
  }

  /** Runs anything but a kernel. */
  public void submit(Operation operation) {
    submit(operation.uses(), operation::enqueue);
  }

  /** Has {@code work} fill the queue, after whatever it must follow for these uses. */
  public void submit(List<Use> uses, Consumer<Backend.WorkQueue> work) {
    for (int i = 0; i < uses.size(); i++) {
      Use use = uses.get(i);
      use.allocation().fix();
      if (use.writes()) use.allocation().beforeWrite();
    }
    device.caller().latestWork = uses;
    device.faults.note(uses);
    enqueue(uses, work);
  }

  /** Like {@link #submit}, for work that changes no value, so that no watcher is told. */
  void enqueue(List<Use> uses, Consumer<Backend.WorkQueue> work) {
    int held = 0;
    long lock = inUse.readLock();
    try {
      checkOpen();
      for (; held < uses.size(); held++) uses.get(held).allocation().retain();
      for (int i = 0; i < held; i++) {
        Use use = uses.get(i);
        if (!use.allocation().concurrent && !use.allocation().region.isOnlyIn(this))
          use.allocation().region.conflicts(this, use.writes()).forEach(this::follow);
        if (use.writes()) use.allocation().forgetKnownFault();
      }
      work.accept(queue);
      // Counted only now, so that a marker taken after reading the count is sure to cover it.
      Region.Stamp stamp = new Region.Stamp(this, submitted.incrementAndGet());
      for (int i = 0; i < held; i++) {
        // Unordered work hides no earlier work, so it is noted as reads are.
        Allocation used = uses.get(i).allocation();
        used.region.note(stamp, uses.get(i).writes() && !used.concurrent);
      }
    } finally {
      inUse.unlockRead(lock);
      for (int i = 0; i < held; i++) uses.get(i).allocation().release();
    }
  }

  private void follow(Region.Stamp earlier) {
    OrderedStream other = earlier.stream();
    if (awaited.getOrDefault(other, 0L) >= earlier.sequence()) return;
    long covered = other.submitted.get();
    other.ifOpen(() -> queue.await(other.queue.mark()));
    awaited.merge(other, covered, Math::max);
  }

  boolean isDone(long sequence) {
    return done.get() >= sequence;
  }

  /** Waits for the work so far, and throws no fault. */
  public void drain() {
    long covered = submitted.get();
    ifOpen(queue::synchronize);
    done.accumulateAndGet(covered, Math::max);
  }

  public void synchronize() {
    device.checkNotRecording();
    drain();
    device.throwFaults();
  }

  public Backend.Marker mark() {
    Backend.Marker[] marker = new Backend.Marker[1];
    submit(List.of(), open -> marker[0] = open.mark());
    return marker[0];
  }

  /** An event whose graph has not been replayed holds nothing back. */
  public void await(Event event) {
    Backend.Marker marker = event.latest();
    if (marker != null) submit(List.of(), open -> open.await(marker));
  }

  public long handle() {
    checkOpen();
    return queue.share();
  }

  /** Waits until the device has been given the work so far. */
  void catchUp() {
    queue.catchUp();
  }

  public void checkOpen() {
    if (closed) throw new IllegalStateException("The stream has been closed");
  }

  /** Waits for the work so far, and frees the queue. */
  public void close() {
    drain();
    long lock = inUse.writeLock();
    try {
      if (closed) return;
      queue.synchronize();
      closed = true;
      done.set(Long.MAX_VALUE);
      device.forget(this);
      queue.close();
    } finally {
      inUse.unlockWrite(lock);
    }
    counters.release();
  }

  private void ifOpen(Runnable action) {
    long lock = inUse.readLock();
    try {
      if (!closed) action.run();
    } finally {
      inUse.unlockRead(lock);
    }
  }
}
