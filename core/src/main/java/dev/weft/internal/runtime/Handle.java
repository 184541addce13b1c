package dev.weft.internal.runtime;

import dev.weft.internal.ir.Element;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Order;
import dev.weft.internal.lang.Memory;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The user's hold on an allocation, shared by an array's views. The collector closes it at last.
 */
public final class Handle implements Memory.Owner {
  private static final Cleaner CLEANER = Cleaner.create();

  private static final Map<Allocation, Reference<Handle>> OPEN = new ConcurrentHashMap<>();

  private final Allocation allocation;
  private final Cleaner.Cleanable cleanable;
  private volatile @Nullable AllocationScope scope;

  private Handle(Allocation allocation) {
    this.allocation = allocation;
    // Closing only puts the region on the pool's free list; it never calls the driver.
    OPEN.put(allocation, new WeakReference<>(this));
    cleanable = CLEANER.register(this, () -> close(allocation));
    moveTo(AllocationScope.current());
  }

  /** Closes what has been dropped, without waiting for the cleaner's thread to get to it. */
  static void closeDropped() {
    System.gc();
    OPEN.forEach(
        (allocation, handle) -> {
          if (handle.refersTo(null)) close(allocation);
        });
  }

  private static void close(Allocation allocation) {
    allocation.close();
    OPEN.remove(allocation);
  }

  static Memory pointerTo(Allocation allocation) {
    return new Memory(new Handle(allocation), allocation.segment());
  }

  public static Handle of(Memory memory) {
    return (Handle) memory.owner();
  }

  public Allocation allocation() {
    return allocation;
  }

  /** Hands the allocation to the scope around its own. */
  public void keep() {
    allocation.checkOpen();
    AllocationScope owner = scope;
    if (owner != null) moveTo(owner.parent());
  }

  public void close() {
    moveTo(null);
    cleanable.clean();
  }

  private void moveTo(@Nullable AllocationScope next) {
    AllocationScope previous = scope;
    scope = next;
    if (previous != null) previous.remove(this);
    if (next != null) next.add(this);
  }

  @Override
  public long access(Op op, Element element, long offset, Order order, long first, long second) {
    try {
      return Transfers.access(allocation, op, element, offset, order, first, second);
    } finally {
      Reference.reachabilityFence(this);
    }
  }
}
