package dev.weft.tensor;

import static dev.weft.tensor.ScalarType.BF16;
import static dev.weft.tensor.ScalarType.F16;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.I32;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.Device;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.OnFastDevices;
import dev.weft.testing.TestDevices;

class AttentionTest {
  private static final AttentionOptions CAUSAL = AttentionOptions.defaults().withCausal(true);

  @OnEveryDevice
  void raggedLengths(Device device) {
    int length = TestDevices.size(device, 400, 20);
    new AttentionCase(device, BF16, 2, 1, 1, length, length + 13, TestDevices.size(device, 128, 16))
        .check();
  }

  @OnEveryDevice
  void causalQueriesLineUpWithTheLastKeys(Device device) {
    int length = TestDevices.size(device, 400, 70);
    int heads = TestDevices.size(device, 2, 1);
    new AttentionCase(device, F16, 1, heads, heads, length, length / 3, 13).causal().check();
    new AttentionCase(device, F16, 1, heads, heads, length / 3, length, 13).causal().check();
  }

  @OnFastDevices
  void manyCausalBandsOfGroupedHeads(Device device) {
    new AttentionCase(device, F16, 59, 9, 3, 130, 130, 8).causal().check();
  }

  @OnEveryDevice
  void scoresOfAnySizeOrSignStayFinite(Device device) {
    int n = TestDevices.size(device, 200, 9);
    for (double scale : new double[] {0x1.4p70, -0.5})
      new AttentionCase(device, BF16, 1, 1, 1, n, n, TestDevices.size(device, 128, 16))
          .scaled(scale)
          .checkResult();
  }

  @OnEveryDevice
  void viewsGiveWhatTheirCopiesGive(Device device) {
    int n = TestDevices.size(device, 333, 6);
    Tensor packed = AttentionCase.tensor(device, F16, Host.signed(1, 2, n + 2, 3, 2, 16));
    Tensor[] views = new Tensor[3];
    Tensor[] copies = new Tensor[3];
    for (int i = 0; i < 3; i++) {
      views[i] =
          packed
              .get(Index.all(), Index.from(i), Index.at(i))
              .get(Index.all(), Index.to(n))
              .transpose(0, 2, 1, 3);
      if (i == 1) views[i] = Shapes.flip(views[i], 0);
      copies[i] = views[i].copy().eval();
    }
    assertArrayEquals(
        Attention.of(copies[0], copies[1], copies[2], CAUSAL).toFloatArray(),
        Attention.of(views[0], views[1], views[2], CAUSAL).toFloatArray());
  }

  @OnEveryDevice
  void batchesBroadcastAndEmptyAxesGiveZeros(Device device) {
    Tensor q = Tensors.ones(device, F32, 2, 1, 3, 4, 5);
    Tensor v = Tensor.of(device, new float[] {1, 2, 3, 6}, 2, 2);
    Tensor y = Attention.of(q, Tensors.ones(device, F16, 2, 1, 2, 5), v);
    assertArrayEquals(new long[] {2, 2, 3, 4, 2}, y.shape());
    assertEquals(F32, y.type());
    Host.of(y.shape(), at -> 2 + 2 * at[4]).assertNear(y, "the mean");
    Tensor none = Attention.of(q, Tensors.ones(device, F32, 0, 5), Tensors.ones(device, F32, 0, 2));
    assertArrayEquals(new float[48], none.toFloatArray());
    Tensor flat = Attention.of(Tensors.ones(device, F32, 1, 0), Tensors.ones(device, F32, 2, 0), v);
    assertArrayEquals(new float[] {2, 4}, flat.toFloatArray());
  }

  @OnEveryDevice
  void wrongOperandsAreRefused(Device device) {
    Tensor x = Tensors.ones(device, F32, 4, 3, 2);
    Tensor three = Tensors.ones(device, F32, 3, 3, 2);
    refused("real floats", () -> Attention.of(x.cast(I32), x, x));
    refused("one size", () -> Attention.of(x, x.transpose(0, 2, 1), x));
    refused("same heads and length", () -> Attention.of(x, x, three));
    refused("multiple", () -> Attention.of(x, three, three));
    refused("[4, 3, 3]", () -> Attention.of(x, x, x, CAUSAL.withMask(x)));
    refused("booleans", () -> Attention.of(x, x, x, CAUSAL.withMask(x.cast(I32))));
    refused("finite", () -> CAUSAL.withScale(Double.NaN));
  }

  private static void refused(String words, Runnable call) {
    Host.throwsWith(IllegalArgumentException.class, call::run, words);
  }
}
