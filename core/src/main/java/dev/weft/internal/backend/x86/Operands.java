package dev.weft.internal.backend.x86;

import dev.weft.internal.backend.asm.Code;
import dev.weft.internal.backend.asm.Condition;
import dev.weft.internal.backend.asm.Isa;
import dev.weft.internal.backend.asm.Opcode;
import dev.weft.internal.backend.asm.Register;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.ir.Variable;
import dev.weft.internal.compiler.lanes.Divergence;
import dev.weft.internal.compiler.lanes.LaneProgram;
import dev.weft.internal.compiler.lanes.Spread;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where the IR's values are. One that is uniform, or rises by a stride, is the scalar of its first
 * lane. A comparison is made where it is used, in the form that is needed there.
 */
final class Operands {
  private static final long LOWER_HALF = 0xFFFF_FFFFL;

  private final Code code;
  private final Scalars scalars;
  private final Vectors vectors;
  private final Masks masks;
  private final Conversions conversions;
  private final Divergence divergence;
  private final FrameLayout layout;
  private final Map<Value, Register[]> homes = new HashMap<>();

  /** A choice of the first of two floats if it is the lesser, or the greater: one instruction. */
  private record Extreme(boolean lesser, Value first, Value second) {
    static @Nullable Extreme of(Instruction i) {
      if (i.op() != Op.SELECT || !i.type().isFloating()) return null;
      Instruction not = Instruction.match(i.operand(0), Op.NOT);
      Instruction less = Instruction.match(not == null ? i.operand(0) : not.operand(0), Op.LT);
      Value first = i.operand(not == null ? 1 : 2);
      Value second = i.operand(not == null ? 2 : 1);
      if (less == null) return null;
      if (less.operands().equals(List.of(first, second))) return new Extreme(true, first, second);
      return less.operands().equals(List.of(second, first))
          ? new Extreme(false, first, second)
          : null;
    }
  }

  Operands(LaneProgram program, Vectors vectors, Masks masks, Scalars scalars, FrameLayout layout) {
    this.vectors = vectors;
    this.masks = masks;
    this.scalars = scalars;
    this.layout = layout;
    code = vectors.code;
    conversions = new Conversions(vectors, masks);
    divergence = program.divergence();
    define(program.lane(), scalars.constant(0));
  }

  Spread spread(Value value) {
    return divergence.of(value);
  }

  void define(Value value, Register... home) {
    homes.put(value, home);
  }

  /** Registers for a value like this, which moves will assign. */
  Register[] newHome(Value value, int depth) {
    Type type = value.type();
    if (!spread(value).isVarying())
      return new Register[] {code.variable(Scalars.bank(type), Scalars.size(type), depth)};
    Register.Bank bank = type == Type.BOOL ? masks.bank() : Register.Bank.VECTOR;
    return vectors.each(type.isWide(), _ -> code.variable(bank, vectors.size, depth));
  }

  /** {@code value} in the form of the parameter's home. */
  Register[] like(Variable parameter, Value value) {
    return spread(parameter).isVarying() ? vector(value) : new Register[] {scalar(value)};
  }

  Register scalar(Value value) {
    if (value instanceof Constant known) return scalars.constant(known);
    if (value instanceof Value.Argument argument) return layout.word(argument);
    return isComparison(value) ? code.set(condition(value)) : home(value)[0];
  }

  /** For a boolean, its mask. */
  Register[] vector(Value value) {
    Spread spread = spread(value);
    Type type = value.type();
    if (spread.isVarying()) return isComparison(value) ? compare((Instruction) value) : home(value);
    if (type == Type.BOOL) return masks.ofBits(bits(value));
    if (spread.isUniform()) return vectors.broadcast(scalar(value), type);
    return divergence.followsStride(value)
        ? vectors.sequence(scalar(value), type, spread.stride())
        : inLanes((Instruction) value);
  }

  /** A uniform boolean. */
  Condition condition(Value value) {
    if (!isComparison(value)) return Condition.isZero(scalar(value)).negated();
    Instruction test = (Instruction) value;
    if (test.op() == Op.NOT) return condition(test.operand(0)).negated();
    Value left = test.operand(0);
    return scalars.compare(test.op(), left.type(), scalar(left), scalar(test.operand(1)));
  }

