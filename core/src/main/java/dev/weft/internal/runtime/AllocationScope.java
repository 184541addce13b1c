package dev.weft.internal.runtime;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The arrays and graphs that one thread made since a point. */
public final class AllocationScope {
  private static final ThreadLocal<@Nullable AllocationScope> CURRENT = new ThreadLocal<>();

  private final @Nullable AllocationScope parent = current();
  private final Set<ScopeMember> members = ConcurrentHashMap.newKeySet();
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

  void add(ScopeMember member) {
    members.add(member);
  }

  void remove(ScopeMember member) {
    members.remove(member);
  }

  public void close() {
    if (closed) return;
    if (current() != this)
      throw new IllegalStateException(
          "A scope must be closed by the thread that opened it, and after the scopes inside it");
    closed = true;
    CURRENT.set(parent);
    RuntimeException first = null;
    for (ScopeMember member : members) {
      try {
        member.close();
      } catch (RuntimeException e) {
        if (first == null) first = e;
        else first.addSuppressed(e);
      }
    }
    if (first != null) throw first;
  }
}
