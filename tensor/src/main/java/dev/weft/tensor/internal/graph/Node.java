package dev.weft.tensor.internal.graph;

import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.RecordingPlace;
import dev.weft.Tape;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.Derivatives;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.layout.Strided;
import dev.weft.tensor.internal.schedule.Expression;
import dev.weft.tensor.internal.schedule.Fusion;
import dev.weft.tensor.internal.schedule.Operation;
import dev.weft.tensor.internal.schedule.ProductUses;
import dev.weft.tensor.internal.schedule.Scheduler;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The value of a tensor: an operation on other nodes until it is evaluated, and then an array.
 *
 * <p>A node lives while its tensor is open or a lazy node reads it. Its state changes under {@link
 * #lock}, which the nodes of a device share. Nothing is compiled or launched under it: see {@link
 * Lease}.
 */
public final class Node implements Expression<Node> {
  private static final Map<Device, Object> LOCKS = new ConcurrentHashMap<>();
  private static final Node[] NONE = {};
  private static final Readers.Link[] NO_LINKS = {};

  final Device device;
  final ElementType type;
  final long[] shape;
  final long size;
  final Object lock;

  private volatile ViewBases bases = ViewBases.NONE;

  /** Where it was made in a recording that has not ended, which is where its work belongs. */
  private volatile @Nullable RecordingPlace place;

  /** Whether an operation has read it. Only a recording asks, on its own thread. */
  private boolean used;

  /** Whether a product has asked to compute it. */
  private boolean prologue;

  /** Of a product that has been computed and not stored: its look for {@link ProductUses}. */
  private int look = -1;

  /** Whether it stayed lazy in a recording, so that no replay leaves its value anywhere. */
  private volatile boolean expired;

  /** Whether it reads what can change unseen: a function's captures, or memory that others use. */
  private boolean unguarded;

  /** Whether it is lazy, and so is a reduction or a product in it that does so. */
  private boolean urgent;

  /** Whether it is lazy, and a reduction in it may be. */
  boolean reduces;

  /** For {@link Dependents#isReducedAgain}. */
  int timesReduced;

  final Readers readers = new Readers();

  private volatile @Nullable Operation operation;
  private Node[] operands = NONE;

  /** Its place among the readers of each operand. */
  private Readers.Link[] links = NO_LINKS;

  private volatile @Nullable DeviceArray<Object> array;

  /** At least the {@link Fusion#weight} of this node alone. */
  private int weight;

  /** The open tensors that have this value. */
  private int owners = 1;

  /** The leases on its array. */
  private int pins;

  /** Whether code that does not go through this node can write its array. */
  private boolean exposed;

  /** What the array calls before its next write, which it holds weakly. */
  private @Nullable Runnable guard;

  private Node(Device device, ElementType type, long[] shape, Object lock) {
    this.device = device;
    this.type = type;
    this.shape = shape;
    size = Extents.size(shape);
    this.lock = lock;
    place = device.isRecording() ? device.recordingPlace() : null;
  }

  static Object lockOf(Device device) {
    return LOCKS.computeIfAbsent(device, _ -> new Object());
  }

  /** A node with a hold of its own on an array's memory. */
  public static Node stored(ElementType type, long[] shape, DeviceArray<?> array) {
    Node node = new Node(array.device(), type, shape, lockOf(array.device()));
    node.hold(array);
    return node;
  }

  /** A lazy node, which must be {@linkplain #settle settled} before it is used. */
  public static Node of(
      Device device, Operation operation, ElementType type, long[] shape, Node... operands) {
    Node node = lazy(device, operation, type, shape, operands);
    if (operation instanceof Operation.View)
      node.bases = ViewBases.ofViewOf(operands[0], operands[0].bases);
    return node;
  }

