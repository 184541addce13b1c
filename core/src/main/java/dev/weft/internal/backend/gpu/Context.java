package dev.weft.internal.backend.gpu;

import dev.weft.internal.backend.spi.Features;
import dev.weft.internal.compiler.ir.Feature;
import dev.weft.internal.compiler.ir.Machine;
import dev.weft.internal.foreign.NativeLibrary;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One device of a driver. */
final class Context {
  private static final int USUAL_CLOCK_KILOHERTZ = 100_000;

  private record Entry(long thread, Context context) {}

  /** The latest call of {@link #enter}, on any device. */
  private static volatile @Nullable Entry latest;

  final Driver driver;
  final int ordinal;
  final long handle;
  private final long device;

  /** Shares the device's primary context, and so its memory, with other libraries. */
  Context(Driver driver, int ordinal) {
    this.driver = driver;
    this.ordinal = ordinal;
    device = driver.get(Call.DEVICE, ordinal);
    handle = driver.has(Call.RETAIN_CONTEXT) ? driver.get(Call.RETAIN_CONTEXT, device) : ordinal;
  }

  /**
   * Makes this the native thread's device, for the call that follows at once. It is done every
   * time, as a virtual thread can move and other native code can change it.
   */
  Driver enter() {
    driver.call(driver.has(Call.SET_CONTEXT) ? Call.SET_CONTEXT : Call.SET_DEVICE, handle);
    if (!isEntered()) latest = new Entry(Thread.currentThread().threadId(), this);
    return driver;
  }

  /**
   * Skips {@link #enter} where it is likely to change nothing. CUDA refuses a launch in the wrong
   * context, with no effect, so it can be tried again.
   */
  void launch(Call call, long... arguments) {
    boolean likelyCurrent =
        driver.has(Call.SET_CONTEXT) && isEntered() && !Thread.currentThread().isVirtual();
    if (!likelyCurrent || driver.status(call, arguments) != 0) enter().call(call, arguments);
  }

  private boolean isEntered() {
    Entry entry = latest;
    return entry != null
        && entry.context == this
        && entry.thread == Thread.currentThread().threadId();
  }

  int attribute(DriverConstant attribute) {
    return (int) driver.get(Call.DEVICE_ATTRIBUTE, driver.constant(attribute), device);
  }

  /**
   * CUDA's clock counts nanoseconds. HIP may not know its rate, which is then taken as the usual.
   */
  long tickNanos() {
    if (!driver.has(DriverConstant.CLOCK_KILOHERTZ)) return 1;
    int kilohertz = attribute(DriverConstant.CLOCK_KILOHERTZ);
    return Math.max(1, 1_000_000 / (kilohertz > 0 ? kilohertz : USUAL_CLOCK_KILOHERTZ));
  }

  String model() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment name = arena.allocate(256);
      driver.call(Call.DEVICE_NAME, name.address(), name.byteSize(), device);
      return name.getString(0);
    }
  }

  GpuTarget target() {
    Set<Feature> features = EnumSet.copyOf(driver.vendor.machine(architecture()).features());
    if (attribute(DriverConstant.HOST_ATOMICS) != 0) features.add(Feature.HOST_ATOMICS);
    if (attribute(DriverConstant.MAX_SHARED_BYTES) > 64 << 10)
      features.add(Feature.LARGE_SHARED_MEMORY);
    if (!driver.has(Call.LAUNCH_RESIDENT) || attribute(DriverConstant.COOPERATIVE_LAUNCH) == 0)
      features.remove(Feature.COOPERATIVE_LAUNCH);
    if (!driver.has(Call.ENCODE_TENSOR_MAP)) features.remove(Feature.BULK_COPIES);
    // Older drivers cannot capture early launches either.
    if (!driver.hasConditionalNodes())
      features.removeAll(Set.of(Feature.CONDITIONAL_NODES, Feature.EARLY_LAUNCH));
    return new GpuTarget(
        driver.vendor,
        architecture(),
        new Machine(
            attribute(DriverConstant.WAVE_SIZE),
            Features.enabled(features),
            attribute(DriverConstant.MAX_SHARED_BYTES),
            false));
  }

  private String architecture() {
    if (driver.has(Call.DEVICE_PROPERTIES)) {
      MemorySegment properties =
          Arena.ofAuto().allocate(driver.constant(DriverConstant.PROPERTIES_BYTES), Long.BYTES);
      driver.call(Call.DEVICE_PROPERTIES, properties.address(), device);
      return properties.getString(driver.constant(DriverConstant.ARCHITECTURE_OFFSET));
    }
    return "sm_"
        + attribute(DriverConstant.ARCHITECTURE_MAJOR)
        + attribute(DriverConstant.ARCHITECTURE_MINOR);
  }

  /** Lets this device reach another's memory, and gives whether the hardware allows that. */
  boolean openTo(Context peer) {
    if ((int) driver.get(Call.CAN_ACCESS_PEER, device, peer.device) == 0) return false;
    int status =
        enter()
            .status(
                driver.has(Call.ENABLE_PEER) ? Call.ENABLE_PEER : Call.ENABLE_PEER_DEVICE,
                peer.handle,
                0);
    // Another library in the process may have done it.
    return status == 0 || status == driver.constant(DriverConstant.PEER_ALREADY_ENABLED);
  }

  /** The address of new memory, or 0 if there is none. */
  long allocate(long bytes, boolean pinned) {
    Call call = pinned ? Call.ALLOCATE_PINNED : Call.ALLOCATE;
    return NativeLibrary.result(
        address -> {
          int status =
              pinned
                  ? enter()
                      .status(call, address, bytes, driver.constant(DriverConstant.PINNED_FLAGS))
                  : enter().status(call, address, bytes);
          if (status != driver.constant(DriverConstant.OUT_OF_MEMORY)) driver.check(call, status);
        });
  }

  void free(long address, boolean pinned) {
    enter().call(pinned ? Call.FREE_PINNED : Call.FREE, address);
  }
}
