package dev.weft.internal.backend.asm;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A machine instruction. Of its registers, only the second operand can be memory instead. */
public final class Insn {
  static final int RESULT = 0;

  /** One that it overwrites on the way. */
  static final int SCRATCH = 1;

  static final int FIRST = 2;
  static final int SECOND = 3;
  static final int THIRD = 4;

  /** Also a fourth operand. */
  static final int MASK = 5;

  static final int BASE = 6;
  static final int INDEX = 7;

  final Opcode opcode;

  /** The bytes of its widest operand. */
  final int size;

  final @Nullable Register[] registers = new Register[INDEX + 1];

  /** Its registers are those of the instruction, where allocation can replace them. */
  @Nullable Address memory;

  int immediate;

  /** For a condition: the comparison, and the code of what it asks. */
  @Nullable Opcode comparison;

  int conditionCode;
  @Nullable Target target;

  /** How often it runs, by a guess. */
  float frequency;

  /** Whether it lies out of the way, after all the other code. */
  boolean cold;

  int position;
  boolean needed;

  /** The moves from and to memory that spilling has put around it. */
  List<Insn> before = List.of();

  @Nullable Insn after;

  public Insn(Opcode opcode, int size) {
    this.opcode = opcode;
    this.size = size;
  }

  public Insn first(@Nullable Register operand) {
    registers[FIRST] = operand;
    return this;
  }

  /** Arithmetic on general registers takes a small constant as an immediate. */
  public Insn second(Register operand) {
    Opcode.Form form = comparison != null ? comparison.form : opcode.form;
    if (operand.isImmediate() && (form == Opcode.Form.ARITHMETIC || form == Opcode.Form.MULTIPLY))
      immediate = (int) operand.constant;
    else registers[SECOND] = operand;
    return this;
  }

  public Insn third(Register operand) {
    registers[THIRD] = operand;
    return this;
  }

  /** A load leaves zeros in the lanes that are masked off. */
  public Insn mask(@Nullable Register lanes) {
    registers[MASK] = lanes;
    return this;
  }

  public Insn at(Address address) {
    memory = address;
    registers[BASE] = address.base();
    registers[INDEX] = address.index();
    return this;
  }

  public Insn immediate(int value) {
    immediate = value;
    return this;
  }

  static Insn asking(Opcode opcode, Condition condition) {
    Insn insn = new Insn(opcode, condition.size());
    insn.comparison = condition.comparison();
    insn.conditionCode = condition.code();
    return insn.first(condition.left()).second(condition.right());
  }

  static Insn move(Register to, Register from) {
    Insn move = new Insn(Opcode.MOVE, to.bytes).second(from);
    move.registers[RESULT] = to;
    return move;
  }

  Register register(int slot) {
    return Objects.requireNonNull(registers[slot]);
  }

  boolean reads(Register register) {
    for (int slot = FIRST; slot <= INDEX; slot++) {
      if (registers[slot] == register) return true;
    }
    return false;
  }

  boolean writes(Register register) {
    return registers[RESULT] == register || registers[SCRATCH] == register;
  }

  /** Whether it writes its result before it has read the operand in this slot. */
  boolean readsLate(int slot) {
    return switch (opcode.form) {
      case GATHER, SCATTER -> true;
      case EXCHANGE -> slot != FIRST;
      case ARITHMETIC -> slot == SECOND && !opcode.has(Opcode.COMMUTES);
      default -> false;
    };
  }

  /** Whether the second operand could be read from memory. */
  boolean takesMemory() {
    return memory == null && !opcode.has(Opcode.NO_MEMORY);
  }

  void precede(Insn load) {
    if (before.isEmpty()) before = new ArrayList<>();
    before.add(load);
  }

  /** What decides the result of a pure instruction. */
  static final class Key {
    private final Insn insn;
    private final @Nullable Register[] inputs;

    Key(Insn insn) {
      this.insn = insn;
      inputs = insn.registers.clone();
    }

    @Override
    public int hashCode() {
      return (Arrays.hashCode(inputs) + insn.opcode.encoding) * 31
          + insn.immediate
          + displacement(insn);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Key key
          && Arrays.equals(inputs, key.inputs)
          && insn.opcode.sameAs(key.insn.opcode)
          && insn.size == key.insn.size
          && insn.immediate == key.insn.immediate
          && insn.comparison == key.insn.comparison
          && insn.conditionCode == key.insn.conditionCode
          && samePlace(insn.memory, key.insn.memory);
    }

    private static int displacement(Insn insn) {
      return insn.memory == null ? 0 : insn.memory.displacement();
    }

    private static boolean samePlace(@Nullable Address a, @Nullable Address b) {
      if (a == null || b == null) return a == null && b == null;
      return a.space() == b.space()
          && a.scale() == b.scale()
          && a.displacement() == b.displacement();
    }
  }
}
