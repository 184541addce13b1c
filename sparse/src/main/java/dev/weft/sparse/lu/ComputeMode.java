package dev.weft.sparse.lu;

import dev.weft.Capabilities;
import dev.weft.Device;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Where the work is done, which is a separate choice from where the data lives. */
public enum ComputeMode {
  /** Where the data is. */
  AUTO,
  /** On the host. */
  CPU,
  /** On a GPU, for data on the host. The pattern goes up once, and then only values and vectors. */
  HYBRID,
  /** On the GPU that holds the data. */
  GPU;

  /** The name in lower case. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The device that works on data of this device. */
  Device computeDevice(Device data, @Nullable Device gpu) {
    if (this == GPU && !isGpu(data))
      throw new IllegalArgumentException(
          "The mode gpu needs data on a GPU, but it is on " + data + ". Use hybrid");
    if (this == HYBRID && isGpu(data))
      throw new IllegalArgumentException(
          "The mode hybrid needs data on the host, but it is on " + data + ". Use gpu");
    if (this == HYBRID) return requireGpu(gpu);
    return this == CPU && isGpu(data) ? Device.of("cpu") : data;
  }

  Device requireGpu(@Nullable Device chosen) {
    Device device = chosen == null ? Device.best() : chosen;
    if (isGpu(device)) return device;
    StringBuilder message =
        new StringBuilder("The mode " + this + " needs a GPU, but the device is " + device);
    Device.absent()
        .forEach((name, why) -> message.append("; ").append(name).append(": ").append(why));
    throw new IllegalArgumentException(message.toString());
  }

  /** The mode in which data on one device is worked on by another. */
  public static ComputeMode of(Device data, Device compute) {
    if (!isGpu(compute)) return CPU;
    return isGpu(data) ? GPU : HYBRID;
  }

  /** The simulators count as GPUs. */
  private static boolean isGpu(Device device) {
    Capabilities capabilities = device.capabilities();
    return capabilities.hardwareLanes() || !capabilities.hostMemory();
  }
}
