package dev.weft.internal.backend.asm;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Drops the instructions that nothing needs, and finds where each register is in use. */
final class Liveness {
  private final List<Insn> code = new ArrayList<>();
  private final List<Register> registers = new ArrayList<>();

  /** A run of instructions that is entered at the first and left at the last. */
  private static final class Block {
    final int first;
    int last;
    final List<Block> predecessors = new ArrayList<>(2);

    /** The last register that was found alive at its start, and at its end. */
    int enteredBy = -1;

    int leftBy = -1;

    /** The last register that it was found to write, and where it does so last. */
    int written = -1;

    int writtenAt;

    Block(int first) {
      this.first = first;
    }
  }

  private final Block[] blockAt;
  private final List<Block> pending = new ArrayList<>();

  /** Pairs of first and last points, for the register at hand. */
  private int[] segments = new int[64];

  private int segmentCount;

  Liveness(List<Insn> all) {
    keepNeeded(all);
    blockAt = new Block[code.size()];
    findBlocks();
    for (int number = 0; number < registers.size(); number++) {
      Register register = registers.get(number);
      if (!register.spilled) register.range = rangeOf(register, number);
    }
  }

  List<Insn> code() {
    return code;
  }

  List<Register> registers() {
    return registers;
  }

  private void keepNeeded(List<Insn> all) {
    List<Insn> needed = new ArrayList<>();
    for (Insn insn : all) {
      Register result = insn.registers[Insn.RESULT];
      if (insn.opcode.has(Opcode.EFFECT)) needed.add(insn);
      else if (result != null) result.references.add(insn);
    }
    while (!needed.isEmpty()) {
      Insn insn = needed.removeLast();
      insn.needed = true;
      for (Register register : insn.registers) {
        if (register == null || register.needed) continue;
        register.needed = true;
        registers.add(register);
        needed.addAll(register.references);
        register.references.clear();
      }
    }
    for (Insn insn : all) {
      if (!insn.needed) continue;
      insn.position = code.size();
      code.add(insn);
      for (Register register : insn.registers) {
        if (register != null
            && (register.references.isEmpty() || register.references.getLast() != insn))
          register.references.add(insn);
      }
    }
  }

  private void findBlocks() {
    List<Block> blocks = new ArrayList<>();
    Opcode.Form previous = Opcode.Form.END;
    for (Insn insn : code) {
      Opcode.Form form = insn.opcode.form;
      boolean fallsIn = previous != Opcode.Form.JUMP && previous != Opcode.Form.END;
      if (!fallsIn || previous == Opcode.Form.BRANCH || form == Opcode.Form.LABEL) {
        Block block = new Block(insn.position);
        if (fallsIn) block.predecessors.add(blocks.getLast());
        blocks.add(block);
      }
      if (form == Opcode.Form.LABEL) Objects.requireNonNull(insn.target).block = blocks.size() - 1;
      blocks.getLast().last = insn.position;
      blockAt[insn.position] = blocks.getLast();
      previous = form;
    }
    for (Block block : blocks) {
      Insn last = code.get(block.last);
      if (last.target != null && last.opcode != Opcode.LABEL)
        blocks.get(last.target.block).predecessors.add(block);
    }
  }

  /** Walks back from each read to the writes that reach it. */
  private LiveRange rangeOf(Register register, int number) {
    segmentCount = 0;
    for (Insn insn : register.references) {
      Block block = blockAt[insn.position];
      int point = 2 * insn.position;
      for (int slot = Insn.FIRST; slot <= Insn.INDEX; slot++) {
        if (insn.registers[slot] == register)
          reach(block, number, insn.readsLate(slot) ? point + 1 : point);
      }
      if (insn.writes(register)) {
        block.written = number;
        block.writtenAt = point + 1;
        segment(point + 1, point + 1);
      }
    }
    while (!pending.isEmpty()) {
      for (Block earlier : pending.removeLast().predecessors) {
        if (earlier.leftBy == number) continue;
        earlier.leftBy = number;
        reach(earlier, number, 2 * earlier.last + 1);
      }
    }
    int first = Integer.MAX_VALUE;
    int last = 0;
    for (int at = 0; at < segmentCount; at += 2) {
      first = Math.min(first, segments[at]);
      last = Math.max(last, segments[at + 1]);
    }
    LiveRange range = new LiveRange(first, last);
    for (int at = 0; at < segmentCount; at += 2) range.add(segments[at], segments[at + 1]);
    return range;
  }

  private void reach(Block block, int register, int point) {
    boolean isOwn = block.written == register;
    segment(isOwn ? block.writtenAt : 2 * block.first, point);
    if (!isOwn && block.enteredBy != register) {
      block.enteredBy = register;
      pending.add(block);
    }
  }

  private void segment(int first, int last) {
    if (segmentCount == segments.length) segments = Arrays.copyOf(segments, 2 * segmentCount);
    segments[segmentCount++] = first;
    segments[segmentCount++] = last;
  }
}
