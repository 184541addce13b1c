package dev.weft.internal.backend.asm;

import dev.weft.internal.backend.asm.Encoder.Operand;
import dev.weft.internal.backend.asm.Register.Bank;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Lays out allocated instructions as a function of the System V convention. It takes a {@link
 * Frame}, goes on where that says, and returns the frame that has a request, or 0 at the end.
 */
public final class Assembler {
  /** rbx, rbp and r12 to r15 belong to the caller. */
  private static final int[] PRESERVED = {3, 5, 12, 13, 14, 15};

  private static final int RDI = 7;
  private static final int JUMP_INDIRECT = 4;

  /**
   * Finished code, which is entered at its first byte.
   *
   * @param start the offset that a frame must resume at to run from the beginning
   */
  @SuppressWarnings("ArrayRecordComponent") // Only ever copied out.
  public record Image(byte[] bytes, int start, int frameBytes) {}

  private final Isa isa;
  private final Frame frame;
  private final Allocator allocator;
  private final Encoder out;
  private final InsnWriter writer;
  private final Target exit = new Target();
  private final Target suspension = new Target();
  private boolean suspends;
  private int savedRegisters;

  Assembler(Isa isa, Frame frame, Allocator allocator) {
    this.isa = isa;
    this.frame = frame;
    this.allocator = allocator;
    out = new Encoder(isa);
    writer = new InsnWriter(out, isa);
  }

  Image assemble(List<Insn> code, byte[] constants) {
    for (int register : PRESERVED) out.bytes(0x40 | register >> 3, 0x50 | (register & 7));
    writer.move(Bank.GENERAL, Long.BYTES, Encoder.RBP, Operand.register(RDI));
    jumpThrough(Frame.RESUME);
    int start = out.size();
    List<Insn> ordered = new ArrayList<>(code.size());
    for (Insn insn : code) {
      if (!insn.cold && !InsnWriter.isEmpty(insn)) ordered.add(insn);
    }
    for (Insn insn : code) {
      if (insn.cold && !InsnWriter.isEmpty(insn)) ordered.add(insn);
    }
    for (int at = 0; at < ordered.size(); at++) at += write(ordered, at);
    if (suspends) suspension();
    out.bind(exit);
    out.bytes(0xC5, 0xF8, 0x77); // vzeroupper
    for (int i = PRESERVED.length - 1; i >= 0; i--)
      out.bytes(0x40 | PRESERVED[i] >> 3, 0x58 | (PRESERVED[i] & 7));
    out.put(0xC3);
    return new Image(out.finish(constants), start, frame.bytes());
  }

  /** Gives how many of the instructions after it have been dealt with too. */
  private int write(List<Insn> code, int at) {
    Insn insn = code.get(at);
    for (Insn load : insn.before) writer.write(load);
    switch (insn.opcode.form) {
      case LABEL -> out.bind(target(insn));
      case JUMP -> {
        if (!follows(code, at, target(insn))) jump(target(insn));
      }
      case BRANCH -> {
        Insn next = code.get(at + 1);
        boolean skipsJump = next.opcode == Opcode.JUMP && follows(code, at + 1, target(insn));
        writer.compare(insn);
        out.bytes(0x0F, 0x80 | (skipsJump ? insn.conditionCode ^ 1 : insn.conditionCode));
        out.distanceTo(target(skipsJump ? next : insn));
        if (skipsJump) return 1;
      }
      case SUSPEND -> {
        suspends = true;
        out.legacy(0xC7, false, 0, Operand.inFrame(Frame.REQUEST), Integer.BYTES);
        out.putInt(insn.immediate);
        out.put(0xE8);
        out.distanceTo(suspension);
      }
      case SWITCH -> switchFrames(allocator.inUse(insn));
      case END -> {
        out.bytes(0x31, 0xC0); // xor eax, eax
        jump(exit);
      }
      default -> writer.write(insn);
    }
    if (insn.after != null) writer.write(insn.after);
    return 0;
  }

  private static boolean follows(List<Insn> code, int at, Target target) {
    for (int next = at + 1; next < code.size() && code.get(next).opcode == Opcode.LABEL; next++) {
      if (code.get(next).target == target) return true;
    }
    return false;
  }

  private void switchFrames(List<Allocator.Physical> live) {
    Target resumed = save(live);
    writer.move(Bank.GENERAL, Long.BYTES, Encoder.RBP, Operand.inFrame(Frame.NEXT));
    jumpThrough(Frame.RESUME);
    restore(live, resumed);
  }

  /** One routine for all requests, as most are faults that never happen. */
  private void suspension() {
    List<Allocator.Physical> all = allocator.inUse(null);
    out.bind(suspension);
    out.legacy(0x8F, false, 0, Operand.inFrame(Frame.RETURN), 0); // pop
    Target resumed = save(all);
    writer.move(Bank.GENERAL, Long.BYTES, Allocator.RAX, Operand.register(Encoder.RBP));
    jump(exit);
    restore(all, resumed);
    jumpThrough(Frame.RETURN);
  }

  /** Gives the place at which the frame will resume. */
  private Target save(List<Allocator.Physical> registers) {
    for (Allocator.Physical saved : registers)
      writer.store(saved.bank(), sizeOf(saved), slot(saved), saved.number());
    Target resumed = new Target();
    out.bytes(0x48, 0x8D, 0x05); // lea rax, [rip + distance]
    out.distanceTo(resumed);
    writer.store(Bank.GENERAL, Long.BYTES, Operand.inFrame(Frame.RESUME), Allocator.RAX);
    return resumed;
  }

  private void restore(List<Allocator.Physical> registers, Target resumed) {
    out.bind(resumed);
    for (Allocator.Physical saved : registers)
      writer.move(saved.bank(), sizeOf(saved), saved.number(), slot(saved));
  }

  private int sizeOf(Allocator.Physical register) {
    return register.bank() == Bank.VECTOR ? isa.vectorBytes() : Long.BYTES;
  }

  /** The general registers come first, then the masks, then the vectors. */
  private Operand slot(Allocator.Physical register) {
    int scalars = 24 * Long.BYTES;
    if (savedRegisters == 0)
      savedRegisters = frame.reserve(scalars + isa.vectorRegisters() * isa.vectorBytes());
    int first =
        switch (register.bank()) {
          case GENERAL -> 0;
          case MASK -> 16 * Long.BYTES;
          case VECTOR -> scalars;
        };
    return Operand.inFrame(savedRegisters + first + register.number() * sizeOf(register));
  }

  private void jump(Target target) {
    out.put(0xE9);
    out.distanceTo(target);
  }

  private void jumpThrough(int field) {
    out.legacy(0xFF, false, JUMP_INDIRECT, Operand.inFrame(field), 0);
  }

  private static Target target(Insn insn) {
    return Objects.requireNonNull(insn.target);
  }
}
