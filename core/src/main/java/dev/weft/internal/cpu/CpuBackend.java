package dev.weft.internal.cpu;

import dev.weft.internal.host.BlockRunner;
import dev.weft.internal.host.HostBackend;
import dev.weft.internal.ir.Buffer;
import dev.weft.internal.ir.Kernel;
import dev.weft.internal.runtime.DeviceInfo;
import java.lang.reflect.Executable;
import java.util.Set;

/** The host's cores as a device. */
public final class CpuBackend extends HostBackend {
  private final DeviceInfo info =
      new DeviceInfo(
          "cpu",
          Crew.SIZE + (Crew.SIZE == 1 ? " core" : " cores"),
          System.getProperty("os.arch"),
          BlockRunner.WAVE_SIZE,
          MAX_BLOCK_SIZE,
          MAX_SHARED_BYTES,
          Crew.SIZE,
          MAX_BLOCK_SIZE,
          true,
          false,
          false,
          true);

  @Override
  public DeviceInfo info() {
    return info;
  }

  @Override
  public Executable compile(Kernel kernel, Set<Buffer> overlapping) {
    return new CpuKernel(kernel);
  }
}
