package dev.weft.tensor;

import static dev.weft.tensor.ScalarType.BF16;
import static dev.weft.tensor.ScalarType.BOOL;
import static dev.weft.tensor.ScalarType.COMPLEX64;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static dev.weft.tensor.ScalarType.I8;
import static dev.weft.tensor.ScalarType.U32;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.Device;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.OnFastDevices;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

class EinsumTest {
  private static final Map<Character, Long> EXTENTS =
      Map.of('a', 2L, 'b', 3L, 'c', 4L, 'd', 5L, 'e', 1L, 'Z', 3L, 'o', 0L);

  @OnEveryDevice
  void namedFormsAgreeWithLoops(Device device) {
    List<String> forms =
        List.of(
            "ab,bc->ca",
            "bb->",
            "abab->ba",
            "aab,bc,cd->da",
            "ab,ab->a",
            "a,b->ba",
            "bo,oc->bc",
            ",ab->b",
            "abc,acd->abd",
            "bbb->b",
            "ab,ab->",
            "abe,ce->eca",
            "ab,ac,ad->");
    for (String form : forms) check(device, form, F64);
    for (ScalarType type : List.of(BOOL, I8, U32, BF16, COMPLEX64))
      check(device, "ab,cb,d->ac", type);
  }

  @OnFastDevices
  void randomFormsAgreeWithLoops(Device device) {
    Random random = new Random(1);
    for (int trial = 0; trial < 30; trial++) {
      List<String> terms =
          Stream.generate(() -> letters(random, random.nextInt(4))).limit(1 + trial % 5).toList();
      StringBuilder output = new StringBuilder();
      for (char letter : letters(random, 4).toCharArray()) {
        if (terms.toString().indexOf(letter) >= 0 && output.indexOf("" + letter) < 0)
          output.append(letter);
      }
      check(device, String.join(",", terms) + "->" + output, F64);
    }
  }

  @OnEveryDevice
  void ellipsesBroadcastAndOutputsAreImplied(Device device) {
    Host x = Host.signed(1, 2, 1, 3, 4);
    Host y = Host.signed(2, 5, 4, 2);
    Tensor a = x.on(device, F64);
    Tensor b = y.on(device, F64);
    Host product =
        Host.of(
            Host.shape(2, 5, 3, 2), p -> sum(4, k -> x.at(p[0], 0, p[2], k) * y.at(p[1], k, p[3])));
    product.assertIs(Products.einsum("...ij, ...jk -> ...ik", a, b));
    product.assertIs(Products.einsum("...Zj,...ja", a, b));
    product.assertIs(Products.einsum("aeij,ejk->aeik", a, b));
    Host.of(Host.shape(4, 2, 5), p -> y.at(p[2], p[0], p[1])).assertIs(Products.einsum("k...j", b));
    Host.of(Host.shape(5), p -> sum(8, k -> y.at(p[0], k / 2, k % 2)))
        .assertIs(Products.einsum("i...->i", b));
  }

  /** From left to right, the first product would have 2^40 elements. */
  @OnFastDevices
  void theOrderKeepsPartialResultsSmall(Device device) {
    long n = 1 << 20;
    Tensor tall = Tensors.ones(device, F64, n, 2);
    Tensor y = Products.einsum("ia,ja,j->i", tall, tall, Tensors.ones(device, F64, n));
    assertEquals(2.0 * n * n, y.sum().doubleValue());
  }

  @OnEveryDevice
  void badSubscriptsAreRefused(Device device) {
    Tensor a = Tensors.ones(device, F32, 2, 3);
    Host.refuses(() -> Products.einsum("ij"), "operand");
    Host.refuses(() -> Products.einsum("ij,jk", a), "terms is 2");
    Host.refuses(() -> Products.einsum("ijk", a), "\"ijk\" does not fit f32[2, 3]");
    Host.refuses(() -> Products.einsum("ij...k", a), "does not fit");
    Host.refuses(() -> Products.einsum("ij,jk", a, a), "'j' differ");
    Host.refuses(() -> Products.einsum("ii", a.get(Index.to(1))), "'i' differ");
    Host.refuses(() -> Products.einsum("...,...", a, a.transpose()), "ellipsis differ");
    Host.refuses(() -> Products.einsum("ij->k", a), "no operand has 'k'");
    Host.refuses(() -> Products.einsum("ij->ii", a), "'i' twice");
    for (String malformed : List.of("i1", "i..j", "......", "ij->i->j", "ij->i,j"))
      Host.refuses(() -> Products.einsum(malformed, a), "letters");
  }

  private static void check(Device device, String form, ScalarType type) {
    String[] sides = form.split("->", -1);
    String[] terms = sides[0].split(",", -1);
    Host[] operands = new Host[terms.length];
    Random random = new Random(form.hashCode());
    Arrays.setAll(
        operands, i -> Host.of(shape(terms[i]), _ -> random.nextInt(type == F64 ? 9 : 2)));
    StringBuilder all = new StringBuilder(sides[1]);
    for (char letter : String.join("", terms).toCharArray()) {
      if (all.indexOf("" + letter) < 0) all.append(letter);
    }
    Host expected =
        Host.of(
            shape(all.toString()),
            place -> {
              double product = 1;
              for (int i = 0; i < terms.length; i++)
                product *=
                    operands[i].at(
                        terms[i]
                            .chars()
                            .mapToLong(c -> place[all.toString().indexOf(c)])
                            .toArray());
              return product;
            });
    while (expected.shape.length > sides[1].length())
      expected = expected.reduce(sides[1].length(), line -> DoubleStream.of(line).sum());
    Tensor[] tensors = new Tensor[terms.length];
    Arrays.setAll(tensors, i -> operands[i].on(device, type).reshape(operands[i].shape));
    Tensor result = Products.einsum(form, tensors);
    assertEquals(type, result.type());
    expected.map(v -> type == BOOL ? Math.min(v, 1) : v).assertNear(result.cast(F64), 0, form);
  }

  private static long[] shape(String letters) {
    return letters.chars().mapToLong(letter -> EXTENTS.get((char) letter)).toArray();
  }

  private static String letters(Random random, int count) {
    return random
        .ints(count, 0, 6)
        .mapToObj(i -> "abcdeZ".substring(i, i + 1))
        .collect(Collectors.joining());
  }

  private static double sum(int count, IntToDoubleFunction term) {
    return IntStream.range(0, count).mapToDouble(term).sum();
  }
}
