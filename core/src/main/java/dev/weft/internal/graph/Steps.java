package dev.weft.internal.graph;

import dev.weft.internal.runtime.Allocation;
import dev.weft.internal.runtime.Event;
import dev.weft.internal.runtime.Operation;
import dev.weft.internal.runtime.Use;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Walks over steps. */
public final class Steps {
  private Steps() {}

  /** Every step in order, each before those inside it. */
  public static Stream<Step> all(List<Step> steps) {
    return steps.stream().flatMap(step -> Stream.concat(Stream.of(step), all(step.inner())));
  }

  /** Replaces each step, at any depth, after those inside it. */
  static List<Step> replace(List<Step> steps, Function<Step, List<Step>> change) {
    List<Step> changed = new ArrayList<>();
    for (Step step : steps)
      changed.addAll(change.apply(step.mapInner(inner -> replace(inner, change))));
    return changed;
  }

  /** The same steps, with what lay in each key of {@code places} now starting at its value. */
  static List<Step> relocate(List<Step> steps, Map<Allocation, Use> places) {
    if (places.isEmpty()) return steps;
    UnaryOperator<Use> move =
        use -> {
          Use place = places.get(use.allocation());
          return place == null
              ? use
              : new Use(place.allocation(), place.offset() + use.offset(), use.writes());
        };
    return replace(steps, step -> List.of(moved(step, move)));
  }

  private static Step moved(Step step, UnaryOperator<Use> move) {
    return switch (step) {
      case Step.Work(int lane, Operation operation) ->
          new Step.Work(lane, operation.with(operation.uses().stream().map(move).toList()));
      case Step.Loop loop -> new Step.Loop(move.apply(loop.flag()), loop.body());
      case Step.Branch branch ->
          new Step.Branch(move.apply(branch.flag()), branch.then(), branch.otherwise());
      case Step.Group group ->
          new Step.Group(
              group.lane(),
              group.name(),
              group.parameters(),
              group.memory().stream()
                  .map(span -> new Step.Span(move.apply(span.start()), span.bytes()))
                  .toList(),
              group.body());
      default -> step;
    };
  }

  /** Marks as external each event that is not both marked and then awaited in these steps. */
  public static List<Step> classifyEvents(List<Step> steps) {
    Set<Event> marked = new HashSet<>();
    Set<Event> awaited = new HashSet<>();
    List<Step> withWaits =
        replace(
            steps,
            step -> {
              if (step instanceof Step.Mark mark) marked.add(mark.event());
              if (!(step instanceof Step.Await wait)) return List.of(step);
              boolean inside = marked.contains(wait.event());
              if (inside) awaited.add(wait.event());
              return List.of(new Step.Await(wait.lane(), wait.event(), !inside));
            });
    return replace(
        withWaits,
        step ->
            List.of(
                step instanceof Step.Mark mark
                    ? new Step.Mark(mark.lane(), mark.event(), !awaited.contains(mark.event()))
                    : step));
  }

  /** One use for each allocation that they touch, which writes if any of them does. */
  static List<Use> uses(List<Step> steps) {
    Map<Allocation, Boolean> written = new LinkedHashMap<>();
    all(steps)
        .flatMap(step -> step.uses().stream())
        .forEach(use -> written.merge(use.allocation(), use.writes(), Boolean::logicalOr));
    return written.entrySet().stream().map(e -> new Use(e.getKey(), 0, e.getValue())).toList();
  }
}
