package dev.weft.tensor;

import static dev.weft.tensor.ScalarType.BF16;
import static dev.weft.tensor.ScalarType.BOOL;

import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.TestDevices;

class AttentionCacheTest {
  @OnEveryDevice
  void aFewQueriesAgainstALongCache(Device device) {
    AttentionCase one = new AttentionCase(device, BF16, 1, 4, 1, 1, 2100, 8);
    if (!TestDevices.isFast(device)) {
      one.checkResult();
      return;
    }
    one.check();
    new AttentionCase(device, BF16, 2, 6, 2, 5, 2100, 8)
        .causal()
        .masked(BOOL, 2, 6, 5, 2100)
        .checkResult();
  }

  @OnEveryDevice
  void aReplayReadsTheCacheUpToItsLength(Device device) {
    int n = TestDevices.size(device, 3000, 5);
    Tensor cache = Tensors.full(device, BF16, Double.NaN, 2, n + 9, 8).eval();
    cache.set(0, Index.all(), Index.to(n));
    Tensor q = Tensors.ones(device, BF16, 4, 1, 8).eval();
    Tensor[] y = new Tensor[1];
    Runnable step =
        () -> {
          Tensor filled = cache.get(Index.all(), Index.to(n));
          y[0] = Attention.of(q, filled, filled).eval();
        };
    try (Graph graph = device.record(step)) {
      for (int value : new int[] {8, 16}) {
        cache.set(value, Index.all(), Index.at(n - 1));
        graph.replay();
        Host.of(y[0].shape(), _ -> value).assertNear(y[0], "the last value");
      }
    }
  }
}
