package dev.weft.internal.graph;

import dev.weft.internal.runtime.Allocation;
import dev.weft.internal.runtime.CompiledKernel;
import dev.weft.internal.runtime.Operation;
import dev.weft.internal.runtime.Use;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Deals the steps of one stream out to several lanes, so that independent ones can overlap. */
final class Overlap {
  private static final int LANES = 4;

  private final List<Step> dealt = new ArrayList<>();

  // A clock has, for each lane, the number of the latest step that something comes after.
  private final int[][] tails = new int[LANES][LANES];
  private final Map<Allocation, int[]> written = new HashMap<>();
  private final Map<Allocation, int[]> used = new HashMap<>();

  private Overlap() {}

  /** Steps that name lanes of their own stay as they are. */
  static List<Step> of(List<Step> steps) {
    if (Dependencies.lanes(steps).count() > 1) return steps;
    Overlap overlap = new Overlap();
    steps.forEach(overlap::add);
    return overlap.dealt;
  }

  private void add(Step step) {
    if (step instanceof Step.Work(_, Operation operation) && showsAllItNeeds(operation)) {
      dealt.add(new Step.Work(laneFor(operation.uses()), operation));
      return;
    }
    dealt.addAll(List.of(new Step.Join(), step, new Step.Join()));
    for (int[] tail : tails) Arrays.fill(tail, 0);
    written.clear();
    used.clear();
  }

  /**
   * Whether its arrays alone decide what it must follow. A resident grid needs the whole device.
   */
  private static boolean showsAllItNeeds(Operation operation) {
    boolean own =
        switch (operation) {
          case Operation.Run run ->
              run.code() instanceof CompiledKernel code
                  && !code.readsClock()
                  && !code.form().resident();
          case Operation.Copy _, Operation.Zero _ -> true;
          case Operation.Call _ -> false;
        };
    return own && operation.uses().stream().allMatch(use -> use.allocation().isPrivate());
  }

  /** The lane with the latest end that the step follows anyway, or else with the earliest. */
  private int laneFor(List<Use> uses) {
    int[] clock = new int[LANES];
    for (Use use : uses)
      advance(clock, (use.writes() ? used : written).getOrDefault(use.allocation(), clock));
    int best = 0;
    for (int lane = 1; lane < LANES; lane++) {
      if (merit(lane, clock) > merit(best, clock)) best = lane;
    }
    advance(clock, tails[best]);
    clock[best] = dealt.size() + 1;
    tails[best] = clock.clone();
    for (Use use : uses) {
      advance(used.computeIfAbsent(use.allocation(), _ -> new int[LANES]), clock);
      if (use.writes()) written.put(use.allocation(), clock);
    }
    return best;
  }

  private int merit(int lane, int[] clock) {
    int end = tails[lane][lane];
    return clock[lane] == end ? end : -end;
  }

  private static void advance(int[] clock, int[] other) {
    Arrays.setAll(clock, lane -> Math.max(clock[lane], other[lane]));
  }
}