  /** Like {@link #of}, for a rearrangement of this node's layout. A lazy view is replaced by it. */
  public Node view(UnaryOperator<Strided> rearrange) {
    ViewBases own = ViewBases.ofViewOf(this, bases);
    Node view = rearranged(rearrange);
    view.bases = own;
    return view;
  }

  /** Like {@link #view}, but it stands for the present elements, and not for this node. */
  public Node copy() {
    return rearranged(layout -> layout);
  }

  private Node rearranged(UnaryOperator<Strided> rearrange) {
    synchronized (lock) {
      Strided layout = rearrange.apply(layout());
      Extents.check(layout.shape());
      return lazy(device, new Operation.View(layout), type, layout.shape(), viewed());
    }
  }

  /** One program for nodes of a device. Only a {@link Lease} keeps its loads valid. */
  static Fusion<Node> fuse(List<Node> nodes) {
    synchronized (nodes.getFirst().lock) {
      return new Fusion<>(nodes);
    }
  }

  private static Node lazy(
      Device device, Operation operation, ElementType type, long[] shape, Node... operands) {
    Node node =
        new Node(device, type, shape, operands.length > 0 ? operands[0].lock : lockOf(device));
    if (node.size == 0) {
      try (DeviceArray<?> empty = DeviceArray.uninitialized(device, type.storage(), 0)) {
        node.hold(empty);
      }
      return node;
    }
    synchronized (node.lock) {
      for (Node operand : operands) operand.requireLive();
      node.operation = operation;
      node.operands = operands;
      node.weight = Fusion.weightOf(operation);
      node.links = new Readers.Link[operands.length];
      node.unguarded = operation instanceof Operation.Apply;
      for (int i = 0; i < operands.length; i++) {
        Node operand = operands[i];
        if (!node.isKernel()) node.weight += operand.weight;
        node.unguarded |= operand.unguarded;
        node.urgent |= operand.urgent;
        node.reduces |= operand.reduces;
        node.links[i] = operand.addReader(node);
      }
      node.reduces |= node.isReduction();
      node.urgent |= node.isKernel() && node.unguarded;
    }
    return node;
  }

  /** Does the work that a new node cannot put off. */
  public void settle() {
    // Evaluated after forward mode has ended, it would silently have no tangent.
    if (Derivatives.inForwardMode(device)) evaluate();
    else limitWeight();
    if (operation instanceof Operation.Reduce reduce)
      DeferredReductions.add(this, reduce.lines().size());
    if (place != null && isLazy()) device.atEndOfRecording(this::leaveRecording);
  }

  /** Says that its function is a user's, which reads its captures when it is evaluated. */
  public void markUnguarded() {
    synchronized (lock) {
      unguarded |= isLazy();
    }
  }

  /** Before a user gets it: reductions and products read at the call what could change unseen. */
  public void handOver() {
    if (urgent) evaluate();
  }

  /** Evaluates the heaviest operands until the expression fits one kernel. */
  private void limitWeight() {
    for (Node heavy = excess(); heavy != null; heavy = excess()) heavy.evaluate();
  }

  /** Whether it is lazy, and its program is heavier than this. */
  boolean outweighs(int limit) {
    synchronized (lock) {
      if (!isLazy() || weight <= limit) return false;
      // The sum over operands counts a shared node more than once.
      weight = fuse(List.of(this)).weight();
      return weight > limit;
    }
  }

  private @Nullable Node excess() {
    synchronized (lock) {
      if (!outweighs(Fusion.MAX_WEIGHT)) return null;
      return Stream.of(operands)
          .filter(Node::isLazy)
          .max(Comparator.comparingInt(operand -> operand.weight))
          .orElseThrow();
    }
  }

