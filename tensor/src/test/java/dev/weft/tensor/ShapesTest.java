package dev.weft.tensor;

import static dev.weft.tensor.Host.refuses;
import static dev.weft.tensor.Host.shape;
import static dev.weft.tensor.ScalarType.BOOL;
import static dev.weft.tensor.ScalarType.COMPLEX128;
import static dev.weft.tensor.ScalarType.COMPLEX64;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static dev.weft.tensor.ScalarType.I16;
import static dev.weft.tensor.ScalarType.U8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.Complex128;
import dev.weft.Device;
import dev.weft.I8Array;
import dev.weft.Scope;
import dev.weft.tensor.internal.layout.IndexMap;
import dev.weft.tensor.internal.layout.Strided;
import dev.weft.tensor.internal.ops.IndexOps;
import dev.weft.tensor.internal.ops.Scatter;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.TestDevices;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class ShapesTest {
  private static final Device CPU = Device.of("cpu");

  @OnEveryDevice
  void randomChainsOfViewsAgreeWithCopying(Device device) {
    Random random = new Random(6);
    try (var expect = new Expectations()) {
      for (int chain = 0; chain < 24; chain++) {
        Host host = Host.signed(chain, 4, 3, 6);
        Tensor x = host.on(device, F32);
        for (int step = 0; step < 4; step++) {
          Host old = host;
          long[] s = old.shape;
          switch (random.nextInt(4)) {
            case 0 -> {
              x = x.transpose(1, -1, 0);
              host = Host.of(shape(s[1], s[2], s[0]), p -> old.at(p[2], p[0], p[1]));
            }
            case 1 -> {
              x = x.get(Index.all(), Index.all().step(-2));
              host =
                  Host.of(
                      shape(s[0], (s[1] + 1) / 2, s[2]),
                      p -> old.at(p[0], s[1] - 1 - 2 * p[1], p[2]));
            }
            case 2 -> {
              x = x.reshape(s[2], -1, s[1]);
              host = new Host(shape(s[2], s[0], s[1]), old.values);
            }
            default -> {
              x = x.get(-1).negate().broadcastTo(3, s[1], s[2]);
              host = Host.of(shape(3, s[1], s[2]), p -> -old.at(s[0] - 1, p[1], p[2]));
            }
          }
        }
        expect.exactly("chain " + chain, host, x);
      }
    }
  }

  @Test
  void anIndexMapDividesExactly() {
    Random random = new Random(7);
    for (int trial = 0; trial < 20_000; trial++) {
      long columns = 1 + (random.nextLong(1L << 33) >> random.nextInt(33));
      long rows = Math.max(1, (trial % 2 == 0 ? Integer.MAX_VALUE : 1L << 40) / columns);
      long index = rows * columns - 1 - (random.nextLong(rows * columns) >> random.nextInt(40));
      IndexMap transposed = new IndexMap(new Strided(shape(rows, columns), shape(1, rows), 0));
      assertEquals(index % columns * rows + index / columns, transposed.position(index));
    }
  }

  @OnEveryDevice
  void transposesCoverRaggedTiles(Device device) {
    for (ScalarType type : List.of(F32, COMPLEX128)) {
      Host host = Host.signed(1, 2, 67, 18);
      Host.of(shape(2, 18, 67), p -> -host.at(p[0], p[2], p[1]))
          .assertIs(host.on(device, type).transpose(0, 2, 1).negate());
    }
  }

  @OnEveryDevice
  void largeTransposesKeepEveryBit(Device device) {
    int rows = TestDevices.size(device, 517, 35);
    int columns = TestDevices.size(device, 1031, 49);
    Host host = Host.signed(2, rows, columns);
    Host transposed = Host.of(shape(columns, rows), p -> host.at(p[1], p[0]));
    for (ScalarType type : List.of(ScalarType.F16, ScalarType.BF16, F32, ScalarType.F64)) {
      Tensor x = host.on(device, type).transpose();
      transposed.assertIs(x.copy());
      transposed.map(v -> 2 * v).assertIs(x.add(x));
    }
    Tensor whole = host.map(v -> 32 * v).on(device, F32).transpose();
    transposed.map(v -> 32 * v).assertIs(whole.cast(ScalarType.I8));
  }

  @OnEveryDevice
  void severalAxesArePaddedAtOnce(Device device) {
    int rows = TestDevices.size(device, 301, 5);
    int columns = TestDevices.size(device, 517, 19);
    Host host = Host.signed(3, 2, rows, columns);
    long[] before = shape(0, 3, 17);
    long[] after = shape(1, 0, 2);
    long[] padded = shape(3, rows + 3, columns + 19);
    Tensor x = host.on(device, F32);
    Host.of(
            padded,
            p -> host.at(p[0] % 2, (p[1] + rows - 3) % rows, (p[2] + columns - 17) % columns))
        .assertIs(Shapes.pad(x, before, after, Padding.WRAP));
    Host.of(
            padded,
            p -> {
              boolean inside = p[0] < 2 && p[1] >= 3 && p[2] >= 17 && p[2] < columns + 17;
              return inside ? host.at(p[0], p[1] - 3, p[2] - 17) : 7;
            })
        .assertIs(Shapes.pad(x, before, after, 7));
  }

  @OnEveryDevice
  void theFirstPartOfATransposedExpressionNeedNotBeWholeMatrices(Device device) {
    Host host = Host.signed(1, 3, 18, 20);
    Tensor turned = Shapes.swapAxes(host.on(device, F32), 1, 2).negate().flatten();
    for (long length : new long[] {36, 400, 720})
      Host.of(shape(length), p -> -host.at(p[0] / 360, p[0] % 18, p[0] / 18 % 20))
          .assertIs(turned.get(Index.to(length)));
  }

  @OnEveryDevice
  void rearrangementsAgreeWithTheirDefinitions(Device device) {
    for (long[] s : List.of(shape(3, 5), shape(1, 1), shape(2, 0))) {
      Host h = Host.digits(I16, s);
      Tensor x = h.strided(device, I16);
      long m = s[0];
      long n = s[1];
      try (var expect = new Expectations()) {
        expect.exactly("flip", Host.of(s, p -> h.at(p[0], n - 1 - p[1])), Shapes.flip(x, -1));
        expect.exactly("roll", Host.of(s, p -> h.at(p[0], (p[1] + 7) % n)), Shapes.roll(x, -7, 1));
        expect.exactly(
            "lower", Host.of(s, p -> p[1] <= p[0] + 1 ? h.at(p) : 0), Shapes.lowerTriangle(x, 1));
        expect.exactly(
            "upper", Host.of(s, p -> p[1] >= p[0] ? h.at(p) : 0), Shapes.upperTriangle(x, 0));
        expect.exactly(
            "identity", Host.of(s, p -> p[1] == p[0] ? 1 : 0), Tensors.identity(device, U8, m, n));
        expect.exactly(
            "move", Host.of(shape(n, m), p -> h.at(p[1], p[0])), Shapes.moveAxis(x, 0, -1));
        expect.exactly(
            "tile",
            Host.of(shape(2, m, 2 * n), p -> h.at(p[1], p[2] % n)),
            Shapes.tile(x, 2, 1, 2));
        expect.exactly(
            "repeat", Host.of(shape(4 * m, n), p -> h.at(p[0] / 4, p[1])), Shapes.repeat(x, 4, 0));
        expect.exactly(
            "stack", Host.of(shape(m, 2, n), p -> h.at(p[0], p[2])), Shapes.stack(1, x, x));
        expect.exactly(
            "split",
            Host.of(shape(1, n), p -> h.at(m - 1, p[1])),
            Shapes.split(x, 0, (int) m).getLast());
        expect.exactly(
            "diagonal",
            Host.of(shape(Math.min(m - 1, n)), p -> h.at(p[0] + 1, p[0])),
            Shapes.diagonal(x, -1));
        expect.exactly(
            "diagonalMatrix",
            Host.of(shape(m, n + 1, n + 1), p -> p[2] == p[1] + 1 ? h.at(p[0], p[1]) : 0),
            Shapes.diagonalMatrix(x, 1));
        expect.exactly(
            "pad",
            Host.of(shape(m + 1, n + 2), p -> p[0] > 0 && p[1] < n ? h.at(p[0] - 1, p[1]) : -4),
            Shapes.pad(x, shape(1, 0), shape(0, 2), -4));
      }
    }
  }

  @OnEveryDevice
  void paddingRepeatsBeyondOneLength(Device device) {
    Tensor x = Tensor.of(device, new int[] {1, 2, 3});
    Function<Padding, Tensor> padded = padding -> Shapes.pad(x, shape(4), shape(2), padding);
    try (var expect = new Expectations()) {
      expect.exactly("zero", Host.vector(0, 0, 0, 0, 1, 2, 3, 0, 0), padded.apply(Padding.ZERO));
      expect.exactly("edge", Host.vector(1, 1, 1, 1, 1, 2, 3, 3, 3), padded.apply(Padding.EDGE));
      expect.exactly(
          "symmetric", Host.vector(3, 3, 2, 1, 1, 2, 3, 3, 2), padded.apply(Padding.SYMMETRIC));
      expect.exactly(
          "reflect", Host.vector(1, 2, 3, 2, 1, 2, 3, 2, 1), padded.apply(Padding.REFLECT));
      expect.exactly("wrap", Host.vector(3, 1, 2, 3, 1, 2, 3, 1, 2), padded.apply(Padding.WRAP));
      expect.exactly("range", Host.vector(5, 1, -3), Tensors.range(device, 5, -4, -4));
      expect.exactly("linspace", Host.vector(0.1, 0.4, 0.7), Tensors.linspace(device, 0.1, 0.7, 3));
    }
  }

  @OnEveryDevice
  void everyTypeIsGatheredScatteredAndJoined(Device device) {
    Tensor order = Tensor.of(device, new byte[] {-1, 0, 2});
    for (ScalarType type : Host.TYPES) {
      Host h = Host.digits(type, 2, 5);
      Tensor joined =
          Shapes.concatenate(
              0, Indexing.take(h.on(device, type), order, 1), Tensors.zeros(device, type, 0, 3));
      Host.of(shape(2, 3), p -> h.at(p[0], shape(4, 0, 2)[(int) p[1]])).assertIs(joined);
    }
  }

  @OnEveryDevice
  void tensorsIndexAsInNumPy(Device device) {
    Host h = Host.signed(2, 3, 4, 5);
    Tensor x = h.on(device, F32);
    Index rows = Index.of(Tensor.of(device, new int[] {2, -3}, 2, 1));
    Index columns = Index.of(Tensor.of(device, new int[] {4, 1, 1}));
    long[] r = {2, 0};
    long[] c = {4, 1, 1};
    Host.of(shape(2, 3, 4), p -> h.at(r[(int) p[0]], p[2], c[(int) p[1]]))
        .assertIs(x.get(rows, Index.all(), columns));
    Host.of(shape(3, 3), p -> h.at(p[0], 2, c[(int) p[1]]))
        .assertIs(x.get(Index.ellipsis(), Index.at(2), columns));
    Host.vector(DoubleStream.of(h.values).filter(v -> v > 1).toArray())
        .assertIs(x.get(Index.of(x.greater(1))));

    x.set(0, Index.of(x.less(0)));
    x.set(
        Tensor.of(device, new int[] {7, 8}), Index.at(1), Index.range(1, 99).step(2), Index.at(-1));
    Host.of(
            h.shape,
            p ->
                p[0] == 1 && p[1] % 2 == 1 && p[2] == 4
                    ? 7 + (p[1] - 1) / 2.0
                    : Math.max(0, h.at(p)))
        .assertIs(x);
  }

  @OnEveryDevice
  void anIndexOutOfRangeThrows(Device device) {
    Tensor x = Tensor.of(device, new float[] {1, 2, 3});
    Index outside = Index.of(Tensor.of(device, new int[] {0, 3}));
    Host.throwsWith(IndexOutOfBoundsException.class, () -> x.get(-4), "-4", "f32[3]");
    Host.throwsWith(
        IndexOutOfBoundsException.class,
        () -> x.get(outside).eval().device().synchronize(),
        "Index 3",
        "length 3");
    Host.throwsWith(
        IndexOutOfBoundsException.class, () -> x.get(Index.to(0)).get(outside), "f32[0]");
  }

  @OnEveryDevice
  void emptinessIsNoError(Device device) {
    Tensor x = Tensor.of(device, new float[] {1, 2, 3});
    Tensor empty = Tensors.zeros(device, F32, 0);
    Index none = Index.of(Tensors.zeros(device, BOOL, 3));
    x.set(9, none);
    x.set(empty, none);
    assertEquals("f32[0] []", x.get(none).toString());
    Host.vector(1, 2, 3).assertIs(Shapes.concatenate(0, empty, x, empty));
  }

  @Test
  void axesAreAddedAndResizedAndPositionsFound() {
    Tensor x = Tensor.of(CPU, new float[] {0, 5, 0, 7}, 2, 2);
    assertArrayEquals(shape(2, 1, 2), x.get(Index.all(), Index.newAxis()).shape());
    assertArrayEquals(new float[] {0, 5, 0, 0, 7, 0}, Shapes.resize(x, 1, 3).toFloatArray());
    Host.vector(1, 3).assertIs(Indexing.nonZero(x));
    Host.vector(0, 1).assertIs(x.any(0));
  }

  @Test
  void printingAlignsAndAbridges() {
    assertEquals("f64[] 1.5", Tensors.full(CPU, F64, 1.5).toString());
    assertEquals("u8[2] [255,   1]", Tensor.of(I8Array.of(CPU, new byte[] {-1, 1}), U8).toString());
    assertEquals(
        "complex64[1] [1.0-0.1i]",
        Tensors.full(CPU, COMPLEX64, new Complex128(1, -0.1), 1).toString());
    assertEquals(
        """
        i64[2, 2, 1000]
        [[[   0,    1,    2, ...,  997,  998,  999],
          [1000, 1001, 1002, ..., 1997, 1998, 1999]],

         [[2000, 2001, 2002, ..., 2997, 2998, 2999],
          [3000, 3001, 3002, ..., 3997, 3998, 3999]]]\
        """,
        Tensors.range(CPU, 4000).reshape(2, 2, -1).toString());
  }

  @OnEveryDevice
  void aLazyTensorCanHaveMoreThan2To31Elements(Device device) {
    Tensor huge = Tensors.range(device, 3L << 40).reshape(3, -1).transpose().negate();
    assertArrayEquals(
        new long[] {1 - (1L << 40), 1 - (2L << 40), 1 - (3L << 40)}, huge.get(-1).toLongArray());
  }

  @Test
  void wrongShapesAreRefused() {
    refuses(() -> Elementwise.logGamma(Tensors.ones(CPU, COMPLEX64)), "logGamma takes real");
    refuses(() -> Tensors.ones(CPU, F32, 4).reshape(-1, -1), "[-1, -1]");
    Tensor x = Tensors.ones(CPU, F32, 2, 3);
    refuses(() -> x.reshape(4, -1), "f32[2, 3]", "[4, -1]");
    refuses(() -> x.reshape(-1, -1), "negative");
    refuses(() -> x.reshape(1, 1, 1, 1, 1, 1, 1, 2, 3), "at most 8 axes");
    refuses(() -> x.transpose(0, -2), "twice");
    refuses(() -> x.squeeze(0), "length 1");
    refuses(() -> x.sum(2), "Axis 2", "f32[2, 3]");
    refuses(() -> x.get(0, 0, 0), "3 axes");
    refuses(() -> x.get(Index.of(Tensors.ones(CPU, BOOL, 3))), "bool[3]", "f32[2, 3]");
    refuses(() -> Index.of(x), "integers");
    refuses(() -> x.set(Tensors.ones(CPU, F32, 2)), "f32[2]", "[2, 3]");
    refuses(() -> Shapes.concatenate(0, x, x.transpose()), "f32[2, 3]", "f32[3, 2]");
    refuses(() -> Tensors.zeros(CPU, F32, 1L << 40, 1L << 40), "2^50");
  }

  /** A kernel that checks and stores positions leaves anything where a check fails. */
  @OnEveryDevice
  void wildPositionsTouchNoOtherMemory(Device device) {
    try (var _ = Scope.open()) {
      Tensor x = Tensor.of(device, new float[] {1, 2, 3});
      Tensor wild = Tensor.of(device, new long[] {1L << 40, -(1L << 40), 0});
      Host.vector(3, 3, 1).assertIs(new Tensor(IndexOps.gather(x.value, wild.value)));
      Host.vector(3, 0).assertIs(new Tensor(Scatter.sums(x.value, wild.value, shape(2))));
      Scatter.write(x.value, wild.value, x.value.negate());
      Host.vector(-3, 2, 3).assertIs(x);
    }
  }
}
