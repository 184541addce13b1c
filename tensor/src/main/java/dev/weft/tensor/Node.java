package dev.weft.tensor;

import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Tangents;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The value of a tensor: an operation on other nodes until it is evaluated, and then an array.
 *
 * <p>A node lives while its tensor is open or a lazy node reads it. All of its changing state is
 * guarded by {@link #lock}, which the nodes of a device share.
 */
final class Node {
  private static final Map<Device, Object> LOCKS = new ConcurrentHashMap<>();
  private static final Node[] NONE = {};

  final Device device;
  final ScalarType type;
  final long[] shape;
  final long size;
  final Object lock;

  /** Whether it was made while a graph was recorded, so that its work belongs in the graph. */
  private final boolean recorded;

  /** Weak, so that a dropped expression does not outlive its inputs. */
  private final Set<Node> readers = Collections.newSetFromMap(new WeakHashMap<>(2));

  private @Nullable Operation operation;
  private Node[] operands = NONE;
  private @Nullable DeviceArray<Object> array;

  /** At least the {@link Fusion#weight} of this node alone. */
  private int weight;

  /** The open tensors that have this value. */
  private int owners = 1;

  /** Whether code that does not go through this node can write its array. */
  private boolean exposed;

  /** What the array calls before its next write, which it holds weakly. */
  private @Nullable Runnable guard;

  private Node(Device device, ScalarType type, long[] shape) {
    this.device = device;
    this.type = type;
    this.shape = shape;
    size = Extents.size(shape);
    lock = lockOf(device);
    recorded = device.isRecording();
  }

  static Object lockOf(Device device) {
    return LOCKS.computeIfAbsent(device, _ -> new Object());
  }

  /** A node with a hold of its own on an array's memory. */
  static Node stored(ScalarType type, long[] shape, DeviceArray<?> array) {
    Node node = new Node(array.device(), type, shape);
    node.store(array);
    return node;
  }

  static Node lazy(
      Device device, Operation operation, ScalarType type, long[] shape, Node... operands) {
    Node node = new Node(device, type, shape);
    if (node.size == 0) {
      try (DeviceArray<?> empty = DeviceArray.uninitialized(device, type.storage(), 0)) {
        node.store(empty);
      }
      return node;
    }
    node.operation = operation;
    node.operands = operands;
    node.limitWeight(operation);
    for (Node operand : operands) operand.addReader(node);
    // Evaluated after forward mode has ended, it would silently have no tangent.
    if (Tangents.current(device).isPresent()) node.evaluate();
    return node;
  }

  /** Evaluates the heaviest operands until the expression fits one kernel. */
  private void limitWeight(Operation own) {
    weight = Fusion.weightOf(own);
    for (Node operand : operands) weight += operand.weight;
    // The sum counts a shared node more than once.
    while (weight > Fusion.MAX_WEIGHT) {
      weight = new Fusion(List.of(this)).weight();
      if (weight <= Fusion.MAX_WEIGHT) return;
      Stream.of(operands)
          .filter(Node::isLazy)
          .max(Comparator.comparingInt(operand -> operand.weight))
          .orElseThrow()
          .evaluate();
    }
  }

  boolean isLazy() {
    return operation != null;
  }

  @Nullable Operation operation() {
    return operation;
  }

  Node operand(int position) {
    return operands[position];
  }

  /** The node that this one is a lazy view of, or else this one. */
  Node viewed() {
    return operation instanceof Operation.View ? operands[0] : this;
  }

  /** Where the elements lie in {@link #viewed}. */
  Strided layout() {
    return operation instanceof Operation.View view ? view.layout() : Strided.dense(shape);
  }

  /** The elements in row-major order, as a vector if they are contiguous. */
  DeviceArray<Object> array() {
    evaluate();
    return Objects.requireNonNull(array);
  }

  void evaluate() {
    if (isLazy()) outsideGraphUnless(recorded, () -> Evaluator.evaluate(List.of(this)));
  }

  /** A value from before a recording must not be computed again by each replay. */
  void prepareToRead() {
    if (isLazy() && !recorded && device.isRecording()) evaluate();
  }

  /** Takes a hold on the array that has this node's value, and lets go of the operands. */
  @SuppressWarnings("unchecked") // As in ScalarType.
  void store(DeviceArray<?> value) {
    array = (DeviceArray<Object>) (value.isContiguous() ? value.reshape(size) : value).share();
    weight = Fusion.weightOf(array);
    dropOperands();
    // Each replay writes it again.
    if (device.isRecording()) expose();
  }

  void expose() {
    exposed = true;
    watch();
  }

  boolean isShared() {
    return owners > 1;
  }

  void own() {
    owners++;
  }

  void disown() {
    owners--;
    freeIfUnused();
  }

  /**
   * Gives the lazy readers their value before the array is written: small ones are evaluated, and
   * large ones get one copy between them.
   */
  void releaseReaders() {
    for (boolean inGraph : new boolean[] {false, true}) {
      List<Node> group = readers.stream().filter(reader -> reader.recorded == inGraph).toList();
      if (!group.isEmpty())
        outsideGraphUnless(inGraph, () -> Gradients.unseen(device, () -> release(group)));
    }
  }

  private void release(List<Node> group) {
    if (group.stream().mapToDouble(reader -> (double) reader.size).sum() <= size / 2.0) {
      group.forEach(Node::evaluate);
      return;
    }
    try (DeviceArray<?> contents = array().copy()) {
      Node copy = stored(type, shape, contents);
      for (Node reader : group) {
        Arrays.asList(reader.operands).replaceAll(operand -> operand.equals(this) ? copy : operand);
        copy.addReader(reader);
        readers.remove(reader);
      }
      copy.disown();
    }
    freeIfUnused();
  }

  private void outsideGraphUnless(boolean inGraph, Runnable work) {
    try (var _ = inGraph ? null : device.pauseRecording()) {
      work.run();
    }
  }

  private void addReader(Node reader) {
    readers.add(reader);
    watch();
  }

  private void watch() {
    if (!exposed || guard != null || readers.isEmpty()) return;
    guard =
        () -> {
          synchronized (lock) {
            guard = null;
            releaseReaders();
          }
        };
    array().beforeNextWrite(guard);
  }

  private void freeIfUnused() {
    if (owners > 0 || !readers.isEmpty()) return;
    if (array != null) array.close();
    array = null;
    dropOperands();
  }

  private void dropOperands() {
    Node[] dropped = operands;
    operation = null;
    operands = NONE;
    for (Node operand : dropped) {
      if (operand.readers.remove(this)) operand.freeIfUnused();
    }
  }
}
