package dev.weft.internal.backend.spi;

import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Form;
import dev.weft.internal.compiler.ir.Kernel;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** All that a kind of device must provide. Any thread may call any method. */
public interface Backend {
  DeviceInfo info();

  /** The lanes of a CPU's vector, where a block's threads run in them. */
  default int vectorLanes() {
    return 1;
  }

  /** The id of the vendor whose libraries can work on its memory, or "host". */
  default String nativeApi() {
    return "host";
  }

  /** The address of new memory, or 0 if there is none. Pinned memory is the host's. */
  long allocate(long bytes, boolean pinned);

  void free(long address, long bytes, boolean pinned);

  long totalBytes();

  long freeBytes();

  WorkQueue newQueue();

  /**
   * Compiles a kernel.
   *
   * @param overlapping the buffers that share memory with another, where one of them is written
   */
  Executable compile(Kernel kernel, Set<Buffer> overlapping);

  /**
   * Whether compiling a kernel of this many parameters is slow and not expected to fail, so that
   * the program should go on meanwhile.
   */
  default boolean compilesAside(int parameters) {
    return false;
  }

  /** Compiles a user's own source, whose parameters are the first captured words. */
  default Executable compileNative(
      String source, String symbol, Form form, int sharedBytes, int parameters) {
    throw new UnsupportedOperationException(info().name() + " cannot run CUDA or HIP source");
  }

  /** Whether its queues can copy from another device's memory, and await that one's markers. */
  default boolean copiesFrom(Backend other) {
    return false;
  }

  /** Whether it wants {@link WorkQueue#declare} for all memory that the pool lends. */
  default boolean tracksContents() {
    return false;
  }

  /** Reports every fault that has happened and not been reported. */
  default void collectFaults() {}

  /** Whether its queues are done with a launch's words when they have taken it. */
  default boolean consumesLaunches() {
    return false;
  }

  /** Whether {@link #capture} works. */
  default boolean captures() {
    return false;
  }

  /** The driver's graph of what {@code work} gives to a queue, none of which runs yet. */
  default NativeGraph capture(Consumer<GraphQueue> work) {
    throw new UnsupportedOperationException(info().name() + " has no graphs of its own");
  }

  /** Somebody else's native code, told the vendor's stream and where its arrays are. */
  interface NativeWork {
    void run(long stream, long[] addresses);
  }

  /** A compiled kernel. */
  interface Executable {
    /** How many of its blocks can run at the same time. */
    int residentBlocks();

    /** Does what is slow about a launch with these words, before any queue is held up by it. */
    default void prepare(long[] words) {}
  }

  /** Runs work in order. */
  interface WorkQueue {
    void launch(Launch launch);

    void copy(long to, long from, long bytes);

    void zero(long address, long bytes);

    default void call(String name, NativeWork work, long[] addresses) {
      work.run(handle(), addresses);
    }

    /** Says that the memory now may be read, or holds nothing that may. */
    default void declare(long address, long bytes, boolean written) {}

    /** The point after the work so far. */
    Marker mark();

    /**
     * Holds later work back until the marker, of this device or one that it copies from, is
     * reached.
     */
    void await(Marker marker);

    void synchronize();

    /** The vendor's own stream, or 0. */
    long handle();

    /** Frees an idle queue. */
    void close();
  }

  /** A queue that is being captured. Its launches must bring their own places for faults. */
  interface GraphQueue extends WorkQueue {
    /** Another branch of the graph. It must begin by awaiting a marker, and be awaited at last. */
    WorkQueue newBranch();

    /**
     * Repeats the body while the int at {@code flag} is not zero and the long at {@code firstFault}
     * is. This and the next need conditional nodes.
     */
    void repeatWhile(long flag, long firstFault, Consumer<GraphQueue> body);

    void when(long flag, Consumer<GraphQueue> then, @Nullable Consumer<GraphQueue> otherwise);
  }

  /** A driver's graph. */
  interface NativeGraph {
    void launch(WorkQueue queue);

    /** Frees it, once its launches have ended. */
    void close();
  }

  /** A point in a queue. */
  interface Marker {
    boolean isReached();

    void await();

    /** The device's time between two markers that have been reached. */
    long nanosSince(Marker earlier);
  }
}
