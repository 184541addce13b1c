package dev.weft.internal.runtime;

/**
 * What a device is and can do.
 *
 * @param hostMemory whether the host can address all of its memory
 * @param runsLambda whether it calls the kernel's Java code itself, and so sees Java's heap
 * @param hardwareLanes whether barriers and lane operations are cheap
 */
public record DeviceInfo(
    String name,
    String model,
    String architecture,
    int waveSize,
    int maxBlockSize,
    int maxSharedBytes,
    int multiprocessors,
    int threadsPerMultiprocessor,
    boolean hostMemory,
    boolean runsLambda,
    boolean hardwareLanes,
    boolean hostAtomics) {}
