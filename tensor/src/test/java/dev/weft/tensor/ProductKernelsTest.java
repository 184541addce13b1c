package dev.weft.tensor;

import static dev.weft.tensor.Host.shape;
import static dev.weft.tensor.ScalarType.BF16;
import static dev.weft.tensor.ScalarType.COMPLEX64;
import static dev.weft.tensor.ScalarType.F16;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static dev.weft.tensor.ScalarType.I8;
import static dev.weft.tensor.internal.kernels.products.ProductKernel.DIRECT;
import static dev.weft.tensor.internal.kernels.products.ProductKernel.IN_PIECES;
import static dev.weft.tensor.internal.kernels.products.ProductKernel.SKINNY;
import static dev.weft.tensor.internal.kernels.products.ProductKernel.TILED;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.products.ProductKernel;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.schedule.Operation;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.OnFastDevices;
import dev.weft.testing.TestDevices;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Each of Weft's own kernels, also where {@code matmul} would choose another or the vendor's. */
class ProductKernelsTest {
  /** Ways to hold the same matrices. */
  private enum Held {
    ROWS,
    COLUMNS,
    /** As the inner part of larger matrices, whose other elements are NaN. */
    INSIDE,
    SPREAD;

    Tensor of(Host x, Device device, ScalarType type) {
      long[] s = x.shape;
      return switch (this) {
        case ROWS -> x.on(device, type);
        case COLUMNS -> x.on(device, type).transpose(0, 2, 1).eval().transpose(0, 2, 1);
        case SPREAD -> x.strided(device, type);
        case INSIDE -> {
          Tensor whole =
              Tensors.full(device, type, Double.NaN, s[0], s[1] + 2, s[2] / 8 * 8 + 24).eval();
          Index[] part = {Index.all(), Index.range(1, s[1] + 1), Index.range(8, s[2] + 8)};
          whole.set(x.on(device, type), part);
          yield whole.get(part);
        }
      };
    }
  }

  @OnEveryDevice
  void tinyMatricesAreMultipliedByThreads(Device device) {
    int batch = TestDevices.size(device, 1001, 7);
    check(device, DIRECT, F32, Held.ROWS, Held.COLUMNS, batch, 4, 4, 4);
    check(device, DIRECT, BF16, Held.COLUMNS, Held.COLUMNS, batch, 8, 16, 8);
    check(device, DIRECT, F64, Held.SPREAD, Held.INSIDE, batch, 3, 5, 2);
    check(device, DIRECT, I8, Held.ROWS, Held.ROWS, 1, 5, 16, 16);
  }

  @OnEveryDevice
  void fewRowsOrColumnsMeetAWideFactorInEitherLayout(Device device) {
    int many = TestDevices.size(device, 1000, 24);
    int depth = TestDevices.size(device, 1032, 72);
    check(device, SKINNY, BF16, Held.ROWS, Held.ROWS, 1, 1, depth, many);
    check(device, SKINNY, F16, Held.ROWS, Held.COLUMNS, 2, 3, depth, many);
    check(device, SKINNY, F32, Held.INSIDE, Held.COLUMNS, 1, many + 1, depth + 1, 6);
    check(device, SKINNY, F64, Held.COLUMNS, Held.SPREAD, 1, many - 1, depth, 2);
  }

  @OnEveryDevice
  void aLongDepthIsSplitAmongBlocks(Device device) {
    int depth = TestDevices.size(device, 100_001, 4201);
    check(device, SKINNY, F32, Held.ROWS, Held.ROWS, 1, 1, depth, 2);
    check(device, SKINNY, F32, Held.COLUMNS, Held.COLUMNS, 1, 3, depth, 3);
    check(device, TILED, F16, Held.ROWS, Held.COLUMNS, 1, 9, depth / 8, 13);
  }

  @OnEveryDevice
  void tilesTakeEveryLayoutAndRaggedEdges(Device device) {
    int side = TestDevices.size(device, 296, 24);
    check(device, TILED, BF16, Held.ROWS, Held.COLUMNS, 2, side + 48, 72, side);
    check(device, TILED, F16, Held.COLUMNS, Held.INSIDE, 1, side - 3, 33, side + 47);
    check(device, TILED, BF16, Held.SPREAD, Held.ROWS, 3, 5, 7, 8);
  }

  @OnEveryDevice
  void tilesTakeTheTypesThatMatrixUnitsDoNot(Device device) {
    int rows = TestDevices.size(device, 300, 9);
    for (ScalarType type : new ScalarType[] {F32, F64, COMPLEX64, I8})
      check(device, TILED, type, Held.ROWS, Held.COLUMNS, 1, rows, 13, 70);
  }

