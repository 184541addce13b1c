package dev.weft.internal.backend.gpu;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.tile.BulkCopies;
import dev.weft.internal.compiler.tile.Multiples;
import dev.weft.internal.compiler.tile.TensorMap;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A queue's room for the descriptions of matrices that a launch passes to the copy engine. */
final class TensorMaps {
  private static final int RANK = 3;

  private final Context context;
  private final Arena arena = Arena.ofAuto();
  private final MemorySegment maps =
      arena.allocate((long) BulkCopies.MAX_MAPS * TensorMap.BYTES, TensorMap.BYTES);
  private final MemorySegment extents = arena.allocate(JAVA_LONG, RANK);
  private final MemorySegment strides = arena.allocateFrom(JAVA_LONG, 0, Buffer.ALIGNMENT);
  private final MemorySegment box = arena.allocateFrom(JAVA_INT, 0, 0, 1);
  private final MemorySegment steps = arena.allocateFrom(JAVA_INT, 1, 1, 1);

  TensorMaps(Context context) {
    this.context = context;
  }

  long address(int place) {
    return maps.address() + (long) place * TensorMap.BYTES;
  }

  /** Fills the last places, and gives whether the engine can take this launch. */
  boolean encode(BulkCopies copies, long[] words) {
    if (!copies.suit(words)) return false;
    int place = BulkCopies.MAX_MAPS - copies.maps().size();
    for (TensorMap map : copies.maps()) {
      if (words[map.addressWord()] % Buffer.ALIGNMENT == 0 && map.suits(words))
        encode(map, words, address(place));
      else if (!map.optional()) return false;
      place++;
    }
    return true;
  }

  private void encode(TensorMap map, long[] words, long target) {
    Driver driver = context.driver;
    extents.setAtIndex(JAVA_LONG, 0, Multiples.evaluate(map.lineLength(), words));
    extents.setAtIndex(JAVA_LONG, 1, Multiples.evaluate(map.lines(), words));
    extents.setAtIndex(
        JAVA_LONG, 2, map.hasOffsets() ? Math.ceilDiv(TensorMap.MAX_OFFSET, Buffer.ALIGNMENT) : 1);
    strides.setAtIndex(JAVA_LONG, 0, map.strideBytes(words));
    box.setAtIndex(JAVA_INT, 0, map.boxBytes() / map.elementBytes());
    box.setAtIndex(JAVA_INT, 1, map.boxLines());
    DriverConstant swizzle =
        switch (map.swizzled() ? map.boxBytes() : 0) {
          case 0 -> DriverConstant.NO_SWIZZLE;
          case 32 -> DriverConstant.SWIZZLE_32;
          case 64 -> DriverConstant.SWIZZLE_64;
          default -> DriverConstant.SWIZZLE_128;
        };
    context.launch(
        Call.ENCODE_TENSOR_MAP,
        target,
        driver.constant(
            switch (map.elementBytes()) {
              case Byte.BYTES -> DriverConstant.MAP_OF_BYTES;
              case Short.BYTES -> DriverConstant.MAP_OF_SHORTS;
              case Integer.BYTES -> DriverConstant.MAP_OF_INTS;
              default -> DriverConstant.MAP_OF_LONGS;
            }),
        RANK,
        words[map.addressWord()],
        extents.address(),
        strides.address(),
        box.address(),
        steps.address(),
        driver.constant(DriverConstant.NOT_INTERLEAVED),
        driver.constant(swizzle),
        driver.constant(DriverConstant.WIDE_FETCHES),
        driver.constant(DriverConstant.ZEROS_OUTSIDE));
  }
}
