package dev.weft.internal.graph;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.I32Array;
import dev.weft.Internals;
import dev.weft.internal.backend.cpu.CpuBackend;
import dev.weft.internal.runtime.Allocation;
import dev.weft.internal.runtime.DeviceRuntime;
import dev.weft.internal.runtime.Operation;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.TestDevices;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OverlapTest {
  private final DeviceRuntime runtime = Internals.runtime(Internals.without("", CpuBackend::new));
  private final List<Allocation> memory =
      Stream.generate(() -> runtime.borrow(8, false)).limit(6).toList();

  private Step copy(int from, int to) {
    return new Step.Work(0, Operation.copy(memory.get(to), 0, memory.get(from), 0, 8));
  }

  /** A join counts as -1. */
  private static List<Integer> lanes(Step... steps) {
    return Overlap.of(List.of(steps)).stream()
        .map(step -> step instanceof Step.Work work ? work.lane() : -1)
        .toList();
  }

  @Test
  void aChainKeepsItsLaneAndIndependentStepsGetOthers() {
    assertEquals(List.of(0, 0, 0), lanes(copy(0, 1), copy(1, 2), copy(3, 1)));
    assertEquals(List.of(0, 1, 0, 1), lanes(copy(0, 1), copy(0, 2), copy(1, 3), copy(2, 4)));
  }

  @Test
  void workOnMemoryThatOthersMayTouchKeepsItsPlace() {
    memory.get(2).allowConcurrentUse();
    assertEquals(List.of(0, -1, 0, -1, 0), lanes(copy(0, 1), copy(2, 3), copy(4, 5)));
  }

  @OnEveryDevice
  void kernelsOfAnyLengthSeeWhatTheEarlierOnesWrote(Device device) {
    int n = TestDevices.size(device, 1 << 18, 16);
    int[][] expected = new int[8][];
    I32Array[] arrays = new I32Array[expected.length];
    for (int a = 0; a < arrays.length; a++) {
      expected[a] = new Random(a).ints(n).toArray();
      arrays[a] = I32Array.of(device, expected[a]);
    }
    Random random = new Random(1);
    int[][] steps = new int[120][];
    for (int s = 0; s < steps.length; s++) {
      int[] three = random.ints(0, arrays.length).distinct().limit(3).toArray();
      steps[s] = new int[] {three[0], three[1], three[2], Math.max(1, n >> random.nextInt(18))};
    }
    Runnable work =
        () -> {
          for (int[] step : steps) {
            I32Array x = arrays[step[0]];
            I32Array y = arrays[step[1]];
            I32Array z = arrays[step[2]];
            int count = step[3];
            device.forEach(count, i -> z.set(i, 3 * x.get(count - 1 - i) + y.get(i)));
          }
        };
    Graph graph = device.record(work);
    for (Runnable round : List.of(work, graph::replay, graph::replay, work)) round.run();
    for (int s = 0; s < 4 * steps.length; s++) {
      int[] step = steps[s % steps.length];
      for (int i = 0; i < step[3]; i++)
        expected[step[2]][i] = 3 * expected[step[0]][step[3] - 1 - i] + expected[step[1]][i];
    }
    IntStream.range(0, arrays.length)
        .forEach(a -> assertArrayEquals(expected[a], arrays[a].toArray()));
  }
}