  /** Shapes that a CPU takes in panels. */
  @OnFastDevices
  void panelsTakeEveryLayoutAndRaggedEdges(Device device) {
    check(device, null, F32, Held.ROWS, Held.ROWS, 2, 395, 131, 70);
    check(device, null, F64, Held.COLUMNS, Held.COLUMNS, 1, 13, 257, 37);
    check(device, null, BF16, Held.INSIDE, Held.SPREAD, 3, 9, 7, 19);
    check(device, null, F32, Held.SPREAD, Held.INSIDE, 1, 9, 4201, 17);
  }

  /** Shapes that it streams. */
  @OnFastDevices
  void streamsGoAlongOrAcrossTheWideFactor(Device device) {
    check(device, null, F32, Held.INSIDE, Held.INSIDE, 2, 7, 45, 35);
    check(device, null, BF16, Held.ROWS, Held.COLUMNS, 1, 1, 2049, 139);
    check(device, null, F64, Held.COLUMNS, Held.SPREAD, 2, 75, 9, 3);
    check(device, null, F16, Held.ROWS, Held.ROWS, 1, 21, 4201, 2);
    check(device, null, F32, Held.ROWS, Held.COLUMNS, 101, 3, 5, 7);
  }

  @OnEveryDevice
  void piecesTakeEveryLayoutAndASplitDepth(Device device) {
    int side = TestDevices.size(device, 296, 10);
    check(device, IN_PIECES, F32, Held.ROWS, Held.COLUMNS, 2, side + 47, 75, side);
    check(device, IN_PIECES, F32, Held.COLUMNS, Held.INSIDE, 1, 9, 30 * side + 1, 13);
  }

  /** Sums of one sign show a bias in the rounding, and the scales show lost bits. */
  @OnEveryDevice
  void piecesAreAsPreciseAsFloatsAtAnyScale(Device device) {
    int depth = TestDevices.size(device, 16_000, 40);
    int lines = TestDevices.size(device, device.capabilities().hostMemory() ? 8 : 1500, 8);
    for (int power : new int[] {0, -122, 100}) {
      Tensor a = RandomTensors.of(device, 1).uniform(F32, 1, lines, depth);
      Tensor b = RandomTensors.of(device, 2).uniform(F32, 1, lines, depth);
      a = a.add(1).multiply(Math.scalb(1.0, power)).eval();
      b = b.add(1).multiply(Math.scalb(1.0, -power)).eval();
      float[] left = a.get(Index.all(), Index.range(0, 8)).toFloatArray();
      float[] right = b.get(Index.all(), Index.range(0, 8)).toFloatArray();
      float[] found = multiply(IN_PIECES, a, b).toFloatArray();
      for (int i = 0; i < 64; i++) {
        double exact = 0;
        for (int k = 0; k < depth; k++)
          exact += (double) left[i / 8 * depth + k] * right[i % 8 * depth + k];
        assertEquals(exact, found[i / 8 * lines + i % 8], 0x1p-20 * exact);
      }
    }
  }

  @OnEveryDevice
  void piecesKeepZerosInfinitiesAndTheEndsOfTheRange(Device device) {
    float[] special = {
      0,
      1,
      -1,
      0.5f,
      -0x1p-140f,
      0x1.fffffep-124f,
      0x1.fffffep0f,
      -0x1.010102p100f,
      Float.MAX_VALUE,
      Float.POSITIVE_INFINITY,
      Float.NEGATIVE_INFINITY,
      Float.NaN
    };
    int n = special.length;
    Tensor column = Tensor.of(device, special).reshape(1, n, 1);
    float[] found = multiply(IN_PIECES, column, column).toFloatArray();
    for (int i = 0; i < n * n; i++) {
      float a = special[i / n];
      float b = special[i % n];
      boolean exact = Math.abs(a) == 1 || Math.abs(b) == 1 || !Float.isFinite(a * b);
      // As if a factor's last bit were off, which is more than the product's if it is subnormal.
      float error = Math.max(Math.ulp(a) * Math.abs(b), Math.abs(a) * Math.ulp(b));
      float tolerance = exact ? 0 : Math.max(error, 2 * Math.ulp(a * b));
      assertEquals(a * b + 0, found[i] + 0, tolerance, a + " * " + b);
    }
  }

