package dev.weft.internal.gpu;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** One device of a driver. */
final class Context {
  final Driver driver;
  final int ordinal;
  private final long device;
  private final long handle;

  /** Shares the device's primary context, and so its memory, with other libraries. */
  Context(Driver driver, int ordinal) {
    this.driver = driver;
    this.ordinal = ordinal;
    device = driver.get(Call.DEVICE, ordinal);
    handle = driver.get(Call.RETAIN_CONTEXT, device);
  }

  /**
   * Makes this the native thread's device, for the call that follows at once. It is done every
   * time, as a virtual thread can move and other native code can change it.
   */
  Driver enter() {
    driver.call(Call.SET_CONTEXT, handle);
    return driver;
  }

  int attribute(DriverConstant attribute) {
    return (int) driver.get(Call.DEVICE_ATTRIBUTE, driver.constant(attribute), device);
  }

  String model() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment name = arena.allocate(256);
      driver.call(Call.DEVICE_NAME, name.address(), name.byteSize(), device);
      return name.getString(0);
    }
  }

  String architecture() {
    return "sm_"
        + attribute(DriverConstant.ARCHITECTURE_MAJOR)
        + attribute(DriverConstant.ARCHITECTURE_MINOR);
  }

  /** The address of new memory, or 0 if there is none. */
  long allocate(long bytes, boolean pinned) {
    Call call = pinned ? Call.ALLOCATE_PINNED : Call.ALLOCATE;
    return NativeLibrary.result(
        address -> {
          int status =
              enter()
                  .status(call, address, bytes, driver.constant(DriverConstant.MAPPED_TO_DEVICE));
          if (status != driver.constant(DriverConstant.OUT_OF_MEMORY)) driver.check(call, status);
        });
  }

  void free(long address, boolean pinned) {
    enter().call(pinned ? Call.FREE_PINNED : Call.FREE, address);
  }
}
