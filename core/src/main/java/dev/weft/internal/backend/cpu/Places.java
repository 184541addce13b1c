package dev.weft.internal.backend.cpu;

import dev.weft.internal.compiler.ir.Buffer;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.util.HashMap;
import java.util.Map;

/** Where a program's own buffers lie. Its tables live as long as this does. */
final class Places {
  private static final int CACHE_LINE = 64;

  private final Arena tables = Arena.ofAuto();
  private final Map<Buffer, Long> places = new HashMap<>();
  private long frameBytes;

  /**
   * For a local buffer its offset in the frame, in order of asking, and for a table its address.
   */
  long of(Buffer buffer) {
    return places.computeIfAbsent(
        buffer,
        _ -> {
          if (buffer.space() == Buffer.Space.TABLE)
            return tables.allocateFrom(ValueLayout.JAVA_LONG, buffer.contents()).address();
          frameBytes += buffer.bytes();
          return frameBytes - buffer.bytes();
        });
  }

  long newFrame(Arena arena) {
    return arena.allocate(frameBytes, CACHE_LINE).address();
  }

  long frameBytes() {
    return frameBytes;
  }
}