  /** A bit for each lane in which a boolean holds. Those of resting lanes can be either. */
  Register bits(Value condition) {
    Register all = scalars.constant(vectors.allLanes());
    if (condition instanceof Constant known) return known.bits() == 0 ? scalars.constant(0) : all;
    if (spread(condition).isUniform())
      return code.choose(condition(condition), all, scalars.constant(0));
    Instruction not = Instruction.match(condition, Op.NOT);
    return not != null
        ? scalars.integer(Op.XOR, Type.I32, bits(not.operand(0)), all)
        : masks.bits(vector(condition));
  }

  static boolean isComparison(Value value) {
    return value instanceof Instruction i && i.op().kind() == Op.Kind.COMPARISON;
  }

  /** Whether instructions compute this pure operation, and not the JVM. */
  static boolean hasInstructions(Instruction i) {
    return !i.operand(0).type().isFloating() || Floats.has(i.op());
  }

  static boolean hasVectorForm(Instruction i, Isa isa) {
    Type from = i.operand(0).type();
    if (i.op() == Op.CONVERT) return Conversions.has(from, i.type(), isa);
    return from.isFloating() || Integers.has(i.op(), from, i.operands().getLast(), isa);
  }

  /** A pure operation, once. */
  Register once(Instruction i) {
    Extreme extreme = Extreme.of(i);
    if (extreme != null)
      return new Floats(code, i.type(), true)
          .choose(extreme.lesser, scalar(extreme.first), scalar(extreme.second));
    if (i.op() == Op.SELECT)
      return code.choose(condition(i.operand(0)), scalar(i.operand(1)), scalar(i.operand(2)));
    Register[] operands = new Register[i.operands().size()];
    for (int k = 0; k < operands.length; k++) operands[k] = scalar(i.operand(k));
    return scalars.apply(i.op(), i.operand(0).type(), i.type(), operands);
  }

  /** A pure operation that has a form for vectors. */
  Register[] inLanes(Instruction i) {
    Extreme extreme = Extreme.of(i);
    if (extreme != null) {
      Register[] a = vector(extreme.first);
      Register[] b = vector(extreme.second);
      Floats floats = new Floats(code, i.type(), false);
      return vectors.each(
          i.type().isWide(), part -> floats.choose(extreme.lesser, a[part], b[part]));
    }
    Value first = i.operand(0);
    Type from = first.type();
    return switch (i.op()) {
      case SELECT -> select(first, i.type(), i.operand(1), i.operand(2));
      case BITCAST -> vector(first);
      case CONVERT -> i.type() == Type.I32 ? narrowed(first) : converted(first, i.type());
      case FLOAT16_TO_FLOAT -> conversions.fromFloat16(vector(first));
      case FLOAT_TO_FLOAT16 -> conversions.toFloat16(vector(first));
      default -> {
        if (from == Type.BOOL) yield masks.combine(i.op(), vector(first), vector(i.operand(1)));
        yield from.isFloating() ? floating(i) : integer(i);
      }
    };
  }

  Register[] converted(Value value, Type to) {
    if (spread(value).isUniform())
      return vectors.broadcast(scalars.convert(value.type(), to, scalar(value)), to);
    return conversions.convert(value.type(), to, vector(value));
  }

  /** A value as an {@code int}. */
  Register[] narrowed(Value value) {
    Value origin = widened(value);
    if (origin != null) return vector(origin);
    boolean isUpperHalf =
        value instanceof Instruction i
            && i.type() == Type.I64
            && (i.op() == Op.USHR || i.op() == Op.SHR)
            && i.operand(1).equals(Constant.of(Integer.SIZE));
    return isUpperHalf
        ? vectors.narrow(vector(((Instruction) value).operand(0)), true)
        : converted(value, Type.I32);
  }

