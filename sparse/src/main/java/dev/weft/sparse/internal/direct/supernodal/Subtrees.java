package dev.weft.sparse.internal.direct.supernodal;

import dev.weft.sparse.internal.pattern.HostPattern;
import java.util.ArrayList;
import java.util.List;

/**
 * The tasks of a CPU's {@link Sweeps}. Most levels are too little work for a launch, so
 * neighbouring ones form a band, and a task takes whole subtrees of a band, a supernode at a time.
 */
final class Subtrees {
  /** One core goes through so many entries while a few launches would wake the others. */
  private static final long LIGHT = 1 << 15;

  /** A heavier subtree is at most one in so many parts of its band, to keep the cores busy. */
  private static final int PARTS = 64;

  /** What a supernode costs beside its entries. */
  private static final int OVERHEAD = 32;

  /** The bands, whose ranges are of tasks. */
  final List<Sweeps.Level> bands = new ArrayList<>();

  private final Supernodes shape;

  /** The work of each supernode and of those below it in its band. */
  private final long[] weights;

  private final int[] taskOf;
  private int tasks;

  Subtrees(Supernodes shape, List<Sweeps.Level> levels) {
    this.shape = shape;
    weights = new long[shape.count()];
    taskOf = new int[shape.count()];
    for (int first = 0, end; first < levels.size(); first = end) {
      long total = 0;
      long heaviest = 0;
      for (end = first; end < levels.size(); end++) {
        Sweeps.Level level = levels.get(end);
        long more = 0;
        for (int s = level.from(); s < level.to(); s++) {
          more += work(s);
          heaviest = Math.max(heaviest, weights[s] + work(s));
        }
        if (end > first && heaviest > Math.max(LIGHT, (total + more) / PARTS)) break;
        total += more;
        for (int s = level.from(); s < level.to(); s++) {
          weights[s] += work(s);
          if (shape.parent(s) >= 0) weights[shape.parent(s)] += weights[s];
        }
      }
      int firstTask = tasks;
      share(levels.get(first).from(), levels.get(end - 1).to(), total);
      bands.add(levels.get(first).asTasks(firstTask, tasks, end - first > 1));
    }
  }

  /** Each task's supernodes, ascending. */
  HostPattern tasks() {
    return HostPattern.grouping(taskOf, tasks);
  }

  private long work(int s) {
    return (long) shape.width(s) * shape.length(s) + OVERHEAD;
  }

  /** Fills one task after another with a band's subtrees, from the highest down. */
  private void share(int from, int to, long total) {
    long capacity = Math.max(LIGHT / 2, total / (4 * PARTS));
    long room = 0;
    for (int s = to - 1; s >= from; s--) {
      int parent = shape.parent(s);
      if (parent >= 0 && parent < to) {
        taskOf[s] = taskOf[parent];
        continue;
      }
      if (room <= 0) {
        tasks++;
        room = capacity;
      }
      taskOf[s] = tasks - 1;
      room -= weights[s];
      if (parent >= 0) weights[parent] = 0;
    }
  }
}
