package dev.weft.internal.backend.host;

import dev.weft.internal.backend.spi.Launch;
import java.lang.foreign.Arena;

/** A compiled kernel that runs a range of a launch's items, or of its blocks, on one core. */
public interface RangeCode {
  /** How many items it takes at once. */
  int lanes();

  /** Prepares one core's part in a launch, with memory from the arena. */
  Runner start(Launch launch, Arena arena);

  /** How many methods HotSpot must compile before it is fast. */
  default int coldMethods() {
    return 0;
  }

  /** One core's way to run it. */
  interface Runner {
    void run(long start, long end);

    /** Makes calls that do nothing, which count towards HotSpot's compiling. */
    default void callIdly(int times) {}
  }
}
