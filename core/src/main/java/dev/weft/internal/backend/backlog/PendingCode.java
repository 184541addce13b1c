package dev.weft.internal.backend.backlog;

import dev.weft.internal.backend.spi.Backend;
import dev.weft.internal.process.ParallelFor;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** A kernel that another thread is compiling. Only a {@link BacklogQueue} can take its launches. */
public final class PendingCode implements Backend.Executable {
  /** Passes recurse over a kernel's regions. */
  private static final long STACK_BYTES = 64L << 20;

  private static final Executor THREADS = threads();

  private final CompletableFuture<Backend.Executable> code;

  public PendingCode(Supplier<Backend.Executable> compile) {
    code = CompletableFuture.supplyAsync(compile, THREADS);
  }

  /** Waits for the code if it is pending, and throws what compiling it threw. */
  public static Backend.Executable finished(Backend.Executable executable) {
    try {
      return executable instanceof PendingCode pending ? pending.code.join() : executable;
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  public boolean isDone() {
    return code.isDone();
  }

  public boolean hasFailed() {
    return code.isCompletedExceptionally();
  }

  @Override
  public int residentBlocks() {
    return finished(this).residentBlocks();
  }

  void await() {
    code.handle((_, _) -> true).join();
  }

  void whenDone(Runnable action) {
    var _ = code.whenComplete((_, _) -> action.run());
  }

  private static Executor threads() {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            ParallelFor.CORES,
            ParallelFor.CORES,
            5,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            work -> {
              Thread thread = new Thread(null, work, "weft-code", STACK_BYTES, false);
              thread.setDaemon(true);
              // The caller's loader would stay alive with the thread.
              thread.setContextClassLoader(PendingCode.class.getClassLoader());
              return thread;
            });
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }
}
