package dev.weft.tensor;

import dev.weft.Device;

/** Keeps work out of a graph that is being recorded. */
final class Recordings {
  private Recordings() {}

  static void outside(Device device, Runnable work) {
    if (!device.isRecording()) {
      work.run();
      return;
    }
    try (var _ = device.pauseRecording()) {
      work.run();
    }
  }
}
