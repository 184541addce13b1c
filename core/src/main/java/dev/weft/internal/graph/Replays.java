package dev.weft.internal.graph;

import dev.weft.internal.backend.backlog.PendingCode;
import dev.weft.internal.backend.spi.Backend;
import dev.weft.internal.backend.spi.FaultRecord;
import dev.weft.internal.backend.spi.Launch;
import dev.weft.internal.compiler.ir.Feature;
import dev.weft.internal.compiler.ir.LaunchWords;
import dev.weft.internal.runtime.DeviceRuntime;
import dev.weft.internal.runtime.KernelCode;
import dev.weft.internal.runtime.LaunchFaults;
import dev.weft.internal.runtime.Operation;
import dev.weft.internal.runtime.Use;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * What a plan's replays tell the host: flags, and the first fault of each. On a GPU all launches of
 * a plan share one first-fault word and one record, since a driver's graph fixes their arguments.
 */
final class Replays {
  /** The serials of the launches differ from this in their low bits. */
  private static final long FIRST_SERIAL = 1L << LaunchWords.SERIAL_STEP_BITS;

  /** Pinned: the fault record, and then the flag that was read last. Every stage writes it. */
  final Use status;

  /** Zero until a launch of the replay has faulted. */
  final Use firstFault;

  private final DeviceRuntime device;
  private final List<Use> uses;
  private final Map<KernelCode, Integer> numbers = new HashMap<>();
  private final List<KernelCode> numbered = new ArrayList<>();
  private volatile Current current;
  private boolean closed;

  /** Where the device's history stood before the oldest replay that may still fault. */
  private long since;

  private record Current(LaunchFaults faults, AtomicBoolean recordSeen) {}

  /** A fault is put down to all that {@code uses} writes. */
  Replays(DeviceRuntime device, List<Use> uses) {
    this.device = device;
    this.uses = uses;
    firstFault = new Use(device.borrow(Long.BYTES, false), 0, true);
    status = new Use(device.borrow(FaultRecord.BYTES + Integer.BYTES, true), 0, true);
    status.allocation().awaitIdle();
    status.allocation().segment().fill((byte) 0);
    current = next();
  }

  /** {@code afterIdle} says that all earlier replays have ended, and told of their faults. */
  void begin(boolean afterIdle) {
    if (afterIdle) since = device.faults().position();
    current = next();
  }

  private Current next() {
    return new Current(
        new LaunchFaults(List.of(), device, device.caller(), uses, since), new AtomicBoolean());
  }

  /** The steps that must come before these, to clear the first-fault word if they look at it. */
  List<Step> opening(List<Step> steps) {
    boolean looks =
        Steps.all(steps)
            .anyMatch(
                step ->
                    step instanceof Step.Loop
                        || (step instanceof Step.Work(_, Operation.Run run)
                            && run.code().canFault()));
    boolean onGpu =
        device.info().machine().has(Feature.NATIVE_GRAPHS) || !device.info().hostMemory();
    return looks && onGpu
        ? List.of(new Step.Work(0, new Operation.Zero(firstFault, Long.BYTES)), new Step.Join())
        : List.of();
  }

  /** Compiles an operation, and gives what puts it in a queue. */
  Consumer<Backend.WorkQueue> prepare(Operation operation) {
    if (!(operation instanceof Operation.Run run)) return operation::enqueue;
    KernelCode code = run.code();
    Backend.Executable executable = PendingCode.finished(code.executable(run.uses()));
    long[] words = run.words().clone();
    run.bind(executable, words);
    words[LaunchWords.SERIAL] = FIRST_SERIAL + number(code);
    words[LaunchWords.FIRST_FAULT] = firstFault.address();
    words[LaunchWords.FAULT_RECORD] = status.address();
    return queue ->
        queue.launch(
            new Launch(
                code.title(),
                executable,
                words,
                null,
                false,
                current.faults.part(code.messages())));
  }

  private int number(KernelCode code) {
    Integer known = numbers.putIfAbsent(code, numbered.size());
    if (known != null) return known;
    numbered.add(code);
    return numbered.size() - 1;
  }

  /** What gives {@code work} to the calling thread's stream. */
  Runnable submission(List<Use> touched, Consumer<Backend.WorkQueue> work) {
    List<Use> all = Stream.concat(touched.stream(), Stream.of(status, firstFault)).toList();
    return () -> device.currentStream().submit(all, work);
  }

  /** What waits for the stream, and reads a flag. It throws no fault. */
  BooleanSupplier reader(Use flag) {
    Operation copy =
        new Operation.Copy(
            new Use(status.allocation(), FaultRecord.BYTES, true), flag, Integer.BYTES);
    Runnable fetch = submission(copy.uses(), copy::enqueue);
    MemorySegment words = status.allocation().segment();
    return () -> {
      fetch.run();
      device.currentStream().drain();
      device.collectFaults();
      return words.get(ValueLayout.JAVA_INT, FaultRecord.BYTES) != 0;
    };
  }

  boolean faulted() {
    Current replay = current;
    return replay.faults.faulted() || replay.recordSeen.get();
  }

  /** Reports what a GPU has left in the record, and frees that for the next fault. */
  void collectFault() {
    if (closed) return;
    MemorySegment record = status.allocation().segment();
    long serial = FaultRecord.serial(record, 0);
    if (serial == 0) return;
    Current replay = current;
    KernelCode code = numbered.get((int) (serial - FIRST_SERIAL));
    FaultRecord.report(record, 0, replay.faults.another(code.messages()));
    replay.recordSeen.set(true);
    VarHandle.fullFence();
    record.set(ValueLayout.JAVA_LONG, 0, 0);
  }

  void close() {
    if (closed) return;
    closed = true;
    status.allocation().release();
    firstFault.allocation().release();
  }
}
