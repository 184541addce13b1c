package dev.weft;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.weft.parallel.Sort;
import dev.weft.parallel.SortDirection;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** A graph with every kind of step that can be saved. Its version 1 file is a fixture. */
final class SampleGraph {
  private static final int SIZE = 300;
  private static final int[] SQUARES = {0, 1, 4, 9};

  record Point(float x, int tag) {}

  static final class TooLarge extends IllegalStateException {
    TooLarge(String message) {
      super(message);
    }
  }

  private SampleGraph() {}

  static void save(Device device, Path file) throws IOException {
    I32Array state = I32Array.zeros(device, 2);
    I32Array keys = I32Array.zeros(device, SIZE);
    F64Array weights = F64Array.of(device, new double[] {0.5, 0.25, 2, 4, 8, 16}).reshape(2, 3);
    F64Array scaled = F64Array.zeros(device, 2, 3);
    I32Array matches = I32Array.zeros(device, 64);
    RecordArray<Point> points = RecordArray.zeros(device, Point.class, 4);
    BufferPair<I32Array> pair = BufferPair.of(I32Array.zeros(device, 1), I32Array.zeros(device, 1));
    double offset = 1.5;
    Graph graph =
        device.record(
            () -> {
              device.forEach(
                  1,
                  _ -> {
                    if (state.get(0) > 1000) throw new TooLarge("start " + state.get(0));
                  });
              GraphControlTest.collatz(state);
              DeviceEvent counted = device.currentStream().mark();
              try (DeviceStream side = device.newStream();
                  var _ = side.use()) {
                side.waitFor(counted);
                Sort.keys(keys, SortDirection.ASCENDING);
              }
              device.forEach(
                  2,
                  3,
                  (i, j) ->
                      scaled.set(i, j, Math.sqrt(weights.get(i, j) * weights.get(i, j)) + offset));
              device.run(new SavedGraphTest.Scale(), new long[] {10}, scaled);
              device.launch(
                  Grid.resident(64).withMaxBlocks(1),
                  t -> {
                    int same = Long.bitCount(t.lanes(32).match(t.index() % 5));
                    t.gridBarrier();
                    matches.set(t.index(), t.sum(1) + same);
                  });
              device.forEach(4, i -> points.set(i, new Point(i / 2f, SQUARES[i])));
              GraphTest.advance(pair);
            });
    graph.save(
        file,
        Map.of("state", state, "keys", keys),
        Map.of(
            "state",
            state,
            "sorted",
            keys,
            "scaled",
            scaled,
            "matches",
            matches,
            "points",
            points,
            "stepped",
            pair.current()));
  }

  static void check(Graph graph) {
    assertEquals(List.of("keys", "state"), List.copyOf(graph.inputs().keySet()));
    I32Array state = (I32Array) graph.input("state", DType.I32);
    int[] keys = new Random(1).ints(SIZE).toArray();
    ((I32Array) graph.input("keys", DType.I32)).copyFrom(keys);
    for (int start : new int[] {6, 7}) {
      state.copyFrom(new int[] {start, 0});
      graph.replay();
      assertArrayEquals(new int[] {1, GraphControlTest.collatzSteps(start)}, ints(graph, "state"));
    }
    assertArrayEquals(IntStream.of(keys).sorted().toArray(), ints(graph, "sorted"));
    F64Array scaled = (F64Array) graph.output("scaled", DType.F64);
    assertArrayEquals(new long[] {2, 3}, scaled.shape());
    assertArrayEquals(new double[] {20, 17.5, 35, 55, 95, 175}, scaled.toArray());
    assertArrayEquals(
        IntStream.range(0, 64).map(i -> 64 + (i % 32 % 5 < 2 ? 7 : 6)).toArray(),
        ints(graph, "matches"));
    assertEquals(new Point(1.5f, 9), graph.output("points", DType.of(Point.class)).load(3));
    assertArrayEquals(new int[] {3}, ints(graph, "stepped"));

    state.set(0, 1024);
    graph.replay();
    Throwable thrown = assertThrows(IllegalStateException.class, graph.device()::synchronize);
    assertEquals("dev.weft.SampleGraph$TooLarge: start 1024", thrown.getMessage());
    assertEquals("SampleGraph.java", thrown.getStackTrace()[0].getFileName());
  }

  private static int[] ints(Graph graph, String output) {
    return ((I32Array) graph.output(output, DType.I32)).toArray();
  }
}
