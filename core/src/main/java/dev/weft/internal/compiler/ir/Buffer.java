package dev.weft.internal.compiler.ir;

/**
 * A piece of memory. The IR has no pointers: each access names its buffer, so effects are exact.
 */
public final class Buffer {
  /** The alignment of every buffer that Weft lays out, enough for the widest load. */
  public static final int ALIGNMENT = 16;

  /** Where a buffer lives. */
  public enum Space {
    /** Its address is a word of the launch. */
    GLOBAL,
    /** One for each block. */
    SHARED,
    /** One for each thread. */
    LOCAL,
    /** Constants compiled into the kernel. */
    TABLE
  }

  private final Space space;
  private final String name;
  private final int argument;
  private final int bytes;
  private final long[] contents;
  private boolean aligned;

  private Buffer(Space space, String name, int argument, int bytes, long[] contents) {
    this.space = space;
    this.name = name;
    this.argument = argument;
    this.bytes = bytes;
    this.contents = contents;
  }

  public static Buffer global(String name, int argument) {
    return new Buffer(Space.GLOBAL, name, argument, 0, new long[0]);
  }

  public static Buffer shared() {
    return new Buffer(Space.SHARED, "shared", -1, 0, new long[0]);
  }

  public static Buffer local(String name, int bytes) {
    return new Buffer(Space.LOCAL, name, -1, align(Math.max(bytes, 1)), new long[0]);
  }

  public static Buffer table(String name, long[] contents) {
    return new Buffer(Space.TABLE, name, -1, contents.length * Long.BYTES, contents);
  }

  public static int align(int bytes) {
    return Math.ceilDiv(bytes, ALIGNMENT) * ALIGNMENT;
  }

  public Space space() {
    return space;
  }

  public boolean isGlobal() {
    return space == Space.GLOBAL;
  }

  public String name() {
    return name;
  }

  /** The launch word that holds a global buffer's address. */
  public int argument() {
    return argument;
  }

  /** The size of a local buffer or a table. */
  public int bytes() {
    return bytes;
  }

  /** A table's bytes, as little-endian words. */
  public long[] contents() {
    return contents;
  }

  /** Whether a global buffer is known to start at a multiple of {@link #ALIGNMENT}. */
  public boolean aligned() {
    return aligned;
  }

  public void markAligned() {
    aligned = true;
  }
}
