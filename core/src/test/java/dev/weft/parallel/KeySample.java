package dev.weft.parallel;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;

/** The bits of some keys on the host, with Java's own comparisons as the reference. */
final class KeySample {
  final DType<?> type;
  final long[] bits;

  KeySample(DType<?> type, long[] bits) {
    this.type = type;
    this.bits = bits;
  }

  /** Any bits, mixed with repeats and with zeros, infinities, NaNs and extremes of both signs. */
  static KeySample random(DType<?> type, int length, long seed) {
    Random random = new Random(seed);
    int spare = Long.SIZE - type.bytes() * Byte.SIZE;
    long sign = Long.MIN_VALUE >> spare;
    long infinity =
        switch (type.toString()) {
          case "f16" -> 0x7C00;
          case "bf16" -> 0x7F80;
          case "f32" -> 0x7F80_0000;
          default -> 0x7FF0_0000_0000_0000L;
        };
    long[] edges = {0, 1, ~sign, infinity - 1, infinity, infinity + 1};
    long[] bits = new long[length];
    for (int i = 0; i < length; i++) {
      long word =
          switch (random.nextInt(8)) {
            case 0 -> edges[random.nextInt(edges.length)] ^ (random.nextBoolean() ? sign : 0);
            case 1 -> bits[random.nextInt(i + 1)];
            default -> random.nextLong();
          };
      bits[i] = (word << spare) >> spare;
    }
    return new KeySample(type, bits);
  }

  static long[] bitsOf(DeviceArray<?> array) {
    int size = array.type().bytes();
    byte[] bytes = new byte[Math.toIntExact(array.length() * size)];
    array.copyInto(MemorySegment.ofArray(bytes));
    long[] bits = new long[bytes.length / size];
    for (int i = 0; i < bits.length; i++) {
      bits[i] = bytes[i * size + size - 1];
      for (int b = size - 2; b >= 0; b--) bits[i] = (bits[i] << 8) | (bytes[i * size + b] & 255);
    }
    return bits;
  }

  DeviceArray<?> upload(Device device) {
    int size = type.bytes();
    byte[] bytes = new byte[bits.length * size];
    for (int i = 0; i < bytes.length; i++) bytes[i] = (byte) (bits[i / size] >> (i % size * 8));
    DeviceArray<?> array = DeviceArray.uninitialized(device, type, bits.length);
    array.copyFrom(MemorySegment.ofArray(bytes));
    return array;
  }

  int compare(long a, long b, SortDirection direction) {
    int order = type.isFloatingPoint() ? Double.compare(decode(a), decode(b)) : Long.compare(a, b);
    return direction == SortDirection.ASCENDING ? order : -order;
  }

  /** The indices of a range, in the order that a stable sort gives them. */
  int[] order(int from, int to, SortDirection direction) {
    return IntStream.range(from, to)
        .boxed()
        .sorted((i, j) -> compare(bits[i], bits[j], direction))
        .mapToInt(i -> i)
        .toArray();
  }

  long[] at(int[] indices) {
    return Arrays.stream(indices).mapToLong(i -> bits[i]).toArray();
  }

  private double decode(long word) {
    if (type.equals(DType.F16)) return Float.float16ToFloat((short) word);
    if (type.equals(DType.BF16)) return Float.intBitsToFloat((int) word << 16);
    return type.equals(DType.F32)
        ? Float.intBitsToFloat((int) word)
        : Double.longBitsToDouble(word);
  }
}
