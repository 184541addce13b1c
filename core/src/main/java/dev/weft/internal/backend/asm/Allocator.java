package dev.weft.internal.backend.asm;

import dev.weft.internal.backend.asm.Register.Bank;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Gives the machine's registers to the virtual ones, the busiest first. Each keeps one for its
 * whole life, or else lies in the frame. Its uses then borrow a register for a moment, if need be
 * from the least busy holder, which goes to the frame in its turn.
 */
final class Allocator {
  static final int RAX = 0;
  static final int RDX = 2;

  /**
   * rsp and rbp hold the stack and the frame. Some instructions need the last two for themselves.
   */
  private static final int[] GENERAL = {1, 6, 7, 3, 8, 9, 10, 11, 12, 13, 14, 15, RDX, RAX};

  /** k0 cannot mask. */
  private static final int[] MASKS = {1, 2, 3, 4, 5, 6, 7};

  /** Spilling a range this short would free nothing. */
  private static final int MOMENT = 2;

  /** One of the machine's registers, with the points at which it is taken. */
  record Physical(Bank bank, int number, LiveRange taken, List<Register> holders) {}

  private final Frame frame;
  private final Map<Bank, List<Physical>> banks = new EnumMap<>(Bank.class);

  Allocator(Isa isa, Frame frame, Liveness liveness) {
    this.frame = frame;
    List<Insn> code = liveness.code();
    int[] vectors = new int[isa.vectorRegisters()];
    for (int number = 0; number < vectors.length; number++) vectors[number] = number;
    addBank(Bank.GENERAL, GENERAL, code.size());
    addBank(Bank.VECTOR, vectors, code.size());
    addBank(Bank.MASK, MASKS, code.size());
    reserveFixed(code);
    coalesce(code);
    List<Register> order = new ArrayList<>();
    for (Register register : liveness.registers()) {
      if (register.references.isEmpty()) continue;
      if (register.spilled) {
        spill(register);
      } else {
        weigh(register);
        order.add(register);
      }
    }
    order.sort(Comparator.comparingDouble(register -> -register.priority));
    for (Register register : order) {
      if (size(register) <= MOMENT) place(register);
      else if (!tryToPlace(register)) spill(register);
    }
  }

  /** The machine's registers that hold a value across an instruction, or at any time for null. */
  List<Physical> inUse(@Nullable Insn across) {
    List<Physical> found = new ArrayList<>();
    for (List<Physical> bank : banks.values()) {
      for (Physical physical : bank) {
        if (across == null
            ? physical.taken.size() > 0
            : physical.taken.contains(2 * across.position)) found.add(physical);
      }
    }
    return found;
  }

  private void addBank(Bank bank, int[] numbers, int instructions) {
    List<Physical> all = new ArrayList<>();
    for (int number : numbers)
      all.add(new Physical(bank, number, new LiveRange(0, 2 * instructions), new ArrayList<>()));
    banks.put(bank, all);
  }

  private List<Physical> bank(Bank bank) {
    return Objects.requireNonNull(banks.get(bank));
  }

  private void reserveFixed(List<Insn> code) {
    List<Physical> fixed = bank(Bank.GENERAL).subList(GENERAL.length - 2, GENERAL.length);
    for (Insn insn : code) {
      Opcode.Form form = insn.opcode.form;
      if (form != Opcode.Form.DOUBLE_WIDTH && form != Opcode.Form.COMPARE_EXCHANGE) continue;
      for (Physical physical : fixed) physical.taken.add(2 * insn.position, 2 * insn.position + 1);
    }
  }

  /** Makes one register of the two sides of a move, if they are never in use together. */
  private static void coalesce(List<Insn> code) {
    List<Insn> moves = new ArrayList<>();
    for (Insn insn : code) {
      if (insn.opcode == Opcode.MOVE) moves.add(insn);
    }
    moves.sort(Comparator.comparingDouble(move -> -move.frequency));
    for (Insn move : moves) {
      Register to = move.register(Insn.RESULT);
      Register from = move.register(Insn.SECOND);
      if (to == from || to.readOnly || from.readOnly || to.bytes != from.bytes) continue;
      if (range(to).meets(range(from))) continue;
      boolean keepsTarget = to.references.size() >= from.references.size();
      merge(keepsTarget ? to : from, keepsTarget ? from : to);
    }
    for (Insn insn : code) {
      Register result = insn.registers[Insn.RESULT];
      Register reused = insn.registers[reusedSlot(insn)];
      if (result == null || reused == null || result.bank != reused.bank) continue;
      if (result.hint == null) result.hint = reused;
      if (reused.hint == null) reused.hint = result;
    }
  }

  private static int reusedSlot(Insn insn) {
    return switch (insn.opcode.form) {
      case MOVE -> Insn.SECOND;
      case FUSED -> insn.register(Insn.THIRD).readOnly ? Insn.FIRST : Insn.THIRD;
      case CHOOSE -> Insn.MASK;
      default -> Insn.FIRST;
    };
  }

