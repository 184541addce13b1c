package dev.weft.internal.runtime;

import java.lang.reflect.UndeclaredThrowableException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * A kernel's exception, and the memory that it spoilt. Each thread that it concerns is told once.
 */
final class Fault {
  private static final int MAX_SUPPRESSED = 15;

  final Origin origin;

  /** What the kernel wrote, and what has been computed from that. {@link Faults} guards it. */
  private final Set<Allocation> spoilt = new HashSet<>();

  /** The arrays of a kernel that writes none, which show whether its task may still ask. */
  private final List<Allocation> inputs;

  private final List<Use> uses;
  private boolean known;

  /** Builds it, with or without the calling thread's frames below the kernel's. */
  private final Function<Boolean, Throwable> exception;

  private final Set<Long> told = ConcurrentHashMap.newKeySet();

  Fault(Origin origin, List<Use> uses, Function<Boolean, Throwable> exception) {
    this.origin = origin;
    this.exception = exception;
    spoil(uses);
    inputs = spoilt.isEmpty() ? uses.stream().map(Use::allocation).toList() : List.of();
    this.uses = uses;
  }

  /** Spoils what some work writes, if it uses anything spoilt. */
  void spreadThrough(List<Use> uses) {
    if (concerns(uses)) spoil(uses);
  }

  /** Whether a wait of the calling thread that names no array is a wait for this kernel. */
  boolean endsThisWait() {
    return origin.isCurrent() || origin.isContinued(work -> work.equals(uses) || concerns(work));
  }

  boolean concerns(List<Use> uses) {
    for (Use use : uses) {
      if (spoilt.contains(use.allocation())) return true;
    }
    return false;
  }

  private void spoil(List<Use> uses) {
    for (Use use : uses) {
      if (use.writes() && !use.allocation().isCounters()) spoilt.add(use.allocation());
    }
  }

  /**
   * Stops it from spreading. The memory that it has spoilt tells of it until that is written again.
   *
   * @return whether it was not known before
   */
  boolean makeKnown() {
    spoilt.forEach(allocation -> allocation.fault = this);
    spoilt.clear();
    boolean before = known;
    known = true;
    return !before;
  }

  /** Whether no wait can throw it any more. */
  boolean isOrphan() {
    spoilt.removeIf(allocation -> !allocation.isHeld());
    if (!spoilt.isEmpty() || origin.isUnderWay()) return false;
    return !origin.threadIsAlive()
        || (!uses.isEmpty() && inputs.stream().noneMatch(Allocation::isHeld));
  }

  Throwable forLog() {
    return exception.apply(false);
  }

  /** Throws the first that this thread has not had, with later ones suppressed. */
  static void throwAll(List<Fault> faults) {
    Throwable first = null;
    for (Fault fault : faults) {
      if (!fault.told.add(Thread.currentThread().threadId())) continue;
      if (first != null && first.getSuppressed().length >= MAX_SUPPRESSED) continue;
      Throwable thrown = fault.exception.apply(true);
      if (first == null) first = thrown;
      else if (!thrown.equals(first)) first.addSuppressed(thrown);
    }
    if (first instanceof Error error) throw error;
    if (first != null)
      throw first instanceof RuntimeException unchecked
          ? unchecked
          : new UndeclaredThrowableException(first);
  }
}
