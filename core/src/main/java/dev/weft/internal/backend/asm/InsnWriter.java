package dev.weft.internal.backend.asm;

import static dev.weft.internal.backend.asm.Allocator.RAX;
import static dev.weft.internal.backend.asm.Allocator.RDX;

import dev.weft.internal.backend.asm.Encoder.Operand;
import dev.weft.internal.backend.asm.Register.Bank;
import java.util.Objects;

/** Writes an instruction that has its registers, with the moves that two-operand forms need. */
final class InsnWriter {
  private static final int XMM = 16;

  /** What the opcodes of {@code vfmadd213} and {@code vfmadd132} lack to that of 231. */
  private static final int ORDER_213 = 0x10;

  private static final int ORDER_132 = 0x20;

  private final Encoder out;
  private final Isa isa;

  InsnWriter(Encoder out, Isa isa) {
    this.out = out;
    this.isa = isa;
  }

  static boolean isEmpty(Insn insn) {
    if (insn.opcode != Opcode.MOVE) return insn.opcode == Opcode.UNDEFINED;
    Register to = insn.register(Insn.RESULT);
    Register from = insn.register(Insn.SECOND);
    return to == from || (to.spilled ? to.readOnly : to.number == from.number);
  }

  void write(Insn insn) {
    Opcode op = insn.opcode;
    boolean wide = insn.size == Long.BYTES;
    int result = number(insn, Insn.RESULT);
    int first = number(insn, Insn.FIRST);
    int mask = number(insn, Insn.MASK);
    switch (op.form) {
      case MOVE -> move(insn.register(Insn.RESULT), insn.register(Insn.SECOND));
      case RVM ->
          out.vector(op, insn.size, result, first, second(insn), mask, mask != 0 && zeroes(insn));
      case MR -> {
        Operand to = insn.memory == null ? Operand.register(result) : second(insn);
        out.vector(op, insn.size, first, number(insn, Insn.THIRD), to, mask, false);
      }
      case VM -> out.vector(op, insn.size, op.extension, result, second(insn), 0, false);
      case BLEND -> {
        out.vector(op, insn.size, result, first, second(insn), 0, false);
        out.put(mask << 4);
      }
      case FUSED -> fused(insn, result, first, number(insn, Insn.THIRD));
      case GATHER, SCATTER -> scattered(insn);
      case LOAD -> out.legacy(op.encoding, wide, result, second(insn), 0);
      case STORE -> out.legacy(op.encoding, wide, first, second(insn), 0);
      case ARITHMETIC, MULTIPLY -> arithmetic(insn, result, first);
      case IN_PLACE -> {
        move(result, first);
        out.legacy(op.encoding, wide, op.extension, Operand.register(result), 0);
      }
      case EXCHANGE -> {
        move(result, first);
        out.legacy(op.encoding, wide, result, second(insn), 0);
      }
      case COMPARE_EXCHANGE -> {
        move(RAX, first);
        out.legacy(op.encoding, wide, number(insn, Insn.THIRD), second(insn), 0);
        move(result, RAX);
      }
      case DOUBLE_WIDTH -> {
        move(RAX, first);
        if (op == Opcode.IDIV) out.bytes(wide ? 0x48 : 0x40, 0x99); // cqo
        if (op == Opcode.DIV) out.bytes(0x31, 0xD2); // xor edx, edx
        out.legacy(op.encoding, wide, op.extension, second(insn), 0);
        move(result, insn.immediate == 0 ? RAX : RDX);
      }
      case PLAIN -> {
        if (op.encoding >> 16 != 0) out.put(op.encoding >> 16);
        out.bytes(op.encoding >> 8, op.encoding);
      }
      case SET -> {
        compare(insn);
        out.legacy(0x0F_90 | insn.conditionCode, false, 0, Operand.register(result), 0);
        out.legacy(0x0F_B6, false, result, Operand.register(result), 0);
      }
      case CHOOSE -> choose(insn, result, number(insn, Insn.THIRD), mask);
      default -> throw new IllegalArgumentException(op.form + " is the assembler's");
    }
    if (op.has(Opcode.IMMEDIATE)) out.put(insn.immediate);
  }

  void compare(Insn insn) {
    Opcode comparison = Objects.requireNonNull(insn.comparison);
    int left = number(insn, Insn.FIRST);
    if (comparison.form == Opcode.Form.RVM)
      out.vector(comparison, XMM, left, 0, second(insn), 0, false);
    else inPlace(comparison, insn, left);
  }

  void move(Bank bank, int bytes, int to, Operand from) {
    if (from.is(to)) return;
    switch (bank) {
      case GENERAL -> out.legacy(Opcode.MOV.encoding, true, to, from, 0);
      case VECTOR -> out.vector(Opcode.VMOVUPS, bytes, to, 0, from, 0, false);
      case MASK -> out.vector(Opcode.KMOV, XMM, to, 0, from, 0, false);
    }
  }

  void store(Bank bank, int bytes, Operand to, int from) {
    switch (bank) {
      case GENERAL -> out.legacy(Opcode.STORE.encoding, true, from, to, 0);
      case VECTOR -> out.vector(Opcode.VMOVUPS_STORE, bytes, from, 0, to, 0, false);
      case MASK -> out.vector(Opcode.KMOV_STORE, XMM, from, 0, to, 0, false);
    }
  }

  private void move(int to, int from) {
    move(Bank.GENERAL, Long.BYTES, to, Operand.register(from));
  }

