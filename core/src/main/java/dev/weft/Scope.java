package dev.weft;

import dev.weft.internal.runtime.AllocationScope;

/**
 * Closes the arrays that this thread allocates while it is open, on any device.
 *
 * {@snippet :
 * try (var _ = Scope.open()) {
 *   F32Array scratch = F32Array.zeros(device, 1024);
 *   return F32Array.zeros(device, 16).keep();
 * }
 * }
 */
public final class Scope implements AutoCloseable {
  private final AllocationScope scope = AllocationScope.open();

  private Scope() {}

  /** Opens a scope inside the calling thread's current one. */
  public static Scope open() {
    return new Scope();
  }

  /**
   * Closes its arrays, without waiting for the work that uses them.
   *
   * @throws IllegalStateException if another thread opened it, or a scope inside it is open
   */
  @Override
  public void close() {
    scope.close();
  }
}
