package dev.weft.sparse.internal.ordering;

import dev.weft.sparse.internal.pattern.HostPattern;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** Graphs to order. */
final class Graphs {
  interface Edges {
    void join(int a, int b);
  }

  private Graphs() {}

  /** Loops and repeated edges are dropped. */
  static HostPattern of(int n, Consumer<Edges> source) {
    LongStream.Builder all = LongStream.builder();
    source.accept(
        (a, b) -> {
          if (a != b) all.add((long) a << 32 | b).add((long) b << 32 | a);
        });
    long[] edges = all.build().sorted().toArray();
    int[] starts = new int[n + 1];
    int[] neighbours = new int[edges.length];
    int count = 0;
    for (int k = 0; k < edges.length; k++) {
      if (k > 0 && edges[k] == edges[k - 1]) continue;
      starts[(int) (edges[k] >> 32) + 1]++;
      neighbours[count++] = (int) edges[k];
    }
    for (int v = 0; v < n; v++) starts[v + 1] += starts[v];
    return new HostPattern(n, starts, Arrays.copyOf(neighbours, count));
  }

  static HostPattern random(int n, int count, Random random) {
    return of(
        n,
        edges -> {
          for (int k = 0; k < count; k++) edges.join(random.nextInt(n), random.nextInt(n));
        });
  }

  static int[] shuffled(int n, Random random) {
    int[] order = new int[n];
    for (int k = 0; k < n; k++) {
      int other = random.nextInt(k + 1);
      order[k] = order[other];
      order[other] = k;
    }
    return order;
  }
}
