package dev.weft.internal.runtime;

import dev.weft.internal.frontend.Bindings;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/** One host thread's dealings with one device. */
public final class Caller {
  private static final int MAX_PENDING = 16;

  /** The stream that work goes to. */
  OrderedStream stream;

  /** Bindings that no launch is using. Fresh memory is a good part of what a launch costs. */
  @Nullable Bindings spare;

  /** What takes the work instead, while a graph is recorded. */
  @Nullable Recorder recorder;

  /** What sees the work first, while derivatives are taken. */
  @Nullable Differentiation differentiation;

  private final BlockingQueue<Fault> pending = new LinkedBlockingQueue<>(MAX_PENDING);

  Caller(OrderedStream stream) {
    this.stream = stream;
  }

  void add(Fault fault) {
    boolean _ = pending.offer(fault);
  }

  /** Throws the first fault that this thread has not had, with later ones suppressed. */
  void throwPending() {
    Throwable first = null;
    for (Fault fault; (fault = pending.poll()) != null; ) {
      Throwable thrown = fault.tell();
      if (first == null) first = thrown;
      else if (thrown != null && !thrown.equals(first)) first.addSuppressed(thrown);
    }
    if (first instanceof Error error) throw error;
    if (first != null)
      throw first instanceof RuntimeException unchecked
          ? unchecked
          : new UndeclaredThrowableException(first);
  }
}
