package dev.weft.internal.gpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.weft.internal.cpp.CppEmitter;
import dev.weft.internal.runtime.Backend;
import dev.weft.internal.runtime.Launch;
import dev.weft.internal.runtime.Reachable;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A driver's stream. */
class DriverQueue implements Backend.WorkQueue {
  final Context context;
  final long stream;

  /** The parameters' values, and the table of their addresses that the driver reads. */
  private final MemorySegment values =
      Arena.ofAuto().allocate(JAVA_LONG, CppEmitter.MAX_PARAMETERS);

  private final MemorySegment table = Arena.ofAuto().allocate(JAVA_LONG, CppEmitter.MAX_PARAMETERS);

  DriverQueue(Context context) {
    this.context = context;
    stream =
        context
            .enter()
            .get(Call.CREATE_STREAM, context.driver.constant(DriverConstant.NON_BLOCKING_STREAM));
    for (long i = 0; i < CppEmitter.MAX_PARAMETERS; i++)
      table.setAtIndex(JAVA_LONG, i, values.address() + i * Long.BYTES);
  }

  @Override
  public void launch(Launch launch) {
    launch((GpuKernel) launch.executable(), launch.words());
  }

  /** One thread at a time may call it. */
  final void launch(GpuKernel kernel, long[] words) {
    long blocks = kernel.layOut(words);

    int[] parameters = kernel.parameterWords();
    for (int i = 0; i < parameters.length; i++)
      values.setAtIndex(JAVA_LONG, i, words[parameters[i]]);
    long rows = kernel.rows(blocks);
    long columns = Math.ceilDiv(blocks, rows);
    if (kernel.form().resident())
      context.launch(
          Call.LAUNCH_RESIDENT,
          kernel.function(),
          columns,
          rows,
          1,
          kernel.blockSize(),
          1,
          1,
          kernel.sharedBytes(),
          stream,
          table.address());
    else
      context.launch(
          Call.LAUNCH,
          kernel.function(),
          columns,
          rows,
          1,
          kernel.blockSize(),
          1,
          1,
          kernel.sharedBytes(),
          stream,
          table.address(),
          0);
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
