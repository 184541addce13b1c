package dev.weft.internal.compiler.ir;

/** What some devices have. Without one, a fallback gives the same results. */
public enum Feature {
  /** Barriers and lane operations are cheap. */
  HARDWARE_LANES("hardwareLanes"),
  /** Each lane of a wave makes progress of its own. */
  INDEPENDENT_LANES("independentLanes"),
  /** Without those, kernels that poll are rewritten. It is off only to show what that prevents. */
  RESUMABLE_KERNELS("resumableKernels"),
  /** One instruction finds the lanes that hold the same value. */
  LANE_MATCH("laneMatch"),
  /** A barrier can count the threads that reach it. */
  COUNTING_BARRIER("countingBarrier"),
  /** A block can have more than 64 KiB of shared memory. */
  LARGE_SHARED_MEMORY("largeSharedMemory"),
  /** The driver promises that a resident grid's blocks all run at once. */
  COOPERATIVE_LAUNCH("cooperativeLaunch"),
  /** Atomic updates of pinned memory are atomic against the host's. */
  HOST_ATOMICS("hostAtomics"),
  /** Waves can multiply matrices of 16-bit floats. */
  MATRIX_UNITS("matrixUnits"),
  /** They can multiply floats and doubles too. */
  WIDE_MATRIX_UNITS("wideMatrixUnits"),
  /** A thread can start copies into shared memory, and wait for them later. */
  ASYNC_COPIES("asyncCopies"),
  /** Teams of four waves can multiply tiles straight from shared memory. */
  MATRIX_TEAMS("matrixTeams"),
  /** An engine copies tiles between arrays and shared memory, while the threads go on. */
  BULK_COPIES("bulkCopies"),
  /** Two blocks can run as a cluster, and get one such copy in the shared memory of both. */
  CLUSTERS("clusters"),
  /** A kernel's blocks can start, and wait, while the kernel before it still runs. */
  EARLY_LAUNCH("earlyLaunch"),
  /** The driver can replay recorded work as one launch. */
  NATIVE_GRAPHS("nativeGraphs"),
  /** Its graphs run independent steps side by side. */
  OVERLAP("overlap"),
  /** Its graphs can be trusted with copies, fills and resident grids. */
  FULL_CAPTURE("fullCapture"),
  /** Its graphs can loop and branch. */
  CONDITIONAL_NODES("conditionalNodes"),
  /** Asking the host costs more than a few kernels that do nothing. */
  PREDICATION("predication");

  private final String id;

  Feature(String id) {
    this.id = id;
  }

  /** The name that users see. */
  public String id() {
    return id;
  }
}
