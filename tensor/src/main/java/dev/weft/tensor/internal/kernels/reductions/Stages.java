package dev.weft.tensor.internal.kernels.reductions;

import dev.weft.internal.lang.Specialized;
import dev.weft.tensor.internal.elements.UnaryOp;
import dev.weft.tensor.internal.kernels.Program;
import dev.weft.tensor.internal.kernels.Step;
import dev.weft.tensor.internal.kernels.Structure;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A program cut at its reductions. Each stage needs the totals of those before it. */
@Specialized
final class Stages {
  /** Of the steps for one element, if a kernel is to have many copies that compile quickly. */
  private static final int MAX_COST = 1500;

  private static final int MAX_COPIED_STEPS = 1600;
  private static final int LEAST_KEPT_COST = 20;

  /**
   * @param ofLine the steps that are the same for all elements of a line
   * @param fromLine the registers of the line that its elements read
   * @param recalls whether its elements start with the value of {@link #kept}
   * @param keeps whether they leave that value for later stages
   * @param reductions none in the last stage, which gives the results
   */
  @SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
  record Stage(
      Step[] ofLine,
      Integer[] fromLine,
      Step[] ofElements,
      boolean recalls,
      boolean keeps,
      Step[] reductions) {}

  final Structure structure;

  /** So many of the first results have a value for each element, and the others for each line. */
  final int elementResults;

  /** Whether elements stay in registers between stages. If not, each stage computes them again. */
  final boolean hold;

  /** A costly step, such as a softmax's powers, whose values wait in memory between stages. */
  final @Nullable Step kept;

  private final int mostCopies;
  final Stage[] all;

  private Stages(Structure structure, int elementResults, boolean hold, @Nullable Step kept) {
    this.kept = kept;
    this.structure = structure;
    this.elementResults = elementResults;
    List<Step> steps = structure.steps().toList();
    int[] level = new int[Program.INPUTS + steps.size()];
    BitSet varies = new BitSet();
    IntStream.of(Program.INDEX, Program.PLACE, Program.POSITION).forEach(varies::set);
    for (Step step : steps) {
      int own = step.register();
      level[own] = IntStream.of(step.operands()).map(r -> level[r]).max().orElse(0);
      if (reduces(step)) level[own]++;
      else varies.set(own, IntStream.of(step.operands()).anyMatch(varies::get));
    }
    List<Step> varying = steps.stream().filter(step -> varies.get(step.register())).toList();
    boolean isShort = varying.stream().mapToInt(Step::cost).sum() <= MAX_COST;
    mostCopies = isShort ? MAX_COPIED_STEPS / Math.max(1, varying.size()) : 0;
    this.hold = hold;
    all = new Stage[IntStream.of(level).max().orElseThrow() + 1];
    BitSet done = new BitSet();
    for (int i = 0; i < all.length; i++) {
      int stage = i;
      List<Step> reductions =
          steps.stream().filter(s -> reduces(s) && level[s.register()] == stage + 1).toList();
      BitSet needed = new BitSet();
      reductions.forEach(step -> needed.set(step.a()));
      if (reductions.isEmpty())
        IntStream.range(0, elementResults).map(structure::result).forEach(needed::set);
      for (Step step : steps.reversed()) {
        if (needed.get(step.register())
            && varies.get(step.register())
            && !done.get(step.register())) IntStream.of(step.operands()).forEach(needed::set);
      }
      Integer[] fromLine =
          needed.stream().filter(r -> !varies.get(r)).boxed().toArray(Integer[]::new);
      needed.and(varies);
      boolean recalls = kept != null && needed.intersects(done);
      needed.andNot(done);
      boolean keeps = kept != null && needed.get(kept.register());
      if (hold) done.or(needed);
      else if (kept != null && keeps) done.set(kept.register());
      all[i] =
          new Stage(
              steps.stream()
                  .filter(s -> !reduces(s) && !varies.get(s.register()))
                  .filter(s -> level[s.register()] == stage)
                  .toArray(Step[]::new),
              fromLine,
              steps.stream().filter(s -> needed.get(s.register())).toArray(Step[]::new),
              recalls,
              keeps,
              reductions.toArray(Step[]::new));
    }
  }

  static Stages of(Structure structure, int elementResults, boolean hold) {
    return structure.plan(
        3 * elementResults + (hold ? 1 : 0),
        _ -> new Stages(structure, elementResults, hold, null));
  }

  /** The same, but for the last costly step that several stages compute, which is kept. */
  Stages keeping() {
    return structure.plan(
        3 * elementResults + 2,
        _ -> {
          for (Step step : structure.steps().toList().reversed()) {
            if (step.cost() >= LEAST_KEPT_COST
                && step.op() instanceof UnaryOp op
                && op.resultType(step.type()).isFloatingPoint()
                && step.type().isFloatingPoint()
                && Stream.of(all).filter(s -> List.of(s.ofElements).contains(step)).count() > 1)
              return new Stages(structure, elementResults, false, step);
          }
          return this;
        });
  }

  /** Whether a kernel can have the steps of so many elements. */
  boolean allowsCopies(int elements) {
    return elements <= mostCopies;
  }

  /** Whether something needs the elements again once a total is known. */
  boolean revisit() {
    return elementResults > 0 || all.length > 2;
  }

  private static boolean reduces(Step step) {
    return step.kind() == Step.Kind.REDUCE;
  }
}
