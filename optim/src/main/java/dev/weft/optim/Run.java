package dev.weft.optim;

import dev.weft.Device;
import dev.weft.sparse.lu.ComputeMode;
import dev.weft.sparse.lu.LuOptions;
import dev.weft.sparse.lu.LuResult;

/** What a solve and its restoration phases share: the settings, the devices and the counts. */
final class Run {
  final InteriorPointOptions options;
  final LuOptions linearOptions;

  /** Where the iterates are. */
  final Device device;

  int iterations;
  int factorizations;
  int freshFactorizations;
  int refinementSteps;
  int restorations;

  private final Device linearDevice;

  record Totals(
      int iterations,
      int factorizations,
      int freshFactorizations,
      int refinementSteps,
      int restorations,
      ComputeMode mode,
      Device device) {}

  Run(InteriorPointOptions options, Device problemDevice) {
    this.options = options;
    linearOptions = options.linearOptions;
    device = linearOptions.mode() == ComputeMode.AUTO ? problemDevice : linearOptions.dataDevice();
    linearDevice = linearOptions.computeDevice(device);
  }

  Totals totals() {
    ComputeMode mode = ComputeMode.of(device, linearDevice);
    return new Totals(
        iterations,
        factorizations,
        freshFactorizations,
        refinementSteps,
        restorations,
        mode,
        linearDevice);
  }

  void count(LuResult result, int fresh) {
    freshFactorizations += fresh;
    refinementSteps += result.refinementSteps();
  }
}
