package dev.weft.internal.backend.asm;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.Map;

/** The values that follow the code in memory, as registers that are loaded where they are used. */
public final class Constants {
  private static final int SCALAR_BYTES = 16;

  private final int vectorBytes;
  private final ByteArrayOutputStream contents = new ByteArrayOutputStream();
  private final Map<Long, Register> integers = new HashMap<>();
  private final Map<ByteBuffer, Register> vectors = new HashMap<>();

  Constants(Isa isa) {
    vectorBytes = isa.vectorBytes();
  }

  public Register integer(long value) {
    Register known = integers.get(value);
    if (known == null) {
      known = readOnly(Register.Bank.GENERAL, Long.BYTES);
      known.isConstant = true;
      known.constant = value;
      integers.put(value, known);
    }
    return known;
  }

  /** A float or a double, by its bits. */
  public Register floating(long bits, boolean wide) {
    return repeated(bits, wide, SCALAR_BYTES);
  }

  /** A vector with these bits in every lane. */
  public Register broadcast(long bits, boolean wide) {
    return repeated(bits, wide, vectorBytes);
  }

  /** A vector of as many of the lanes from {@code first} on as it holds. */
  public Register vector(long[] lanes, int first, boolean wide) {
    ByteBuffer bytes = buffer(vectorBytes);
    for (int lane = first; bytes.hasRemaining(); lane++) put(bytes, lanes[lane], wide);
    return of(bytes.flip());
  }

  public Address table(long[] words) {
    ByteBuffer bytes = buffer(words.length * Long.BYTES);
    bytes.asLongBuffer().put(words);
    return append(bytes);
  }

  byte[] bytes() {
    return contents.toByteArray();
  }

  private Register repeated(long bits, boolean wide, int size) {
    ByteBuffer bytes = buffer(size);
    while (bytes.hasRemaining()) put(bytes, bits, wide);
    Register known = of(bytes.flip());
    known.isConstant = true;
    known.constant = bytes.getLong(0);
    return known;
  }

  private Register of(ByteBuffer bytes) {
    Register known = vectors.get(bytes);
    if (known == null) {
      known = readOnly(Register.Bank.VECTOR, bytes.limit());
      known.home = append(bytes);
      vectors.put(bytes, known);
    }
    return known;
  }

  private Address append(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.limit()];
    buffer.get(0, bytes);
    int alignment = bytes.length <= SCALAR_BYTES ? SCALAR_BYTES : vectorBytes;
    contents.writeBytes(new byte[-contents.size() & (alignment - 1)]);
    int offset = contents.size();
    contents.writeBytes(bytes);
    return new Address(Address.Space.CONSTANTS, null, null, 1, offset);
  }

  static Register readOnly(Register.Bank bank, int bytes) {
    Register register = new Register(bank, bytes, 0);
    register.readOnly = true;
    register.spilled = true;
    return register;
  }

  private static ByteBuffer buffer(int size) {
    return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static void put(ByteBuffer bytes, long bits, boolean wide) {
    if (wide) bytes.putLong(bits);
    else bytes.putInt((int) bits);
  }
}
