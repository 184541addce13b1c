package dev.weft.tensor.internal.ops;

import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Scope;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.graph.Node;
import dev.weft.tensor.internal.kernels.Derivatives;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.layout.Strided;
import dev.weft.tensor.internal.schedule.Operation;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** How every operation makes its result. */
public final class Results {
  private Results() {}

  /** The result of an operation that kernels fuse. The operands are on one device. */
  public static Value lazy(Operation operation, ElementType type, long[] shape, Value... operands) {
    return lazy(operands[0].device(), operation, type, shape, operands);
  }

  public static Value lazy(
      Device device, Operation operation, ElementType type, long[] shape, Value... operands) {
    long[] checked = Extents.checked(shape);
    Node[] nodes = new Node[operands.length];
    for (int i = 0; i < nodes.length; i++) nodes[i] = operands[i].node();
    Value result = settled(Node.of(device, operation, type, checked, nodes));
    Autograd.addRule(result, rule -> ElementwiseRules.define(rule, operation, result, operands));
    return result;
  }

  /** A rearrangement of any layout of its shape, which replaces an earlier one that is lazy. */
  public static Value view(Value x, UnaryOperator<Strided> rearrange) {
    return view(x, x.node().view(rearrange), rearrange);
  }

  /** A view that stands for the present elements, and not for {@code x}. */
  static Value copy(Value x) {
    return view(x, x.node().copy(), layout -> layout);
  }

  private static Value view(Value x, Node node, UnaryOperator<Strided> rearrange) {
    Value result = settled(node);
    Autograd.addRule(
        result, rule -> ShapeRules.view(rule, x, rearrange.apply(Strided.dense(x.sharedShape()))));
    return result;
  }

  private static Value settled(Node node) {
    Value result = new Value(node);
    try {
      node.settle();
      return result;
    } catch (RuntimeException e) {
      result.close();
      throw e;
    }
  }

  /**
   * The result of work that fills a vector at once, which is skipped if that is empty. No tape sees
   * the work, so the caller must add a rule or a refusal if it reads floats.
   */
  public static Value computed(
      Device device, ElementType type, long[] shape, Consumer<DeviceArray<Object>> fill) {
    long[] checked = Extents.checked(shape);
    try (var result = DeviceArray.uninitialized(device, type.boxes(), Extents.size(checked))) {
      if (result.length() > 0) Derivatives.untaped(device, () -> fill.accept(result));
      return new Value(Node.stored(type, checked, result));
    }
  }

  /** Closes all that a computation makes but its result, which must be new. */
  public static Value scoped(Supplier<Value> computation) {
    try (var _ = Scope.open()) {
      return computation.get().keep();
    }
  }
}
