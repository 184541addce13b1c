package dev.weft.internal.backend.x86;

import dev.weft.internal.backend.asm.Address;
import dev.weft.internal.backend.asm.Code;
import dev.weft.internal.backend.asm.Insn;
import dev.weft.internal.backend.asm.Opcode;
import dev.weft.internal.backend.asm.Register;
import dev.weft.internal.backend.asm.Target;
import dev.weft.internal.compiler.ir.Element;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.lang.Accesses;
import java.util.ArrayList;
import java.util.List;

/** Ordered accesses, lane by lane. Each is as strong as a volatile one in Java. */
final class Atomics {
  private final Context context;
  private final Code code;
  private final Scalars scalars;
  private final Gathers gathers;

  Atomics(Context context) {
    this.context = context;
    code = context.code;
    scalars = context.scalars;
    gathers = new Gathers(context);
  }

  Register[] apply(Instruction access) {
    Place place = new Place(context, access);
    if (context.vectors.lanes > 1)
      return gathers.oneByOne(access, place, (address, values) -> once(access, address, values));
    List<Register> values = new ArrayList<>();
    for (Value value : access.operands().subList(2, access.operands().size()))
      values.add(context.operands.scalar(value));
    return new Register[] {once(access, place.first, values)};
  }

  private Register once(Instruction access, Address address, List<Register> values) {
    Op op = access.op();
    Element element = access.access().element();
    if (op == Op.LOAD) return scalars.load(element, address, true);
    Type type = element.type();
    Type bits = type.isWide() ? Type.I64 : Type.I32;
    Register operand = values.getFirst();
    Register old;
    if (!access.access().buffer().isGlobal()) {
      // One core runs all threads of a block.
      old = scalars.load(Element.of(bits), address);
      scalars.store(Element.of(bits), address, updated(op, type, old, values));
    } else if (op == Op.COMPARE_AND_EXCHANGE) {
      Register replacement = scalars.bitcast(type, bits, values.getLast());
      old = exchangeIf(bits, address, scalars.bitcast(type, bits, operand), replacement);
    } else if (op == Op.STORE || op == Op.EXCHANGE || (op == Op.ATOMIC_ADD && type == bits)) {
      Insn swap =
          new Insn(op == Op.ATOMIC_ADD ? Opcode.LOCK_XADD : Opcode.XCHG, Scalars.size(bits));
      old = code.compute(swap.first(scalars.bitcast(type, bits, operand)).at(address));
    } else {
      Target again = new Target();
      code.mark(again);
      old = scalars.load(Element.of(bits), address);
      Register found = exchangeIf(bits, address, old, updated(op, type, old, values));
      code.jumpIf(scalars.compare(Op.NE, bits, found, old), again);
    }
    return scalars.bitcast(bits, type, old);
  }

  private Register exchangeIf(Type bits, Address address, Register expected, Register replacement) {
    Insn swap = new Insn(Opcode.LOCK_CMPXCHG, Scalars.size(bits));
    return code.compute(swap.first(expected).third(replacement).at(address));
  }

  /** The bits that the operation leaves in a word that held {@code old}. */
  private Register updated(Op op, Type type, Register old, List<Register> values) {
    Type bits = type.isWide() ? Type.I64 : Type.I32;
    Register given = scalars.bitcast(type, bits, values.getFirst());
    if (op == Op.COMPARE_AND_EXCHANGE) {
      Register replacement = scalars.bitcast(type, bits, values.getLast());
      return code.choose(scalars.compare(Op.EQ, bits, old, given), replacement, old);
    }
    Op arithmetic = Accesses.arithmeticOf(op);
    if (arithmetic == null) return given;
    Register value = scalars.bitcast(bits, type, old);
    return scalars.bitcast(
        type, bits, scalars.apply(arithmetic, type, type, value, values.getFirst()));
  }
}
