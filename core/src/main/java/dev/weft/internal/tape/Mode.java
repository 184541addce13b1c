package dev.weft.internal.tape;

import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.lang.Memory;
import dev.weft.internal.runtime.Allocation;
import dev.weft.internal.runtime.DeviceRuntime;
import dev.weft.internal.runtime.Differentiation;
import dev.weft.internal.runtime.Handle;
import dev.weft.internal.runtime.Operation;
import dev.weft.internal.runtime.Recorder;
import dev.weft.internal.runtime.Use;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What both directions share: which memory is tracked, and the memory for its derivatives. */
public abstract class Mode implements Differentiation {
  final DeviceRuntime device;
  final Set<Allocation> tracked = new HashSet<>();

  /** For each allocation its shadows, by direction. Each has a hold that is in no scope. */
  private final Map<Allocation, Map<Integer, Memory>> shadows = new HashMap<>();

  private final Object facade;
  private final Thread owner = Thread.currentThread();
  private final @Nullable Object context;
  private boolean closed;

  /** {@code facade} is the public object for it, which this only holds. */
  Mode(DeviceRuntime device, Object facade) {
    this.facade = facade;
    this.device = device;
    if (device.differentiation() != null)
      throw new IllegalStateException(
          "This thread is already taking derivatives on " + device.info().name());
    context = context();
  }

  /** The place in a recording that work goes to, or null if it runs at once. */
  private @Nullable Object context() {
    Recorder recorder = device.recorder();
    return recorder == null ? null : recorder.place();
  }

  public final Object facade() {
    return facade;
  }

  public final void begin() {
    device.setDifferentiation(this);
  }

  @Override
  public final boolean tracks(Allocation allocation) {
    return tracked.contains(allocation);
  }

  @Override
  public final void opaque(String what, List<Use> uses) {
    if (uses.stream().anyMatch(use -> tracks(use.allocation())))
      throw new IllegalStateException(
          "Weft cannot differentiate "
              + what
              + ", which uses an array that has derivatives. Use forEach, or give it a rule");
  }

  /** The derivatives of the memory that a pointer leads to. They start as zero. */
  public final Memory shadow(Allocation allocation, long offset, int direction) {
    checkOpen();
    Map<Integer, Memory> all = shadows.computeIfAbsent(allocation, _ -> new HashMap<>());
    return all.computeIfAbsent(direction, _ -> zeroed(allocation)).shift(offset);
  }

  /** Makes other memory the first shadow of an allocation that has none. */
  final void adoptShadow(Allocation allocation, Memory memory) {
    shadows.put(allocation, new HashMap<>(Map.of(0, Handle.share(memory))));
  }

  final Use shadow(Use use, int direction) {
    return device.use(shadow(use.allocation(), use.offset(), direction), true, "A derivative");
  }

  /** Kernels are compiled for their arrays' alignment, which wrapped memory can lack. */
  private Memory zeroed(Allocation like) {
    long padding = like.address() & (Buffer.ALIGNMENT - 1);
    Allocation shadow = device.borrow(padding + like.bytes(), false);
    try {
      suspended(() -> device.submit(Operation.zero(shadow, 0, shadow.bytes())));
      return Handle.share(new Use(shadow, padding, true));
    } finally {
      shadow.release();
    }
  }

  final boolean hasShadow(Allocation allocation) {
    return shadows.containsKey(allocation);
  }

  final void freeShadow(Allocation allocation) {
    Map<Integer, Memory> all = shadows.remove(allocation);
    if (all != null) all.values().forEach(memory -> Handle.of(memory).close());
  }

  final void zeroShadow(Use target, long bytes, int direction) {
    Use shadow = shadow(target, direction);
    suspended(() -> device.submit(new Operation.Zero(shadow, bytes)));
  }

  /** Runs work that is not differentiated. */
  public final void suspended(Runnable work) {
    device.withoutDerivatives(work);
  }

  /** Derivatives are worked out once, on the host, so they cannot follow what a replay decides. */
  final void checkContext() {
    if (!Objects.equals(context, context()))
      throw new IllegalStateException(
          "Derivatives cannot pass into a recording, or into a recorded loop or branch. Begin and end them inside it");
  }

  public final void checkOpen() {
    if (closed) throw new IllegalStateException("The derivatives have been closed");
    if (!Thread.currentThread().equals(owner))
      throw new IllegalStateException("Derivatives belong to the thread that began them");
  }

  final void stop() {
    if (equals(device.differentiation())) device.setDifferentiation(null);
  }

  public void close() {
    if (closed) return;
    checkOpen();
    closed = true;
    stop();
    List.copyOf(shadows.keySet()).forEach(this::freeShadow);
  }
}
