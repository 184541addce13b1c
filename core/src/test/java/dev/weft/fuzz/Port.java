package dev.weft.fuzz;

/** A generated kernel's inputs and results, over Java arrays for the oracle or device arrays. */
public interface Port {
  int INDICES = 64;
  int BLOCK_SIZE = 32;
  int INPUTS = 2 * INDICES;
  long VISITED = 0x5a00_0000_0000_0000L;

  byte byteAt(int index);

  short shortAt(int index);

  int intAt(int index);

  long longAt(int index);

  float floatAt(int index);

  double doubleAt(int index);

  long result(int place);

  void setResult(int place, long value);

  /** Mixes the value into its slot, so that every pass of a loop counts, and so does a zero. */
  default void observe(int index, int slot, long value) {
    int place = slot * INDICES + index;
    setResult(place, result(place) * 31 + (value ^ VISITED));
  }

  default void observe(int index, int slot, boolean value) {
    observe(index, slot, value ? 1L : 0L);
  }

  default void observe(int index, int slot, float value) {
    observe(index, slot, (long) Float.floatToIntBits(value));
  }

  default void observe(int index, int slot, double value) {
    observe(index, slot, Double.doubleToLongBits(value));
  }
}
