package dev.weft.tensor.internal.linalg;

import static dev.weft.tensor.internal.elements.ElementType.I32;
import static dev.weft.tensor.internal.elements.ElementType.I64;

import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.batched.StoredLu;
import dev.weft.tensor.internal.kernels.batched.Systems;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.layout.IndexMap;
import dev.weft.tensor.internal.layout.Strided;
import dev.weft.tensor.internal.ops.Value;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The LU factors of small matrices, in the tensors that {@link StoredLu} reads. */
record SmallLu(Value matrices, Value scaled, Value notes) implements LuFactors.Form {
  static SmallLu of(Value a) {
    ElementType type = Matrices.typeFor(a.type());
    long m = a.extent(-2);
    long n = a.extent(-1);
    SmallLu lu =
        new SmallLu(
            SmallMatrices.outputForEach(a, type, m, n),
            SmallMatrices.outputForEach(a, type, m == n ? m : 1, m == n ? n : 1),
            SmallMatrices.outputForEach(a, I32, m, StoredLu.NOTES));
    lu.launch(lu.matrices, (small, stored) -> stored.factor(small.matrices(a)));
    return lu;
  }

  @Override
  public Value lower() {
    Value l = output(matrices.type(), matrices.extent(-2), steps());
    launch(l, (small, stored) -> stored.lower(small.matrices(l)));
    return l;
  }

  @Override
  public Value upper() {
    Value u = output(matrices.type(), steps(), matrices.extent(-1));
    launch(u, (small, stored) -> stored.upper(small.matrices(u)));
    return u;
  }

  @Override
  public Value permutation() {
    Value order = output(I64, matrices.extent(-2));
    launch(order, (small, stored) -> stored.permutation(small.rows(order)));
    return order;
  }

  @Override
  public Value solve(Value b, ElementType type) {
    return SmallMatrices.solutions(
        matrices, b, type, (small, sides, x) -> solve(small, new Systems<>(sides, x), b));
  }

  /**
   * The solutions of square systems, in the matrices' type.
   *
   * @param b a vector or matrices, or null for the identity
   */
  static Value factorAndSolve(Value a, @Nullable Value b) {
    return SmallMatrices.solutions(
        a,
        b,
        a.type(),
        (small, sides, x) -> {
          Systems<Object> systems = new Systems<>(sides, x);
          // Where several tasks have the same matrix, it is factored once and stored.
          if (systems.tasks() > Extents.size(ProductOps.batchOf(a))) of(a).solve(small, systems, b);
          else systems.solve(small.matrices(a));
        });
  }

  private void solve(SmallMatrices small, Systems<Object> systems, @Nullable Value b) {
    long[] own = ProductOps.batchOf(matrices);
    long[] batch = b == null ? own : Matrices.batchOfSystem(matrices, b);
    systems.solve(stored(small), new IndexMap(Strided.dense(own).broadcast(batch)));
  }

  @Override
  public Value determinant() {
    return determinants(matrices.type(), false);
  }

  @Override
  public Value logAbsDeterminant() {
    return determinants(matrices.type().real(), true);
  }

  @Override
  public Stream<Value> parts() {
    return Stream.of(matrices, scaled, notes);
  }

  private Value determinants(ElementType type, boolean logOfMagnitude) {
    Value results = output(type);
    launch(results, (small, stored) -> stored.determinants(small.numbers(results), logOfMagnitude));
    return results;
  }

  private long steps() {
    return Math.min(matrices.extent(-2), matrices.extent(-1));
  }

  private Value output(ElementType type, long... shape) {
    return SmallMatrices.outputForEach(matrices, type, shape);
  }

  private void launch(Value result, BiConsumer<SmallMatrices, StoredLu<Object>> work) {
    SmallMatrices.launch(matrices, result, small -> work.accept(small, stored(small)));
  }

  private StoredLu<Object> stored(SmallMatrices small) {
    return new StoredLu<>(small.matrices(matrices), small.matrices(scaled), small.stored(notes));
  }
}
