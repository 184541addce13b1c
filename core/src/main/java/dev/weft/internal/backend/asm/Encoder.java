package dev.weft.internal.backend.asm;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The bytes of x86-64: prefixes, ModRM and displacements. Registers are the machine's numbers. */
final class Encoder {
  static final int RBP = 5;
  private static final int NO_INDEX = -1;
  private static final int RELATIVE = -2;
  private static final int DIRECT = -3;

  /** The operand r/m. For a register, {@code index} is {@link #DIRECT}. */
  record Operand(int base, int index, int scale, int displacement) {
    static Operand register(int number) {
      return new Operand(number, DIRECT, 1, 0);
    }

    static Operand inFrame(int offset) {
      return new Operand(RBP, NO_INDEX, 1, offset);
    }

    static Operand of(Address address, int base, int index) {
      return switch (address.space()) {
        case FRAME -> new Operand(RBP, index, address.scale(), address.displacement());
        case CONSTANTS -> new Operand(0, RELATIVE, 1, address.displacement());
        case BASE -> new Operand(base, index, address.scale(), address.displacement());
      };
    }

    boolean is(int register) {
      return index == DIRECT && base == register;
    }

    boolean isRegister() {
      return index == DIRECT;
    }
  }

  /** Four bytes at {@code at}, which must become the distance to the target plus {@code addend}. */
  private record Fixup(int at, Target target, int addend) {}

  private final boolean evex;
  private final Target constants = new Target();
  private final List<Fixup> fixups = new ArrayList<>();
  private byte[] bytes = new byte[1024];
  private int size;

  Encoder(Isa isa) {
    evex = isa.hasMaskRegisters();
  }

  int size() {
    return size;
  }

  void bytes(int... values) {
    for (int value : values) put(value);
  }

  void put(int value) {
    if (size == bytes.length) bytes = Arrays.copyOf(bytes, 2 * size);
    bytes[size++] = (byte) value;
  }

  void putInt(int value) {
    for (int shift = 0; shift < Integer.SIZE; shift += Byte.SIZE) put(value >> shift);
  }

  void bind(Target target) {
    target.offset = size;
  }

  /** The last four bytes of a jump, or of any instruction that ends with a distance. */
  void distanceTo(Target target) {
    fixups.add(new Fixup(size, target, 0));
    putInt(0);
  }

  /**
   * An instruction on general registers.
   *
   * @param trailing how many bytes of an immediate the caller will add
   */
  void legacy(int encoding, boolean wide, int reg, Operand rm, int trailing) {
    if (encoding >> 16 != 0) put(encoding >> 16);
    // Always there, as it also makes the low byte of every register reachable.
    put(0x40 | (wide ? 8 : 0) | (reg & 8) >> 1 | highBits(rm));
    if ((encoding >> 8 & 0xFF) != 0) put(0x0F);
    put(encoding);
    modRm(reg, rm, 1, trailing);
  }

  /**
   * An instruction in VEX or EVEX.
   *
   * @param other the register in vvvv, or 0
   * @param mask a mask register, or 0
   */
  void vector(Opcode op, int length, int reg, int other, Operand rm, int mask, boolean zeroing) {
    int prefix =
        switch (op.encoding >> 16) {
          case 0x66 -> 1;
          case 0xF3 -> 2;
          case 0xF2 -> 3;
          default -> 0;
        };
    int map =
        switch (op.encoding >> 8 & 0xFF) {
          case 0x38 -> 2;
          case 0x3A -> 3;
          default -> 1;
        };
    int high = (reg & 8) >> 1 | highBits(rm);
    int shared = (~other & 15) << 3 | prefix;
    int trailing = op.has(Opcode.IMMEDIATE) || op.form == Opcode.Form.BLEND ? 1 : 0;
    if (evex && !op.has(Opcode.VEX_ONLY | Opcode.SIZED)) {
      if (rm.isRegister()) high |= (rm.base & 16) >> 3;
      int fifth = (other | Math.max(rm.index, 0)) & 16;
      put(0x62);
      put((~high & 7) << 5 | (~reg & 16) | map);
      put((op.has(Opcode.W | Opcode.EVEX_W) ? 0x80 : 0) | shared | 4);
      put((zeroing ? 0x80 : 0) | (length >> 5) << 5 | (~fifth & 16) >> 1 | mask);
      put(op.encoding);
      // A short displacement counts in units of the operand, whose size only whole moves tell here.
      int code = op.encoding & ~0x66_00_01;
      modRm(reg, rm, code == Opcode.VMOVUPS.encoding ? length : 0, trailing);
    } else {
      boolean w = op.has(Opcode.SIZED) ? length == Long.BYTES : op.has(Opcode.W);
      put(0xC4);
      put((~high & 7) << 5 | map);
      put((w ? 0x80 : 0) | shared | (length >> 5) << 2);
      put(op.encoding);
      modRm(reg, rm, 1, trailing);
    }
  }

  /** The code, and after it the constants. */
  byte[] finish(byte[] pool) {
    while (size % Frame.ALIGNMENT != 0) put(0xCC);
    bind(constants);
    ByteBuffer whole = ByteBuffer.allocate(size + pool.length).order(ByteOrder.LITTLE_ENDIAN);
    whole.put(bytes, 0, size).put(pool);
    for (Fixup fixup : fixups)
      whole.putInt(fixup.at, fixup.target.offset + fixup.addend - fixup.at - Integer.BYTES);
    return whole.array();
  }

  /** The bits X and B. */
  private static int highBits(Operand rm) {
    return (Math.max(rm.index, 0) & 8) >> 2 | (rm.base & 8) >> 3;
  }

  /** {@code unit} is what a short displacement is multiplied by, or 0 if that is not known. */
  private void modRm(int reg, Operand rm, int unit, int trailing) {
    int field = (reg & 7) << 3;
    int base = rm.base & 7;
    if (rm.isRegister()) {
      put(0xC0 | field | base);
      return;
    }
    if (rm.index == RELATIVE) {
      put(field | RBP);
      fixups.add(new Fixup(size, constants, rm.displacement - trailing));
      putInt(0);
      return;
    }
    int units = unit == 0 ? 0 : rm.displacement / unit;
    boolean isShort = units * unit == rm.displacement && units == (byte) units;
    int mode = rm.displacement == 0 && base != RBP ? 0 : isShort ? 0x40 : 0x80;
    if (rm.index == NO_INDEX && base != 4) {
      put(mode | field | base);
    } else {
      int index = rm.index == NO_INDEX ? 4 : rm.index & 7;
      put(mode | field | 4);
      put(Integer.numberOfTrailingZeros(rm.scale) << 6 | index << 3 | base);
    }
    if (mode == 0x40) put(units);
    if (mode == 0x80) putInt(rm.displacement);
  }
}
