package dev.weft.tensor;

import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Scope;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** How every operation makes its result. */
final class Results {
  private Results() {}

  /** The result of an operation that kernels fuse. The operands are on one device. */
  static Tensor lazy(Operation operation, ScalarType type, long[] shape, Tensor... operands) {
    return lazy(operands[0].device(), operation, type, shape, operands);
  }

  static Tensor lazy(
      Device device, Operation operation, ScalarType type, long[] shape, Tensor... operands) {
    long[] checked = Extents.checked(shape);
    synchronized (Node.lockOf(device)) {
      Node[] nodes = new Node[operands.length];
      for (int i = 0; i < nodes.length; i++) nodes[i] = operands[i].node();
      Tensor result = new Tensor(Node.lazy(device, operation, type, checked, nodes));
      Gradients.addRule(result, rule -> ElementwiseRules.define(rule, operation, result, operands));
      return result;
    }
  }

  /** A rearrangement of any layout of its shape, which replaces an earlier one that is lazy. */
  static Tensor view(Tensor x, UnaryOperator<Strided> rearrange) {
    synchronized (Node.lockOf(x.device())) {
      Node node = x.node();
      Node source = node.viewed();
      Strided layout = rearrange.apply(node.layout());
      long[] shape = Extents.checked(layout.shape());
      Tensor result =
          new Tensor(Node.lazy(x.device(), new Operation.View(layout), x.type(), shape, source));
      Gradients.addRule(
          result, rule -> ShapeRules.view(rule, x, rearrange.apply(Strided.dense(node.shape))));
      return result;
    }
  }

  /**
   * The result of work that fills a vector at once, which is skipped if that is empty. No tape sees
   * the work, so the caller must add a rule or a refusal if it reads floats.
   */
  static Tensor computed(
      Device device, ScalarType type, long[] shape, Consumer<DeviceArray<Object>> fill) {
    long[] checked = Extents.checked(shape);
    try (var result = DeviceArray.uninitialized(device, type.boxes(), Extents.size(checked))) {
      if (result.length() > 0) Gradients.unseen(device, () -> fill.accept(result));
      return new Tensor(Node.stored(type, checked, result));
    }
  }

  /** Closes all that a computation makes but its result, which must be new. */
  static Tensor scoped(Supplier<Tensor> computation) {
    try (var _ = Scope.open()) {
      return computation.get().keep();
    }
  }
}