  /**
   * What nothing has read is a result, which each replay must compute. The rest are steps on the
   * way, and storing each of them would undo the fusion.
   */
  private void leaveRecording() {
    boolean result;
    synchronized (lock) {
      if (!isLazy() || owners == 0) return;
      result = !used && !(operation instanceof Operation.Constant);
      if (!result && isKernel()) {
        // It is stored in any case, but a later result may yet do that in its own kernel.
        device.atEndOfRecording(this::evaluate);
      } else if (!result) {
        Fusion<Node> fusion = fuse(List.of(this));
        expired = !fusion.loaded().isEmpty() || !fusion.isComplete();
        if (!expired) place = null;
        freeIfUnused();
      }
    }
    if (result) evaluate();
  }

  boolean isExpired() {
    return expired;
  }

  boolean isFreed() {
    return operation == null && array == null;
  }

  public boolean isTrackedBy(Tape tape) {
    synchronized (lock) {
      return array != null && tape.tracks(array);
    }
  }

  public boolean isLazy() {
    return operation != null;
  }

  public boolean isProduct() {
    return operation instanceof Operation.Product;
  }

  boolean isReduction() {
    return operation instanceof Operation.Reduce;
  }

  /** Whether it is lazy, and needs a kernel of its own kind. */
  boolean isKernel() {
    return isProduct() || isReduction();
  }

  /** Whether this thread can give its work to the place where it belongs. */
  boolean canEvaluateHere() {
    return place == null || device.isRecording();
  }

  /** Whether a later kernel could compute it again, to the same effect. */
  boolean canBeRepeated() {
    return !unguarded && place == null;
  }

  boolean isOpenAndLazy() {
    return owners > 0 && isLazy() && !expired;
  }

  @Nullable RecordingPlace place() {
    return place;
  }

  /**
   * Whether a product may compute it as it reads it. Only the first may, since lazy weights would
   * otherwise be computed again at each use.
   */
  public boolean claimAsPrologue() {
    synchronized (lock) {
      boolean first = !prologue;
      prologue = true;
      return first && isLazy() && Scheduler.isPrologue(fuse(List.of(this)));
    }
  }

  /**
   * Decides whether a product that is about to be computed goes only to its epilogue. The caller
   * holds the lock.
   */
  boolean staysLazy(@Nullable Fusion<Node> epilogue) {
    if (look >= 0) {
      ProductUses.cameBack(look);
      return false;
    }
    if (epilogue == null || place != null || !(operation instanceof Operation.Product(var way)))
      return false;
    int guess = ProductUses.lookOf(device, this, epilogue);
    if (!ProductUses.mayStayLazy(this, guess)) return false;
    look = guess;
    operation = new Operation.Product(way.asWithEpilogue());
    return true;
  }

  /** Whether it is a view of a node that the tape tracks. */
  public boolean hasBaseTrackedBy(Tape tape) {
    return bases.areTrackedBy(tape);
  }

  public void forgetBases() {
    bases = ViewBases.NONE;
  }

