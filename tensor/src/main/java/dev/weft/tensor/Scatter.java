package dev.weft.tensor;

import dev.weft.DeviceArray;
import dev.weft.Unchecked;
import java.util.List;

/** Every write to an existing tensor. */
final class Scatter {
  /** A position that is skipped. */
  static final long NOWHERE = -1;

  private Scatter() {}

  /** Writes to i64 row-major positions that are known to be in range. The caller has a scope. */
  static void write(Tensor target, Tensor positions, Tensor value) {
    Gradients.requireConstant("a write into a tensor", target, value);
    Tensor values =
        withoutSpareAxes(value, positions.rank())
            .cast(target.type())
            .broadcastTo(positions.shape());
    synchronized (Node.lockOf(target.device())) {
      Node node = target.node();
      DeviceArray<Object> memory = node.array();
      if (positions.size() == 0) return;
      node.expose();
      node.releaseReaders();
      Gradients.unseen(target.device(), () -> launch(memory, positions, values));
    }
  }

  /** Writes to memory that no tensor has yet, or whose readers have been released. */
  static void launch(DeviceArray<Object> memory, Tensor positions, Tensor values) {
    synchronized (Node.lockOf(memory.device())) {
      List<Node> nodes = List.of(positions.node(), values.node());
      for (Node node : nodes.reversed()) {
        Fusion both = new Fusion(nodes);
        // Another tensor over the same memory has readers of its own.
        if (both.weight() > Fusion.MAX_WEIGHT || both.reads(memory)) node.evaluate();
      }
      store(new Fusion(nodes).program(), memory, positions.size());
    }
  }

  @Unchecked
  private static void store(Program program, DeviceArray<Object> memory, long count) {
    memory
        .device()
        .forEachLong(
            count,
            i -> {
              Object[] both = program.at(i, 1)[0];
              if ((Long) both[0] != NOWHERE) memory.store((Long) both[0], both[1]);
            });
  }

  /** NumPy lets a value have more axes than its place, if the first ones have length 1. */
  private static Tensor withoutSpareAxes(Tensor value, int rank) {
    return value.rank() > rank && value.extent(0) == 1
        ? withoutSpareAxes(value.squeeze(0), rank)
        : value;
  }
}
