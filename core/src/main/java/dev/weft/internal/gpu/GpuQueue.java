package dev.weft.internal.gpu;

import dev.weft.internal.ir.LaunchWords;
import dev.weft.internal.runtime.Launch;
import java.util.function.Consumer;

/** A stream that runs work, and keeps a record of faults for each launch. */
final class GpuQueue extends DriverQueue {
  private final FaultLog faults;
  private final Consumer<FaultLog> recycle;

  GpuQueue(Context context, FaultLog faults, Consumer<FaultLog> recycle) {
    super(context);
    this.faults = faults;
    this.recycle = recycle;
    zero(faults.claim, Long.BYTES);
  }

  @Override
  public synchronized void launch(Launch launch) {
    GpuKernel kernel = (GpuKernel) launch.executable();
    // A graph's launches come with its record.
    if (kernel.canFault() && launch.words()[LaunchWords.FAULT_RECORD] == 0)
      faults.register(launch, this);
    launch(kernel, launch.words());
  }

  @Override
  public void synchronize() {
    long covered;
    synchronized (this) {
      covered = faults.lastSerial();
    }
    super.synchronize();
    faults.retire(covered);
  }

  @Override
  public void close() {
    super.close();
    recycle.accept(faults);
  }
}
