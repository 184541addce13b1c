package dev.weft.sparse.internal.ordering;

import java.util.List;
import java.util.SplittableRandom;

/**
 * Finds a small separator of a connected graph, in two ways. The multilevel method cuts a coarse
 * likeness of the graph, and refines that cut at each finer level. And a level of a breadth-first
 * search cuts a regular grid along a diagonal, which is better than what coarsening can see.
 */
final class Bisection {
  /** A graph of this many vertices is cut without coarsening it. */
  private static final int COARSEST = 60;

  /** A vertex's partners in coarsening. Fewer are slower, but safer in an irregular graph. */
  private static final int PARTNERS = 3;

  /** A thorough search tries each number of partners, once the graph is this small. */
  private static final int CHEAP = 20_000;

  /** A level is not refined if it costs this many times more than the multilevel separator. */
  private static final double HOPELESS = 1.5;

  private final Scratch scratch;
  private final Moves moves;
  private final SplittableRandom random;

  Bisection(Graph graph, long seed, Scratch scratch) {
    this.scratch = scratch;
    moves = new Moves(graph.size, scratch);
    random = new SplittableRandom(seed);
  }

  /** The multilevel method alone. */
  Separator quick(Graph graph) {
    return multilevel(graph, Contraction.ONES, PARTNERS, /* thorough= */ false);
  }

  /** Both ways, with the levels of the given search, and those of one from its far end. */
  Separator best(Graph graph, Levels levels, boolean thorough) {
    Separator best = multilevel(graph, Contraction.ONES, PARTNERS, thorough);
    for (Levels search : List.of(levels, new Levels(graph, levels.farthest(), scratch))) {
      Separator level = Separator.ofLevel(graph, search);
      if (level.cost() < HOPELESS * best.cost()) best = better(best, level.refine(moves));
    }
    return best;
  }

  private Separator multilevel(Graph graph, int[] edgeWeights, int partners, boolean thorough) {
    if (thorough && graph.size <= CHEAP) {
      Separator best = multilevel(graph, edgeWeights, partners, /* thorough= */ false);
      for (int fewer = 1; fewer < partners; fewer++)
        best = better(best, multilevel(graph, edgeWeights, fewer, /* thorough= */ false));
      return best;
    }
    if (graph.size > COARSEST) {
      int mark = scratch.mark();
      Contraction coarse =
          Coarsening.of(graph, edgeWeights, partners, random.nextInt(graph.size), scratch);
      if (coarse.graph.size < 0.9 * graph.size) {
        Separator separator =
            multilevel(coarse.graph, coarse.edgeWeights, partners, thorough)
                .projected(graph, coarse.groupOf);
        scratch.release(mark);
        return separator.refine(moves);
      }
    }
    return better(
        Separator.grown(graph, random.nextInt(graph.size), moves),
        Separator.grown(graph, random.nextInt(graph.size), moves));
  }

  private static Separator better(Separator first, Separator second) {
    return second.cost() < first.cost() ? second : first;
  }
}
