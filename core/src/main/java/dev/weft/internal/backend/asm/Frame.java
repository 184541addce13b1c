package dev.weft.internal.backend.asm;

/**
 * The memory of one running copy of the code. The code keeps nothing on the machine's stack, so it
 * can stop anywhere and go on later.
 */
public final class Frame {
  /** The address at which the code goes on. */
  public static final int RESUME = 0;

  /** The address of the frame that runs after a switch. */
  public static final int NEXT = 8;

  /** The number of what the code has asked of Java. */
  public static final int REQUEST = 16;

  /** Where it goes on after that, once it has its registers back. */
  static final int RETURN = 24;

  public static final int ALIGNMENT = 64;

  private int bytes = 32;

  /** Makes room, and gives its offset. */
  public int reserve(int size) {
    int alignment = Math.min(Integer.highestOneBit(Math.max(size, Long.BYTES)), ALIGNMENT);
    int offset = Math.ceilDiv(bytes, alignment) * alignment;
    bytes = Math.addExact(offset, size);
    return offset;
  }

  public int bytes() {
    return Math.ceilDiv(bytes, ALIGNMENT) * ALIGNMENT;
  }
}
