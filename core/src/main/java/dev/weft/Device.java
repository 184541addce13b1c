package dev.weft;

import dev.weft.internal.backend.spi.Backend;
import dev.weft.internal.compiler.ir.CompileError;
import dev.weft.internal.compiler.ir.Form;
import dev.weft.internal.graph.Recording;
import dev.weft.internal.graph.Step;
import dev.weft.internal.lang.Body;
import dev.weft.internal.lang.Intrinsics;
import dev.weft.internal.lang.Transparent;
import dev.weft.internal.process.Reachable;
import dev.weft.internal.runtime.DeviceRuntime;
import dev.weft.internal.runtime.Use;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Something that runs kernels: a GPU, the CPU, or the JVM itself.
 *
 * {@snippet :
 * Device device = Device.best();
 * try (F32Array x = F32Array.of(device, new float[] {1, 2, 3})) {
 *   device.forEach(x.length(), i -> x.set(i, 2 * x.get(i)));
 *   float[] doubled = x.toArray();
 * }
 * }
 *
 * <p>A kernel is compiled at its first launch, and again only if the shape of what it captures
 * changes. A launch goes to the calling thread's {@linkplain #currentStream() current stream} and
 * may return before it has run, unless the kernel prints or writes a captured Java array. *
 *
 * <p>Every launch throws {@link KernelCompileException} if its kernel is outside the kernel
 * language, {@link IllegalArgumentException} if an extent is out of range or the kernel captures
 * another device's array or writes a read-only one, and {@link IllegalStateException} if it
 * captures a closed one. What the kernel itself throws comes later: from the first read of an array
 * that it wrote, or from the launching thread's next wait for this device, as long as that thread
 * is still in the same task.
 *
 * <p>There is one object for each device, and any thread may use it.
 */
@Transparent
public final class Device {
  final DeviceRuntime runtime;
  private final Capabilities capabilities;

  Device(Backend backend) {
    runtime = new DeviceRuntime(this, backend, OutOfDeviceMemoryException::new);
    capabilities = new Capabilities(backend);
  }

  /** The device that {@code WEFT_DEVICE} names, else the first GPU, else the CPU. */
  public static Device best() {
    return Devices.best();
  }

  /**
   * The device with this name: {@code cuda}, {@code cuda:1}, {@code hip}, {@code hip:1} and so on;
   * {@code cpu}; {@code jvm}, where breakpoints work; or {@code sim:wave32} and {@code sim:wave64},
   * which look for races and other bugs.
   *
   * @throws IllegalArgumentException with the reason, if there is no such device on this machine
   */
  public static Device of(String name) {
    return Devices.named(name);
  }

  /** Every device on this machine, GPUs first. */
  public static List<Device> all() {
    return Devices.all();
  }

  /** For each kind of GPU that has no device on this machine, the reason in one line. */
  public static Map<String, String> absent() {
    return Devices.absent();
  }

  /** The name that {@link #of} takes, such as {@code cuda:0}. */
  public String name() {
    return runtime.info().name();
  }

  /** The hardware, in words for people. */
  public String model() {
    return runtime.info().model();
  }

  /** What this device can do. */
  public Capabilities capabilities() {
    return capabilities;
  }

  /**
   * Runs a kernel for each index below {@code count}, in no promised order. The count must fit an
   * {@code int}.
   */
  public void forEach(long count, IndexKernel kernel) {
    launch(Form.Domain.LINE, new Bodies.Line(kernel), intExtent(count), 1, 1);
  }

  /** Runs a kernel for each pair of indices. The last one is the fastest, as in an array. */
  public void forEach(long rows, long columns, IndexKernel2 kernel) {
    launch(Form.Domain.PLANE, new Bodies.Plane(kernel), 1, intExtent(rows), intExtent(columns));
  }

