package dev.weft.internal.gpu;

import dev.weft.internal.cpp.CppSource;
import dev.weft.internal.ir.Buffer;
import dev.weft.internal.ir.Feature;
import dev.weft.internal.ir.Form;
import dev.weft.internal.ir.Kernel;
import dev.weft.internal.ir.LaunchWords;
import dev.weft.internal.passes.BlockPrologue;
import dev.weft.internal.passes.GridSchedule;
import dev.weft.internal.runtime.Backend;
import dev.weft.internal.runtime.DeviceInfo;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Executable;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A GPU of any vendor. */
final class GpuBackend implements Backend {
  private final Context context;
  private final GpuTarget target;
  private final DeviceInfo info;
  private final GpuCompiler compiler;

  /** One for each queue there has been at once. Freeing one would wait for the whole device. */
  private final List<FaultLog> logs = new CopyOnWriteArrayList<>();

  private final Queue<FaultLog> spareLogs = new ConcurrentLinkedQueue<>();

  /** Loaded code, by its source: kernels of different shapes often come out the same. */
  private final Map<String, Long> functions = new ConcurrentHashMap<>();

  private final Map<GpuBackend, Boolean> peers = new ConcurrentHashMap<>();

  GpuBackend(Context context) {
    this.context = context;
    target = context.target();
    info =
        new DeviceInfo(
            target.vendor().id() + ":" + context.ordinal,
            context.model(),
            target.architecture(),
            target.machine(),
            context.attribute(DriverConstant.MAX_SHARED_BYTES) - BlockPrologue.SHARED_BYTES,
            context.attribute(DriverConstant.MULTIPROCESSORS),
            context.attribute(DriverConstant.THREADS_PER_MULTIPROCESSOR),
            false,
            false,
            context.tickNanos());
    compiler = new GpuCompiler(target, CodeCache.standard());
  }

  @Override
  public DeviceInfo info() {
    return info;
  }

  @Override
  public long allocate(long bytes, boolean pinned) {
    return context.allocate(bytes, pinned);
  }

  @Override
  public void free(long address, long bytes, boolean pinned) {
    context.free(address, pinned);
  }

  @Override
  public long totalBytes() {
    return NativeLibrary.result(total -> context.enter().get(Call.MEMORY_INFO, total));
  }

  @Override
  public long freeBytes() {
    return NativeLibrary.result(
        free -> NativeLibrary.result(total -> context.enter().call(Call.MEMORY_INFO, free, total)));
  }

  @Override
  public WorkQueue newQueue() {
    FaultLog log = spareLogs.poll();
    if (log == null) {
      log = new FaultLog(context);
      logs.add(log);
    }
    return new GpuQueue(context, log, spareLogs::add);
  }

  @Override
  public boolean copiesFrom(Backend other) {
    return other instanceof GpuBackend gpu
        && gpu.context.driver == context.driver
        && peers.computeIfAbsent(gpu, _ -> context.openTo(gpu.context));
  }

  @Override
  public boolean consumesLaunches() {
    return true;
  }

  @Override
  public boolean captures() {
    return target.machine().has(Feature.NATIVE_GRAPHS);
  }

  @Override
  public NativeGraph capture(Consumer<GraphQueue> work) {
    boolean conditional = target.machine().has(Feature.CONDITIONAL_NODES);
    return CapturingQueue.capture(
        context, conditional ? new ConditionalNodes(context, this) : null, work);
  }

  @Override
  public void collectFaults() {
    logs.forEach(FaultLog::collect);
  }

  @Override
  public Executable compile(Kernel kernel, Set<Buffer> overlapping) {
    CppSource source = target.source(kernel, overlapping);
    long function =
        function(
            source.sharedBytes() + source.function(),
            source.symbol(),
            source.sharedBytes(),
            () -> compiler.compile(source));
    // Below a few full waves of blocks, more threads help more than more items for each.
    long interleavesFrom =
        GridSchedule.interleaves(kernel)
            ? 2L * GridSchedule.ITEMS * info.multiprocessors() * info.threadsPerMultiprocessor()
            : Long.MAX_VALUE;
    return executable(
        function,
        kernel.form(),
        source.sharedBytes(),
        source.parameters().stream().mapToInt(CppSource.Parameter::word).toArray(),
        kernel.canFault(),
        interleavesFrom);
  }

  @Override
  public Executable compileNative(
      String source, String symbol, Form form, int sharedBytes, int parameters) {
    long function =
        function(
            sharedBytes + symbol + "\n" + source,
            symbol,
            sharedBytes,
            () -> compiler.compile(symbol, source));
    return executable(
        function,
        form,
        sharedBytes,
        IntStream.range(0, parameters).map(i -> LaunchWords.FIRST_CAPTURED + i).toArray(),
        false,
        Long.MAX_VALUE);
  }

  private GpuKernel executable(
      long function,
      Form form,
      int sharedBytes,
      int[] parameterWords,
      boolean canFault,
      long interleavesFrom) {
    int blockSize = GridSchedule.blockSize(form);
    int residentBlocks =
        form.resident()
            ? info.multiprocessors()
                * (int) context.enter().get(Call.OCCUPANCY, function, blockSize, sharedBytes)
            : 0;
    return new GpuKernel(
        function,
        form,
        blockSize,
        sharedBytes,
        parameterWords,
        canFault,
        interleavesFrom,
        residentBlocks);
  }

  private long function(String key, String symbol, int sharedBytes, Supplier<byte[]> compile) {
    Long known = functions.get(key);
    if (known != null) return known;
    // HIP may read the code object again at the first launch, so it is never freed.
    MemorySegment code = Arena.global().allocateFrom(ValueLayout.JAVA_BYTE, compile.get());
    try (Arena arena = Arena.ofConfined()) {
      long module = context.enter().get(Call.LOAD_MODULE, code.address());
      long function =
          context.enter().get(Call.FUNCTION, module, arena.allocateFrom(symbol).address());
      if (context.driver.has(Call.SET_FUNCTION_ATTRIBUTE))
        context
            .enter()
            .call(
                Call.SET_FUNCTION_ATTRIBUTE,
                function,
                context.driver.constant(DriverConstant.FUNCTION_SHARED_BYTES),
                sharedBytes);
      functions.put(key, function);
      return function;
    }
  }
}
