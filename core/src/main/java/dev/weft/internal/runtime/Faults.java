package dev.weft.internal.runtime;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;

/**
 * One device's faults that are still to be told of. Each follows the data, from what its kernel
 * wrote to what later work computes from that, until it is thrown or logged.
 */
public final class Faults {
  /** Work that is remembered, since a GPU tells of a fault long after later work was given. */
  private static final int HISTORY = 8192;

  private static final int MAX_PENDING = 1024;

  private final DeviceRuntime device;
  private final List<Fault> pending = new ArrayList<>();
  private final List<List<Use>> history = new ArrayList<>(Collections.nCopies(HISTORY, List.of()));
  private long position;
  private volatile boolean any;

  Faults(DeviceRuntime device) {
    this.device = device;
  }

  /** Where the history stands. It may lag behind other threads, which only looks at more work. */
  public long position() {
    return position;
  }

  /** Notes work that is about to be given to a queue. */
  void note(List<Use> uses) {
    boolean halfway;
    synchronized (this) {
      history.set((int) (position++ % HISTORY), uses);
      for (int i = 0; i < pending.size(); i++) pending.get(i).spreadThrough(uses);
      halfway = position % (HISTORY / 2) == 0;
    }
    if (!halfway) return;
    device.collectFaults();
    logOrphans();
  }

  /** Takes the fault of a launch that was given when the history stood at {@code since}. */
  void add(Fault fault, long since) {
    UnreportedFaults.watch(device);
    synchronized (this) {
      for (long at = Math.max(since, position - HISTORY); at < position; at++)
        fault.spreadThrough(history.get((int) (at % HISTORY)));
      pending.add(fault);
      any = true;
    }
  }

  /** Ends a wait for the device, a stream or an event. */
  void throwOwn() {
    Fault.throwAll(any ? due(Fault::endsThisWait) : List.of());
  }

  /** Ends a wait for some memory, and for a launch if that has a fault. */
  void throwFor(List<Use> read, Predicate<Fault> awaited) {
    List<Fault> due = new ArrayList<>(0);
    if (any)
      due.addAll(
          due(fault -> fault.concerns(read) || fault.origin.isCurrent() || awaited.test(fault)));
    for (Use use : read) {
      Fault known = use.allocation().fault;
      if (known != null) due.add(known);
    }
    Fault.throwAll(due);
  }

  private List<Fault> due(Predicate<Fault> concernsCaller) {
    logOrphans();
    return take(concernsCaller);
  }

  /** Logs those that no wait can throw any more, and the oldest of too many. */
  void logOrphans() {
    if (!any) return;
    for (Fault fault : abandon(fault -> pending.size() > MAX_PENDING || fault.isOrphan()))
      UnreportedFaults.log(device, fault);
  }

  /** Forgets some, and gives those of them that no thread has had. */
  synchronized List<Fault> abandon(Predicate<Fault> chosen) {
    List<Fault> unknown = new ArrayList<>(0);
    for (var each = pending.iterator(); each.hasNext(); ) {
      Fault fault = each.next();
      if (!chosen.test(fault)) continue;
      each.remove();
      if (fault.makeKnown()) unknown.add(fault);
    }
    any = !pending.isEmpty();
    return unknown;
  }

  /** One that another thread launched stays, for that thread to be told too. */
  private synchronized List<Fault> take(Predicate<Fault> chosen) {
    List<Fault> taken = pending.stream().filter(chosen).toList();
    taken.forEach(Fault::makeKnown);
    pending.removeIf(fault -> fault.origin.isThisThread() && taken.contains(fault));
    any = !pending.isEmpty();
    return taken;
  }
}
