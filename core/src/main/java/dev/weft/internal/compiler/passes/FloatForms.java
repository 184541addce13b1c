package dev.weft.internal.compiler.passes;

import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Rewriter;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Picks the floating-point instructions of a GPU, where double precision is dear. */
public final class FloatForms extends Rewriter {
  private static final Value HALF_WORD = Constant.of(Short.SIZE);

  private final boolean narrowsAll;
  private final boolean contracts;

  private FloatForms(boolean narrowsAll, boolean contracts) {
    super(new Builder());
    this.narrowsAll = narrowsAll;
    this.contracts = contracts;
  }

  public static Kernel choose(Kernel kernel) {
    return DeadCode.remove(new FloatForms(true, true).rewrite(kernel));
  }

  /** For a CPU, where a fused multiply-add can be very slow. */
  static Kernel chooseFunctions(Kernel kernel) {
    return DeadCode.remove(new FloatForms(true, false).rewrite(kernel));
  }

  /**
   * Only brings out the single-precision functions that Java lacks, so that their slopes are such
   * too.
   */
  public static Kernel narrow(Kernel kernel) {
    return DeadCode.remove(new FloatForms(false, false).rewrite(kernel));
  }

  public static boolean lacksFloatForm(Op op) {
    return op.kind() == Op.Kind.FUNCTION && op != Op.RSQRT && op != Op.ERF;
  }

  /** Whether it is {@code pow(2, x)}, and may be approximated. GPUs have an instruction for it. */
  public static boolean isFastPowerOfTwo(Instruction i) {
    return i.op() == Op.POW
        && i.fast()
        && i.operand(0) instanceof Constant base
        && base.asDouble() == 2;
  }

  @Override
  protected Value instruction(Instruction old, Value[] operands) {
    Value better = null;
    if (old.op() == Op.CONVERT && old.type() == Type.F32) better = singlePrecision(operands[0]);
    else if (contracts && old.op() == Op.SELECT) better = bfloat16(operands);
    else if (contracts && old.op() == Op.SHL) better = wholeBfloat16(operands);
    else if (contracts && old.fast() && old.type().isFloating())
      better = contracted(old.op(), operands);
    return better != null ? better : super.instruction(old, operands);
  }

  /** Java has no {@code float} functions, so {@code (float) Math.exp(x)} stands for one. */
  private @Nullable Value singlePrecision(Value wide) {
    if (!(wide instanceof Instruction call) || call.op().kind() != Op.Kind.FUNCTION) return null;
    if (!narrowsAll && !lacksFloatForm(call.op())) return null;
    Value[] operands = new Value[call.operands().size()];
    for (int i = 0; i < operands.length; i++) {
      Value operand = call.operand(i);
      Instruction widening = Instruction.match(operand, Op.CONVERT);
      boolean exact =
          operand instanceof Constant known
              ? (float) known.asDouble() == known.asDouble()
              : widening != null && widening.operand(0).type() == Type.F32;
      if (!exact) return null;
      operands[i] = out.convert(Type.F32, operand);
    }
    out.at(call.line(), call.fast());
    // A CPU has vector code for exp, and none for pow.
    return narrowsAll && !contracts && isFastPowerOfTwo(call)
        ? out.apply(Op.EXP, out.apply(Op.MUL, operands[1], Constant.ofBox((float) Math.log(2))))
        : out.apply(call.op(), operands);
  }

  /**
   * The float that a choice rounds to 16 bits in the way of the type bf16, if it does.
   *
   * @param upperHalf writes that of an {@code int} as the calling pass has done
   */
  static @Nullable Value roundedToBfloat16(
      Builder out, Value[] choice, UnaryOperator<Value> upperHalf) {
    Instruction isNaN = Instruction.match(choice[0], Op.NE);
    if (isNaN == null
        || isNaN.operand(0).type() != Type.F32
        || !isNaN.operand(0).equals(isNaN.operand(1))
        || !choice[1].equals(Constant.of(0x7FC0))) return null;
    Value bits = out.emit(Op.BITCAST, Type.I32, isNaN.operand(0));
    Value odd = out.apply(Op.AND, upperHalf.apply(bits), Constant.of(1));
    Value raised = out.apply(Op.ADD, out.apply(Op.ADD, bits, Constant.of(0x7FFF)), odd);
    return choice[2].equals(out.apply(Op.SHR, raised, HALF_WORD)) ? isNaN.operand(0) : null;
  }

  private @Nullable Value bfloat16(Value[] choice) {
    Value given = roundedToBfloat16(out, choice, bits -> out.apply(Op.SHR, bits, HALF_WORD));
    if (given == null) return null;
    Value bits = out.emit(Op.BITCAST, Type.I32, given);
    Instruction widened = Instruction.match(given, Op.BITCAST);
    Instruction rounded =
        widened == null ? null : Instruction.match(widened.operand(0), Op.ROUND_TO_BFLOAT16);
    if (rounded != null) return out.emit(Op.FLOAT_TO_BFLOAT16, Type.I32, rounded.operand(0));
    return isBfloat16(bits)
        ? out.apply(Op.SHR, bits, HALF_WORD)
        : out.emit(Op.FLOAT_TO_BFLOAT16, Type.I32, given);
  }

  /**
   * Whether a float, or its bits, needs no rounding. Rounding it would keep stores from merging.
   */
  static boolean isBfloat16(Value value) {
    if (value instanceof Constant known) return (short) known.bits() == 0;
    return value instanceof Instruction i
        && switch (i.op()) {
          case ROUND_TO_BFLOAT16 -> true;
          case BITCAST -> isBfloat16(i.operand(0));
          case SHL -> i.operand(1).equals(HALF_WORD);
          case SELECT -> isBfloat16(i.operand(1)) && isBfloat16(i.operand(2));
          default -> false;
        };
  }

  private @Nullable Value wholeBfloat16(Value[] shift) {
    Instruction half = Instruction.match(shift[0], Op.FLOAT_TO_BFLOAT16);
    return half != null && shift[1].equals(HALF_WORD)
        ? out.emit(Op.ROUND_TO_BFLOAT16, Type.I32, half.operand(0))
        : null;
  }

  private @Nullable Value contracted(Op op, Value[] operands) {
    if (op == Op.DIV) {
      Instruction root = fast(operands[1], Op.SQRT);
      return root != null && operands[0] instanceof Constant one && one.asDouble() == 1
          ? out.apply(Op.RSQRT, root.operand(0))
          : null;
    }
    if (op != Op.ADD && op != Op.SUB) return null;
    Instruction right = fast(operands[1], Op.MUL);
    if (right != null)
      return out.apply(
          Op.FMA, negatedIf(op == Op.SUB, right.operand(0)), right.operand(1), operands[0]);
    Instruction left = fast(operands[0], Op.MUL);
    return left == null
        ? null
        : out.apply(Op.FMA, left.operand(0), left.operand(1), negatedIf(op == Op.SUB, operands[1]));
  }

  private Value negatedIf(boolean negate, Value value) {
    return negate ? out.apply(Op.NEG, value) : value;
  }

  private static @Nullable Instruction fast(Value value, Op op) {
    Instruction instruction = Instruction.match(value, op);
    return instruction != null && instruction.fast() ? instruction : null;
  }
}
