package dev.weft.internal.process;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;

/**
 * Keeps long native calls apart from the end of the process. That destroys a library's own data,
 * and a call that is still running then crashes.
 */
public final class ExitGate {
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  /** If the JVM lives longer than this, another shutdown hook may be waiting for the call. */
  private static final Duration GRACE = Duration.ofSeconds(2);

  private static final ReadWriteLock CALLS = new ReentrantReadWriteLock(true);
  private static volatile long closedUntil = System.nanoTime();

  static {
    atExit("weft-exit", ExitGate::close);
  }

  private ExitGate() {}

  /** Adds a shutdown hook, unless the JVM is ending already. */
  public static void atExit(String name, Runnable work) {
    Thread hook = new Thread(null, work, name, 0, false);
    // The caller's loader would stay alive with the thread.
    hook.setContextClassLoader(ExitGate.class.getClassLoader());
    try {
      Runtime.getRuntime().addShutdownHook(hook);
    } catch (IllegalStateException _) {
      // It is too late.
    }
  }

  /** Makes a call that the JVM's end waits for. */
  public static <T> T pass(Supplier<T> call) {
    CALLS.readLock().lock();
    try {
      for (long left; (left = closedUntil - System.nanoTime()) > 0; ) LockSupport.parkNanos(left);
      return call.get();
    } finally {
      CALLS.readLock().unlock();
    }
  }

  private static void close() {
    try {
      if (!CALLS.writeLock().tryLock(PATIENCE.toNanos(), TimeUnit.NANOSECONDS)) return;
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      return;
    }
    try {
      closedUntil = System.nanoTime() + GRACE.toNanos();
    } finally {
      CALLS.writeLock().unlock();
    }
  }
}
