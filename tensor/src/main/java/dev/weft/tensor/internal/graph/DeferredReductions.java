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

  /** So a short job need not ask for the size of that, which is slow the first time. */
  private static final long ALWAYS_FIT = 1 << 23;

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
    long total = 0;
    for (Entry entry : waiting) total += entry.elements;
    long limit =
        total <= ALWAYS_FIT
            ? ALWAYS_FIT
            : MAX_ELEMENTS.computeIfAbsent(
                reduction.device, device -> device.memory().totalBytes() / BYTES_PER_ELEMENT);
    while (waiting.size() > MAX_COUNT || total > limit) {
      Entry oldest = waiting.removeFirst();
      total -= oldest.elements;
      Node node = oldest.reduction.get();
      if (node != null && node.canEvaluateHere()) node.evaluate();
    }
  }
}
