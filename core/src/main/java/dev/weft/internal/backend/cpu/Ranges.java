package dev.weft.internal.backend.cpu;

import dev.weft.internal.backend.host.RangeCode;
import dev.weft.internal.backend.spi.Launch;
import java.lang.foreign.Arena;
import org.jspecify.annotations.Nullable;

/** One core's runners for a launch, in whichever of a kernel's two codes are asked for. */
final class Ranges {
  private final Launch launch;
  private final Arena arena;
  private RangeCode.@Nullable Runner scalar;
  private RangeCode.@Nullable Runner vector;

  Ranges(Launch launch, Arena arena) {
    this.launch = launch;
    this.arena = arena;
  }

  RangeCode.Runner of(RangeCode code) {
    if (code.lanes() == 1) {
      if (scalar == null) scalar = code.start(launch, arena);
      return scalar;
    }
    if (vector == null) vector = code.start(launch, arena);
    return vector;
  }
}
