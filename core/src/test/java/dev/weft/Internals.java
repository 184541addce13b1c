package dev.weft;

import dev.weft.internal.runtime.Backend;
import dev.weft.internal.runtime.DeviceRuntime;

/** What tests need from behind the public API. */
public final class Internals {
  private Internals() {}

  /** A device that {@link Device#of} does not know. */
  public static Device device(Backend backend) {
    return new Device(backend);
  }

  public static DeviceRuntime runtime(Device device) {
    return device.runtime;
  }

  /** How many kernels {@code work} makes the device compile. */
  public static long compilations(Device device, Runnable work) {
    long before = device.runtime.launcher().translations();
    work.run();
    return device.runtime.launcher().translations() - before;
  }
}
