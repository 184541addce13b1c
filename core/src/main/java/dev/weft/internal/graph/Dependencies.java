package dev.weft.internal.graph;

import dev.weft.internal.runtime.Allocation;
import dev.weft.internal.runtime.Event;
import dev.weft.internal.runtime.Use;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Turns a list of steps into branches, and the edges between them. */
final class Dependencies {
  /** Stands for whatever came before the steps. */
  static final int START = -1;

  /**
   * A step and its place. Branch 0 runs through all joins.
   *
   * @param after the nodes that it waits for, with the one before it in its branch
   */
  record Node(Step step, int branch, Set<Integer> after) {}

  private final List<Node> nodes = new ArrayList<>();
  private final Map<Integer, Integer> lastOfLane = new LinkedHashMap<>();
  private final Map<Integer, Integer> branchOfLane = new HashMap<>();
  private final Map<Event, Integer> marks = new HashMap<>();
  private final Map<Allocation, Integer> lastWrite = new HashMap<>();

  /** For each allocation, each lane's last read since the last write. */
  private final Map<Allocation, Map<Integer, Integer>> lastReads = new HashMap<>();

  private int lastJoin = START;

  private Dependencies() {}

  /** A node for each step, and then a join. It does not look inside loops and branches. */
  static List<Node> of(List<Step> steps) {
    Dependencies graph = new Dependencies();
    steps.forEach(graph::add);
    graph.add(new Step.Join());
    return graph.nodes;
  }

  /** The lanes that the steps name, at any depth. */
  static IntStream lanes(List<Step> steps) {
    return Steps.all(steps)
        .flatMapToInt(
            step ->
                step instanceof Step.Follow follow
                    ? IntStream.of(follow.lane(), follow.other())
                    : lane(step).stream())
        .distinct();
  }

  private static OptionalInt lane(Step step) {
    return switch (step) {
      case Step.Work work -> OptionalInt.of(work.lane());
      case Step.Mark mark -> OptionalInt.of(mark.lane());
      case Step.Await wait -> OptionalInt.of(wait.lane());
      case Step.Follow follow -> OptionalInt.of(follow.lane());
      case Step.Group group -> OptionalInt.of(group.lane());
      case Step.Join _, Step.Loop _, Step.Branch _ -> OptionalInt.empty();
    };
  }

  private void add(Step step) {
    lane(step).ifPresentOrElse(lane -> addToLane(step, lane), () -> join(step));
  }

  private void addToLane(Step step, int lane) {
    int index = nodes.size();
    Set<Integer> earlier = new TreeSet<>();
    if (step instanceof Step.Mark mark) marks.put(mark.event(), index);
    if (step instanceof Step.Await wait) earlier.add(marks.getOrDefault(wait.event(), START));
    if (step instanceof Step.Follow f) earlier.add(lastOfLane.getOrDefault(f.other(), START));
    for (Use use : Steps.uses(List.of(step))) {
      if (use.allocation().isConcurrent()) continue;
      Map<Integer, Integer> reads =
          lastReads.computeIfAbsent(use.allocation(), _ -> new HashMap<>());
      earlier.add(lastWrite.getOrDefault(use.allocation(), START));
      if (use.writes()) {
        earlier.addAll(reads.values());
        reads.clear();
        lastWrite.put(use.allocation(), index);
      } else {
        reads.put(lane, index);
      }
    }
    int branch = branchOfLane.computeIfAbsent(lane, _ -> branchOfLane.size());
    earlier.removeIf(other -> other <= lastJoin || nodes.get(other).branch == branch);
    earlier.add(lastOfLane.getOrDefault(lane, lastJoin));
    lastOfLane.put(lane, index);
    nodes.add(new Node(step, branch, earlier));
  }

  private void join(Step step) {
    Set<Integer> earlier = new TreeSet<>(lastOfLane.values());
    if (earlier.isEmpty()) earlier.add(lastJoin);
    lastOfLane.clear();
    branchOfLane.clear();
    lastJoin = nodes.size();
    nodes.add(new Node(step, 0, earlier));
  }
}