  @Override
  public ElementType type() {
    return type;
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public @Nullable Operation operation() {
    return operation;
  }

  @Override
  public Node operand(int position) {
    return operands[position];
  }

  /** The node that this one is a lazy view of, or else this one. */
  public Node viewed() {
    synchronized (lock) {
      return operation instanceof Operation.View ? operands[0] : this;
    }
  }

  /** Where the elements lie in {@link #viewed}. */
  public Strided layout() {
    return operation instanceof Operation.View view ? view.layout() : Strided.dense(shape);
  }

  /** The layout of the first input that it reads in full, which shows where memory runs. */
  public Strided layoutOfInput() {
    synchronized (lock) {
      Node node = this;
      while (node.isElementwise()) {
        Node full = node.operands[0];
        for (int i = 1; i < node.operands.length && full.layout().isBroadcast(); i++)
          full = node.operands[i];
        node = full;
      }
      return node.layout();
    }
  }

  boolean isElementwise() {
    return operands.length > 0
        && !isKernel()
        && !(operation instanceof Operation.View || operation instanceof Operation.Gather);
  }

  /** The elements in row-major order, as a vector if they are contiguous. */
  @Override
  public DeviceArray<Object> array() {
    evaluate();
    DeviceArray<Object> memory = array;
    if (memory == null) throw closedMeanwhile();
    return memory;
  }

  public void evaluate() {
    if (!isLazy()) return;
    // A writer can find it among the readers before it has settled.
    limitWeight();
    runAt(place, () -> Evaluator.evaluate(List.of(this)));
  }

  void prepareToRead() {
    RecordingPlace made = place;
    if (made != null) used = true;
    // A value from before a recording, or before a loop in it, must not be computed in each round.
    if (isLazy() && device.isRecording() && (made == null || made.enclosesPresent())) evaluate();
  }

  /** Takes its value from an array, unless another thread has evaluated or freed it. */
  void store(DeviceArray<?> value) {
    synchronized (lock) {
      if (isLazy()) hold(value);
    }
  }

  @SuppressWarnings("unchecked") // As in ElementType.
  private void hold(DeviceArray<?> value) {
    array = (DeviceArray<Object>) (value.isContiguous() ? value.reshape(size) : value).share();
    weight = Fusion.weightOf(array);
    unguarded = !array.isExclusive();
    urgent = false;
    reduces = false;
    dropOperands();
    // Each replay writes it again.
    if (device.isRecording()) expose();
  }

  public void expose() {
    synchronized (lock) {
      exposed = true;
      watch();
    }
  }

  public boolean isShared() {
    synchronized (lock) {
      return owners > 1;
    }
  }

  // The caller of these four holds the lock.

  void own() {
    owners++;
  }

  /** Gives whether only lazy nodes now keep its array alive. */
  boolean disown() {
    owners--;
    freeIfUnused();
    return owners == 0 && array != null;
  }

  void pin() {
    pins++;
    watch();
  }

  void unpin() {
    pins--;
    freeIfUnused();
  }

  /** Must come before its array is written. */
  public void releaseReaders() {
    Overwrites.prepare(this);
  }

  /** Has these readers read a copy instead, whose owner they take over. */
  void redirect(List<Node> group, Node copy) {
    synchronized (lock) {
      for (Node reader : group) {
        for (int i = 0; i < reader.operands.length; i++) {
          if (!reader.operands[i].equals(this)) continue;
          readers.remove(reader.links[i]);
          reader.operands[i] = copy;
          reader.links[i] = copy.addReader(reader);
        }
      }
      copy.disown();
      freeIfUnused();
    }
  }

  /** Gives work to that place in the recording, or to the device at once if there is none. */
  void runAt(@Nullable RecordingPlace at, Runnable work) {
    if (!device.isRecording()) work.run();
    else if (at != null) at.run(work);
    else {
      try (var _ = device.pauseRecording()) {
        work.run();
      }
    }
  }

  private Readers.Link addReader(Node reader) {
    Readers.Link link = readers.add(reader);
    watch();
    return link;
  }

  private void watch() {
    if (!exposed || guard != null || !isRead()) return;
    guard =
        () -> {
          synchronized (lock) {
            guard = null;
          }
          releaseReaders();
        };
    array().beforeNextWrite(guard);
  }

  private boolean isRead() {
    return pins > 0 || !readers.isEmpty();
  }

  private void requireLive() {
    if (isFreed()) throw closedMeanwhile();
  }

  private static IllegalStateException closedMeanwhile() {
    return new IllegalStateException("Another thread closed a tensor while this one used it");
  }

  private void freeIfUnused() {
    if ((owners > 0 && !expired) || isRead()) return;
    if (array != null) array.close();
    array = null;
    dropOperands();
  }

  private void dropOperands() {
    Node[] dropped = operands;
    operation = null;
    place = null;
    operands = NONE;
    for (int i = 0; i < dropped.length; i++) dropped[i].readers.remove(links[i]);
    links = NO_LINKS;
    for (Node operand : dropped) operand.freeIfUnused();
  }
}
