package dev.weft.sparse.internal.ordering;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.sparse.HostMatrix;
import dev.weft.sparse.MatrixMarket;
import dev.weft.sparse.internal.pattern.HostPattern;
import dev.weft.testing.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ForkJoinPool;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FillReducingOrderTest {
  private final Random random = new Random(1);

  @Test
  void gridsFillLessThanWithMetis() throws Throwable {
    assertFill(0.95, "square", Graphs.of(HostMatrix.poisson2d(200)));
    HostPattern cube = Graphs.of(HostMatrix.poisson3d(30));
    assertFill(0.9, "cube", cube);
    int[] to = Graphs.shuffled(cube.rows(), random);
    HostPattern shuffled =
        Graphs.of(
            cube.rows(), edges -> Graphs.forEachEdge(cube, (a, b) -> edges.join(to[a], to[b])));
    assertFill(0.9, "shuffled cube", shuffled);
  }

  @Test
  void smallBricksFillAboutAsMuchAsWithMetis() throws Throwable {
    for (int side = 4; side <= 12; side++) assertFill(1.1, side + " points", Graphs.bricks(side));
  }

  @Test
  void tetrahedraFillAboutAsMuchAsWithMetis() throws Throwable {
    for (int n : new int[] {300, 2000, 20_000})
      assertFill(1.1, n + " points", Graphs.tetrahedra(n, random));
    assertFill(1.1, "blocks", Graphs.blocks(Graphs.tetrahedra(4000, random), 3));
  }

  @Test
  void realMatricesAndGraphsFillAboutAsMuchAsWithMetis() throws Throwable {
    Path data = Path.of(System.getenv().getOrDefault("WEFT_DATA", "../shared/data"));
    Tools.assume(Files.isDirectory(data), "The test data in " + data);
    int compared = 0;
    try (Stream<Path> files = Files.walk(data.toRealPath())) {
      for (Path file : files.filter(f -> f.toString().endsWith(".mtx.gz")).toList()) {
        HostMatrix matrix = MatrixMarket.read(file);
        if (matrix.rows() != matrix.columns()) continue;
        assertFill(1.1, file.toString(), Graphs.of(matrix));
        compared++;
      }
    }
    assertTrue(compared >= 30, compared + " matrices");
  }

  @Test
  void denseRowsAndLoneVerticesDoNotSpoilAMesh() throws Throwable {
    HostPattern cube = Graphs.of(HostMatrix.poisson3d(20));
    HostPattern graph =
        Graphs.of(
            20_000,
            edges -> {
              Graphs.forEachEdge(cube, (a, b) -> edges.join(2 * a + 1, 2 * b + 1));
              Graphs.forEachEdge(cube, (a, b) -> edges.join(2 * a + 2, 2 * b + 2));
              for (int other = 1; other < 17_000; other++) edges.join(0, other);
            });
    assertFill(1.1, "bordered", graph);
  }

  @Test
  void theOrderDoesNotDependOnTheThreads() {
    HostPattern graph = Graphs.tetrahedra(10_000, random);
    int[] expected = order(graph);
    for (int threads : new int[] {1, 7}) {
      try (ForkJoinPool pool = new ForkJoinPool(threads)) {
        assertArrayEquals(expected, pool.submit(() -> order(graph)).join());
      }
    }
  }

  @Test
  void aBandIsCutIntoShortChainsUnlessOnlyFillCounts() {
    for (int width : new int[] {1, 12}) {
      HostPattern band = Graphs.band(20_000, width);
      assertTrue(tree(band, order(band)).height() < 200 + 20 * width);
      int[] sparsest = FillReducingOrder.of(weighted(band, _ -> 1), Goal.LITTLE_FILL);
      assertEquals(1, tree(band, sparsest).entries() / (band.rows() + band.entries() / 2.0), 0.01);
    }
  }

  @Test
  void aGpuGetsShortChainsForLittleMoreFill() {
    for (HostPattern graph :
        List.of(
            Graphs.of(HostMatrix.poisson2d(40)),
            Graphs.tetrahedra(2000, random),
            Graphs.random(3000, 4000, random),
            Graphs.random(2000, 10_000, random),
            Graphs.band(0, 0),
            forest(5000, _ -> 0))) {
      EliminationTree usual = tree(graph, order(graph));
      EliminationTree quick =
          tree(graph, FillReducingOrder.of(weighted(graph, _ -> 1), Goal.SHORTEST_CHAINS));
      assertTrue(quick.height() <= usual.height(), quick.height() + " after " + usual.height());
      assertTrue(quick.entries() <= 1.25 * usual.entries(), quick.entries() + " entries");
    }
  }

  @Test
  void oddGraphsAreOrderedWithLittleFill() {
    int n = 100_000;
    for (HostPattern graph :
        List.of(
            Graphs.band(0, 0),
            Graphs.band(1, 0),
            Graphs.band(n, 0),
            Graphs.band(n, 1),
            Graphs.band(500, 500),
            Graphs.blocks(Graphs.band(1000, 0), 12),
            forest(n, _ -> 0),
            forest(n, v -> v / 2),
            forest(n, v -> v / 300),
            forest(n, v -> v & ~1),
            forest(n, v -> random.nextInt(v + 1)))) {
      for (int[] order :
          List.of(order(graph), new NestedDissection(weighted(graph, _ -> 1)).order()))
        assertTrue(tree(graph, order).entries() <= graph.rows() + graph.entries());
    }
  }

  @Test
  void dissectsAnyGraphWithAnyWeights() {
    for (int trial = 0; trial < 100; trial++) {
      int n = 1 + random.nextInt(800);
      HostPattern graph =
          Graphs.random(n, (int) (n * Math.pow(200, random.nextDouble()) / 3), random);
      int heaviest = 1 + random.nextInt(2) * random.nextInt(1000);
      Graph weighted = weighted(graph, _ -> random.nextInt(20) == 0 ? heaviest : 1);
      assertPermutation(n, new NestedDissection(weighted).order());
    }
  }

  private static HostPattern forest(int n, IntUnaryOperator parent) {
    return Graphs.of(
        n, edges -> IntStream.range(0, n).forEach(v -> edges.join(v, parent.applyAsInt(v))));
  }

  private static Graph weighted(HostPattern graph, IntUnaryOperator weight) {
    return new Graph(
        graph.starts, graph.indices, IntStream.range(0, graph.rows()).map(weight).toArray());
  }

  private static int[] order(HostPattern graph) {
    return FillReducingOrder.of(graph.rows(), graph.starts, graph.indices, Goal.SHORT_CHAINS);
  }

  private static EliminationTree tree(HostPattern graph, int[] order) {
    assertPermutation(graph.rows(), order);
    return EliminationTree.of(graph.rows(), graph.starts, graph.indices, order);
  }

  private static void assertPermutation(int n, int[] order) {
    assertArrayEquals(IntStream.range(0, n).toArray(), IntStream.of(order).sorted().toArray());
  }

  private static void assertFill(double share, String name, HostPattern graph) throws Throwable {
    long entries = tree(graph, order(graph)).entries();
    long metis = tree(graph, Metis.order(graph)).entries();
    assertTrue(entries <= share * metis, name + " has " + entries + ", and " + metis + " by METIS");
  }
}