  private static void merge(Register kept, Register other) {
    kept.range = range(kept).joined(range(other));
    for (Insn insn : other.references) {
      if (!insn.reads(kept) && !insn.writes(kept)) kept.references.add(insn);
      for (int slot = 0; slot <= Insn.INDEX; slot++) {
        if (insn.registers[slot] == other) insn.registers[slot] = kept;
      }
    }
    other.references.clear();
  }

  private static void weigh(Register register) {
    float uses = 0;
    for (Insn insn : register.references) {
      boolean both = insn.writes(register) && insn.reads(register);
      if (insn.opcode != Opcode.UNDEFINED && !(both && insn.opcode == Opcode.MOVE))
        uses += both ? 2 * insn.frequency : insn.frequency;
    }
    register.priority = (register.readOnly ? uses / 2 : uses) / (float) Math.cbrt(size(register));
  }

  private boolean tryToPlace(Register register) {
    Physical chosen = null;
    int hinted = register.hint == null ? Register.NONE : register.hint.number;
    for (Physical physical : bank(register.bank)) {
      if (chosen != null && physical.number != hinted) continue;
      if (physical.taken.meets(range(register))) continue;
      chosen = physical;
      if (hinted == Register.NONE) break;
    }
    if (chosen == null) return false;
    take(chosen, register);
    if (size(register) > MOMENT) chosen.holders.add(register);
    return true;
  }

  private static void take(Physical physical, Register register) {
    physical.taken.toggle(range(register));
    register.number = physical.number;
  }

  private void spill(Register register) {
    register.spilled = true;
    register.number = Register.NONE;
    if (register.home == null && !register.readOnly)
      register.home = Address.inFrame(frame.reserve(register.bytes));
    for (Insn insn : register.references) {
      if (insn.opcode == Opcode.MOVE) spillMove(insn);
      else if (insn.opcode != Opcode.UNDEFINED) spillIn(insn, register);
    }
  }

  /** A move can have one side in memory. */
  private void spillMove(Insn move) {
    Register to = move.register(Insn.RESULT);
    Register from = move.register(Insn.SECOND);
    if (to == from || !to.spilled || to.readOnly || !from.spilled) return;
    Register loaded = borrow(from, move, 0, 0);
    move.registers[Insn.SECOND] = loaded;
    move.precede(Insn.move(loaded, from));
  }

  private void spillIn(Insn insn, Register register) {
    @Nullable Register[] operands = insn.registers;
    if (operands[Insn.FIRST] == register && insn.opcode.has(Opcode.COMMUTES)) {
      if (insn.takesMemory() && operands[Insn.SECOND] != null) {
        operands[Insn.FIRST] = operands[Insn.SECOND];
        operands[Insn.SECOND] = register;
      }
    }
    if (operands[Insn.SECOND] == register && register.home != null && insn.takesMemory()) {
      operands[Insn.SECOND] = null;
      insn.memory = register.home;
    }
    if (insn.reads(register)) {
      boolean late = false;
      for (int slot = Insn.FIRST; slot <= Insn.INDEX; slot++)
        late |= operands[slot] == register && insn.readsLate(slot);
      Register loaded = borrow(register, insn, 0, late ? 1 : 0);
      for (int slot = Insn.FIRST; slot <= Insn.INDEX; slot++) {
        if (operands[slot] == register) operands[slot] = loaded;
      }
      insn.precede(Insn.move(loaded, register));
    }
    if (operands[Insn.SCRATCH] == register) operands[Insn.SCRATCH] = borrow(register, insn, 1, 1);
    if (operands[Insn.RESULT] == register) {
      Register computed = borrow(register, insn, 1, 1);
      operands[Insn.RESULT] = computed;
      insn.after = Insn.move(register, computed);
    }
  }

  /**
   * A register like this one, for the points of an instruction from {@code first} to {@code last}.
   */
  private Register borrow(Register like, Insn insn, int first, int last) {
    Register moment = new Register(like.bank, like.bytes, 0);
    moment.range = LiveRange.of(2 * insn.position + first, 2 * insn.position + last);
    moment.hint = insn.registers[reusedSlot(insn)];
    if (moment.hint != null && moment.hint.bank != like.bank) moment.hint = null;
    place(moment);
    return moment;
  }

  private void place(Register moment) {
    List<Register> evicted = new ArrayList<>();
    while (!tryToPlace(moment)) evicted.add(evictFor(moment));
    for (Register holder : evicted) spill(holder);
  }

  private Register evictFor(Register moment) {
    Physical place = null;
    Register least = null;
    for (Physical physical : bank(moment.bank)) {
      for (Register holder : physical.holders) {
        if ((least == null || holder.priority < least.priority)
            && range(holder).meets(range(moment))) {
          least = holder;
          place = physical;
        }
      }
    }
    if (place == null || least == null)
      throw new IllegalStateException("An instruction needs more registers than there are");
    place.holders.remove(least);
    place.taken.toggle(range(least));
    return least;
  }

  private static LiveRange range(Register register) {
    return Objects.requireNonNull(register.range);
  }

  private static int size(Register register) {
    return range(register).size();
  }
}
