package dev.weft.tensor;

import static dev.weft.tensor.Host.shape;
import static dev.weft.tensor.ScalarType.BF16;
import static dev.weft.tensor.ScalarType.COMPLEX128;
import static dev.weft.tensor.ScalarType.COMPLEX64;
import static dev.weft.tensor.ScalarType.F16;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static dev.weft.tensor.ScalarType.I32;
import static dev.weft.tensor.ScalarType.I64;
import static dev.weft.tensor.ScalarType.I8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Internals;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.TestDevices;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

class ProductsTest {
  @OnEveryDevice
  void everyFloatTypeIsMultipliedInEveryLayout(Device device) {
    for (ScalarType type : List.of(F16, BF16, F32, F64, COMPLEX64, COMPLEX128)) {
      for (long[] s :
          List.of(shape(5, 7, 3), shape(1, 1, 1), shape(1, 4, 6), shape(2, 0, 3), shape(0, 2, 3))) {
        Matrix a = Matrix.random(type, 1, s[0], s[1]);
        Matrix b = Matrix.random(type, 2, s[1], s[2]);
        Matrix product = a.times(b);
        product.assertNear(Matrix.download(a.on(device, type).matmul(b.on(device, type))), type);
        if (type.isComplex()) continue;
        Tensor left = a.adjoint().on(device, type).transpose();
        Tensor right = b.adjoint().on(device, type).transpose();
        product.assertNear(Matrix.download(left.matmul(right)), type);
      }
    }
  }

  @OnEveryDevice
  void batchesBroadcastAndViewsAreReadInPlace(Device device) {
    Host a = Host.signed(1, 2, 1, 4, 6);
    Host b = Host.signed(2, 3, 5, 2);
    Tensor left = a.on(device, F32).get(Index.ellipsis(), Index.from(1));
    Tensor product = left.matmul(b.strided(device, F32));
    Host.of(
            shape(2, 3, 4, 2),
            p ->
                LongStream.range(0, 5)
                    .mapToDouble(k -> a.at(p[0], 0, p[2], k + 1) * b.at(p[1], k, p[3]))
                    .sum())
        .assertIs(product);
    assertFalse(left.isEvaluated());
  }

  @OnEveryDevice
  void aVectorMeetsEverySecondColumnOfAnArray(Device device) {
    long n = TestDevices.size(device, 1024, 48);
    Tensor whole = Host.digits(F32, 20, 2 * n).on(device, F32);
    Tensor a = Tensor.of(whole.array().slice(1, 0, 2 * n, 2));
    Tensor row = Host.digits(F32, n).on(device, F32);
    Tensor column = Host.digits(F32, 20).on(device, F32);
    for (Tensor m :
        List.of(
            a,
            Shapes.flip(a, 1),
            Shapes.flip(a.add(1), 1),
            whole.get(Index.all(), Index.from(1).step(2)))) {
      Tensor product = m.matmul(row);
      Host.from(m.multiply(row).sum(1)).assertIs(product);
      Host.from(m.transpose().multiply(column).sum(1)).assertIs(column.matmul(m));
    }
  }

  @OnEveryDevice
  void aProductAndWhatFollowsItAreOneKernel(Device device) {
    Tensor a = Host.signed(1, 3, 4, 4).on(device, F16);
    Tensor bias = Host.signed(2, 4).on(device, F16);
    Tensor product = a.matmul(a);
    Tensor layer = Elementwise.erf(product.add(bias)).multiply(product);
    assertFalse(product.isEvaluated());
    assertEquals(1, Internals.compilations(device, layer::eval));
    assertTrue(product.isEvaluated(), "A later use must not compute it again");
    Tensor stored = a.matmul(a).eval();
    Host.from(Elementwise.erf(stored.add(bias)).multiply(stored)).assertIs(layer);
  }

