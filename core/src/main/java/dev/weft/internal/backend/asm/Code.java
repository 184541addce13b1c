package dev.weft.internal.backend.asm;

import dev.weft.internal.backend.asm.Register.Bank;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Collects instructions. A pure one is not written again if its result is at hand, and otherwise
 * goes before all the loops that it does not depend on.
 */
public final class Code {
  private static final int SCALAR_BYTES = 16;
  private static final float ROUNDS_PER_LOOP = 16;
  private static final float COLD_SHARE = 1f / 128;
  private static final int MAX_WEIGHED_DEPTH = 12;

  /**
   * An open loop.
   *
   * @param entry the instructions before it
   * @param scope what has been learnt in the region around it
   * @param loaded its own copies of constants and arguments
   */
  private record Loop(List<Insn> entry, List<Insn.Key> scope, Map<Register, Register> loaded) {}

  private final Isa isa;
  private final Frame frame = new Frame();
  private final Constants constants;
  private final List<List<Insn>> stretches = new ArrayList<>();
  private final List<Loop> loops = new ArrayList<>();
  private final Map<Insn.Key, Register> known = new HashMap<>();
  private final List<List<Insn.Key>> scopes = new ArrayList<>();
  private int coldness;

  public Code(Isa isa) {
    this.isa = isa;
    constants = new Constants(isa);
    stretches.add(new ArrayList<>());
    openScope();
  }

  public Isa isa() {
    return isa;
  }

  public Frame frame() {
    return frame;
  }

  public Constants constants() {
    return constants;
  }

  /** How many loops are open. */
  public int depth() {
    return loops.size();
  }

  /** A word of the frame that does not change while the code runs. */
  public Register argument(Bank bank, int offset) {
    Register argument = Constants.readOnly(bank, bank == Bank.VECTOR ? SCALAR_BYTES : Long.BYTES);
    argument.home = Address.inFrame(offset);
    return argument;
  }

  /** One that moves assign, and that keeps its value wherever it is read. */
  public Register variable(Bank bank, int size, int depth) {
    int bytes = size > SCALAR_BYTES ? isa.vectorBytes() : SCALAR_BYTES;
    return new Register(bank, bank == Bank.VECTOR ? bytes : Long.BYTES, depth);
  }

  /** One that can change between two reads. */
  public Register mutable(Bank bank, int size) {
    Register register = variable(bank, size, depth());
    register.mutable = true;
    return register;
  }

  public Register copy(Register source) {
    Register copy = variable(source.bank, source.bytes, depth());
    move(copy, source);
    return copy;
  }

  public void move(Register to, Register from) {
    if (to != from) append(Insn.move(to, from), depth());
  }

  public void undefine(Register register) {
    Insn insn = new Insn(Opcode.UNDEFINED, 0);
    insn.registers[Insn.RESULT] = register;
    append(insn, depth());
  }

  public Register apply(Opcode opcode, int size, Register operand) {
    Insn insn = new Insn(opcode, size);
    boolean inFirst = opcode.form == Opcode.Form.MR || opcode.form == Opcode.Form.IN_PLACE;
    return pure(inFirst ? insn.first(operand) : insn.second(operand));
  }

  public Register apply(Opcode opcode, int size, Register first, Register second) {
    boolean swaps = opcode.has(Opcode.COMMUTES) && first.readOnly && !second.isImmediate();
    return pure(
        new Insn(opcode, size).first(swaps ? second : first).second(swaps ? first : second));
  }

  /** The condition as 0 or 1. */
  public Register set(Condition condition) {
    return pure(Insn.asking(Opcode.SET, condition));
  }

  public Register choose(Condition condition, Register ifTrue, Register ifFalse) {
    Opcode choice = ifTrue.bank == Bank.GENERAL ? Opcode.CHOOSE_INTEGER : Opcode.CHOOSE_FLOAT;
    return pure(Insn.asking(choice, condition).third(ifTrue).mask(ifFalse));
  }

