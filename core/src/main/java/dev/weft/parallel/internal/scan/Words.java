package dev.weft.parallel.internal.scan;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.Unchecked;

/** Keeps values of any type in arrays of 32-bit words. */
@Unchecked
public final class Words {
  private Words() {}

  public static int count(DType<?> type) {
    return (type.bytes() + Integer.BYTES - 1) / Integer.BYTES;
  }

  /** A view of the one value that starts at a word. */
  public static <T> DeviceArray<T> at(I32Array words, long first, DType<T> type) {
    I32Array slot = words.slice(first, first + count(type));
    return type.bytes() % Integer.BYTES == 0
        ? slot.reinterpret(type)
        : slot.reinterpret(DType.I8).slice(0, type.bytes()).reinterpret(type);
  }
}