  @OnEveryDevice
  void productsCanBeCombinedRearrangedAndReduced(Device device) {
    Tensor a = Tensor.of(device, new float[] {1, 2, 3, 4, 1, 0, 0, 1}, 2, 2, 2);
    Host.vector(14, 20, 30, 44, 2, 0, 0, 2).assertIs(a.matmul(a).add(a.matmul(a)).flatten());
    Tensor square = a.matmul(a);
    Host.vector(0, -5, 5, 0, 0, 0, 0, 0)
        .assertIs(square.subtract(square.transpose(0, 2, 1)).flatten());
    Host.vector(-7, -10, -15, -22).assertIs(a.matmul(a).get(0).negate().flatten());
    assertEquals(56, a.matmul(a).sum().doubleValue());
    Host.vector(0, 1, 1, 1, 0, 0, 0, 0).assertIs(a.matmul(a).greater(7).flatten());
  }

  @OnEveryDevice
  void aLazyProductKeepsWhatItsOperandsHeld(Device device) {
    Tensor a = Tensor.of(device, new float[] {1, 2, 3, 4}, 2, 2);
    Tensor b = Tensor.of(device, new float[] {1, 1}, 2, 1);
    Tensor product = a.matmul(b).add(1);
    a.set(0);
    b.close();
    Host.vector(4, 8).assertIs(product.flatten());
  }

  @OnEveryDevice
  void lazyWeightsAreComputedInsideTheirFirstProductAndStoredForTheSecond(Device device) {
    // The CPU takes only tiny products away from BLAS.
    int depth = device.capabilities().hardwareLanes() ? 64 : 16;
    Host bytes = Host.digits(I8, 2, depth, 6);
    Tensor weights = bytes.on(device, I8).cast(F32).multiply(0.5);
    Tensor x = Tensors.ones(device, F32, 2, 1, depth).eval();
    Host sums = bytes.reduce(1, line -> DoubleStream.of(line).sum() / 2);
    for (boolean stored : new boolean[] {false, true}) {
      sums.assertIs(x.matmul(weights).squeeze(1));
      assertEquals(stored, weights.isEvaluated());
    }
  }

  @OnEveryDevice
  void aRecordedProductCanStillBeRead(Device device) {
    Tensor a = Tensor.of(device, new float[] {2, 3}, 2, 1, 1);
    Tensor[] made = new Tensor[2];
    try (Graph graph =
        device.record(
            () -> {
              made[0] = a.matmul(a);
              made[1] = made[0].add(1);
            })) {
      a.set(5);
      graph.replay();
      Host.vector(25, 25).assertIs(made[0].flatten());
      Host.vector(26, 26).assertIs(made[1].flatten());
    }
  }

  @OnEveryDevice
  void integersAreExactAndBytesGiveI32(Device device) {
    Host a = Host.signed(1, 3, 301).map(v -> v * 64);
    Host b = Host.signed(2, 301, 5).map(v -> v * 64);
    Host product = new Matrix(a, a.map(_ -> 0)).times(new Matrix(b, b.map(_ -> 0))).re();
    for (ScalarType type : List.of(I8, I64)) {
      Tensor found = a.on(device, type).matmul(b.on(device, type));
      assertEquals(type == I8 ? I32 : I64, found.type());
      product.assertIs(found);
    }
  }

  @OnEveryDevice
  void vectorsAndNaNsFollowNumPy(Device device) {
    Tensor v = Tensor.of(device, new float[] {1, 2});
    Tensor m = Tensor.of(device, new float[] {1, 2, Float.NaN, 3, 4, 5}, 2, 3);
    Host.vector(7, 10, Double.NaN).assertIs(v.matmul(m));
    Host.vector(7, 10, Double.NaN).assertIs(m.transpose().matmul(v));
    assertEquals(5, Products.dot(v, v).doubleValue());
    Host.vector(1, 2, 2, 4).assertIs(Products.outer(v, v).flatten());
    Host.refuses(() -> m.matmul(v), "f32[2, 3]", "f32[2]");
    Host.refuses(() -> v.broadcastTo(2, 1, 2).matmul(m.broadcastTo(3, 2, 3)), "batches");
  }

  @OnEveryDevice
  void f32KeepsAllItsBitsUnlessTf32IsAskedFor(Device device) {
    Tensor a = Tensors.full(device, F32, 1 + 0x1p-20, 256, 256);
    Tensor identity = Tensors.identity(device, F32, 256, 256);
    assertEquals(1 + 0x1p-20, a.matmul(identity).toDoubleArray()[777]);
    assertEquals(1, Products.matmulTf32(a, identity).toDoubleArray()[777], 0x1p-10);
  }
}
