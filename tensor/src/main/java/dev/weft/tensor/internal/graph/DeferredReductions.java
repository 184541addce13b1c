package dev.weft.tensor.internal.graph;

import dev.weft.Device;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The reductions that a thread has left lazy, for later work to fuse. Each is small but keeps a
 * large operand alive, so only the latest few may wait.
 */
final class DeferredReductions {
  private static final int MAX_COUNT = 12;

  /** Their operands have at most one element for so many bytes of the device's memory. */
  private static final int BYTES_PER_ELEMENT = 32;

  private static final Map<Device, Long> MAX_ELEMENTS = new ConcurrentHashMap<>();
  private static final ThreadLocal<List<Entry>> WAITING = ThreadLocal.withInitial(ArrayList::new);

  private record Entry(Reference<Node> reduction, long elements) {
    boolean isWaiting() {
      Node node = reduction.get();
      return node != null && node.isLazy();
    }
  }

  private DeferredReductions() {}

  /** Notes a new one, and evaluates the oldest while there are too many. */
  static void add(Node reduction, long elements) {
    List<Entry> waiting = WAITING.get();
    waiting.removeIf(entry -> !entry.isWaiting());
    waiting.add(new Entry(new WeakReference<>(reduction), elements));
    long limit =
        MAX_ELEMENTS.computeIfAbsent(
            reduction.device, device -> device.memory().totalBytes() / BYTES_PER_ELEMENT);
    long total = 0;
    for (Entry entry : waiting) total += entry.elements;
    while (waiting.size() > MAX_COUNT || total > limit) {
      Entry oldest = waiting.removeFirst();
      total -= oldest.elements;
      Node node = oldest.reduction.get();
      if (node != null && node.canEvaluateHere()) node.evaluate();
    }
  }
}
