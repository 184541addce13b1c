package dev.weft.internal.runtime;

import dev.weft.internal.backend.spi.Backend;
import dev.weft.internal.backend.spi.DeviceInfo;
import dev.weft.internal.lang.Memory;
import dev.weft.internal.scope.Hold;
import dev.weft.internal.trace.Log;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One device: its back end, its pools, its streams and its compiled kernels. */
public final class DeviceRuntime {
  private static final long MAX_BYTES = 1L << 56;

  /** A recording looks for dropped arrays when they could be this large, as they need no memory. */
  public static final long WORTH_COLLECTING = 64 << 20;

  final Backend backend;
  final AllocationSites sites = new AllocationSites();
  final Faults faults = new Faults(this);

  /** Apart from the program's memory, so that an idle stream does not look like a leak. */
  final Pool counterPool;

  private final AtomicInteger streamsMade = new AtomicInteger();
  private final Object facade;
  private final DeviceInfo info;
  private final Function<String, RuntimeException> outOfMemory;
  private final Pool pool;
  private final Pool pinnedPool;
  private final Set<OrderedStream> streams = ConcurrentHashMap.newKeySet();
  private final Set<InFlight> inFlight = ConcurrentHashMap.newKeySet();
  private final OrderedStream defaultStream;
  private final Launcher launcher = new Launcher(this);

  @SuppressWarnings("ThreadLocalUsage") // There is one runtime for each device, and it never ends.
  private final ThreadLocal<Caller> callers;

  /** Work that keeps its own record of faults. */
  public interface InFlight {
    /** Reports its fault, if it has one, and frees what it no longer needs. */
    void poll();

    void await();
  }

