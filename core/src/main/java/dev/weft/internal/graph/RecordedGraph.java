package dev.weft.internal.graph;

import dev.weft.internal.runtime.Allocation;
import dev.weft.internal.runtime.DeviceRuntime;
import dev.weft.internal.runtime.Differentiation;
import dev.weft.internal.runtime.Use;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;

/** A graph's steps, the memory that they are bound to, and a plan for each recent binding. */
public final class RecordedGraph {
  private static final int MAX_PLANS = 8;

  /**
   * A pair, its state when the steps were recorded, and whether they swap it an odd number of
   * times.
   */
  record Followed(Alternation pair, boolean swappedAtFirst, boolean flips) {}

  private final DeviceRuntime device;
  private final Set<Allocation> scratch;
  private final List<Followed> pairs;
  private final List<Step> steps;

  /** For each recorded allocation, where its work goes now. The graph holds these places. */
  private final Map<Allocation, Use> places = new HashMap<>();

  /** Those entries that {@link #rebind} has changed. */
  private Map<Allocation, Use> rebound = Map.of();

  private final SequencedMap<Map<Allocation, Use>, Plan> plans =
      new LinkedHashMap<>(2 * MAX_PLANS, 0.75f, true);
  private boolean closed;

  RecordedGraph(
      DeviceRuntime device,
      List<Step> steps,
      Set<Allocation> held,
      Set<Allocation> scratch,
      List<Followed> pairs) {
    this.device = device;
    this.steps = steps;
    this.scratch = scratch;
    this.pairs = pairs;
    held.forEach(allocation -> places.put(allocation, new Use(allocation, 0, true)));
  }

  public synchronized void replay() {
    Map<Allocation, Use> binding = binding();
    Differentiation derivatives = device.differentiation();
    if (derivatives != null)
      derivatives.opaque("a graph's replay", Steps.uses(Steps.relocate(steps, binding)));
    if (device.recorder() instanceof Recording outer)
      outer.inline(Steps.relocate(steps, binding), scratch);
    else plan(binding).run();
    for (Followed followed : pairs) {
      if (followed.flips) followed.pair.swap();
    }
  }

  /** The steps as they would run now, with the effect of their swaps. */
  public synchronized List<Step> steps() {
    List<Step> bound = new ArrayList<>(Steps.relocate(steps, binding()));
    for (Followed followed : pairs) {
      if (followed.flips) bound.add(new Step.Work(0, followed.pair.exchange()));
    }
    return bound;
  }

  /** The allocations whose contents matter only within a replay. */
  public Set<Allocation> scratch() {
    return scratch;
  }

  /** Sends the work on one allocation to another place, which has room for it. */
  public synchronized void rebind(Allocation recorded, Use place) {
    checkOpen();
    Use previous = places.get(recorded);
    if (previous == null)
      throw new IllegalArgumentException(
          "The graph was not recorded with this array. Name the recorded one, even after it has been replaced");
    if (pairs.stream().anyMatch(f -> f.pair.first == recorded || f.pair.second == recorded))
      throw new IllegalArgumentException("An array of a BufferPair cannot be replaced");
    place.allocation().retain();
    places.put(recorded, place);
    previous.allocation().release();
    rebound = new HashMap<>(rebound);
    rebound.put(recorded, place);
  }

  public synchronized void close() {
    if (closed) return;
    closed = true;
    plans.values().forEach(Plan::close);
    plans.clear();
    places.values().forEach(place -> place.allocation().release());
    places.clear();
  }

  public synchronized void checkOpen() {
    if (closed)
      throw new IllegalStateException(
          "The graph has been closed, by close() or at the end of its Scope. Call keep() to let it outlive its scope");
  }

  private Map<Allocation, Use> binding() {
    checkOpen();
    Map<Allocation, Use> binding = rebound;
    for (Followed followed : pairs) {
      Alternation pair = followed.pair;
      if (pair.isSwapped() == followed.swappedAtFirst) continue;
      binding = new HashMap<>(binding);
      binding.put(pair.first, new Use(pair.second, 0, true));
      binding.put(pair.second, new Use(pair.first, 0, true));
    }
    return binding;
  }

  private Plan plan(Map<Allocation, Use> binding) {
    Plan plan = plans.get(binding);
    if (plan != null) return plan;
    plan = Plan.of(device, Steps.relocate(steps, binding));
    plans.put(binding, plan);
    if (plans.size() > MAX_PLANS) plans.pollFirstEntry().getValue().close();
    return plan;
  }
}