  /** Runs a kernel for each triple of indices. The last one is the fastest, as in an array. */
  public void forEach(long layers, long rows, long columns, IndexKernel3 kernel) {
    launch(
        Form.Domain.VOLUME,
        new Bodies.Volume(kernel),
        intExtent(layers),
        intExtent(rows),
        intExtent(columns));
  }

  /** Like {@link #forEach(long, IndexKernel)}, for counts that an {@code int} cannot hold. */
  public void forEachLong(long count, LongIndexKernel kernel) {
    if (count < 0) throw new IllegalArgumentException("The count " + count + " is negative");
    launch(Form.Domain.LONG_LINE, new Bodies.LongLine(kernel), count, 1, 1);
  }

  /**
   * Runs a kernel on a grid of blocks, whose threads can work together.
   *
   * @throws KernelCompileException if the kernel is outside the kernel language, or needs more
   *     shared memory than a block has
   */
  public void launch(Grid grid, BlockKernel kernel) {
    submit(grid.form(), new Bodies.Blocks(kernel), grid.blocks(), 1, 1);
  }

  /**
   * Runs a user's own CUDA or HIP source.
   *
   * @param arguments for each parameter, a boxed primitive of exactly its type, or a contiguous
   *     array for a pointer. Every array counts as read, and as written unless it is read-only.
   * @throws KernelCompileException with the compiler's log, if the source does not compile
   * @throws UnsupportedOperationException if this device is not a GPU
   */
  public void launch(Grid grid, NativeKernel kernel, Object... arguments) {
    Intrinsics.hostOnly();
    List<Object> passed = Stream.of(arguments).map(NativeKernel::argument).toList();
    try {
      Backend.Executable code =
          runtime
              .backend()
              .compileNative(
                  kernel.sourceFor(arguments),
                  kernel.symbol(),
                  grid.form(),
                  kernel.sharedBytes(),
                  passed.size());
      runtime.launcher().launchNative(kernel.symbol(), code, grid.form(), grid.blocks(), passed);
    } catch (CompileError e) {
      throw new KernelCompileException(e);
    }
  }

  /** Makes a native call in order with the other work on its arrays, or records it. */
  public void call(NativeCall call) {
    Intrinsics.hostOnly();
    Reachable.during(call, () -> runtime.submit(call.operation(runtime)));
  }

  /** Runs a routine on contiguous arrays of this device, so that a saved graph holds it by name. */
  public void run(Routine routine, long[] parameters, DeviceArray<?>... arrays) {
    Intrinsics.hostOnly();
    List<I8Array> memory = Stream.of(arrays).map(DeviceArray::bytes).toList();
    List<Step.Span> spans =
        memory.stream()
            .map(
                bytes ->
                    new Step.Span(runtime.use(bytes.memory, false, routine.name()), bytes.length()))
            .toList();
    Runnable work = () -> routine.run(parameters, memory);
    if (runtime.recorder() instanceof Recording recording)
      recording.group(routine.name(), LongStream.of(parameters).boxed().toList(), spans, work);
    else work.run();
  }

  /**
   * Records the work that {@code work} gives to this device on this thread, in any stream, and runs
   * none of it. Reading from the device or waiting for it throws {@link IllegalStateException}
   * meanwhile, as does a kernel that prints or writes a Java array.
   *
   * <p>An array that is made and closed inside is a temporary, whose memory the graph owns and
   * shares out. One that stays open is an ordinary array, which each replay fills. If {@code work}
   * throws, nothing is left of the recording.
   */
  public Graph record(Runnable work) {
    Intrinsics.hostOnly();
    return new Graph(this, Recording.of(runtime, _ -> work.run()), Map.of(), Map.of());
  }

  /** Whether the calling thread's work for this device is being recorded. */
  public boolean isRecording() {
    return runtime.recorder() != null;
  }

  /**
   * Has {@code work} run as the last part of the recording that the calling thread is making,
   * unless that throws. A library with lazy results finishes them there.
   *
   * @throws IllegalStateException if the thread is not recording
   */
  public void atEndOfRecording(Runnable work) {
    recording().atEnd(Objects.requireNonNull(work, "work"));
  }

