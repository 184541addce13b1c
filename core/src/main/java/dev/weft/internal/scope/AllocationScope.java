package dev.weft.internal.scope;

import org.jspecify.annotations.Nullable;

/** The arrays and graphs that one thread made since a point. */
public final class AllocationScope {
  private static final ThreadLocal<@Nullable AllocationScope> CURRENT = new ThreadLocal<>();

  private final @Nullable AllocationScope parent = current();
  private final Thread owner = Thread.currentThread();
  private final AllocationScope outermost = parent == null ? this : parent.outermost;
  private volatile boolean closed;

  private @Nullable Throwable frames;

  /** The members are linked to each other. */
  private @Nullable ScopeMember last;

  private AllocationScope() {}

  public static AllocationScope open() {
    AllocationScope scope = new AllocationScope();
    CURRENT.set(scope);
    return scope;
  }

  static @Nullable AllocationScope current() {
    return CURRENT.get();
  }

  public static @Nullable AllocationScope outermost() {
    AllocationScope scope = current();
    return scope == null ? null : scope.outermost;
  }

  /** How many scopes the calling thread has open. */
  public static int depth() {
    int depth = 0;
    for (AllocationScope scope = current(); scope != null; scope = scope.parent) depth++;
    return depth;
  }

  /** The owner's frames at some time while this was open. Only the owner may ask. */
  public Throwable frames() {
    if (frames == null) frames = new Throwable();
    return frames;
  }

  public boolean isClosed() {
    return closed;
  }

  @Nullable AllocationScope parent() {
    return parent;
  }

  synchronized void add(ScopeMember member) {
    member.earlier = last;
    member.later = null;
    if (last != null) last.later = member;
    last = member;
    member.scope = this;
  }

  /** Gives whether it was a member, which another thread may have changed. */
  synchronized boolean remove(ScopeMember member) {
    if (member.scope != this) return false;
    if (member.earlier != null) member.earlier.later = member.later;
    if (member.later != null) member.later.earlier = member.earlier;
    else last = member.earlier;
    member.earlier = null;
    member.later = null;
    member.scope = null;
    return true;
  }

  private synchronized @Nullable ScopeMember takeLast() {
    ScopeMember member = last;
    return member != null && remove(member) ? member : null;
  }

  public void close() {
    if (closed) return;
    if (!Thread.currentThread().equals(owner))
      throw new IllegalStateException("A scope must be closed by the thread that opened it");
    RuntimeException first =
        current() == this
            ? null
            : new IllegalStateException(
                "A scope inside this one was left open, and has been closed with it");
    // A forgotten scope would otherwise hold all that the thread allocates from now on.
    for (AllocationScope inner; !closed && (inner = current()) != null; ) first = inner.end(first);
    if (first != null) throw first;
  }

  /** Gives the first failure, with later ones suppressed. */
  private @Nullable RuntimeException end(@Nullable RuntimeException first) {
    closed = true;
    CURRENT.set(parent);
    for (ScopeMember member; (member = takeLast()) != null; ) {
      try {
        member.close();
      } catch (RuntimeException e) {
        if (first == null) first = e;
        else if (!first.equals(e)) first.addSuppressed(e);
      }
    }
    return first;
  }
}
