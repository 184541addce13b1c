package dev.weft.tensor.internal.graph;

import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.tensor.internal.kernels.products.Factor;
import dev.weft.tensor.internal.layout.Strided;
import dev.weft.tensor.internal.schedule.Fusion;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the memory that a launch is about to read alive and unwritten. So the launch can compile
 * its kernel without the nodes' lock, and holds up only those who write that memory.
 */
public final class Lease implements AutoCloseable {
  /** For each device, the oldest first. Guarded by the nodes' lock. */
  private static final Map<Device, List<Lease>> OPEN = new ConcurrentHashMap<>();

  /** Where the elements of a node lie. */
  public record Place(DeviceArray<Object> memory, Strided layout) {}

  private final Thread thread = Thread.currentThread();
  private final Object lock;
  private final List<Lease> open;
  private final List<Node> pinned = new ArrayList<>();
  private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();

  private Lease(Device device) {
    lock = Node.lockOf(device);
    open = openOn(device);
  }

  public static Lease open(Device device) {
    Lease lease = new Lease(device);
    synchronized (lease.lock) {
      lease.open.add(lease);
    }
    return lease;
  }

  private static List<Lease> openOn(Device device) {
    return OPEN.computeIfAbsent(device, _ -> new ArrayList<>());
  }

  /**
   * Waits for the launches that are about to read a node. A thread passes over leases that are
   * younger than one of its own, so no two wait for each other.
   */
  static void awaitReadsOf(Node node) {
    List<Lease> readers;
    synchronized (node.lock) {
      readers =
          openOn(node.device).stream()
              .takeWhile(lease -> !lease.thread.equals(Thread.currentThread()))
              .filter(lease -> lease.pinned.contains(node))
              .toList();
    }
    for (Lease lease : readers) lease.ended.join();
  }

  /** One program for the nodes, whose loads stay valid until this closes. It can launch. */
  Fusion<Node> fuse(List<Node> nodes) {
    Fusion<Node> fusion = fuseAsItIs(nodes);
    if (fusion.isComplete()) return fusion;
    Evaluator.evaluateInputs(fusion);
    return fuse(nodes);
  }

  /** Likewise, but products and reductions stay lazy and nothing is launched. */
  Fusion<Node> fuseAsItIs(List<Node> nodes) {
    synchronized (lock) {
      Fusion<Node> fusion = new Fusion<>(nodes);
      pin(fusion);
      return fusion;
    }
  }

  /** The caller has held the lock since the fusion was made. */
  void pin(Fusion<Node> fusion) {
    for (Node node : fusion.loaded()) pin(node);
  }

  /** An operand of a product, as a layout of what it is a view of. */
  Factor factor(Node node) {
    synchronized (lock) {
      return new Factor(
          node.type, fuseAsItIs(List.of(node.viewed())).program(), Factor.Axes.of(node.layout()));
    }
  }

  /** The memory that a node is a view of, if that suits, and otherwise the node's own. */
  public Place place(Node node, Predicate<Place> suits) {
    synchronized (lock) {
      Node source = node.viewed();
      if (!source.isLazy()) {
        Place place = new Place(source.array(), node.layout());
        if (source.equals(node) || suits.test(place)) {
          pin(source);
          return place;
        }
      }
    }
    (node.viewed().isKernel() ? node.viewed() : node).evaluate();
    return place(node, suits);
  }

  private void pin(Node node) {
    node.pin();
    pinned.add(node);
  }

  @Override
  public void close() {
    try {
      synchronized (lock) {
        open.remove(this);
        pinned.forEach(Node::unpin);
      }
    } finally {
      ended.complete(null);
    }
  }
}