  /** It leaves the flags alone. */
  private void move(Register to, Register from) {
    int bytes = Math.min(to.bytes, from.bytes);
    if (to.spilled) {
      store(to.bank, bytes, home(to), from.number);
    } else if (!from.spilled || from.home != null) {
      move(to.bank, bytes, to.number, from.spilled ? home(from) : Operand.register(from.number));
    } else if (from.isImmediate()) {
      out.legacy(0xC7, true, 0, Operand.register(to.number), Integer.BYTES);
      out.putInt((int) from.constant);
    } else {
      out.bytes(0x48 | to.number >> 3, 0xB8 | (to.number & 7));
      out.putInt((int) from.constant);
      out.putInt((int) (from.constant >> Integer.SIZE));
    }
  }

  private void arithmetic(Insn insn, int result, int first) {
    Opcode op = insn.opcode;
    boolean wide = insn.size == Long.BYTES;
    boolean immediate = hasImmediate(insn);
    if (op == Opcode.IMUL && immediate) {
      out.legacy(0x69, wide, result, Operand.register(first), Integer.BYTES);
      out.putInt(insn.immediate);
    } else if (op == Opcode.ADD && result != first && insn.memory == null) {
      int index = immediate ? Register.NONE : number(insn, Insn.SECOND);
      out.legacy(
          Opcode.LEA.encoding, wide, result, new Operand(first, index, 1, insn.immediate), 0);
    } else if (!immediate && second(insn).is(result)) {
      out.legacy(op.encoding, wide, result, Operand.register(first), 0);
    } else {
      move(result, first);
      inPlace(op, insn, result);
    }
  }

  private void inPlace(Opcode op, Insn insn, int register) {
    boolean wide = insn.size == Long.BYTES;
    if (!hasImmediate(insn)) {
      out.legacy(op.encoding, wide, register, second(insn), 0);
      return;
    }
    boolean isShort = op != Opcode.TEST && insn.immediate == (byte) insn.immediate;
    int encoding = op == Opcode.TEST ? 0xF7 : isShort ? 0x83 : 0x81;
    out.legacy(encoding, wide, op.extension, Operand.register(register), 0);
    if (isShort) out.put(insn.immediate);
    else out.putInt(insn.immediate);
  }

  private void fused(Insn insn, int result, int first, int addend) {
    Opcode op = insn.opcode;
    Operand second = second(insn);
    if (result != addend && result == first) {
      out.vector(op.encoded(op.encoding - ORDER_132), insn.size, result, addend, second, 0, false);
    } else if (result != addend && second.is(result)) {
      Opcode order = op.encoded(op.encoding - ORDER_213);
      out.vector(order, insn.size, result, first, Operand.register(addend), 0, false);
    } else {
      move(Bank.VECTOR, insn.size, result, Operand.register(addend));
      out.vector(op, insn.size, result, first, second, 0, false);
    }
  }

  /** The instruction clears its mask as it goes, so it gets a copy. */
  private void scattered(Insn insn) {
    Register mask = insn.register(Insn.MASK);
    int copy = number(insn, Insn.SCRATCH);
    move(mask.bank, insn.size, copy, Operand.register(mask.number));
    boolean gathers = insn.opcode.form == Opcode.Form.GATHER;
    int data = number(insn, gathers ? Insn.RESULT : Insn.FIRST);
    // Or it would wait for whatever the register held before.
    if (gathers) out.vector(Opcode.VPXOR, XMM, data, data, Operand.register(data), 0, false);
    if (isa.hasMaskRegisters())
      out.vector(insn.opcode, insn.size, data, 0, second(insn), copy, false);
    else out.vector(insn.opcode, insn.size, data, copy, second(insn), 0, false);
  }

  private void choose(Insn insn, int result, int ifTrue, int ifFalse) {
    compare(insn);
    Bank bank = insn.register(Insn.RESULT).bank;
    boolean inverted = result == ifTrue;
    int code = inverted ? insn.conditionCode ^ 1 : insn.conditionCode;
    Operand other = Operand.register(inverted ? ifFalse : ifTrue);
    if (!inverted) move(bank, XMM, result, Operand.register(ifFalse));
    if (bank == Bank.GENERAL) {
      out.legacy(0x0F_40 | code, true, result, other, 0);
      return;
    }
    Target skipped = new Target();
    out.bytes(0x0F, 0x80 | (code ^ 1));
    out.distanceTo(skipped);
    move(bank, XMM, result, other);
    out.bind(skipped);
  }

  /** Whether a mask zeroes the other lanes, as in a load, and does not choose between operands. */
  private static boolean zeroes(Insn insn) {
    return insn.registers[Insn.FIRST] == null;
  }

  private static boolean hasImmediate(Insn insn) {
    return insn.memory == null && insn.registers[Insn.SECOND] == null;
  }

  private static Operand second(Insn insn) {
    if (insn.memory == null) return Operand.register(insn.register(Insn.SECOND).number);
    Register index = insn.registers[Insn.INDEX];
    return Operand.of(
        insn.memory, number(insn, Insn.BASE), index == null ? Register.NONE : index.number);
  }

  private static Operand home(Register register) {
    return Operand.of(Objects.requireNonNull(register.home), 0, Register.NONE);
  }

  /** 0 for an operand that is absent, which is how the encodings say so. */
  private static int number(Insn insn, int slot) {
    Register register = insn.registers[slot];
    return register == null ? 0 : register.number;
  }
}
