package dev.weft.fuzz;

/** The oracle's side: seeded inputs and results in Java arrays. */
final class HostPort implements Port {
  final byte[] bytes = new byte[INPUTS];
  final short[] shorts = new short[INPUTS];
  final int[] ints = new int[INPUTS];
  final long[] longs = new long[INPUTS];
  final float[] floats = new float[INPUTS];
  final double[] doubles = new double[INPUTS];
  final long[] results;

  HostPort(Dice dice, int slots) {
    results = new long[slots * INDICES];
    for (int i = 0; i < INPUTS; i++) {
      bytes[i] = (byte) EdgeValues.integer(dice, Byte.SIZE);
      shorts[i] = (short) EdgeValues.integer(dice, Short.SIZE);
      ints[i] = (int) EdgeValues.integer(dice, Integer.SIZE);
      longs[i] = EdgeValues.integer(dice, Long.SIZE);
      floats[i] = EdgeValues.ofFloat(dice);
      doubles[i] = EdgeValues.ofDouble(dice);
    }
  }

  @Override
  public byte byteAt(int index) {
    return bytes[index];
  }

  @Override
  public short shortAt(int index) {
    return shorts[index];
  }

  @Override
  public int intAt(int index) {
    return ints[index];
  }

  @Override
  public long longAt(int index) {
    return longs[index];
  }

  @Override
  public float floatAt(int index) {
    return floats[index];
  }

  @Override
  public double doubleAt(int index) {
    return doubles[index];
  }

  @Override
  public long result(int place) {
    return results[place];
  }

  @Override
  public void setResult(int place, long value) {
    results[place] = value;
  }
}
