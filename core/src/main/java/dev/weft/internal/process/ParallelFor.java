package dev.weft.internal.process;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Shares numbered pieces of work among the cores. The caller works too, and never waits to start.
 */
public final class ParallelFor {
  public static final int CORES = Runtime.getRuntime().availableProcessors();

  /** How long a thread looks for what it waits for, since waking it takes tens of microseconds. */
  private static final long SPIN_NANOS = 150_000;

  private static final int INTS_PER_LINE = 16;

  private static final ForkJoinPool HELPERS = new ForkJoinPool(Math.max(1, CORES - 1));

  /** The loops that may have pieces left. */
  private static final Queue<ParallelFor> OPEN = new ConcurrentLinkedQueue<>();

  /** The helpers that are looking at those, or that the pool has been asked for. */
  private static final AtomicInteger LOOKING = new AtomicInteger();

  private final int pieces;
  private final Consumer<IntSupplier> work;
  private final AtomicLong next = new AtomicLong();
  private final AtomicInteger helping = new AtomicInteger();
  private final Thread caller = Thread.currentThread();
  private volatile @Nullable Throwable failure;

  private ParallelFor(int pieces, Consumer<IntSupplier> work) {
    this.pieces = pieces;
    this.work = work;
  }

  /**
   * Each participant calls {@code work} once, with a source of ascending pieces that ends in -1.
   */
  public static void run(int pieces, Consumer<IntSupplier> work) {
    ParallelFor loop = new ParallelFor(pieces, work);
    int helpers = Math.min(pieces, CORES) - 1;
    if (helpers > 0) loop.share(helpers);
    else loop.participate();
    if (loop.failure instanceof RuntimeException failure) throw failure;
    if (loop.failure instanceof Error failure) throw failure;
  }

  /**
   * Like {@link #run}, in no order. Each participant starts with a range of its own, which is the
   * same from one loop to the next, so that it finds its data in its own cache.
   */
  public static void runUnordered(int pieces, Consumer<IntSupplier> work) {
    int ranges = Math.min(pieces, CORES);
    if (ranges <= 1) {
      run(pieces, work);
      return;
    }
    AtomicIntegerArray taken = new AtomicIntegerArray((ranges + 2) * INTS_PER_LINE);
    run(
        ranges,
        turns -> {
          if (turns.getAsInt() >= 0) work.accept(new Ranges(pieces, ranges, taken));
        });
  }

  /** One participant's way through the ranges, from its own on. */
  private static final class Ranges implements IntSupplier {
    private final int pieces;
    private final int count;
    private final AtomicIntegerArray taken;
    private final int home =
        Thread.currentThread() instanceof ForkJoinWorkerThread helper
            ? helper.getPoolIndex() + 1
            : 0;
    private int finished;

    Ranges(int pieces, int count, AtomicIntegerArray taken) {
      this.pieces = pieces;
      this.count = count;
      this.taken = taken;
    }

    @Override
    public int getAsInt() {
      for (; finished < count; finished++) {
        int range = (home + finished) % count;
        int piece = range * pieces / count + taken.getAndIncrement((range + 1) * INTS_PER_LINE);
        if (piece < (range + 1) * pieces / count) return piece;
      }
      return -1;
    }
  }

  private void share(int helpers) {
    OPEN.add(this);
    for (int missing = helpers - LOOKING.get(); missing > 0; missing--) {
      LOOKING.incrementAndGet();
      HELPERS.execute(ParallelFor::look);
    }
    participate();
    OPEN.remove(this);
    boolean interrupted = false;
    for (long patience = System.nanoTime() + SPIN_NANOS; helping.get() > 0; ) {
      // Parking would return at once.
      interrupted |= Thread.interrupted();
      if (System.nanoTime() < patience) Thread.onSpinWait();
      else LockSupport.park(this);
    }
    if (interrupted) Thread.currentThread().interrupt();
  }

  /** A helper stays for a while after its work, as launches mostly come in rows. */
  private static void look() {
    for (long patience = System.nanoTime() + SPIN_NANOS; System.nanoTime() < patience; ) {
      if (helpAny()) patience = System.nanoTime() + SPIN_NANOS;
      else Thread.onSpinWait();
    }
    LOOKING.decrementAndGet();
    // A loop that opened meanwhile has counted on this helper.
    if (wanted() != null) {
      LOOKING.incrementAndGet();
      HELPERS.execute(ParallelFor::look);
    }
  }

  private static boolean helpAny() {
    ParallelFor loop = wanted();
    if (loop == null) return false;
    LOOKING.decrementAndGet();
    loop.helping.incrementAndGet();
    if (loop.next.get() < loop.pieces) loop.participate();
    LOOKING.incrementAndGet();
    if (loop.helping.decrementAndGet() == 0) LockSupport.unpark(loop.caller);
    return true;
  }

  private static @Nullable ParallelFor wanted() {
    if (OPEN.isEmpty()) return null;
    for (ParallelFor loop : OPEN) {
      if (loop.next.get() < loop.pieces) return loop;
    }
    return null;
  }

  private void participate() {
    try {
      work.accept(
          () -> {
            long piece = next.getAndIncrement();
            return piece < pieces ? (int) piece : -1;
          });
    } catch (RuntimeException | Error e) {
      next.set(pieces);
      failure = e;
    }
  }
}
