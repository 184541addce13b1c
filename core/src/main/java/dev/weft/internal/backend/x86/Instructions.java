package dev.weft.internal.backend.x86;

import dev.weft.internal.backend.asm.Code;
import dev.weft.internal.backend.asm.Condition;
import dev.weft.internal.backend.asm.Insn;
import dev.weft.internal.backend.asm.Opcode;
import dev.weft.internal.backend.asm.Register;
import dev.weft.internal.compiler.ir.Arithmetic;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Order;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.ir.Variable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Lowers one instruction of the IR: once, as vectors, or lane by lane. */
final class Instructions {
  private static final int MAX_PATTERN_DEPTH = 8;

  private final Context context;
  private final Code code;
  private final Scalars scalars;
  private final Operands operands;
  private final Variable lane;
  private final Memory memory;
  private final Atomics atomics;

  Instructions(Context context, Variable lane) {
    this.context = context;
    this.lane = lane;
    code = context.code;
    scalars = context.scalars;
    operands = context.operands;
    memory = new Memory(context);
    atomics = new Atomics(context);
  }

  void lower(Instruction i) {
    if (i.op().kind() == Op.Kind.COMPARISON || i.op() == Op.RARELY) return;
    operands.define(i, i.op().isPure() ? pure(i) : i.accessesMemory() ? access(i) : special(i));
  }

  private Register[] pure(Instruction i) {
    if (!Operands.hasInstructions(i)) return context.mailbox.function(i);
    if (!operands.spread(i).isVarying()) return new Register[] {operands.once(i)};
    if (Operands.hasVectorForm(i, code.isa())) return operands.inLanes(i);
    if (!i.op().divides()) return oneByOne(i);
    // Most longs that are divided are indices.
    Integers ints = new Integers(context.vectors, context.masks, Type.I32);
    Integers longs = new Integers(context.vectors, context.masks, Type.I64);
    Register[] both =
        longs.apply(Op.OR, operands.vector(i.operand(0)), operands.vector(i.operand(1)));
    Register[] limit = context.vectors.constant(1L << 31, true);
    Register[] large =
        context.masks.not(context.masks.compare(Op.LT_UNSIGNED, Type.I64, both, limit));
    Op signed = i.op() == Op.DIV || i.op() == Op.DIVIDE_UNSIGNED ? Op.DIV : Op.REM;
    return context.usually(
        Condition.isZero(context.active.among(context.masks.bits(large))),
        () ->
            context.vectors.widen(
                Opcode.VPMOVSXDQ,
                ints.apply(
                    signed, operands.narrowed(i.operand(0)), operands.narrowed(i.operand(1)))),
        () -> oneByOne(i));
  }

  private Register[] oneByOne(Instruction i) {
    return context.mailbox.forEachLane(
        i.operands(),
        i.type(),
        (_, own) -> scalars.apply(i.op(), i.operand(0).type(), i.type(), own));
  }

  private Register[] access(Instruction i) {
    if (i.access().order() != Order.PLAIN) return atomics.apply(i);
    switch (i.op()) {
      case LOAD -> {
        return memory.load(i);
      }
      case STORE -> memory.store(i);
      case CLEAR -> memory.clear(i.access().buffer());
      default -> throw unknown(i);
    }
    return Memory.NOTHING;
  }

  private Register[] special(Instruction i) {
    FrameLayout layout = context.layout;
    Opcode effect =
        switch (i.op()) {
          case FENCE -> Opcode.MFENCE;
          case SPIN_WAIT -> Opcode.PAUSE;
          case YIELD -> Opcode.SWITCH;
          default -> null;
        };
    if (effect != null) {
      code.perform(new Insn(effect, 0));
      return Memory.NOTHING;
    }
    if (i.op() == Op.SHUFFLE && operands.spread(i).isVarying()) return shuffle(i);
    return new Register[] {
      switch (i.op()) {
        case RANGE_START -> layout.field(layout.fields.rangeStart, Type.I64);
        case RANGE_END -> layout.field(layout.fields.rangeEnd, Type.I64);
        case THREAD_INDEX -> layout.field(layout.fields.firstThread, Type.I32);
        case FAULT_SEEN, CLOCK -> context.mailbox.signal(i);
        case BALLOT -> scalars.unsigned(context.active.among(operands.bits(i.operand(1))));
        case SHUFFLE -> context.mailbox.read(i.operand(1), operands.scalar(i.operand(2)));
        default -> throw unknown(i);
      }
    };
  }

  private Register[] shuffle(Instruction i) {
    Register[] value = operands.vector(i.operand(1));
    long[] sources = pattern(i.operand(2), MAX_PATTERN_DEPTH);
    return sources != null
        ? context.shuffles.byConstants(value, i.type(), sources)
        : context.shuffles.byVector(value, i.type(), operands.vector(i.operand(2)));
  }

  /** What a value is in each lane, if that follows from the lane's number alone. */
  private long @Nullable [] pattern(Value value, int depth) {
    long[] lanes = new long[context.vectors.lanes];
    if (value == lane || value instanceof Constant) {
      Arrays.setAll(lanes, own -> value instanceof Constant known ? known.bits() : own);
      return lanes;
    }
    if (depth == 0 || !(value instanceof Instruction i) || !i.op().isPure() || i.op().divides())
      return null;
    long[][] inputs = {lanes, lanes, lanes};
    for (int k = 0; k < i.operands().size(); k++) {
      long[] input = pattern(i.operand(k), depth - 1);
      if (input == null) return null;
      inputs[k] = input;
    }
    Type from = i.operand(0).type();
    for (int own = 0; own < lanes.length; own++)
      lanes[own] =
          Arithmetic.apply(i.op(), from, i.type(), inputs[0][own], inputs[1][own], inputs[2][own]);
    return lanes;
  }

  private static IllegalArgumentException unknown(Instruction i) {
    return new IllegalArgumentException(i.op() + " is not for machine code");
  }
}
