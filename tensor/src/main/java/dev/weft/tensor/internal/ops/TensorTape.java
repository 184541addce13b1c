package dev.weft.tensor.internal.ops;

import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Tape;
import dev.weft.tensor.internal.graph.Node;
import dev.weft.tensor.internal.kernels.ElementwiseKernels;
import java.lang.ref.WeakReference;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The tensors that one tape tracks. A tape knows memory, which a lazy tensor lacks, so each
 * operation is a rule on the tape that hands lazy gradients to its inputs. They meet the tape's own
 * gradients only where a tensor came from an array, or became one.
 */
final class TensorTape {
  /** What a tape runs when it closes keeps its entry alive. */
  private static final Map<Tape, WeakReference<TensorTape>> ALL =
      Collections.synchronizedMap(new WeakHashMap<>());

  final Tape tape;
  private final Device device;
  private final Map<Node, Adjoint> results = new WeakHashMap<>();
  private final Map<Node, Source> sources = new WeakHashMap<>();

  /** The contents of tracked memory, until the next write runs this. */
  private static final class Source implements Runnable {
    final Adjoint adjoint;
    volatile boolean overwritten;

    Source(Adjoint adjoint) {
      this.adjoint = adjoint;
    }

    @Override
    public void run() {
      overwritten = true;
    }
  }

  private TensorTape(Tape tape, Device device) {
    this.tape = tape;
    this.device = device;
  }

  /** That of the tape which is noting this thread's work, if there is one. */
  static @Nullable TensorTape current(Device device) {
    Tape tape = Tape.current(device).orElse(null);
    if (tape == null) return null;
    WeakReference<TensorTape> known = ALL.get(tape);
    TensorTape tensors = known == null ? null : known.get();
    if (tensors == null) {
      tensors = new TensorTape(tape, device);
      ALL.put(tape, new WeakReference<>(tensors));
      tape.onClose(tensors::forget);
    }
    return tensors;
  }

  private void forget() {
    ALL.remove(tape);
  }

  boolean tracks(Value x) {
    if (x.type().isExact()) return false;
    if (!x.device().equals(device))
      throw new IllegalArgumentException(
          "Gradients cannot pass from " + device + " to " + x.signature() + " on " + x.device());
    Node node = x.identity();
    return results.containsKey(node) || node.isTrackedBy(tape) || node.hasBaseTrackedBy(tape);
  }

  /** Where the gradient of a tensor's present value gathers, or null if that is constant. */
  @Nullable Adjoint adjointOf(Value x) {
    if (!tracks(x)) return null;
    Node node = x.identity();
    if (results.containsKey(node)) return results.get(node);
    if (!node.isTrackedBy(tape)) return refuseEarlyView(x);
    Source source = sources.get(node);
    if (source == null || source.overwritten) {
      source = fromMemory(newAdjoint(x), node.array());
      sources.put(node, source);
    }
    return source.adjoint;
  }

  /** It has the elements of when it was made, so it would go stale at the first update too. */
  private Adjoint refuseEarlyView(Value view) {
    // Made now, so that its cause shows the line of the call.
    var atCall =
        new IllegalStateException(
            view.signature()
                + " is a view that was made before its tensor was watched, so its gradient would be"
                + " lost. Make the view after the watch, or use Gradients.detach for a constant");
    Adjoint adjoint = newAdjoint(view);
    tape.addRule(
        () ->
            adjoint.drain(
                _ -> {
                  throw new IllegalStateException(atCall.getMessage(), atCall);
                }));
    results.put(view.identity(), adjoint);
    return adjoint;
  }

  private Source fromMemory(Adjoint adjoint, DeviceArray<Object> memory) {
    Source source = new Source(adjoint);
    memory.beforeNextWrite(source);
    tape.addRule(() -> adjoint.drain(sum -> addToGradient(memory, sum)));
    return source;
  }

  private void addToGradient(DeviceArray<Object> memory, Value sum) {
    Node node = sum.node();
    boolean isNew = node.isLazy() && !node.isShared();
    if (!tape.offerGradient(memory, () -> (isNew ? sum : sum.copy()).array(memory.type())))
      sum.fuseInto(program -> ElementwiseKernels.accumulate(program, tape.gradient(memory)));
  }

  /** Has the tape track the memory of an evaluated tensor, which stands for it from now on. */
  void toMemory(Value x) {
    Node node = x.identity();
    Adjoint adjoint = results.get(node);
    if (adjoint == null && !node.isTrackedBy(tape)) adjoint = adjointOf(x);
    if (adjoint != null) toMemory(node, x.shape(), adjoint);
  }

  private void toMemory(Node node, long[] shape, Adjoint adjoint) {
    DeviceArray<Object> memory = node.array();
    tape.addRule(() -> adjoint.add(Value.of(tape.gradient(memory)).reshape(shape)), memory);
    results.remove(node);
  }

  void define(Value output, Consumer<Rule> definition) {
    Rule rule = new Rule(this);
    tape.onClose(rule::release);
    tape.ignoring(() -> definition.accept(rule));
    if (!rule.finish()) {
      rule.release();
      return;
    }
    Adjoint adjoint = newAdjoint(output);
    tape.addRule(
        () -> {
          adjoint.drain(rule::reverse);
          rule.release();
        });
    results.put(output.identity(), adjoint);
  }

  private Adjoint newAdjoint(Value value) {
    Adjoint adjoint = new Adjoint(value);
    // A backward pass that throws leaves some behind.
    tape.onClose(() -> adjoint.drain(_ -> {}));
    return adjoint;
  }
}
