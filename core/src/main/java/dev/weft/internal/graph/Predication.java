package dev.weft.internal.graph;

import dev.weft.internal.runtime.Allocation;
import dev.weft.internal.runtime.CompiledKernel;
import dev.weft.internal.runtime.Operation;
import dev.weft.internal.runtime.Use;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Loops and branches for graphs without conditional nodes. A flag is latched into a word, and the
 * body's kernels do nothing while that word is zero. So a branch needs no host, and a loop needs it
 * once for a chunk of rounds; those past its end change nothing.
 */
final class Predication {
  /** About as many idle kernels as cost what several questions to the host do. */
  private static final int CHUNK_STEPS = 96;

  private static final int MAX_ROUNDS = 32;

  private final LongFunction<Allocation> allocate;

  private Predication(LongFunction<Allocation> allocate) {
    this.allocate = allocate;
  }

  /** What is left of loops and branches is for the host to drive. */
  static List<Step> apply(List<Step> steps, LongFunction<Allocation> allocate) {
    return new Predication(allocate).unguarded(steps);
  }

  private List<Step> unguarded(List<Step> steps) {
    List<Step> lowered = new ArrayList<>();
    for (Step step : steps) {
      boolean fits = canGuard(step.inner());
      if (fits && step instanceof Step.Loop loop) lowered.add(chunked(loop));
      else if (fits && step instanceof Step.Branch branch) lowered.addAll(latched(branch, null));
      else lowered.add(step.mapInner(this::unguarded));
    }
    return lowered;
  }

  private static boolean canGuard(List<Step> body) {
    return size(body) <= CHUNK_STEPS / 2
        && Steps.all(body)
            .allMatch(
                step ->
                    switch (step) {
                      case Step.Work(_, Operation.Run run) -> run.code() instanceof CompiledKernel;
                      case Step.Work(_, Operation.Call _), Step.Loop _ -> false;
                      case Step.Mark mark -> !mark.external();
                      case Step.Await wait -> !wait.external();
                      default -> true;
                    });
  }

  private static long size(List<Step> body) {
    return Steps.all(body).count();
  }

  private Step chunked(Step.Loop loop) {
    List<Step> round = latched(new Step.Branch(loop.flag(), loop.body(), List.of()), null);
    int rounds = (int) Math.min(MAX_ROUNDS, CHUNK_STEPS / (size(loop.body()) + 1));
    return new Step.Loop(
        loop.flag(), Collections.nCopies(rounds, round).stream().flatMap(List::stream).toList());
  }

  private List<Step> latched(Step.Branch branch, @Nullable Use guard) {
    Allocation latch = allocate.apply(2 * Integer.BYTES);
    List<Step> lowered = new ArrayList<>();
    lowered.add(new Step.Join());
    lowered.add(new Step.Work(0, PlumbingKernels.latch(branch.flag(), latch, guard)));
    lowered.add(new Step.Join());
    lowered.addAll(guarded(branch.then(), new Use(latch, 0, false)));
    lowered.addAll(guarded(branch.otherwise(), new Use(latch, Integer.BYTES, false)));
    lowered.add(new Step.Join());
    return lowered;
  }

  private List<Step> guarded(List<Step> steps, Use guard) {
    List<Step> lowered = new ArrayList<>();
    for (Step step : steps) {
      if (step instanceof Step.Branch branch) lowered.addAll(latched(branch, guard));
      else if (step instanceof Step.Work work)
        lowered.add(new Step.Work(work.lane(), guarded(work.operation(), guard)));
      else lowered.add(step);
    }
    return lowered;
  }

  private static Operation guarded(Operation operation, Use guard) {
    Operation.Run run = (Operation.Run) asKernel(operation);
    return new Operation.Run(
        ((CompiledKernel) run.code()).guarded(),
        run.words(),
        run.count(),
        Stream.concat(run.uses().stream(), Stream.of(guard)).toList());
  }

  /** A copy or a fill as a kernel, and anything else as it is. */
  static Operation asKernel(Operation operation) {
    return switch (operation) {
      case Operation.Copy copy -> PlumbingKernels.copy(copy);
      case Operation.Zero zero -> PlumbingKernels.zero(zero);
      default -> operation;
    };
  }
}
