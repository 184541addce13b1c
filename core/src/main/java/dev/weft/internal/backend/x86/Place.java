package dev.weft.internal.backend.x86;

import dev.weft.internal.backend.asm.Address;
import dev.weft.internal.backend.asm.Insn;
import dev.weft.internal.backend.asm.Opcode;
import dev.weft.internal.backend.asm.Register;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.lanes.Spread;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * The addresses that an access touches: the first lane's, plus a stride for each lane, plus the
 * terms that differ freely. Its sum is ordered so that what a loop does not change is added before.
 */
final class Place {
  private static final int MAX_DEPTH = 5;
  private static final long MAX_SCALE = 1 << 24;

  /** A {@code long} times a number of bytes. */
  record Term(Value value, long scale) {}

  private record Scaled(Register value, long scale) {}

  final List<Term> varying = new ArrayList<>();
  final Address first;
  long stride;

  private final Context context;
  private final List<Scaled> uniform = new ArrayList<>();
  private long displacement;

  Place(Context context, Instruction access) {
    this.context = context;
    collect(access.operand(0), 1, MAX_DEPTH);
    collect(access.operand(1), access.access().element().bytes(), MAX_DEPTH);
    Address address = context.layout.of(access.access().buffer());
    if (-MAX_SCALE < displacement && displacement < MAX_SCALE)
      address = address.plus((int) displacement);
    else uniform.add(new Scaled(context.scalars.constant(displacement), 1));
    uniform.sort(Comparator.comparingInt(term -> term.value.depth()));
    for (Scaled term : uniform) address = plus(address, term.value, term.scale);
    boolean invariant =
        !uniform.isEmpty() && uniform.getLast().value.depth() < context.code.depth();
    first = invariant ? withoutIndex(address) : address;
  }

  boolean isUniform() {
    return varying.isEmpty() && stride == 0;
  }

  Address plus(Address address, Register value, long scale) {
    if (scale == 1 || scale == 2 || scale == 4 || scale == 8)
      return withoutIndex(address).indexed(value, (int) scale);
    return withoutIndex(address)
        .indexed(context.scalars.integer(Op.MUL, Type.I64, value, scale), 1);
  }

  /** The displacement stays apart, so that neighbouring accesses share the rest. */
  Address withoutIndex(Address address) {
    if (address.index() == null) return address;
    Insn sum = new Insn(Opcode.LEA, Long.BYTES).at(address.plus(-address.displacement()));
    return Address.at(context.code.pure(sum), address.displacement());
  }

  private void collect(Value value, long scale, int depth) {
    if (value instanceof Constant known) {
      displacement += known.bits() * scale;
      return;
    }
    if (depth > 0 && value instanceof Instruction i && split(i, scale, depth - 1)) return;
    Spread spread = context.operands.spread(value);
    if (spread.isVarying()) {
      varying.add(new Term(value, scale));
      return;
    }
    stride += spread.stride() * scale;
    Register first = context.operands.scalar(value);
    if (first.isConstant()) displacement += first.constant() * scale;
    else uniform.add(new Scaled(first, scale));
  }

  private boolean split(Instruction i, long scale, int depth) {
    if (i.op() == Op.ADD && isWorthSplitting(i)) {
      collect(i.operand(0), scale, depth);
      collect(i.operand(1), scale, depth);
      return true;
    }
    if ((i.op() != Op.MUL && i.op() != Op.SHL) || !(i.operand(1) instanceof Constant by))
      return false;
    long factor = i.op() == Op.MUL ? by.bits() : 1L << by.bits();
    if (factor <= 0 || factor > MAX_SCALE / scale) return false;
    collect(i.operand(0), scale * factor, depth);
    return true;
  }

  private boolean isWorthSplitting(Instruction sum) {
    if (context.operands.spread(sum).isVarying()) return true;
    Register left = context.operands.scalar(sum.operand(0));
    Register right = context.operands.scalar(sum.operand(1));
    return left.isConstant() || right.isConstant() || left.depth() != right.depth();
  }
}