  /**
   * The body that the calling thread is recording.
   *
   * @throws IllegalStateException if the thread is not recording
   */
  public RecordingPlace recordingPlace() {
    return new RecordingPlace(recording());
  }

  private Recording recording() {
    if (runtime.recorder() instanceof Recording recording) return recording;
    throw new IllegalStateException("This thread is not recording on " + name());
  }

  /**
   * Lets the calling thread's work run at once until the result is closed, even while it records.
   */
  public RecordingPause pauseRecording() {
    return new RecordingPause(runtime);
  }

  /**
   * Runs {@code body} for as long as the first element of {@code flag} is not zero. While
   * recording, the body is called once, and each replay loops; otherwise the host reads the flag
   * before each round.
   */
  public void repeatWhile(I32Array flag, Runnable body) {
    Use use = flagUse(flag);
    if (runtime.recorder() instanceof Recording recording) recording.loop(use, body);
    else while (flag.get(0) != 0) body.run();
  }

  /**
   * Runs {@code then} if the first element of {@code flag} is not zero. See {@link #repeatWhile}.
   */
  public void when(I32Array flag, Runnable then) {
    when(flag, then, () -> {});
  }

  /** Runs one of the two, by whether the first element of {@code flag} is not zero. */
  public void when(I32Array flag, Runnable then, Runnable otherwise) {
    Use use = flagUse(flag);
    if (runtime.recorder() instanceof Recording recording) recording.branch(use, then, otherwise);
    else (flag.get(0) != 0 ? then : otherwise).run();
  }

  /**
   * Waits for the work in all of this device's streams, and throws the first fault of the calling
   * thread's kernels.
   *
   * @throws IllegalStateException while the thread records a graph
   */
  public void synchronize() {
    runtime.synchronize();
  }

  /** The stream that the calling thread's work goes to. At first it is the device's own. */
  public DeviceStream currentStream() {
    return new DeviceStream(this, runtime.currentStream());
  }

  /** A new stream, whose work can overlap that of others. */
  public DeviceStream newStream() {
    return new DeviceStream(this, runtime.newStream());
  }

  /** How the device's memory is used at this moment. */
  public MemoryStatistics memory() {
    return new MemoryStatistics(
        runtime.pool().statistics(),
        runtime.backend().freeBytes(),
        runtime.backend().totalBytes(),
        runtime.sites().bytes());
  }

  /** Gives the memory of closed arrays back to the driver, after the work that uses it. */
  public void trim() {
    runtime.trim();
  }

  @Override
  public String toString() {
    return name();
  }

  private void launch(Form.Domain domain, Body body, long layers, long rows, long columns) {
    if ((double) layers * (double) rows * (double) columns > Bodies.MAX_ITEMS)
      throw new IllegalArgumentException(
          "One launch can have at most " + Bodies.MAX_ITEMS + " indices");
    submit(Form.forEach(domain), body, layers * rows * columns, rows, columns);
  }

  private void submit(Form form, Body body, long count, long rows, long columns) {
    Intrinsics.hostOnly();
    Objects.requireNonNull(body.kernel(), "kernel");
    try {
      runtime.launcher().launch(form, body, count, rows, columns);
    } catch (CompileError e) {
      throw new KernelCompileException(e);
    }
  }

  private Use flagUse(I32Array flag) {
    Intrinsics.hostOnly();
    if (flag.length() == 0) throw new IllegalArgumentException("The flag has no elements");
    return runtime.use(flag.memory, false, "The loop or branch");
  }

  private static long intExtent(long extent) {
    Intrinsics.hostOnly();
    if (extent < 0) throw new IllegalArgumentException("The count " + extent + " is negative");
    if (extent > Integer.MAX_VALUE)
      throw new IllegalArgumentException(
          "The count " + extent + " needs more than an int index. Use forEachLong");
    return extent;
  }
}
