package dev.weft.internal.compiler.passes;

import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Element;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Rewriter;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import org.jspecify.annotations.Nullable;

/**
 * Computes in 32 bits what is written in 64 and has the same result either way, since a vector
 * holds twice as many of those. Code that is generic over its type of number is full of this.
 */
public final class Narrowing extends Rewriter {
  private static final int MAX_DEPTH = 6;
  private static final Value HALF_WORD = Constant.of(Short.SIZE);

  private Narrowing() {
    super(new Builder());
  }

  public static Kernel apply(Kernel kernel) {
    return new Narrowing().rewrite(kernel);
  }

  @Override
  protected Value instruction(Instruction old, Value[] operands) {
    return old.op().isPure()
        ? pure(old.op(), old.type(), operands)
        : super.instruction(old, operands);
  }

  private Value pure(Op op, Type type, Value[] operands) {
    Value better = ofConstantChoice(op, type, operands);
    if (better == null) better = alreadyShort(op, operands);
    if (better == null && op == Op.CONVERT) better = narrowed(type, operands[0], MAX_DEPTH);
    if (better == null) better = widenedLater(op, type, operands);
    return better != null ? better : out.emit(op, type, operands);
  }

  /** A value that is cut or rounded to 16 bits needs that only once. */
  private @Nullable Value alreadyShort(Op op, Value[] operands) {
    if (op == Op.SHR && operands[1].equals(HALF_WORD)) {
      Value origin = lowered(operands[0]);
      boolean fits =
          origin instanceof Instruction i
              && (i.op() == Op.FLOAT_TO_FLOAT16
                  || (i.op() == Op.LOAD && i.access().element() == Element.I16));
      return fits ? origin : null;
    }
    if (op == Op.FLOAT_TO_FLOAT16) {
      Instruction widened = Instruction.match(operands[0], Op.FLOAT16_TO_FLOAT);
      return widened == null ? null : Instruction.match(widened.operand(0), op);
    }
    Value given = op == Op.SELECT ? roundedToBfloat16(operands) : null;
    if (given == null || !FloatForms.isBfloat16(given)) return null;
    Instruction widened = Instruction.match(given, Op.BITCAST);
    Value bits = widened != null ? widened.operand(0) : out.emit(Op.BITCAST, Type.I32, given);
    return lowered(bits) instanceof Instruction choice
            && choice.op() == Op.SELECT
            && roundedToBfloat16(choice.operands().toArray(new Value[0])) != null
        ? choice
        : upperHalf(bits);
  }

  private @Nullable Value roundedToBfloat16(Value[] choice) {
    return FloatForms.roundedToBfloat16(out, choice, this::upperHalf);
  }

  private Value upperHalf(Value bits) {
    return pure(Op.SHR, Type.I32, new Value[] {bits, HALF_WORD});
  }

  /** What was shifted into an {@code int}'s upper half. */
  private static @Nullable Value lowered(Value value) {
    Instruction shift = Instruction.match(value, Op.SHL);
    return shift != null && shift.type() == Type.I32 && shift.operand(1).equals(HALF_WORD)
        ? shift.operand(0)
        : null;
  }

  /** An operation on a choice between two constants is such a choice too. */
  private @Nullable Value ofConstantChoice(Op op, Type type, Value[] operands) {
    Instruction choice = Instruction.match(operands[0], Op.SELECT);
    if (choice == null
        || !(choice.operand(1) instanceof Constant && choice.operand(2) instanceof Constant)
        || op.divides()
        || (op != Op.CONVERT && op.kind() != Op.Kind.COMPARISON)
        || (operands.length == 2 && !(operands[1] instanceof Constant))) return null;
    Value[] sides = new Value[2];
    for (int side = 0; side < sides.length; side++) {
      Value[] known = operands.clone();
      known[0] = choice.operand(side + 1);
      sides[side] = out.emit(op, type, known);
    }
    if (type != Type.BOOL || sides[0].equals(sides[1]))
      return out.apply(Op.SELECT, choice.operand(0), sides[0], sides[1]);
    return sides[0].equals(Constant.TRUE) ? choice.operand(0) : out.not(choice.operand(0));
  }

  /** An operation on widened values whose result is the widened one of the narrow operation. */
  private @Nullable Value widenedLater(Op op, Type type, Value[] operands) {
    Type wide = operands[operands.length - 1].type();
    boolean exact =
        switch (op) {
          case SELECT, MIN, MAX, EQ, NE, LT, LE -> true;
          case AND, OR, XOR -> wide == Type.I64;
          case NEG, ABS, FLOOR, CEIL, RINT -> wide == Type.F64;
          default -> false;
        };
    if (!exact || !wide.isWide()) return null;
    Value[] narrow = operands.clone();
    for (int k = op == Op.SELECT ? 1 : 0; k < narrow.length; k++) {
      Value origin = origin(operands[k]);
      if (origin == null) return null;
      narrow[k] = origin;
    }
    Value result = out.apply(op, narrow);
    return type == Type.BOOL ? result : out.convert(type, result);
  }

  /** The narrow value that a wide one equals. */
  private @Nullable Value origin(Value value) {
    Type narrow = value.type() == Type.I64 ? Type.I32 : Type.F32;
    if (value instanceof Constant) {
      Value rounded = out.convert(narrow, value);
      return out.convert(value.type(), rounded).equals(value) ? rounded : null;
    }
    Instruction cast = Instruction.match(value, Op.CONVERT);
    return cast != null && cast.operand(0).type() == narrow ? cast.operand(0) : null;
  }

  /**
   * The lower half of a sum or a product needs only those of its terms. One operation on floats
   * rounds alike in double precision first.
   */
  private @Nullable Value narrowed(Type type, Value value, int depth) {
    if (type.isWide() || !value.type().isWide() || type.isFloating() != value.type().isFloating())
      return null;
    Value origin = origin(value);
    if (origin != null || value instanceof Constant) return out.convert(type, value);
    if (depth == 0 || !(value instanceof Instruction i)) return null;
    boolean floats = type.isFloating();
    boolean suits =
        switch (i.op()) {
          case ADD, SUB, MUL, NEG, AND, OR, XOR, SELECT -> true;
          case DIV -> floats;
          default -> false;
        };
    if (!suits) return null;
    Value[] operands = i.operands().toArray(new Value[0]);
    for (int k = i.op() == Op.SELECT ? 1 : 0; k < operands.length; k++) {
      Value narrow =
          floats && i.op() != Op.SELECT
              ? origin(operands[k])
              : narrowed(type, operands[k], depth - 1);
      if (narrow == null) return null;
      operands[k] = narrow;
    }
    return out.apply(i.op(), operands);
  }
}