  /** {@code facade} is the public object for the device, which the runtime only holds. */
  public DeviceRuntime(
      Object facade, Backend backend, Function<String, RuntimeException> outOfMemory) {
    this.facade = facade;
    this.backend = backend;
    this.outOfMemory = outOfMemory;
    info = backend.info();
    pool = new Pool(backend, false);
    pinnedPool = info.hostMemory() ? pool : new Pool(backend, true);
    counterPool = new Pool(backend, false);
    defaultStream = newStream();
    callers = ThreadLocal.withInitial(() -> new Caller(defaultStream));
    if (Profile.CURRENT != null) Profile.CURRENT.devices.add(this);
    // A GPU's faults are not seen until somebody looks.
    if (!info.hostMemory()) UnreportedFaults.watch(this);
    Log.debug(() -> "Opened " + info.name() + ": " + info.model() + ", " + info.machine());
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

  public AllocationSites sites() {
    return sites;
  }

  public Pool pool() {
    return pool;
  }

  public Faults faults() {
    return faults;
  }

  public Caller caller() {
    return callers.get();
  }

  /** What takes the calling thread's work, if it is recording. */
  public @Nullable Recorder recorder() {
    return caller().recorder;
  }

  public void setRecorder(@Nullable Recorder recorder) {
    caller().recorder = recorder;
  }

  public void withRecorder(@Nullable Recorder recorder, Runnable work) {
    Recorder previous = recorder();
    setRecorder(recorder);
    try {
      work.run();
    } finally {
      setRecorder(previous);
    }
  }

  public @Nullable Differentiation differentiation() {
    return caller().differentiation;
  }

  public void setDifferentiation(@Nullable Differentiation differentiation) {
    caller().differentiation = differentiation;
  }

  public void withoutDerivatives(Runnable work) {
    Caller caller = caller();
    Differentiation before = caller.differentiation;
    boolean ignored = caller.ignoresDerivatives;
    caller.differentiation = null;
    caller.ignoresDerivatives = ignored || before != null;
    try {
      work.run();
    } finally {
      caller.differentiation = before;
      caller.ignoresDerivatives = ignored;
    }
  }

  public boolean isIgnoringDerivatives() {
    return caller().ignoresDerivatives;
  }

  public void checkNotRecording() {
    if (recorder() != null)
      throw new IllegalStateException(
          "The host cannot read from the device or wait for it while a graph is recorded, as nothing has run yet. Do it after a replay, or inside pauseRecording()");
  }

  /** Records or runs anything but a kernel. */
  public void submit(Operation operation) {
    Caller caller = caller();
    if (caller.differentiation != null) caller.differentiation.before(operation);
    if (caller.recorder != null) caller.recorder.add(operation);
    else caller.stream.submit(operation);
  }

  /** A use of an open array that must be on this device, by the work called {@code user}. */
  public Use use(Memory memory, boolean writes, String user) {
    Allocation allocation = Handle.of(memory).allocation();
    if (writes) memory.checkWritable(user);
    if (allocation.device != this)
      throw new IllegalArgumentException(
          user
              + " runs on "
              + info.name()
              + ", but one of its arrays is on "
              + allocation.device.info.name()
              + ". Move it with copyTo(device)");
    return new Use(allocation, memory.offset(), writes);
  }

  public OrderedStream defaultStream() {
    return defaultStream;
  }

  public OrderedStream currentStream() {
    return caller().stream;
  }

  public void setCurrentStream(OrderedStream stream) {
    Caller caller = caller();
    OrderedStream previous = caller.stream;
    caller.stream = stream;
    // A kernel of the next stream may wait for this one's, and loading code may wait for kernels.
    previous.catchUp();
  }

  public OrderedStream newStream() {
    Backend.WorkQueue queue = backend.newQueue();
    Profile profile = Profile.CURRENT;
    if (profile != null) {
      TimedQueue timed = new TimedQueue(queue, profile, info.name(), streamsMade.getAndIncrement());
      profile.queues.add(timed);
      queue = timed;
    }
    OrderedStream stream = new OrderedStream(this, queue);
    streams.add(stream);
    return stream;
  }

  void forget(OrderedStream stream) {
    collectFaults();
    streams.remove(stream);
  }

  public void synchronize() {
    checkNotRecording();
    drain();
    throwFaults();
  }

  /** Waits for all streams, and throws no fault. */
  public void drain() {
    streams.forEach(OrderedStream::drain);
  }

  /** Replays that may not have ended. Each is polled after every wait, and removes itself. */
  public Set<InFlight> inFlight() {
    return inFlight;
  }

  public void collectFaults() {
    backend.collectFaults();
    if (!inFlight.isEmpty()) inFlight.forEach(InFlight::poll);
  }

  /** Throws what this task's kernels have thrown. It ends a wait that is for no array. */
  public void throwFaults() {
    collectFaults();
    faults.throwOwn();
  }

  /** Throws the faults that have spoilt {@code read}, and those known to be this task's. */
  public void throwFaults(Allocation read) {
    throwFaults(List.of(new Use(read, 0, false)), null);
  }

  /** Likewise for a launch that was waited for. */
  void throwFaults(List<Use> uses, @Nullable LaunchFaults launch) {
    collectFaults();
    faults.throwFor(uses, fault -> launch != null && launch.reported(fault));
  }

  public Memory allocate(long bytes, boolean pinned) {
    return Handle.pointerTo(borrow(bytes, pinned));
  }

  /** A pointer to memory that somebody else owns. */
  public Memory wrap(long address, long bytes) {
    return Handle.pointerTo(unowned(address, bytes));
  }

  /** Memory that is never freed. */
  public Allocation unowned(long address, long bytes) {
    return new Allocation(this, null, new Region(address, bytes), bytes, false);
  }

  /** New memory, which the caller must release. */
  public Allocation borrow(long bytes, boolean pinned) {
    Recorder recorder = pinned ? null : recorder();
    if (recorder != null && bytes >= WORTH_COLLECTING) Hold.closeDropped();
    Pool source = pinned ? pinnedPool : pool;
    Region region = bytes > MAX_BYTES ? null : source.take(bytes, currentStream());
    if (region != null) {
      Allocation allocation = new Allocation(this, source, region, bytes, pinned);
      sites.add(allocation);
      Observed.allocated(allocation);
      if (!pinned && backend.tracksContents())
        currentStream()
            .submit(
                List.of(new Use(allocation, 0, true)),
                queue -> queue.declare(allocation.address(), bytes, false));
      if (recorder != null) {
        allocation.makeMovable();
        recorder.allocated(allocation);
      }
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
                backend.totalBytes())
            + ("\n" + sites.reportOpen(info.name())).stripTrailing());
  }

  /** Erases what earlier users of its memory left there. It still counts as unwritten. */
  public void wipe(Allocation allocation) {
    if (allocation.bytes == 0) return;
    currentStream()
        .enqueue(
            List.of(new Use(allocation, 0, true)),
            queue -> {
              queue.zero(allocation.address(), allocation.bytes);
              if (backend.tracksContents())
                queue.declare(allocation.address(), allocation.bytes, false);
            });
  }

  public void trim() {
    inFlight.forEach(InFlight::await);
    collectFaults();
    pool.trim();
    pinnedPool.trim();
    counterPool.trim();
  }
}
