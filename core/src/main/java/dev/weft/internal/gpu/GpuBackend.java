package dev.weft.internal.gpu;

import dev.weft.internal.cpp.CppEmitter;
import dev.weft.internal.cpp.CppSource;
import dev.weft.internal.ir.Buffer;
import dev.weft.internal.ir.Form;
import dev.weft.internal.ir.Kernel;
import dev.weft.internal.passes.GridSchedule;
import dev.weft.internal.runtime.Backend;
import dev.weft.internal.runtime.DeviceInfo;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Executable;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;

/** A GPU of any vendor. */
final class GpuBackend implements Backend {
  private final Context context;
  private final DeviceInfo info;
  private final GpuCompiler compiler;

  /** One for each queue there has been at once. Freeing one would wait for the whole device. */
  private final List<FaultLog> logs = new CopyOnWriteArrayList<>();

  private final Queue<FaultLog> spareLogs = new ConcurrentLinkedQueue<>();

  /** Loaded code, by its source: kernels of different shapes often come out the same. */
  private final Map<String, Long> functions = new ConcurrentHashMap<>();

  GpuBackend(Context context) {
    this.context = context;
    Vendor vendor = context.driver.vendor;
    info =
        new DeviceInfo(
            vendor.id() + ":" + context.ordinal,
            context.model(),
            context.architecture(),
            context.attribute(DriverConstant.WAVE_SIZE),
            context.attribute(DriverConstant.MAX_BLOCK_SIZE),
            context.attribute(DriverConstant.MAX_SHARED_BYTES) - GridSchedule.RESERVED_SHARED_BYTES,
            context.attribute(DriverConstant.MULTIPROCESSORS),
            context.attribute(DriverConstant.THREADS_PER_MULTIPROCESSOR),
            false,
            false,
            true,
            context.attribute(DriverConstant.HOST_ATOMICS) != 0);
    compiler = new GpuCompiler(vendor, info.architecture(), CodeCache.standard());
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
  public void collectFaults() {
    logs.forEach(FaultLog::collect);
  }

  @Override
  public Executable compile(Kernel kernel, Set<Buffer> overlapping) {
    CppSource source = CppEmitter.emit(kernel, overlapping, context.driver.vendor.dialect());
    String key = source.sharedBytes() + source.function();
    Long function = functions.get(key);
    if (function == null) {
      function = load(source);
      functions.put(key, function);
    }
    Form form = kernel.form();
    int blockSize = form.cooperative() ? form.blockSize() : GridSchedule.BLOCK_SIZE;
    int residentBlocks =
        form.resident()
            ? info.multiprocessors()
                * (int)
                    context.enter().get(Call.OCCUPANCY, function, blockSize, source.sharedBytes())
            : 0;
    // Below a few full waves of blocks, more threads help more than more items for each.
    long interleavesFrom =
        GridSchedule.interleaves(kernel)
            ? 2L * GridSchedule.ITEMS * info.multiprocessors() * info.threadsPerMultiprocessor()
            : Long.MAX_VALUE;
    return new GpuKernel(
        function,
        form,
        blockSize,
        source.sharedBytes(),
        source.parameters().stream().mapToInt(CppSource.Parameter::word).toArray(),
        kernel.canFault(),
        interleavesFrom,
        residentBlocks);
  }

  private long load(CppSource source) {
    byte[] code = compiler.compile(source);
    try (Arena arena = Arena.ofConfined()) {
      long module =
          context
              .enter()
              .get(Call.LOAD_MODULE, arena.allocateFrom(ValueLayout.JAVA_BYTE, code).address());
      long function =
          context.enter().get(Call.FUNCTION, module, arena.allocateFrom(source.symbol()).address());
      context
          .enter()
          .call(
              Call.SET_FUNCTION_ATTRIBUTE,
              function,
              context.driver.constant(DriverConstant.FUNCTION_SHARED_BYTES),
              source.sharedBytes());
      return function;
    }
  }
}