  /** An instruction whose result follows from its registers alone, and which cannot trap. */
  public Register pure(Insn insn) {
    int depth = 0;
    for (Register input : insn.registers) {
      if (input == null) continue;
      if (input.mutable) return compute(insn);
      depth = Math.max(depth, input.depth);
    }
    Insn.Key key = new Insn.Key(insn);
    Register result = known.get(key);
    if (result != null) return result;
    depth = coldness > 0 ? depth() : Math.min(depth, depth());
    result = define(insn, depth);
    known.put(key, result);
    (depth == depth() ? scopes.getLast() : loops.get(depth).scope).add(key);
    return result;
  }

  /** An instruction with a result, which stays where it is. */
  public Register compute(Insn insn) {
    return define(insn, depth());
  }

  /** An instruction without a result. */
  public void perform(Insn insn) {
    append(insn, depth());
  }

  public void mark(Target target) {
    perform(to(new Insn(Opcode.LABEL, 0), target));
  }

  public void jump(Target target) {
    perform(to(new Insn(Opcode.JUMP, 0), target));
  }

  public void jumpIf(Condition condition, Target target) {
    perform(to(Insn.asking(Opcode.BRANCH, condition), target));
  }

  /** Begins code that may be skipped. What it computes is forgotten at {@link #closeScope}. */
  public void openScope() {
    scopes.add(new ArrayList<>());
  }

  public void closeScope() {
    for (Insn.Key key : scopes.removeLast()) known.remove(key);
  }

  /** Begins code that only a jump to {@code start} reaches, and rarely. It must end in a jump. */
  public void openCold(Target start) {
    coldness++;
    openScope();
    mark(start);
  }

  public void closeCold() {
    closeScope();
    coldness--;
  }

  public void openLoop(Target start) {
    loops.add(new Loop(stretches.getLast(), scopes.getLast(), new HashMap<>()));
    stretches.add(new ArrayList<>());
    openScope();
    mark(start);
  }

  public void closeLoop() {
    closeScope();
    loops.removeLast();
  }

  /** Allocates the registers, and gives the bytes of the code with its constants. */
  public Assembler.Image assemble() {
    List<Insn> all = new ArrayList<>();
    for (List<Insn> stretch : stretches) all.addAll(stretch);
    Liveness liveness = new Liveness(all);
    Allocator allocator = new Allocator(isa, frame, liveness);
    return new Assembler(isa, frame, allocator).assemble(liveness.code(), constants.bytes());
  }

  private Register define(Insn insn, int depth) {
    Register result = variable(Objects.requireNonNull(insn.opcode.result), insn.size, depth);
    insn.registers[Insn.RESULT] = result;
    append(insn, depth);
    return result;
  }

  private void append(Insn insn, int depth) {
    if (insn.opcode.form == Opcode.Form.GATHER || insn.opcode.form == Opcode.Form.SCATTER)
      insn.registers[Insn.SCRATCH] = variable(insn.register(Insn.MASK).bank, insn.size, depth);
    insn.cold = coldness > 0;
    insn.frequency = frequency(depth) * (insn.cold ? COLD_SHARE : 1);
    if (depth > 0 && !insn.cold && insn.opcode != Opcode.MOVE) {
      for (int slot = Insn.FIRST; slot <= Insn.INDEX; slot++) {
        Register input = insn.registers[slot];
        if (input != null && input.readOnly) insn.registers[slot] = loadedBefore(depth - 1, input);
      }
    }
    (depth == depth() ? stretches.getLast() : loops.get(depth).entry).add(insn);
  }

  /** Each loop has its own copy, which then takes no register from the others. */
  private Register loadedBefore(int depth, Register value) {
    Loop loop = loops.get(depth);
    Register copy = loop.loaded.get(value);
    if (copy == null) {
      copy = new Register(value.bank, value.bytes, depth);
      copy.readOnly = true;
      copy.home = value.home;
      copy.isConstant = value.isConstant;
      copy.constant = value.constant;
      Insn load = Insn.move(copy, value);
      load.frequency = frequency(depth);
      loop.entry.add(load);
      loop.loaded.put(value, copy);
    }
    return copy;
  }

  private static float frequency(int depth) {
    return (float) Math.pow(ROUNDS_PER_LOOP, Math.min(depth, MAX_WEIGHED_DEPTH));
  }

  private static Insn to(Insn insn, Target target) {
    insn.target = target;
    return insn;
  }
}