  private Register[] select(Value condition, Type type, Value ifTrue, Value ifFalse) {
    Instruction not = Instruction.match(condition, Op.NOT);
    if (not != null) return select(not.operand(0), type, ifFalse, ifTrue);
    return masks.select(vector(condition), type, vector(ifTrue), vector(ifFalse));
  }

  private Register[] compare(Instruction test) {
    Value left = test.operand(0);
    if (test.op() == Op.NOT) return masks.not(vector(left));
    if (left.type() != Type.BOOL)
      return masks.compare(test.op(), left.type(), vector(left), vector(test.operand(1)));
    Register[] differ = masks.combine(Op.XOR, vector(left), vector(test.operand(1)));
    return test.op() == Op.NE ? differ : masks.not(differ);
  }

  private Register[] floating(Instruction i) {
    Floats floats = new Floats(code, i.type(), false);
    Register[][] operands = new Register[i.operands().size()][];
    for (int k = 0; k < operands.length; k++) operands[k] = vector(i.operand(k));
    Register[] result = new Register[operands[0].length];
    for (int part = 0; part < result.length; part++) {
      Register[] own = new Register[operands.length];
      for (int k = 0; k < own.length; k++) own[k] = operands[k][part];
      result[part] = floats.apply(i.op(), own);
    }
    return result;
  }

  private Register[] integer(Instruction i) {
    Value left = i.operand(0);
    Value right = i.operands().getLast();
    Type type = left.type();
    Integers integers = new Integers(vectors, masks, type);
    if (i.op() == Op.MUL) {
      if (divergence.followsStride(left) && isVariableFactor(right)) return scaled(left, right);
      if (divergence.followsStride(right) && isVariableFactor(left)) return scaled(right, left);
      if (type.isWide() && fitsLowerHalf(left) && fitsLowerHalf(right))
        return vectors.apply(Opcode.VPMULUDQ, vector(unmasked(left)), vector(unmasked(right)));
      if (type.isWide() && fitsInt(left) && fitsInt(right))
        return vectors.apply(Opcode.VPMULDQ, vector(left), vector(right));
    }
    Register[] result = integers.apply(i.op(), vector(left), converted(right, type));
    return conversions.convert(type, i.type(), result);
  }

  private boolean isVariableFactor(Value value) {
    return spread(value).isUniform() && !(value instanceof Constant);
  }

  /** The lanes' offsets times the factor are the same for every group, and so leave the loop. */
  private Register[] scaled(Value strided, Value factor) {
    Type type = strided.type();
    Integers integers = new Integers(vectors, masks, type);
    Register[] steps = vectors.sequence(scalars.constant(0), type, spread(strided).stride());
    Register first = scalars.integer(Op.MUL, type, scalar(strided), scalar(factor));
    return integers.apply(
        Op.ADD, vectors.broadcast(first, type), integers.apply(Op.MUL, steps, vector(factor)));
  }

  private static boolean fitsLowerHalf(Value value) {
    if (value instanceof Constant known) return known.bits() >>> Integer.SIZE == 0;
    return value instanceof Instruction i
        && ((i.op() == Op.AND && i.operand(1) instanceof Constant && fitsLowerHalf(i.operand(1)))
            || (i.op() == Op.USHR
                && i.operand(1) instanceof Constant by
                && (by.bits() & Integer.SIZE) != 0));
  }

  private static Value unmasked(Value value) {
    Instruction and = Instruction.match(value, Op.AND);
    return and != null && and.operand(1) instanceof Constant mask && mask.bits() == LOWER_HALF
        ? and.operand(0)
        : value;
  }

  private static boolean fitsInt(Value value) {
    if (value instanceof Constant known) return known.bits() == (int) known.bits();
    return widened(value) != null;
  }

  /** The {@code int} that a {@code long} equals, if it is a cast of one. */
  static @Nullable Value widened(Value value) {
    Instruction cast = Instruction.match(value, Op.CONVERT);
    return cast != null && cast.type() == Type.I64 && cast.operand(0).type() == Type.I32
        ? cast.operand(0)
        : null;
  }

  private Register[] home(Value value) {
    return Objects.requireNonNull(homes.get(value));
  }
}
