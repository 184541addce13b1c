package dev.weft.parallel.internal.sort;

import dev.weft.Capabilities;
import dev.weft.Device;
import dev.weft.Grid;

/** Sizes for kernels whose blocks or indices each take many pieces of the work. */
public final class Striding {
  private static final int CHUNKS_PER_CORE = 4;
  private static final int MIN_CHUNK_LENGTH = 1 << 14;

  /** Keeps what one block or chunk counts within an int. */
  private static final long MAX_CHUNK_LENGTH = 1 << 30;

  private static final long MAX_PIECES_PER_BLOCK = 1 << 16;

  private Striding() {}

  /** Enough blocks to fill the device, and no more than there are pieces. */
  public static Grid grid(Device device, long pieces, int blockSize) {
    return Grid.of(blocks(device, pieces, blockSize), blockSize);
  }

  static long blocks(Device device, long pieces, int blockSize) {
    Capabilities can = device.capabilities();
    long filling =
        (long) can.multiprocessors() * Math.max(can.threadsPerMultiprocessor() / blockSize, 1);
    long blocks = Math.max(filling, Math.ceilDiv(pieces, MAX_PIECES_PER_BLOCK));
    return Math.min(pieces, blocks);
  }

  /** The elements for each index of a {@code forEach}, on a device without hardware lanes. */
  public static long chunkLength(Device device, long length) {
    long even = Math.ceilDiv(length, CHUNKS_PER_CORE * device.capabilities().multiprocessors());
    return Math.clamp(even, MIN_CHUNK_LENGTH, MAX_CHUNK_LENGTH);
  }
}
