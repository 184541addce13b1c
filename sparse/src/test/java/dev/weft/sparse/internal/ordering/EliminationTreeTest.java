package dev.weft.sparse.internal.ordering;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.sparse.internal.pattern.HostIndices;
import dev.weft.sparse.internal.pattern.HostPattern;
import java.util.BitSet;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EliminationTreeTest {
  @Test
  void agreesWithEliminatingTheGraph() {
    Random random = new Random(1);
    for (int trial = 0; trial < 300; trial++) {
      int n = trial % 60;
      HostPattern graph = Graphs.random(n, random.nextInt(3 * n + 1), random);
      int[] order = Graphs.shuffled(n, random);
      EliminationTree tree = EliminationTree.of(n, graph.starts, graph.indices, order);

      BitSet[] below = eliminate(graph, order);
      int[] parents = IntStream.range(0, n).map(k -> below[k].nextSetBit(0)).toArray();
      int[] counts = IntStream.range(0, n).map(k -> below[k].cardinality() + 1).toArray();
      assertArrayEquals(parents, tree.parents);
      assertArrayEquals(counts, tree.counts);
      assertEquals(IntStream.of(counts).sum(), tree.entries());
      assertEquals(IntStream.of(counts).map(count -> count * count).sum(), tree.flops());
      assertArrayEquals(descendants(parents, -1).toArray(), tree.postorder);
    }
  }

  @Test
  void aWeightCountsAsThatManyColumns() {
    Random random = new Random(2);
    HostPattern graph = Graphs.random(50, 80, random);
    int[] order = Graphs.shuffled(50, random);
    HostPattern blocks = Graphs.blocks(graph, 3);
    int[] columns = IntStream.range(0, 150).map(k -> 3 * order[k / 3] + k % 3).toArray();

    var weighted =
        new EliminationTree(
            new Graph(graph.starts, graph.indices, HostIndices.filled(50, 3)), order);

    EliminationTree plain = EliminationTree.of(150, blocks.starts, blocks.indices, columns);
    assertEquals(plain.entries(), weighted.entries());
    assertEquals(plain.flops(), weighted.flops());
  }

  private static BitSet[] eliminate(HostPattern graph, int[] order) {
    int[] columnOf = HostIndices.inverse(order);
    BitSet[] below = new BitSet[order.length];
    for (int k = 0; k < order.length; k++) {
      below[k] = new BitSet();
      for (int edge = graph.starts[order[k]]; edge < graph.starts[order[k] + 1]; edge++)
        below[k].set(columnOf[graph.indices[edge]]);
      for (int earlier = 0; earlier < k; earlier++)
        if (below[earlier].get(k)) below[k].or(below[earlier]);
      below[k].clear(0, k + 1);
    }
    return below;
  }

  private static IntStream descendants(int[] parents, int root) {
    return IntStream.range(0, parents.length)
        .filter(child -> parents[child] == root)
        .flatMap(child -> IntStream.concat(descendants(parents, child), IntStream.of(child)));
  }
}
