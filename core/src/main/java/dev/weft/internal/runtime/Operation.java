package dev.weft.internal.runtime;

import java.util.List;
import java.util.function.Consumer;

/** A piece of work, with all the memory that it touches. */
record Operation(List<Use> uses, Consumer<Backend.WorkQueue> work) {
  static Operation copy(
      Allocation to, long toOffset, Allocation from, long fromOffset, long bytes) {
    return new Operation(
        List.of(new Use(from, false), new Use(to, true)),
        queue -> queue.copy(to.address() + toOffset, from.address() + fromOffset, bytes));
  }

  static Operation discard(Allocation target) {
    return new Operation(
        List.of(new Use(target, true)), queue -> queue.discard(target.address(), target.bytes));
  }

  static Operation zero(Allocation target, long offset, long bytes) {
    return new Operation(
        List.of(new Use(target, true)), queue -> queue.zero(target.address() + offset, bytes));
  }
}
