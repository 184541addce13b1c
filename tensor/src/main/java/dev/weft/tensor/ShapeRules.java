package dev.weft.tensor;

import dev.weft.DeviceArray;
import dev.weft.F32Array;
import dev.weft.F64Array;
import dev.weft.Unchecked;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** The gradient rules of operations that only move elements. */
final class ShapeRules {
  private ShapeRules() {}

  /** The layout says where the result's elements lie in {@code x}. */
  static void view(GradientRule rule, Tensor x, Strided layout) {
    long[] shape = x.shape();
    if (x.type().isComplex()) rule.refuse("complex numbers", x);
    else rule.propagate(x, g -> unview(g, layout, shape));
  }

  private static Tensor unview(Tensor g, Strided layout, long[] shape) {
    if (g.size() == 0) return Tensors.zeros(g.device(), g.type(), shape);
    int[] repeated =
        IntStream.range(0, layout.rank())
            .filter(axis -> layout.strides()[axis] == 0 && layout.shape()[axis] > 1)
            .toArray();
    int[] others = Extents.others(layout.rank(), repeated);
    if (repeated.length > 0) evaluateIfShared(g);
    Tensor once = repeated.length == 0 ? g : g.sum(repeated);
    Strided places = layout.permute(others);
    if (places.size() < Extents.size(shape))
      return scattered(once, Indexing.positions(g.device(), places), shape);

    // Each element was read once, so a view puts it back.
    long[] strides = places.strides();
    int[] reversed = IntStream.range(0, strides.length).filter(i -> strides[i] < 0).toArray();
    int[] order =
        IntStream.range(0, strides.length)
            .boxed()
            .sorted(Comparator.comparingLong(axis -> -Math.abs(strides[axis])))
            .mapToInt(axis -> axis)
            .toArray();
    return (reversed.length == 0 ? once : Shapes.flip(once, reversed))
        .transpose(order)
        .reshape(shape);
  }

  /**
   * The gradient of {@code x + bias} goes to both. A sum down its columns has few threads, which
   * would be slow to compute it a second time.
   */
  private static void evaluateIfShared(Tensor g) {
    synchronized (Node.lockOf(g.device())) {
      Node node = g.node();
      if (node.isShared()
          && node.viewed().isLazy()
          && !(node.viewed().operation() instanceof Operation.Constant)) node.evaluate();
    }
  }

  static void gather(GradientRule rule, Tensor x, Tensor positions) {
    long[] shape = x.shape();
    Tensor saved = rule.save(positions);
    rule.propagate(x, g -> scattered(g, saved, shape));
  }

  static void concatenation(GradientRule rule, int axis, Tensor[] parts, ScalarType type) {
    long end = 0;
    for (Tensor part : parts) {
      long start = end;
      long length = part.extent(axis);
      if (type.isComplex()) rule.refuse("complex numbers", part);
      else rule.propagate(part, g -> Views.narrow(g, axis, start, length));
      end += length;
    }
  }

  /** The sum of the values for each row-major position. The caller has a scope. */
  static Tensor scattered(Tensor values, Tensor positions, long[] shape) {
    Tensor wide = values.as(values.type().widened());
    return Results.computed(
        values.device(),
        wide.type(),
        shape,
        sums -> {
          sums.fill(wide.type().fromLong(0));
          if (wide.size() == 0) return;
          synchronized (Node.lockOf(sums.device())) {
            List<Node> nodes = List.of(positions.node(), wide.node());
            for (Node node : nodes.reversed()) {
              if (new Fusion(nodes).weight() > Fusion.MAX_WEIGHT) node.evaluate();
            }
            add(new Fusion(nodes).program(), sums, wide.size());
          }
        });
  }

  @Unchecked
  private static void add(Program program, DeviceArray<?> sums, long count) {
    sums.device()
        .forEachLong(
            count,
            i -> {
              Object[] both = program.at(i, 1)[0];
              if (sums instanceof F64Array wide) wide.atomicAdd((Long) both[0], (Double) both[1]);
              else ((F32Array) sums).atomicAdd((Long) both[0], (Float) both[1]);
            });
  }
}
