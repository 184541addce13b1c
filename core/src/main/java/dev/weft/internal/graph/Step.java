package dev.weft.internal.graph;

import dev.weft.internal.runtime.Event;
import dev.weft.internal.runtime.Operation;
import dev.weft.internal.runtime.Use;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * One entry of a graph. A lane is one of the streams that were recorded. Its steps run in order,
 * and after earlier steps of other lanes that they share written memory with.
 */
public sealed interface Step {
  record Work(int lane, Operation operation) implements Step {}

  /** An external event is one that the host must renew, or wait for, at this very point. */
  record Mark(int lane, Event event, boolean external) implements Step {}

  record Await(int lane, Event event, boolean external) implements Step {}

  /** The lane waits for the steps so far of another. */
  record Follow(int lane, int other) implements Step {}

  /** All lanes meet, as they also do around a loop or a branch. */
  record Join() implements Step {}

  record Loop(Use flag, List<Step> body) implements Step {}

  record Branch(Use flag, List<Step> then, List<Step> otherwise) implements Step {}

  /** A routine's work, which is saved as its name, parameters and memory. */
  record Group(int lane, String name, List<Long> parameters, List<Span> memory, List<Step> body)
      implements Step {}

  /** A range of an allocation. */
  record Span(Use start, long bytes) {}

  /** The memory that it names itself, without that of the steps inside it. */
  default List<Use> uses() {
    return switch (this) {
      case Work work -> work.operation.uses();
      case Loop loop -> List.of(loop.flag);
      case Branch branch -> List.of(branch.flag);
      case Group group -> group.memory.stream().map(Span::start).toList();
      case Mark _, Await _, Follow _, Join _ -> List.of();
    };
  }

  default List<Step> inner() {
    return switch (this) {
      case Loop loop -> loop.body;
      case Branch branch -> Stream.concat(branch.then.stream(), branch.otherwise.stream()).toList();
      case Group group -> group.body;
      default -> List.of();
    };
  }

  /** This step, with each list of steps inside it changed. */
  default Step mapInner(UnaryOperator<List<Step>> change) {
    return switch (this) {
      case Loop loop -> new Loop(loop.flag, change.apply(loop.body));
      case Branch branch ->
          new Branch(branch.flag, change.apply(branch.then), change.apply(branch.otherwise));
      case Group g -> new Group(g.lane, g.name, g.parameters, g.memory, change.apply(g.body));
      default -> this;
    };
  }
}
