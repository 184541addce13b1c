package dev.weft.internal.gradient;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Kernel;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.passes.DeadCode;
import dev.weft.internal.passes.FloatForms;
import java.util.stream.Stream;

/** Turns a derived kernel into one that back ends take. */
final class Unmark extends Rewriter {
  private Unmark() {
    super(new Builder());
  }

  static Kernel apply(Kernel kernel) {
    return DeadCode.remove(new Unmark().rewrite(kernel));
  }

  @Override
  protected Value instruction(Instruction old, Value[] operands) {
    if (old.op().kind() == Op.Kind.MARK) return operands[0];
    if (old.type() != Type.F32 || !FloatForms.lacksFloatForm(old.op()))
      return super.instruction(old, operands);
    Value[] wide =
        Stream.of(operands).map(operand -> out.convert(Type.F64, operand)).toArray(Value[]::new);
    return out.convert(Type.F32, out.apply(old.op(), wide));
  }
}
