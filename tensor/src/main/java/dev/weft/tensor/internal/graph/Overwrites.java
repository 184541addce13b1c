package dev.weft.tensor.internal.graph;

import dev.weft.DeviceArray;
import dev.weft.RecordingPlace;
import dev.weft.tensor.internal.kernels.Derivatives;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives the lazy readers of an array their value before it is written. */
final class Overwrites {
  private Overwrites() {}

  /** Small readers are evaluated, and large ones get one copy between them. */
  static void prepare(Node node) {
    Dependents.evaluateSummaries(node);
    Map<@Nullable RecordingPlace, List<Node>> groups = new LinkedHashMap<>();
    synchronized (node.lock) {
      for (Node reader : new LinkedHashSet<>(node.readers.all()))
        groups.computeIfAbsent(reader.place(), _ -> new ArrayList<>()).add(reader);
    }
    groups.forEach(
        (at, group) ->
            node.runAt(at, () -> Derivatives.untaped(node.device, () -> release(node, group))));
    Lease.awaitReadsOf(node);
  }

  private static void release(Node node, List<Node> group) {
    if (group.stream().mapToDouble(reader -> (double) reader.size).sum() <= node.size / 2.0) {
      group.forEach(Node::evaluate);
      return;
    }
    DeviceArray<Object> memory;
    synchronized (node.lock) {
      if (node.isFreed()) return;
      memory = node.array().share();
    }
    try (memory;
        DeviceArray<?> contents = memory.copy()) {
      node.redirect(group, Node.stored(node.type, node.shape, contents));
    }
  }
}
