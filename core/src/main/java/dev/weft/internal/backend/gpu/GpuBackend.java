package dev.weft.internal.backend.gpu;

import dev.weft.internal.backend.source.CppEmitter;
import dev.weft.internal.backend.source.CppSource;
import dev.weft.internal.backend.spi.Backend;
import dev.weft.internal.backend.spi.DeviceInfo;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Feature;
import dev.weft.internal.compiler.ir.Form;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.LaunchWords;
import dev.weft.internal.compiler.passes.BlockPrologue;
import dev.weft.internal.compiler.passes.GridSchedule;
import dev.weft.internal.foreign.NativeLibrary;
import dev.weft.internal.process.Settings;
import java.lang.reflect.Executable;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A GPU of any vendor. */
final class GpuBackend implements Backend {
  private final Context context;
  private final GpuTarget target;
  private final DeviceInfo info;
  private final GpuCompiler compiler;
  private final boolean compilesAside = Settings.get("compile_in_launch").isEmpty();

  /** One for each queue there has been at once. Freeing one would wait for the whole device. */
  private final List<FaultLog> logs = new CopyOnWriteArrayList<>();

  private final Queue<FaultLog> spareLogs = new ConcurrentLinkedQueue<>();

  private final Set<GpuQueue> queues = ConcurrentHashMap.newKeySet();
  private final Modules modules;
  private final ResidentGrids residentGrids;
  private final @Nullable ConditionalNodes conditionals;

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
    compiler =
        new GpuCompiler(
            target, target.vendor().toolkit(target.architecture(), true), CodeCache.standard());
    residentGrids = new ResidentGrids(info.multiprocessors());
    modules =
        new Modules(
            context, () -> queues.stream().flatMap(queue -> queue.markIfOpen().stream()).toList());
    conditionals =
        target.machine().has(Feature.CONDITIONAL_NODES)
            ? new ConditionalNodes(context, this)
            : null;
  }

  @Override
  public DeviceInfo info() {
    return info;
  }

  @Override
  public String nativeApi() {
    return target.vendor().id();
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
    GpuQueue queue =
        new GpuQueue(
            context,
            log,
            residentGrids,
            closed -> {
              queues.remove(closed);
              spareLogs.add(closed.faults);
            });
    queues.add(queue);
    return queue;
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
    return CapturingQueue.capture(context, conditionals, work);
  }

  @Override
  public void collectFaults() {
    logs.forEach(FaultLog::collect);
  }

  @Override
  public Executable compile(Kernel kernel, Set<Buffer> overlapping) {
    return compile(target, kernel, overlapping);
  }

  @Override
  public boolean compilesAside(int parameters) {
    // The emitter adds some of its own.
    return compilesAside && parameters < CppEmitter.MAX_PARAMETERS / 2 && compiler.knowsTarget();
  }

  private GpuKernel compile(GpuTarget variant, Kernel kernel, Set<Buffer> overlapping) {
    CppSource source = variant.source(kernel, overlapping);
    Modules.Function function =
        modules.function(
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
        source.blockSize(),
        source.sharedBytes(),
        source.parameters().stream()
            .mapToInt(CppSource.Parameter::word)
            .filter(word -> word >= 0)
            .toArray(),
        kernel.canFault(),
        interleavesFrom,
        variant.machine().has(Feature.EARLY_LAUNCH) && !kernel.form().resident(),
        source.copies().maps().isEmpty()
            ? null
            : new BulkVariant(
                source.copies(),
                info.multiprocessors(),
                () -> compile(target.withoutBulkCopies(), kernel, overlapping)));
  }

  @Override
  public Executable compileNative(
      String source, String symbol, Form form, int sharedBytes, int parameters) {
    Modules.Function function =
        modules.function(
            sharedBytes + symbol + "\n" + source,
            symbol,
            sharedBytes,
            () -> compiler.compile(symbol, source));
    return executable(
        function,
        form,
        form.blockSize(),
        sharedBytes,
        IntStream.range(0, parameters).map(i -> LaunchWords.FIRST_CAPTURED + i).toArray(),
        false,
        Long.MAX_VALUE,
        false,
        null);
  }

  private GpuKernel executable(
      Modules.Function function,
      Form form,
      int blockSize,
      int sharedBytes,
      int[] parameterWords,
      boolean canFault,
      long interleavesFrom,
      boolean startsEarly,
      @Nullable BulkVariant bulk) {
    boolean cooperative = form.resident() && target.machine().has(Feature.COOPERATIVE_LAUNCH);
    int blocksEach =
        cooperative
            ? (int) context.enter().get(Call.OCCUPANCY, function.handle, blockSize, sharedBytes)
            : 1;
    return new GpuKernel(
        function,
        form,
        blockSize,
        sharedBytes,
        parameterWords,
        canFault,
        interleavesFrom,
        info.multiprocessors() * blocksEach,
        cooperative,
        startsEarly,
        bulk);
  }
}
