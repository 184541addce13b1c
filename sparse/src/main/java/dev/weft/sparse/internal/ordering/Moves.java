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
  int[] changes;

  int changed;

  /** Each bucket is a list that ends in -1, and has a bit in {@link #filled}. */
  private final int[] firsts = new int[Long.SIZE];

  private long filled;
  private int[] vertices;
  private int[] nexts;
  private int count;
  private int room;

  /** Buckets for each unit of weight, with 24 bits after the point. */
  private long scale;

  /** For graphs up to a size. */
  Moves(int size, Scratch scratch) {
    losses = scratch.take(size);
    room = size / 2 + 8192;
    vertices = scratch.take(room);
    nexts = scratch.take(room);
    changes = scratch.take(2 * room);
  }

  void start(Graph graph) {
    scale = ((long) STEPS << 24) * graph.size / graph.totalWeight;
    Arrays.fill(firsts, -1);
    filled = 0;
    count = 0;
    changed = 0;
  }

  void offer(int vertex, int loss) {
    if (count == room) {
      room *= 2;
      vertices = Arrays.copyOf(vertices, room);
      nexts = Arrays.copyOf(nexts, room);
      changes = Arrays.copyOf(changes, 2 * room);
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
