package dev.weft.internal.runtime;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The allocations that one thread made since a point. */
public final class AllocationScope {
  private static final ThreadLocal<@Nullable AllocationScope> CURRENT = new ThreadLocal<>();

  private final @Nullable AllocationScope parent = current();
  private final Set<Handle> handles = ConcurrentHashMap.newKeySet();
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

  void add(Handle handle) {
    handles.add(handle);
  }

  void remove(Handle handle) {
    handles.remove(handle);
  }

  public void close() {
    if (closed) return;
    if (current() != this)
      throw new IllegalStateException(
          "A scope must be closed by the thread that opened it, and after the scopes inside it");
    closed = true;
    CURRENT.set(parent);
    handles.forEach(Handle::close);
  }
}
