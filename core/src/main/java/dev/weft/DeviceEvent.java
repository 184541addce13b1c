package dev.weft;

import dev.weft.internal.runtime.Backend;
import java.time.Duration;

/** A point in a stream, from {@link DeviceStream#mark}. */
public final class DeviceEvent {
  private final Device device;
  private final Backend.Marker marker;

  DeviceEvent(Device device, Backend.Marker marker) {
    this.device = device;
    this.marker = marker;
  }

  /** Whether the work before it is done. It does not wait. */
  public boolean isDone() {
    return marker.isReached();
  }

  /** Waits for the work before it. */
  public void synchronize() {
    marker.await();
    device.runtime.throwFaults();
  }

  /** Waits for both events, and gives the time between them on the device's clock. */
  public Duration since(DeviceEvent start) {
    Backend.Marker earlier = start.markerOn(device);
    earlier.await();
    synchronize();
    return Duration.ofNanos(marker.nanosSince(earlier));
  }

  Backend.Marker markerOn(Device expected) {
    if (expected != device)
      throw new IllegalArgumentException("The event belongs to " + device + ", not to " + expected);
    return marker;
  }
}
