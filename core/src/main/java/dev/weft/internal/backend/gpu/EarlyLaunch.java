package dev.weft.internal.backend.gpu;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Launches a kernel whose blocks may start while the kernel before it still runs, and then wait for
 * that themselves. This hides most of the time between two kernels.
 */
final class EarlyLaunch {
  private final Context context;
  private final MemorySegment configuration;

  /** The configuration points to it. */
  private final MemorySegment attribute;

  EarlyLaunch(Context context, long stream) {
    this.context = context;
    Driver driver = context.driver;
    Arena arena = Arena.ofAuto();
    configuration = arena.allocate(driver.constant(DriverConstant.LAUNCH_BYTES), Long.BYTES);
    attribute = arena.allocate(driver.constant(DriverConstant.ATTRIBUTE_BYTES), Long.BYTES);
    attribute.set(JAVA_INT, 0, driver.constant(DriverConstant.EARLY_START));
    attribute.set(JAVA_INT, driver.constant(DriverConstant.ATTRIBUTE_VALUE_OFFSET), 1);
    configuration.set(JAVA_LONG, driver.constant(DriverConstant.LAUNCH_STREAM_OFFSET), stream);
    configuration.set(JAVA_INT, driver.constant(DriverConstant.LAUNCH_ATTRIBUTE_COUNT_OFFSET), 1);
  }

  /** Takes the arguments of {@link Call#LAUNCH}, whose seven sizes begin the configuration. */
  void launch(long[] call) {
    for (int i = 0; i < 7; i++) configuration.setAtIndex(JAVA_INT, i, (int) call[1 + i]);
    configuration.set(
        JAVA_LONG,
        context.driver.constant(DriverConstant.LAUNCH_ATTRIBUTES_OFFSET),
        attribute.address());
    context.launch(Call.LAUNCH_CONFIGURED, configuration.address(), call[0], call[9], 0);
  }
}
