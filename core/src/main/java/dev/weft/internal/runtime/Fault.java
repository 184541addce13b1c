package dev.weft.internal.runtime;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A kernel's exception. Each thread that it concerns is told once. */
final class Fault {
  private final Supplier<Throwable> exception;
  private final Set<Long> told = ConcurrentHashMap.newKeySet();

  Fault(Supplier<Throwable> exception) {
    this.exception = exception;
  }

  /** The exception, unless this thread has had it. */
  @Nullable Throwable tell() {
    return told.add(Thread.currentThread().threadId()) ? exception.get() : null;
  }

  boolean isKnown() {
    return !told.isEmpty();
  }
}
