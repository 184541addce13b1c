package dev.weft.internal.backend.x86;

import dev.weft.internal.backend.asm.Address;
import dev.weft.internal.backend.asm.Code;
import dev.weft.internal.backend.asm.Condition;
import dev.weft.internal.backend.asm.Insn;
import dev.weft.internal.backend.asm.Opcode;
import dev.weft.internal.backend.asm.Register;
import dev.weft.internal.backend.asm.Target;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Element;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.lanes.Divergence;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Does what has no vector instruction through memory: in a loop over the lanes, or by Java. */
final class Mailbox {
  /** The scalar code for one lane. */
  interface LaneCode {
    /** Takes the lane's number and its values of the inputs. Gives null if it has no result. */
    @Nullable Register write(Register lane, Register[] inputs);
  }

  final List<Request> requests = new ArrayList<>();

  private final Code code;
  private final Scalars scalars;
  private final Vectors vectors;
  private final Operands operands;
  private final Divergence divergence;
  private final ActiveLanes active;
  private final FrameFields fields;

  Mailbox(Context context) {
    code = context.code;
    scalars = context.scalars;
    vectors = context.vectors;
    operands = context.operands;
    divergence = context.divergence;
    active = context.active;
    fields = context.layout.fields;
  }

  /** Runs code for each active lane, in ascending order. Gives nothing for a void result. */
  Register[] forEachLane(List<Value> inputs, Type result, LaneCode body) {
    Register[] firsts = new Register[inputs.size()];
    for (int k = 0; k < firsts.length; k++) {
      if (needsEveryLane(inputs.get(k))) put(fields.slot(k), operands.vector(inputs.get(k)));
      else firsts[k] = operands.scalar(inputs.get(k));
    }
    Register left = code.mutable(Register.Bank.GENERAL, Integer.BYTES);
    code.move(left, active.bits());
    Target again = new Target();
    code.openScope();
    code.mark(again);
    Register lane = code.apply(Opcode.TZCNT, Integer.BYTES, left);
    Register[] own = new Register[firsts.length];
    for (int k = 0; k < own.length; k++) own[k] = ofLane(inputs.get(k), firsts[k], k, lane);
    Register value = body.write(lane, own);
    if (value != null && result != Type.VOID)
      scalars.store(Element.of(result), ofLane(fields.result, result, lane), value);
    Register lowered = scalars.integer(Op.ADD, Type.I32, left, -1);
    code.move(left, scalars.integer(Op.AND, Type.I32, left, lowered));
    code.jumpIf(Condition.isZero(left).negated(), again);
    code.closeScope();
    return result == Type.VOID ? new Register[0] : results(result);
  }

  /** The value that one lane has, whose number is uniform. */
  Register read(Value value, Register lane) {
    if (!needsEveryLane(value)) return ofLane(value, operands.scalar(value), 0, lane);
    put(fields.slot(0), operands.vector(value));
    return scalars.load(
        Element.of(value.type()), ofLane(fields.slot(0), value.type(), scalars.unsigned(lane)));
  }

  void fault(Node.Fault fault) {
    List<Request.Input> inputs = new ArrayList<>();
    // Scalar code meets its faults in order.
    if (vectors.lanes == 1) inputs.add(put(Constant.of(0), 0));
    for (Value operand : fault.operands()) inputs.add(put(operand, inputs.size()));
    ask(new Request.Fault(fault.message(), inputs), active.bits());
  }

  Register[] function(Instruction i) {
    boolean once = !operands.spread(i).isVarying();
    Request.Input first = put(i.operand(0), 0);
    Request.Input last = i.operands().size() == 1 ? first : put(i.operand(1), 1);
    ask(new Request.Function(i.op(), first, last), once ? scalars.constant(1) : active.bits());
    return once ? new Register[] {result(i.type())} : results(i.type());
  }

  Register signal(Instruction i) {
    ask(new Request.Signal(i.op()), scalars.constant(1));
    return result(i.type());
  }

  private void ask(Request request, Register lanes) {
    scalars.store(Element.I32, Address.inFrame(fields.requestLanes), lanes);
    code.perform(new Insn(Opcode.SUSPEND, 0).immediate(requests.size()));
    requests.add(request);
  }

  private Request.Input put(Value given, int slot) {
    // A word has the sign of its int, so widening is free.
    Value value = Objects.requireNonNullElse(Operands.widened(given), given);
    int offset = fields.slot(slot);
    if (needsEveryLane(value)) {
      put(offset, operands.vector(value));
      return new Request.Input(offset, value.type(), true, 0);
    }
    scalars.store(Element.of(value.type()), Address.inFrame(offset), operands.scalar(value));
    return new Request.Input(offset, value.type(), false, operands.spread(value).stride());
  }

  private void put(int offset, Register[] parts) {
    for (int part = 0; part < parts.length; part++) {
      Address place = Address.inFrame(offset + part * vectors.size);
      code.perform(new Insn(Opcode.VMOVUPS_STORE, vectors.size).first(parts[part]).at(place));
    }
  }

  private boolean needsEveryLane(Value value) {
    return !operands.spread(value).isUniform() && !divergence.followsStride(value);
  }

  private Register ofLane(Value value, @Nullable Register first, int slot, Register lane) {
    Type type = value.type();
    if (first == null) return scalars.load(Element.of(type), ofLane(fields.slot(slot), type, lane));
    long stride = operands.spread(value).stride();
    if (stride == 0) return first;
    Register number = type.isWide() ? scalars.unsigned(lane) : lane;
    return scalars.integer(Op.ADD, type, first, scalars.integer(Op.MUL, type, number, stride));
  }

  private static Address ofLane(int slot, Type type, Register lane) {
    return Address.inFrame(slot).indexed(lane, Scalars.size(type));
  }

  private Register result(Type type) {
    return scalars.load(Element.of(type), Address.inFrame(fields.result));
  }

  private Register[] results(Type type) {
    Address first = Address.inFrame(fields.result);
    return vectors.each(
        type.isWide(),
        part ->
            code.compute(
                new Insn(Opcode.VMOVUPS, vectors.size).at(first.plus(part * vectors.size))));
  }
}
