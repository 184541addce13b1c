package dev.weft.internal.scope;

import org.jspecify.annotations.Nullable;

/** Something that a scope closes when it ends. */
public class ScopeMember {
  private final Runnable close;

  // These change under the lock of the scope that it joins or leaves.
  volatile @Nullable AllocationScope scope;
  @Nullable ScopeMember earlier;
  @Nullable ScopeMember later;

  /** It is in no scope yet. */
  public ScopeMember(Runnable close) {
    this.close = close;
  }

  public final void joinCurrentScope() {
    leaveScope();
    AllocationScope current = AllocationScope.current();
    if (current != null) current.add(this);
  }

  /** Hands it to the scope around its own. */
  public final void keep() {
    AllocationScope owner = scope;
    AllocationScope parent = owner != null && owner.remove(this) ? owner.parent() : null;
    if (parent != null) parent.add(this);
  }

  public final boolean sharesScopeWith(ScopeMember other) {
    return scope == other.scope;
  }

  public final void leaveScope() {
    AllocationScope owner = scope;
    if (owner != null) owner.remove(this);
  }

  public void close() {
    leaveScope();
    close.run();
  }
}
