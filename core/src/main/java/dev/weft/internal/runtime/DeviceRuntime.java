package dev.weft.internal.runtime;

import dev.weft.internal.lang.Memory;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** One device: its back end, its pools, its streams and its compiled kernels. */
public final class DeviceRuntime {
  private static final long MAX_BYTES = 1L << 56;

  final Backend backend;
  private final Object facade;
  private final DeviceInfo info;
  private final Function<String, RuntimeException> outOfMemory;
  private final Pool pool;
  private final Pool pinnedPool;
  private final Set<OrderedStream> streams = ConcurrentHashMap.newKeySet();
  private final OrderedStream defaultStream;
  private final Launcher launcher = new Launcher(this);

  @SuppressWarnings("ThreadLocalUsage") // There is one runtime for each device, and it never ends.
  private final ThreadLocal<Caller> callers;

  /** {@code facade} is the public object for the device, which the runtime only holds. */
  public DeviceRuntime(
      Object facade, Backend backend, Function<String, RuntimeException> outOfMemory) {
    this.facade = facade;
    this.backend = backend;
    this.outOfMemory = outOfMemory;
    info = backend.info();
    pool = new Pool(backend, false);
    pinnedPool = info.hostMemory() ? pool : new Pool(backend, true);
    defaultStream = newStream();
    callers = ThreadLocal.withInitial(() -> new Caller(defaultStream));
  }

  public Object facade() {
    return facade;
  }

  public DeviceInfo info() {
    return info;
  }

  public Backend backend() {
    return backend;
  }

  public Launcher launcher() {
    return launcher;
  }

  public Pool pool() {
    return pool;
  }

  Caller caller() {
    return callers.get();
  }

  public OrderedStream defaultStream() {
    return defaultStream;
  }

  public OrderedStream currentStream() {
    return caller().stream;
  }

  public void setCurrentStream(OrderedStream stream) {
    caller().stream = stream;
  }

  public OrderedStream newStream() {
    OrderedStream stream = new OrderedStream(this, backend.newQueue());
    streams.add(stream);
    return stream;
  }

  void forget(OrderedStream stream) {
    backend.collectFaults();
    streams.remove(stream);
  }

  public void synchronize() {
    streams.forEach(OrderedStream::drain);
    throwFaults();
  }

  /** Throws what this thread's kernels have thrown. Every wait ends with it. */
  public void throwFaults() {
    backend.collectFaults();
    caller().throwPending();
  }

  /** The same, and what another thread's kernel threw while it wrote to {@code read}. */
  void throwFaults(Allocation read) {
    backend.collectFaults();
    Fault fault = read.fault;
    if (fault != null) caller().add(fault);
    caller().throwPending();
  }

  public Memory allocate(long bytes, boolean pinned) {
    return Handle.pointerTo(borrow(bytes, pinned));
  }

  /** A pointer to memory that somebody else owns. */
  public Memory wrap(long address, long bytes) {
    return Handle.pointerTo(new Allocation(this, null, new Region(address, bytes), bytes, false));
  }

  Allocation borrow(long bytes, boolean pinned) {
    Pool source = pinned ? pinnedPool : pool;
    Region region = bytes > MAX_BYTES ? null : source.take(bytes, currentStream());
    if (region != null) {
      Allocation allocation = new Allocation(this, source, region, bytes, pinned);
      if (!pinned && backend.tracksContents())
        currentStream().submit(Operation.discard(allocation));
      return allocation;
    }
    throw outOfMemory.apply(
        String.format(
            Locale.ROOT,
            "Cannot allocate %,d bytes%s on %s: open arrays hold %,d, and %,d of the device's %,d are free. Close arrays sooner, or work in smaller pieces",
            bytes,
            pinned ? " of pinned memory" : "",
            info.name(),
            source.statistics().usedBytes(),
            backend.freeBytes(),
            backend.totalBytes()));
  }

  public void trim() {
    pool.trim();
    pinnedPool.trim();
  }
}
