package dev.weft.internal.graph;

import dev.weft.internal.runtime.Allocation;
import dev.weft.internal.runtime.Operation;
import dev.weft.internal.runtime.Use;

/** Two allocations of one size that trade roles. Graphs follow the trades, and make their own. */
public final class Alternation {
  final Allocation first;
  final Allocation second;
  volatile boolean swapped;

  public Alternation(Allocation first, Allocation second) {
    this.first = first;
    this.second = second;
  }

  /** Whether the second now plays the first role. A recording takes note of the question. */
  public synchronized boolean isSwapped() {
    if (first.device().recorder() instanceof Recording recording) recording.follow(this);
    return swapped;
  }

  public synchronized void swap() {
    swapped = !isSwapped();
  }

  boolean isHeld() {
    return first.isHeld() && second.isHeld();
  }

  /** Has the effect of a swap, where the roles themselves must stay. */
  Operation exchange() {
    return PlumbingKernels.exchange(
        new Use(first, 0, true), new Use(second, 0, true), first.bytes());
  }
}
