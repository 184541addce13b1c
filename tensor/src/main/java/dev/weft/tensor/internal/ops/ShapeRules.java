package dev.weft.tensor.internal.ops;

import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.graph.Node;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.layout.Strided;
import dev.weft.tensor.internal.schedule.Operation;
import java.util.stream.IntStream;

/** The gradient rules of operations that only move elements. */
public final class ShapeRules {
  private ShapeRules() {}

  /** The layout says where the result's elements lie in {@code x}. */
  static void view(Rule rule, Value x, Strided layout) {
    long[] shape = x.shape();
    rule.propagate(x, g -> unview(g, layout, shape));
  }

  private static Value unview(Value g, Strided layout, long[] shape) {
    if (g.size() == 0) return CreationOps.zeros(g.device(), g.type(), shape);
    int[] repeated =
        IntStream.range(0, layout.rank())
            .filter(axis -> layout.strides()[axis] == 0 && layout.shape()[axis] > 1)
            .toArray();
    int[] others = Extents.others(layout.rank(), repeated);
    if (repeated.length > 0 && !layout.repeats(layout.rank() - 1)) evaluateIfShared(g);
    Value once = repeated.length == 0 ? g : g.sum(repeated);
    Strided places = layout.permute(others);
    if (places.size() < Extents.size(shape))
      return IndexedSums.of(once, IndexOps.positions(g.device(), places), shape);

    // Each element was read once, so a view puts it back.
    long[] strides = places.strides();
    int[] reversed = IntStream.range(0, strides.length).filter(i -> strides[i] < 0).toArray();
    int[] order = places.bySpacing(IntStream.range(0, strides.length).toArray());
    return (reversed.length == 0 ? once : ShapeOps.flip(once, reversed))
        .transpose(order)
        .reshape(shape);
  }

  /**
   * The gradient of {@code x + bias} goes to both. A sum down its columns has few threads, which
   * would be slow to compute it a second time.
   */
  private static void evaluateIfShared(Value g) {
    Node node = g.node();
    Operation operation = node.viewed().operation();
    if (node.isShared() && operation != null && !(operation instanceof Operation.Constant))
      node.evaluate();
  }

  public static void gather(Rule rule, Value x, Value positions) {
    long[] shape = x.shape();
    Value saved = rule.save(positions);
    rule.propagate(x, g -> IndexedSums.of(g, saved, shape));
  }

  static void concatenation(Rule rule, int axis, Value[] parts, ElementType type) {
    long end = 0;
    for (Value part : parts) {
      long start = end;
      long length = part.extent(axis);
      rule.propagate(part, g -> Views.narrow(g, axis, start, length));
      end += length;
    }
  }
}
