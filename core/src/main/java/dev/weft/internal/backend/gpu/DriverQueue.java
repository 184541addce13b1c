package dev.weft.internal.backend.gpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.weft.internal.backend.source.CppEmitter;
import dev.weft.internal.backend.spi.Backend;
import dev.weft.internal.backend.spi.Launch;
import dev.weft.internal.compiler.tile.BulkCopies;
import dev.weft.internal.process.Reachable;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A driver's stream. */
class DriverQueue implements Backend.WorkQueue {
  final Context context;
  final long stream;

  /** The parameters' values, and the table of their addresses that the driver reads. */
  private final MemorySegment values =
      Arena.ofAuto().allocate(JAVA_LONG, CppEmitter.MAX_PARAMETERS);

  private final MemorySegment table =
      Arena.ofAuto().allocate(JAVA_LONG, BulkCopies.MAX_MAPS + CppEmitter.MAX_PARAMETERS);

  /** They come first among a kernel's parameters, so the table starts earlier for more of them. */
  private final TensorMaps maps;

  /** The function, the grid, the block, the shared bytes, the stream, the table and no extras. */
  private final long[] call;

  private @Nullable EarlyLaunch earlyLaunch;

  DriverQueue(Context context) {
    this.context = context;
    stream =
        context
            .enter()
            .get(Call.CREATE_STREAM, context.driver.constant(DriverConstant.NON_BLOCKING_STREAM));
    maps = new TensorMaps(context);
    for (int i = 0; i < BulkCopies.MAX_MAPS; i++) table.setAtIndex(JAVA_LONG, i, maps.address(i));
    for (long i = 0; i < CppEmitter.MAX_PARAMETERS; i++)
      table.setAtIndex(JAVA_LONG, BulkCopies.MAX_MAPS + i, values.address() + i * Long.BYTES);
    call = new long[] {0, 1, 1, 1, 1, 1, 1, 0, stream, 0, 0};
  }

  @Override
  public void launch(Launch launch) {
    launch((GpuKernel) launch.executable(), launch.words());
  }

  /** One thread at a time may call it. */
  final void launch(GpuKernel kernel, long[] words) {
    BulkVariant bulk = kernel.bulk();
    if (bulk != null && !maps.encode(bulk.copies, words)) {
      launch(bulk.fallback(), words);
      return;
    }
    long blocks = kernel.layOut(words);

    int[] parameters = kernel.parameterWords();
    for (int i = 0; i < parameters.length; i++)
      values.setAtIndex(JAVA_LONG, i, words[parameters[i]]);
    long rows = kernel.rows(blocks);
    call[0] = kernel.function().handle;
    call[1] = Math.ceilDiv(blocks, rows);
    call[2] = rows;
    call[4] = kernel.blockSize();
    call[7] = kernel.sharedBytes();
    long first = (long) BulkCopies.MAX_MAPS - (bulk == null ? 0 : bulk.copies.maps().size());
    call[9] = table.address() + first * Long.BYTES;
    try {
      if (kernel.cooperative())
        context.launch(Call.LAUNCH_RESIDENT, Arrays.copyOf(call, call.length - 1));
      else if (kernel.startsEarly()) earlyLaunch().launch(call);
      else context.launch(Call.LAUNCH, call);
    } finally {
      Reference.reachabilityFence(kernel);
    }
  }

  private EarlyLaunch earlyLaunch() {
    if (earlyLaunch == null) earlyLaunch = new EarlyLaunch(context, stream);
    return earlyLaunch;
  }

  @Override
  public void copy(long to, long from, long bytes) {
    if (bytes == 0) return;
    if (context.driver.has(Call.COPY)) context.enter().call(Call.COPY, to, from, bytes, stream);
    else
      context
          .enter()
          .call(
              Call.COPY_WITH_DIRECTION,
              to,
              from,
              bytes,
              context.driver.constant(DriverConstant.ANY_DIRECTION),
              stream);
  }

  @Override
  public void zero(long address, long bytes) {
    if (bytes > 0) context.enter().call(Call.FILL, address, 0, bytes, stream);
  }

  /** A vendor's library works on the device that is current, and a new thread has none. */
  @Override
  public void call(String name, Backend.NativeWork work, long[] addresses) {
    context.enter();
    work.run(stream, addresses);
  }

  @Override
  public Backend.Marker mark() {
    return new GpuEvent(context, stream);
  }

  @Override
  public void await(Backend.Marker marker) {
    Reachable.during(
        marker,
        () -> context.enter().call(Call.STREAM_WAIT, stream, ((GpuEvent) marker).handle, 0));
  }

  @Override
  public void synchronize() {

    context.enter().call(Call.SYNCHRONIZE_STREAM, stream);
  }

  @Override
  public long handle() {
    return stream;
  }

  @Override
  public void close() {
    context.enter().call(Call.DESTROY_STREAM, stream);
  }
}