  @OnEveryDevice
  void anEpilogueGivesWhatItWouldFromTheStoredProduct(Device device) {
    // Enough tiles that blocks take several.
    int side = TestDevices.size(device, device.capabilities().hostMemory() ? 400 : 4200, 8);
    int depth = TestDevices.size(device, 136, 24);
    for (ProductKernel kernel : ProductKernel.values()) {
      ScalarType type = kernel == IN_PIECES ? F32 : BF16;
      int columns = kernel == DIRECT || kernel == SKINNY ? 4 : side / 4 + 70;
      Tensor left = Host.signed(1, 2, side, depth).on(device, type);
      Tensor right = Host.signed(2, 2, columns, depth).on(device, type);
      Tensor bias = Host.signed(3, columns).on(device, type);
      Tensor scales = Host.signed(4, 2, side, 1).on(device, type);
      Tensor residual = RandomTensors.of(device, 5).uniform(F32, 2, side, columns).eval();
      UnaryOperator<Tensor> epilogue = p -> p.add(bias).maximum(0).multiply(scales).add(residual);
      Tensor product = multiply(kernel, left, right);
      Tensor fused = epilogue.apply(product).eval();
      Tensor stored = multiply(kernel, left, right).eval();
      assertArrayEquals(stored.toFloatArray(), product.toFloatArray());
      assertArrayEquals(epilogue.apply(stored).toFloatArray(), fused.toFloatArray());

      // Vectors alone, in the product's type, let tiles finish in their registers.
      UnaryOperator<Tensor> activation = p -> p.add(bias).maximum(0).multiply(scales);
      assertArrayEquals(
          activation.apply(stored).toFloatArray(),
          activation.apply(multiply(kernel, left, right)).toFloatArray());
    }
  }

  @OnFastDevices
  void aLargeProductIsStoredOnlyOnceItsLikeHasComeBack(Device device) {
    Tensor left = Host.signed(1, 1, 2048, 24).on(device, BF16);
    Tensor right = Host.signed(2, 1, 2056, 24).on(device, BF16);
    UnaryOperator<Tensor> light = p -> p.maximum(0);
    UnaryOperator<Tensor> heavy = p -> Elementwise.erf(p).multiply(p);
    for (UnaryOperator<Tensor> epilogue : List.of(light, heavy)) {
      Tensor factor = left.add(0).eval();
      Tensor product = multiply(TILED, factor, right);
      Tensor fused = epilogue.apply(product).eval();
      assertFalse(product.isEvaluated());
      factor.array(DType.BF16).fill(0f);
      Tensor stored = multiply(TILED, left, right).eval();
      assertArrayEquals(stored.toFloatArray(), product.toFloatArray());
      assertArrayEquals(epilogue.apply(stored).toFloatArray(), fused.toFloatArray());

      Tensor next = multiply(TILED, left, right);
      assertArrayEquals(fused.toFloatArray(), epilogue.apply(next).toFloatArray());
      assertTrue(next.isEvaluated());
    }
  }

  @OnEveryDevice
  void aFunctionNeverSeesWhatLiesOutsideTheProduct(Device device) {
    Tensor ones = Tensors.ones(device, F16, 1, 24, 16).eval();
    Tensor checked =
        multiply(TILED, ones, ones)
            .map(
                sum -> {
                  if (sum != 16) throw new IllegalStateException("Not a sum");
                  return -sum;
                });
    Host.of(shape(1, 24, 24), _ -> -16).assertIs(checked);
  }

  /** Both sides are {@code [batch, lines, depth]}. */
  private static Tensor multiply(ProductKernel kernel, Tensor left, Tensor right) {
    ElementType type = left.type() == I8 ? ElementType.I32 : left.value.type();
    long[] shape = shape(left.extent(0), left.extent(1), right.extent(1));
    return new Tensor(
        Results.lazy(new Operation.Product(kernel), type, shape, left.value, right.value));
  }

  /**
   * The elements are small whole numbers, so the sums are exact in any order. Without a kernel,
   * matmul chooses.
   */
  private static void check(
      Device device,
      @Nullable ProductKernel kernel,
      ScalarType type,
      Held first,
      Held second,
      int batch,
      int rows,
      int depth,
      int columns) {
    Host a = Host.signed(1, batch, rows, depth).map(Math::rint);
    Host b = Host.signed(2, batch, columns, depth).map(Math::rint);
    Host product =
        Host.of(
            shape(batch, rows, columns),
            p -> {
              int left = (int) (p[0] * rows + p[1]) * depth;
              int right = (int) (p[0] * columns + p[2]) * depth;
              double sum = 0;
              for (int k = 0; k < depth; k++) sum += a.values[left + k] * b.values[right + k];
              return sum;
            });
    Tensor left = first.of(a, device, type);
    Tensor right = second.of(b, device, type);
    Tensor found =
        kernel == null ? left.matmul(right.transpose(0, 2, 1)) : multiply(kernel, left, right);
    product.assertNear(
        found, type.bytes() == 2 ? 2 * Host.epsilon(type) : 0, String.valueOf(kernel));
  }
}
