package dev.weft.internal.compiler.lanes;

import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Rewriter;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;

/**
 * Puts {@link Elementary}'s formulas in place of the JVM's functions, which are left with the odd
 * arguments. A float keeps the JVM's bits: its formula has far more, and where they come near to
 * changing how it is rounded, the JVM decides too. A double changes only under {@code @FastMath}.
 * The remainder is exact.
 */
public final class VectorFunctions extends Rewriter {
  /** The bits of a double that a float lacks. */
  private static final int SPARE_BITS = 29;

  /** In ulps of a double. The largest error is that of {@code pow}, with a few hundred. */
  private static final long DOUBT = 1 << 11;

  private VectorFunctions() {
    super(new Builder());
  }

  public static Kernel expand(Kernel kernel) {
    return Regions.any(kernel.body(), node -> node instanceof Instruction i && hasFormula(i))
        ? new VectorFunctions().rewrite(kernel)
        : kernel;
  }

  private static boolean hasFormula(Instruction i) {
    return (i.type() == Type.F32 || i.fast() || i.op() == Op.REM)
        && Elementary.has(i.op(), i.type());
  }

  @Override
  protected Value instruction(Instruction old, Value[] operands) {
    if (!hasFormula(old)) return super.instruction(old, operands);
    Elementary formulas = new Elementary(out);
    Real x = new Real(out, out.convert(Type.F64, operands[0]));
    Real y = new Real(out, out.convert(Type.F64, operands[operands.length - 1]));
    Real wide = formulas.apply(old.op(), old.type(), x, y);
    if (old.type() == Type.F32) requireClearRounding(formulas, wide);
    Value usual = out.convert(old.type(), wide.value());
    Label done = new Label();
    Value result = done.addParameter(old.type(), null);
    Runnable choice =
        () -> {
          out.exitIf(
              out.not(formulas.ordinary),
              () -> {
                out.emit(Op.RARELY, Type.VOID);
                out.jump(done, out.apply(old.op(), operands));
              });
          out.jump(done, usual);
        };
    out.add(new Node.Block(done, out.region(choice)));
    return result;
  }

  /** Half way between two floats, the spare bits are a one and then zeros. */
  private void requireClearRounding(Elementary formulas, Real wide) {
    Value moved = out.apply(Op.ADD, wide.bits(), Constant.of((1L << (SPARE_BITS - 1)) + DOUBT));
    Value near = out.apply(Op.AND, moved, Constant.of((1L << SPARE_BITS) - 2 * DOUBT));
    formulas.require(out.apply(Op.NE, near, Constant.of(0L)));
    // Subnormal floats have fewer bits.
    Real size = wide.apply(Op.ABS);
    formulas.require(out.apply(Op.OR, size.isAbove(Float.MIN_NORMAL), size.isZero()));
  }
}
