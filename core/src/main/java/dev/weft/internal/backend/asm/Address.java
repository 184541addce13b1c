package dev.weft.internal.backend.asm;

import org.jspecify.annotations.Nullable;

/**
 * A memory operand.
 *
 * @param base null in the frame and among the constants
 * @param index a vector in a gather or a scatter
 */
public record Address(
    Space space, @Nullable Register base, @Nullable Register index, int scale, int displacement) {
  /** What the displacement counts from. */
  public enum Space {
    FRAME,
    CONSTANTS,
    BASE
  }

  public static Address inFrame(int offset) {
    return new Address(Space.FRAME, null, null, 1, offset);
  }

  public static Address at(Register base, int displacement) {
    return new Address(Space.BASE, base, null, 1, displacement);
  }

  public Address plus(int bytes) {
    return new Address(space, base, index, scale, displacement + bytes);
  }

  public Address indexed(Register by, int factor) {
    return new Address(space, base, by, factor, displacement);
  }
}
