package dev.weft.sparse.internal.ordering;

import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Finds a small separator of a connected graph, in two ways. The multilevel method cuts a coarse
 * likeness of the graph, and refines that cut at each finer level. And a level of a breadth-first
 * search cuts a regular grid along a diagonal, which is better than what coarsening can see.
 */
final class Bisection {
  /** A graph of this many vertices is cut without coarsening it. */
  private static final int COARSEST = 60;

  /** A level is not refined if it costs this many times more than the multilevel separator. */
  private static final double HOPELESS = 1.5;

  /**
   * The most partners of a vertex in each try. Larger groups are faster, and smaller ones safer.
   */
  private static final int[] PARTNERS = {3, 2, 1};

  /** Above this many vertices, every try takes the fastest way. */
  private static final int LARGE = 20_000;

  private final Moves moves;
  private final SplittableRandom random;
  private final int partners;

  private Bisection(Graph graph, long seed, int attempt) {
    moves = new Moves(graph.size);
    random = new SplittableRandom(seed * PARTNERS.length + attempt);
    partners = PARTNERS[attempt];
  }

  /** One try of the multilevel method. */
  static Separator multilevel(Graph graph, long seed, int attempt) {
    return new Bisection(graph, seed, attempt).multilevel(graph, Contraction.ONES);
  }

  /** One try of each way. */
  static Separator quick(Graph graph, Levels levels, long seed) {
    Bisection search = new Bisection(graph, seed, 0);
    Separator best = search.multilevel(graph, Contraction.ONES);
    for (int end = 0; end < 2; end++) {
      Separator level = level(graph, levels, end);
      if (level.cost() < HOPELESS * best.cost()) best = better(best, level.refine(search.moves));
    }
    return best;
  }

  /** More tries, all at once, for the first parts: they decide the most, and leave cores idle. */
  static Separator thorough(Graph graph, Levels levels, long seed) {
    return IntStream.range(-2, PARTNERS.length)
        .parallel()
        .mapToObj(
            attempt ->
                attempt < 0
                    ? level(graph, levels, attempt + 2).refine(new Moves(graph.size))
                    : multilevel(graph, seed, attempt))
        .reduce(Bisection::better)
        .orElseThrow();
  }

  /** The best level of the given search, or of one from its far end. */
  private static Separator level(Graph graph, Levels levels, int end) {
    return Separator.ofLevel(graph, end == 0 ? levels : new Levels(graph, levels.farthest()));
  }

  private Separator multilevel(Graph graph, int[] edgeWeights) {
    if (graph.size > COARSEST) {
      int most = graph.size > LARGE ? PARTNERS[0] : partners;
      Contraction coarse = Coarsening.of(graph, edgeWeights, most, random.nextInt(graph.size));
      if (coarse.graph.size < 0.9 * graph.size)
        return multilevel(coarse.graph, coarse.edgeWeights)
            .projected(graph, coarse.groupOf)
            .refine(moves);
    }
    return better(
        Separator.grown(graph, random.nextInt(graph.size), moves),
        Separator.grown(graph, random.nextInt(graph.size), moves));
  }

  private static Separator better(Separator first, Separator second) {
    return second.cost() < first.cost() ? second : first;
  }
}
