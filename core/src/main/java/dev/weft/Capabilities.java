package dev.weft;

import dev.weft.internal.backend.spi.Backend;
import dev.weft.internal.backend.spi.DeviceInfo;
import dev.weft.internal.compiler.ir.Feature;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/**
 * What a device can do. Code asks this, never who made the device. {@code WEFT_DISABLE} switches
 * capabilities off, so that their fallbacks can be tested on any device.
 */
public final class Capabilities {
  private final DeviceInfo info;

  private final NativeApi nativeApi;
  private final int vectorLanes;

  Capabilities(Backend backend) {
    info = backend.info();
    vectorLanes = backend.vectorLanes();
    nativeApi = NativeApi.valueOf(backend.nativeApi().toUpperCase(Locale.ROOT));
  }

  /** The kind of library that a {@link NativeCall} on this device must call. */
  public NativeApi nativeApi() {
    return nativeApi;
  }

  /** The instruction set that kernels are compiled for, such as {@code sm_90}. */
  public String architecture() {
    return info.architecture();
  }

  /** The lanes in a wave: 32 or 64. */
  public int waveSize() {
    return info.machine().waveSize();
  }

  /** The most threads in a block. */
  public int maxBlockSize() {
    return DeviceInfo.MAX_BLOCK_SIZE;
  }

  /** The most shared memory that a block's arrays can take together. */
  public int maxSharedBytes() {
    return info.maxSharedBytes();
  }

  /** The units that run blocks side by side: a GPU's multiprocessors, or the CPU's cores. */
  public int multiprocessors() {
    return info.multiprocessors();
  }

  /** The most threads that one multiprocessor holds at a time. */
  public int threadsPerMultiprocessor() {
    return info.threadsPerMultiprocessor();
  }

  /**
   * Whether barriers and lane operations are cheap. They work everywhere, but where this is false a
   * row or a chunk for each index of a {@code forEach} is much faster.
   */
  public boolean hardwareLanes() {
    return info.machine().has(Feature.HARDWARE_LANES);
  }

  /**
   * How many floats a CPU's vector holds, if the threads of a block run in its lanes: 8 or 16. Lane
   * operations on 16 threads are then cheap, and so are the barriers of a block of that size. It is
   * 1 on all other devices.
   */
  public int vectorLanes() {
    return vectorLanes;
  }

  /**
   * Whether teams of four waves multiply tiles of 16-bit floats together, as on Hopper. Larger
   * tiles then pay.
   */
  public boolean matrixTeams() {
    return info.machine().has(Feature.MATRIX_UNITS) && info.machine().has(Feature.MATRIX_TEAMS);
  }

  /** Whether the device's memory is the host's, so that pinning changes nothing. */
  public boolean hostMemory() {
    return info.hostMemory();
  }

  /**
   * Whether atomic updates of a pinned array are atomic between the host and a kernel. Ordered
   * loads and stores always work.
   */
  public boolean hostAtomics() {
    return info.machine().has(Feature.HOST_ATOMICS);
  }

  /**
   * Every capability by name, for reports, with those that only change how Weft does its own work.
   */
  public Map<String, Object> asMap() {
    Map<String, Object> all = new LinkedHashMap<>();
    all.put("architecture", architecture());
    all.put("waveSize", waveSize());
    all.put("maxBlockSize", maxBlockSize());
    all.put("maxSharedBytes", maxSharedBytes());
    all.put("multiprocessors", multiprocessors());
    all.put("threadsPerMultiprocessor", threadsPerMultiprocessor());

    all.put("hostMemory", hostMemory());
    for (Feature feature : Feature.values()) all.put(feature.id(), info.machine().has(feature));
    return Collections.unmodifiableMap(all);
  }

  @Override
  public String toString() {
    return asMap().toString();
  }
}
