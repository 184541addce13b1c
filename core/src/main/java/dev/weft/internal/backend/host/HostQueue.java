package dev.weft.internal.backend.host;

import dev.weft.internal.backend.spi.Backend;
import dev.weft.internal.backend.spi.Launch;
import dev.weft.internal.lang.Accesses;
import dev.weft.internal.process.ParallelFor;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/**
 * Runs work on the calling thread, which is fastest. Only a kernel that polls, and whatever follows
 * it, goes to another thread, since the caller may be the one that it waits for.
 */
public class HostQueue implements Backend.WorkQueue {
  private static final long MIN_STRETCH = 1 << 17;

  private static final Executor BACKGROUND =
      Executors.newCachedThreadPool(Thread.ofPlatform().daemon().name("weft-stream-", 0).factory());

  private CompletableFuture<?> tail = CompletableFuture.completedFuture(null);

  @Override
  public void launch(Launch launch) {
    HostBackend.HostExecutable kernel = (HostBackend.HostExecutable) launch.executable();
    Thread caller = Thread.currentThread();
    run(
        kernel.polls(),
        () -> {
          try {
            kernel.run(Thread.currentThread().equals(caller) ? launch : launch.deferred());
          } catch (RuntimeException | Error e) {
            launch.faults().report(e);
          }
        });
  }

  @Override
  public void copy(long to, long from, long bytes) {
    MemorySegment all = Accesses.EVERYTHING;
    Stretch copy = (at, size) -> MemorySegment.copy(all, from + at, all, to + at, size);
    if (Math.abs(to - from) < bytes) run(false, () -> copy.move(0, bytes));
    else run(false, () -> share(bytes, copy));
  }

  @Override
  public void zero(long address, long bytes) {
    Stretch zero = (at, size) -> Accesses.EVERYTHING.asSlice(address + at, size).fill((byte) 0);
    run(false, () -> share(bytes, zero));
  }

  private interface Stretch {
    void move(long at, long bytes);
  }

  private static void share(long bytes, Stretch work) {
    int count = Math.clamp(bytes / MIN_STRETCH, 1, 4 * ParallelFor.CORES);
    long each = Math.ceilDiv(bytes, count);
    ParallelFor.runUnordered(
        count,
        pieces -> {
          for (int piece; (piece = pieces.getAsInt()) >= 0; )
            work.move(piece * each, Math.min(each, bytes - piece * each));
        });
  }

  /** It waits for the queue, so that what the call throws reaches its caller, as on a GPU. */
  @Override
  public void call(String name, Backend.NativeWork work, long[] addresses) {
    synchronize();
    work.run(0, addresses);
  }

  @Override
  public synchronized Backend.Marker mark() {
    CompletableFuture<Long> reached = tail.thenApply(_ -> System.nanoTime());
    tail = reached;
    return new HostMarker(reached);
  }

  @Override
  public synchronized void await(Backend.Marker marker) {
    tail = CompletableFuture.allOf(tail, ((HostMarker) marker).reached);
  }

  @Override
  public void synchronize() {
    CompletableFuture<?> last;
    synchronized (this) {
      last = tail;
    }
    last.join();
  }

  @Override
  public long handle() {
    return 0;
  }

  @Override
  public void close() {}

  protected final void run(boolean mayBlock, Runnable work) {
    synchronized (this) {
      if (mayBlock || !tail.isDone()) {
        tail = tail.thenRunAsync(work, BACKGROUND);
        return;
      }
    }
    work.run();
  }

  private record HostMarker(CompletableFuture<Long> reached) implements Backend.Marker {
    @Override
    public boolean isReached() {
      return reached.isDone();
    }

    @Override
    public void await() {
      reached.join();
    }

    @Override
    public long nanosSince(Backend.Marker earlier) {
      return reached.join() - ((HostMarker) earlier).reached.join();
    }
  }
}
