package dev.weft;

import dev.weft.internal.compiler.ir.CompileError;
import dev.weft.internal.compiler.ir.Reach;
import dev.weft.internal.graph.Step;
import dev.weft.internal.lang.Memory;
import dev.weft.internal.runtime.DeviceRuntime;
import dev.weft.internal.runtime.Use;
import dev.weft.internal.tape.ReverseMode;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Gradients by reverse mode. From when it is opened, a tape notes the work that this thread gives
 * to the device and that depends on the watched arrays.
 *
 * {@snippet :
 * try (Tape tape = Tape.open(device)) {
 *   tape.watch(x);
 *   device.forEach(x.length(), i -> loss.atomicAdd(0, x.get(i) * x.get(i)));
 *   tape.backward(loss);
 *   float[] gradient = tape.gradient(x).toArray();
 * }
 * }
 *
 * <p>It derives the adjoint of a {@code forEach} kernel itself, for f32, f64 and records of them. A
 * kernel that it cannot differentiate throws {@link KernelCompileException} when it is launched,
 * and work that would overwrite what the tape needs throws {@link IllegalStateException} and does
 * not run.
 */
public final class Tape implements AutoCloseable {
  private final DeviceRuntime runtime;
  private final ReverseMode mode;
  private final Deque<Runnable> cleanUps = new ArrayDeque<>();

  private Tape(DeviceRuntime runtime) {
    this.runtime = runtime;
    mode = new ReverseMode(runtime, this);
    mode.begin();
  }

  /**
   * Opens a tape for the calling thread.
   *
   * @throws IllegalStateException if it is already taking derivatives on this device
   */
  public static Tape open(Device device) {
    return new Tape(device.runtime);
  }

  /** The tape that is noting the calling thread's work at this moment, for libraries with rules. */
  public static Optional<Tape> current(Device device) {
    return device.runtime.differentiation() instanceof ReverseMode open
        ? Optional.of((Tape) open.facade())
        : Optional.empty();
  }

  /** Whether the calling thread is inside {@link #ignoring}, of a tape or of {@link Tangents}. */
  public static boolean isIgnoring(Device device) {
    return device.runtime.isIgnoringDerivatives();
  }

  /** Asks for the gradients of these arrays as they are now. A view stands for all its memory. */
  public void watch(DeviceArray<?>... arrays) {
    for (DeviceArray<?> array : arrays) mode.watch(numbers(runtime, array).allocation());
  }

  /** Whether the array is watched, or has been written from one that is. */
  public boolean tracks(DeviceArray<?> array) {
    return mode.tracks(array.handle().identity());
  }

  /**
   * The gradient of a tracked array, as a view of the same class and layout that closes with the
   * tape. Before {@link #backward()} it is zero, and an output's can be set as the seed. After it,
   * a watched array's holds the result. Take a {@code share()} to keep it for longer.
   */
  public <A extends DeviceArray<?>> A gradient(A array) {
    return over(array, mode.adjoint(array.handle().identity(), array.memory.offset()));
  }

  /**
   * For a rule: offers the first share of a gradient in memory of its own, which saves zeroing the
   * gradient and adding to it. The tape takes that memory if nothing has reached the gradient yet,
   * and the array is all of its own memory.
   *
   * @param share is called only then. It gives a new contiguous array of the same type and length,
   *     which the tape may write
   * @return false if the rule must add its share to the {@linkplain #gradient gradient} instead
   */
  public <T> boolean offerGradient(DeviceArray<T> array, Supplier<DeviceArray<T>> share) {
    if (!array.isContiguous()) return false;
    Use start = new Use(array.handle().identity(), array.memory.offset(), false);
    return mode.offerAdjoint(
        new Step.Span(start, array.length() * array.type.bytes()),
        () -> {
          DeviceArray<T> first = share.get();
          Use place = runtime.use(first.memory, true, "The tape");
          if (!first.isContiguous()
              || first.length() != array.length()
              || !first.type.equals(array.type)
              || place.offset() != 0
              || tracks(first))
            throw new IllegalArgumentException(first + " cannot be the gradient of " + array);
          return first.memory;
        });
  }

  /**
   * Seeds {@code output} with ones, and so gives the gradients of its sum. See {@link #backward()}.
   */
  public <T> void backward(DeviceArray<T> output) {
    if (output.type instanceof RecordType && !output.type.isComplex())
      throw new IllegalArgumentException(
          output + " has no sum. Set its gradient as the seed, and call backward()");
    DeviceArray<T> seed = gradient(output);
    mode.suspended(() -> seed.fill(output.type.one()));
    backward();
  }

  /** Plays the tape back from the seeds, which ends its noting. It can be done once. */
  public void backward() {
    try {
      mode.backward();
    } catch (CompileError e) {
      throw new KernelCompileException(e);
    }
  }

  /**
   * Runs work that the tape does not see. What it writes must not be tracked, or must get a rule.
   */
  public void ignoring(Runnable work) {
    mode.suspended(work);
  }

  /**
   * Keeps an array open and unchanged for the rule that is added next, and gives the view of it for
   * that rule to read.
   */
  public <A extends DeviceArray<?>> A save(A array) {
    Memory saved = mode.save(runtime.use(array.memory, false, "The tape"));
    return over(array, array.isReadOnly() ? saved.asReadOnly() : saved);
  }

  /**
   * Notes work that was done while {@linkplain #ignoring ignoring}, with a written rule for it.
   *
   * @param backward adds to the {@linkplain #gradient gradient} of each {@linkplain #tracks
   *     tracked} input what the outputs' gradients give. The inputs may have been closed by then
   * @param outputs contiguous arrays that the work set anew, and that are not among its inputs. The
   *     rule is skipped if no gradient reaches them; without any, it always runs
   */
  public void addRule(Runnable backward, DeviceArray<?>... outputs) {
    List<Step.Span> spans =
        Stream.of(outputs)
            .map(output -> new Step.Span(numbers(runtime, output), output.bytes().length()))
            .toList();
    mode.rule(
        spans,
        () -> {
          try (var _ = Scope.open()) {
            backward.run();
          }
        });
  }

  /**
   * Notes work that was done while {@linkplain #ignoring ignoring}, as if it had been the {@code
   * forEach} kernels that {@code equivalent} launches. Those do not run. So a fast kernel can take
   * its derivative from a simple one.
   */
  public void addEquivalent(Runnable equivalent) {
    mode.noteOnly(equivalent);
  }

  /** Has {@link #close} run this, so that a library can free what its rules hold. */
  public void onClose(Runnable cleanUp) {
    mode.checkOpen();
    cleanUps.push(Objects.requireNonNull(cleanUp, "cleanUp"));
  }

  /** Ends the noting, and frees the gradients. A second call does nothing. */
  @Override
  public void close() {
    mode.close();
    while (!cleanUps.isEmpty()) cleanUps.pop().run();
  }

  boolean isPlayedBack() {
    return mode.isPlayedBack();
  }

  static Use numbers(DeviceRuntime runtime, DeviceArray<?> array) {
    if (!array.type.isFloatingPoint() && !(array.type instanceof RecordType))
      throw new IllegalArgumentException(array + " holds integers, which have no derivatives");
    return runtime.use(array.memory, false, "The derivative");
  }

  @SuppressWarnings("unchecked") // A type makes arrays of one class.
  static <A extends DeviceArray<?>> A over(A like, Memory memory) {
    return (A) like.type.array(memory, like.layout, Reach.DEVICE);
  }
}
