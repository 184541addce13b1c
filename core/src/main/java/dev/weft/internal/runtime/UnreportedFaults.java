package dev.weft.internal.runtime;

import dev.weft.internal.process.ExitGate;
import dev.weft.internal.trace.Log;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The faults that nobody waited for. They are logged, at the latest when the JVM ends. */
public final class UnreportedFaults {
  /** A kernel that polls may never end. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private static final Set<DeviceRuntime> DEVICES = ConcurrentHashMap.newKeySet();
  private static final AtomicBoolean HOOKED = new AtomicBoolean();
  private static volatile @Nullable Fault first;
  private static boolean waited;

  private UnreportedFaults() {}

  /** Has the end of the JVM look at a device's faults. */
  static void watch(DeviceRuntime device) {
    if (DEVICES.add(device) && !HOOKED.getAndSet(true))
      ExitGate.atExit("weft-faults", UnreportedFaults::atExit);
  }

  static void log(DeviceRuntime device, Fault fault) {
    if (first == null) first = fault;
    Log.error(describe(device), fault.forLog());
  }

  /**
   * Waits a while for the GPUs, and prints the faults that are left. Loggers may have been closed
   * by now.
   *
   * @return the first fault that nobody waited for in this JVM, or null
   */
  public static synchronized @Nullable Throwable atExit() {
    if (!waited) awaitGpus();
    waited = true;
    for (DeviceRuntime device : DEVICES) {
      device.collectFaults();
      for (Fault fault : device.faults.abandon(_ -> true)) {
        if (first == null) first = fault;
        System.err.print("weft: ERROR: " + describe(device) + ": ");
        fault.forLog().printStackTrace(System.err);
      }
    }
    Fault lost = first;
    return lost == null ? null : lost.forLog();
  }

  private static void awaitGpus() {
    Thread waiter =
        Thread.ofPlatform()
            .daemon()
            .start(
                () -> {
                  for (DeviceRuntime device : DEVICES) {
                    if (!device.info().hostMemory()) device.drain();
                  }
                });
    try {
      boolean _ = waiter.join(PATIENCE);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  private static String describe(DeviceRuntime device) {
    return "A kernel on "
        + device.info().name()
        + " threw an exception, and nobody waited for it or read its results";
  }
}
