package dev.weft.internal.runtime;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The arrays and graphs that one thread made since a point. */
public final class AllocationScope {
  private static final ThreadLocal<@Nullable AllocationScope> CURRENT = new ThreadLocal<>();

  private final @Nullable AllocationScope parent = current();
  private final Set<Hold> holds = ConcurrentHashMap.newKeySet();
  private boolean closed;

  private AllocationScope() {}

  public static AllocationScope open() {
    AllocationScope scope = new AllocationScope();
    CURRENT.set(scope);
    return scope;
  }

  static @Nullable AllocationScope current() {
    return CURRENT.get();
  }

  @Nullable AllocationScope parent() {
    return parent;
  }

  void add(Hold hold) {
    holds.add(hold);
  }

  void remove(Hold hold) {
    holds.remove(hold);
  }

  public void close() {
    if (closed) return;
    if (current() != this)
      throw new IllegalStateException(
          "A scope must be closed by the thread that opened it, and after the scopes inside it");
    closed = true;
    CURRENT.set(parent);
    holds.forEach(Hold::close);
  }
}
