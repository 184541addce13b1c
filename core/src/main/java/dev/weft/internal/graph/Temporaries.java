package dev.weft.internal.graph;

import dev.weft.internal.runtime.Allocation;
import dev.weft.internal.runtime.DeviceRuntime;
import dev.weft.internal.scope.Hold;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The allocations made while a graph is recorded. Those that are gone by its end need memory only
 * between their first use and their last, so they share it.
 */
final class Temporaries {
  /** Small memory rests for so many steps, as sharing it would order steps that could overlap. */
  private static final int REST = 16;

  private static final long SMALL_BYTES = 1 << 17;

  private final Map<Allocation, Life> lives = new LinkedHashMap<>();
  private long now;

  /** The time before which the present steps will run, if they are put ahead of earlier ones. */
  private long ahead = Long.MAX_VALUE;

  private static final class Life {
    final Allocation allocation;
    final long born;
    long first = Long.MAX_VALUE;
    long last = -1;
    int firstLane;
    int lastLane;

    Life(Allocation allocation, long born) {
      this.allocation = allocation;
      this.born = born;
    }
  }

  /** Memory that one temporary after another uses. */
  private static final class Bin {
    final List<Life> users = new ArrayList<>();
    long bytes;
  }

  void add(Allocation allocation) {
    lives.put(allocation, new Life(allocation, Math.min(tick(), ahead - 1)));
  }

  /** Counts what is used from now on as living since that time, and gives the one it replaces. */
  long backdate(long time) {
    long before = ahead;
    ahead = time;
    return before;
  }

  /** Moves on to the next step, and gives its time. */
  long tick() {
    return ++now;
  }

  /** Notes a use by the present step, and gives whether the allocation was made here. */
  boolean use(Allocation allocation, int lane) {
    Life life = lives.get(allocation);
    if (life == null) return false;
    if (life.last < 0) life.firstLane = lane;
    life.first = Math.min(life.first, Math.min(now, ahead));
    life.last = now;
    life.lastLane = lane;
    return true;
  }

  /**
   * What a loop that began at {@code start} uses, and does not make and free, lives all through it.
   */
  void endLoop(long start) {
    long end = tick();
    for (Life life : lives.values()) {
      if (life.last >= start && (life.born < start || life.allocation.isHeld())) {
        life.first = Math.min(life.first, start);
        life.last = end;
      }
    }
  }

  /**
   * Ends the recording's claim on them all.
   *
   * @param held gets those that are used and still exist, each with a hold
   * @param unwritten gets those of them that only recorded work has used
   * @return those that are used and gone, in groups that can share memory
   */
  List<List<Allocation>> settle(Set<Allocation> held, List<Allocation> unwritten) {
    long open =
        lives.keySet().stream().filter(Allocation::isHeld).mapToLong(Allocation::bytes).sum();
    if (open >= DeviceRuntime.WORTH_COLLECTING) Hold.closeDropped();
    List<Life> gone = new ArrayList<>();
    for (Life life : lives.values()) {
      boolean onlyRecorded = life.allocation.settle();
      boolean exists = !onlyRecorded || life.allocation.tryRetain();
      if (onlyRecorded && exists && life.last >= 0) unwritten.add(life.allocation);
      if (life.last < 0 && exists) life.allocation.release();
      else if (exists) held.add(life.allocation);
      else if (life.last >= 0) gone.add(life);
    }
    lives.clear();
    return pack(gone);
  }

  private static List<List<Allocation>> pack(List<Life> gone) {
    List<Bin> bins = new ArrayList<>();
    gone.sort(Comparator.comparingLong(life -> life.first));
    for (Life life : gone) {
      long bytes = life.allocation.bytes();
      // Sharing across lanes would make them wait for each other.
      Bin bin =
          bins.stream()
              .filter(b -> b.users.getLast().last + (b.bytes > SMALL_BYTES ? 0 : REST) < life.first)
              .filter(b -> b.users.getLast().lastLane == life.firstLane)
              .min(Comparator.comparingLong(b -> Math.abs(b.bytes - bytes)))
              .orElse(null);
      if (bin == null) {
        bin = new Bin();
        bins.add(bin);
      }
      bin.users.add(life);
      bin.bytes = Math.max(bin.bytes, bytes);
    }
    return bins.stream()
        .map(bin -> bin.users.stream().map(life -> life.allocation).toList())
        .toList();
  }
}
