package dev.weft.tensor.internal.graph;

import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Scope;
import dev.weft.Scoped;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.Program;
import dev.weft.tensor.internal.schedule.Fusion;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One owner's hold on a {@link Node}: what is closed by hand, by a scope or by the collector. It is
 * also how kernels get at the elements, without meeting the nodes' lock.
 */
public abstract class Handle implements Scoped {
  private final Node node;
  private final Scope.Hold hold;

  // Both change under the node's lock.
  private volatile boolean closed;
  private @Nullable DeviceArray<?> lent;

  /** Takes over one of the node's owners. */
  protected Handle(Node node) {
    this.node = node;
    hold = Scope.hold(this::free);
  }

  /** Evaluates values together, so that those of one size share a kernel and their common parts. */
  public static void evalAll(Handle... values) {
    Stream.of(values)
        .collect(Collectors.groupingBy(Handle::device))
        .forEach(
            (_, group) -> {
              List<Node> nodes = group.stream().map(Handle::node).distinct().toList();
              Evaluator.evaluateAll(nodes.stream().filter(Node::isLazy).toList());
            });
  }

  public Device device() {
    return node.device;
  }

  public ElementType type() {
    return node.type;
  }

  /** A copy, which the caller may change. */
  public long[] shape() {
    return node.shape.clone();
  }

  /** The shape without a copy, for the paths that every small call takes. */
  public long[] sharedShape() {
    return node.shape;
  }

  public int rank() {
    return node.shape.length;
  }

  public long size() {
    return node.size;
  }

  /** The type and the shape, such as {@code f32[2, 3]}. */
  public String signature() {
    return type() + Arrays.toString(node.shape);
  }

  public boolean isEvaluated() {
    synchronized (node.lock) {
      return !closed && !node.isLazy() && !node.isExpired();
    }
  }

  public boolean isClosed() {
    return closed;
  }

  /** Whether it stayed lazy in a recording, so that no replay stores it. */
  public boolean isExpired() {
    return node.isExpired();
  }

  /** For an operation that reads the elements. It can launch, so the caller must hold no lock. */
  public Node node() {
    identity().prepareToRead();
    return node;
  }

  /** See {@link Node#handOver}. */
  public void handOver() {
    node.handOver();
  }

  /** For keeping notes about the value, without reading it. */
  public Node identity() {
    requireOpen();
    return node;
  }

  /** Launches work that computes the elements as it reads them. */
  public void fuseInto(Consumer<Program> launch) {
    List<Node> nodes = List.of(node());
    try (Lease lease = Lease.open(device())) {
      launch.accept(lease.fuse(nodes).program());
    }
  }

  /** Like {@link #fuseInto}, for one kernel that reads several values at indices of their own. */
  public static void fuseEach(Consumer<Program[]> launch, Handle... values) {
    for (Handle x : values) {
      if (x.node().outweighs(Fusion.MAX_WEIGHT / values.length)) x.node().evaluate();
    }
    try (Lease lease = Lease.open(values[0].device())) {
      Program[] programs = new Program[values.length];
      Arrays.setAll(programs, i -> lease.fuse(List.of(values[i].node())).program());
      launch.accept(programs);
    }
  }

  /** Like {@link #fuseInto}, with one program for two values that does not read the output. */
  public static void fusePair(
      DeviceArray<?> output, Handle first, Handle second, Consumer<Program> launch) {
    List<Node> nodes = List.of(first.node(), second.node());
    for (Node node : nodes.reversed()) {
      try (Lease lease = Lease.open(output.device())) {
        Fusion<Node> both = lease.fuse(nodes);
        // Another tensor over the same memory has readers of its own.
        if (both.weight() <= Fusion.MAX_WEIGHT && !both.reads(output)) {
          launch.accept(both.program());
          return;
        }
      }
      node.evaluate();
    }
    try (Lease lease = Lease.open(output.device())) {
      launch.accept(lease.fuse(nodes).program());
    }
  }

  /** A new hold on the elements in memory, in row-major order, for reading only. */
  public DeviceArray<Object> borrow() {
    return node().array().share();
  }

  /** Launches work that only reads the elements, from a vector that is valid during the call. */
  public void withVector(Consumer<DeviceArray<Object>> launch) {
    try (Lease lease = Lease.open(device());
        var _ = Scope.open()) {
      DeviceArray<Object> memory =
          lease.place(node(), place -> place.layout().isIdentity()).memory();
      DeviceArray<Object> whole = memory.isContiguous() ? memory : memory.copy();
      launch.accept(whole.reshape(whole.length()).slice(0, size()));
    }
  }

  @Override
  public Handle keep() {
    synchronized (node.lock) {
      requireOpen();
      hold.keep();
    }
    return this;
  }

  @Override
  public void close() {
    hold.detach();
    free();
  }

  /** The node's memory in its shape, as an array that is closed with this handle. */
  protected DeviceArray<?> lend(DeviceArray<?> memory) {
    synchronized (node.lock) {
      requireOpen();
      if (lent == null || lent.isClosed())
        lent = (memory.isContiguous() ? memory.reshape(node.shape) : memory).share();
      return lent;
    }
  }

  /** The node, with one more owner for a new handle to take over. */
  protected Node ownAgain() {
    node();
    synchronized (node.lock) {
      requireOpen();
      node.own();
      return node;
    }
  }

  protected void leaveScope() {
    hold.detach();
  }

  private void requireOpen() {
    if (closed)
      throw new IllegalStateException(
          "The tensor "
              + signature()
              + " has been closed, by close() or at the end of its Scope."
              + " Call keep() to let a tensor outlive its scope");
    if (node.isExpired())
      throw new IllegalStateException(
          "The tensor "
              + signature()
              + " was fused into later work of a recorded graph, so no replay stores it."
              + " Call eval() on it inside the recording");
  }

  private void free() {
    synchronized (node.lock) {
      if (closed) return;
      closed = true;
      if (lent != null) lent.close();
      if (!node.disown()) return;
    }
    Dependents.evaluateSummaries(node);
  }
}
