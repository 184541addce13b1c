package dev.weft.sparse.internal.ordering;

import java.util.Arrays;

/**
 * The moves that wait in a pass over a {@link Separator}, in buckets by their losses, and the
 * changes that the pass has made. A loss only falls, so a vertex is just queued again, and may come
 * out twice. Within a bucket the latest goes first, which finishes one bulge before the next.
 */
final class Moves {
  /** The buckets for each loss of an average vertex's weight. */
  private static final int STEPS = 6;

  /** The bucket of a move that changes nothing. */
  private static final int NO_LOSS = 20;

  /** By how much the separator's weight grows if a vertex leaves it. */
  final int[] losses;

  /** The vertices that changed sides, at most two for each offer. */
  int[] changes = new int[512];

  int changed;

  /** Each bucket is a list that ends in -1, and has a bit in {@link #filled}. */
  private final int[] firsts = new int[Long.SIZE];

  private long filled;
  private int[] vertices = new int[256];
  private int[] nexts = new int[256];
  private int count;

  /** Buckets for each unit of weight, with 24 bits after the point. */
  private long scale;

  /** For graphs up to a size. */
  Moves(int size) {
    losses = new int[size];
  }

  void start(Graph graph) {
    scale = ((long) STEPS << 24) * graph.size / graph.totalWeight;
    Arrays.fill(firsts, -1);
    filled = 0;
    count = 0;
    changed = 0;
  }

  void offer(int vertex, int loss) {
    if (count == vertices.length) {
      vertices = Arrays.copyOf(vertices, 2 * count);
      nexts = Arrays.copyOf(nexts, 2 * count);
      changes = Arrays.copyOf(changes, 4 * count);
    }
    losses[vertex] = loss;
    int bucket = Math.max(0, Math.min(Long.SIZE - 1, NO_LOSS + (int) ((loss * scale) >> 24)));
    vertices[count] = vertex;
    nexts[count] = firsts[bucket];
    firsts[bucket] = count++;
    filled |= 1L << bucket;
  }

  boolean isEmpty() {
    return filled == 0;
  }

  int take() {
    int bucket = Long.numberOfTrailingZeros(filled);
    int item = firsts[bucket];
    firsts[bucket] = nexts[item];
    if (nexts[item] < 0) filled &= filled - 1;
    return vertices[item];
  }
}
