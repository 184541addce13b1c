package dev.weft.internal.runtime;

import dev.weft.internal.compiler.frontend.JavaArrays;
import dev.weft.internal.compiler.ir.LaunchWords;
import dev.weft.internal.compiler.ir.Message;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The temporary memory of one launch: copies of Java arrays, counters, and the printing log. */
final class Loans implements AutoCloseable {
  private final DeviceRuntime device;
  private final KernelCode kernel;
  private final List<Use> uses;
  private final boolean callsLambda;

  // Most launches borrow nothing, and should not pay for lists.
  private List<Allocation> borrowed = List.of();
  private List<Copy> copies = List.of();
  private @Nullable Allocation log;
  private boolean waits;

  private static final class Copy {
    final Object array;
    final Allocation allocation;
    boolean written;

    Copy(Object array, Allocation allocation) {
      this.array = array;
      this.allocation = allocation;
    }
  }

  /**
   * Each loan is added to {@code uses}.
   *
   * @param hasLambda whether the launch comes with its lambda
   */
  Loans(DeviceRuntime device, KernelCode kernel, List<Use> uses, boolean hasLambda) {
    callsLambda = hasLambda && device.info().runsLambda();
    this.device = device;
    this.kernel = kernel;
    this.uses = uses;
  }

  void javaArray(Object array, String name, boolean written) {
    Recorder recorder = device.recorder();
    if (recorder != null) {
      if (written) throw cannotRecord("writes the Java array `" + name + "`", "Use a device array");
      uses.add(new Use(recorder.constant(JavaArrays.segment(array)), 0, false));
      return;
    }
    waits |= written || callsLambda;
    if (callsLambda) return;
    Copy copy = copies.stream().filter(known -> known.array.equals(array)).findFirst().orElse(null);
    if (copy == null) {
      MemorySegment contents = JavaArrays.segment(array);
      copy = new Copy(array, borrow(contents.byteSize()));
      copies = plus(copies, copy);
      Transfers.upload(contents, copy.allocation, 0);
    }
    copy.written |= written;
    uses.add(new Use(copy.allocation, 0, written));
  }

  /** A launch that a graph or a tape keeps may run again, and so zeroes counters of its own. */
  void control() {
    Caller caller = device.caller();
    boolean runsOnce = caller.recorder == null && caller.differentiation == null;
    Use ready = runsOnce ? caller.stream.counters.take() : null;
    if (ready == null) {
      zeroed(LaunchWords.CONTROL_BYTES);
      return;
    }
    borrowed = plus(borrowed, ready.allocation());
    uses.add(ready);
  }

  void output() {
    if (device.recorder() != null) throw cannotRecord("prints", "Write the values to an array");
    waits = true;
    if (!callsLambda) log = zeroed((long) LaunchWords.OUTPUT_WORDS * Long.BYTES);
  }

  /** Whether {@link #collect} waits for the kernel. */
  boolean waits() {
    return waits;
  }

  /** Brings back what the kernel wrote and printed, even if it faulted. */
  void collect(@Nullable LaunchFaults launch) {
    if (!waits) return;
    device.currentStream().drain();
    for (Copy copy : copies) {
      if (!copy.written) continue;
      MemorySegment contents = JavaArrays.segment(copy.array);
      Transfers.download(copy.allocation, 0, contents);
      JavaArrays.writeBack(contents, copy.array);
    }
    if (log != null) print(log);
    device.throwFaults(uses, launch);
  }

  private void print(Allocation source) {
    long[] asked = new long[1];
    Transfers.download(source, 0, MemorySegment.ofArray(asked));
    long[] words = new long[(int) Math.min(asked[0], LaunchWords.OUTPUT_WORDS - 1)];
    Transfers.download(source, Long.BYTES, MemorySegment.ofArray(words));
    for (int at = 0; at < words.length && words[at] != 0; ) {
      Message message = kernel.messages().get((int) words[at++] - 1);
      try {
        message.expression().evaluate(Arrays.copyOfRange(words, at, at + message.wordCount()));
      } catch (ReflectiveOperationException e) {
        throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
      }
      at += message.wordCount();
    }
    if (asked[0] > words.length)
      System.err.println(
          "weft: "
              + kernel.name()
              + " printed more than one launch can hold; the rest was dropped");
  }

  private Allocation zeroed(long bytes) {
    Allocation allocation = borrow(bytes);
    device.submit(Operation.zero(allocation, 0, bytes));
    uses.add(new Use(allocation, 0, true));
    return allocation;
  }

  private Allocation borrow(long bytes) {
    borrowed = plus(borrowed, device.borrow(bytes, false));
    return borrowed.getLast();
  }

  private static <T> List<T> plus(List<T> list, T element) {
    if (list.isEmpty()) return List.of(element);
    return Stream.concat(list.stream(), Stream.of(element)).toList();
  }

  private IllegalStateException cannotRecord(String what, String remedy) {
    return new IllegalStateException(
        kernel.name()
            + " "
            + what
            + ", so the host must wait for it, and a graph cannot hold it. "
            + remedy);
  }

  @Override
  public void close() {
    if (!borrowed.isEmpty()) borrowed.forEach(Allocation::release);
  }
}
