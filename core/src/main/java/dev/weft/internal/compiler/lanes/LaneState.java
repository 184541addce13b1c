package dev.weft.internal.compiler.lanes;

import dev.weft.internal.compiler.ir.Access;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Element;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Rewriter;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.passes.RangeSchedule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Gives each lane local arrays of its own, and each fault its rank as a first operand. */
public class LaneState extends Rewriter {
  private static final Value ZERO = Constant.of(0L);

  private final Kernel kernel;
  private final Value lane;
  private final int lanes;
  private final Map<Buffer, Buffer> enlarged = new HashMap<>();

  /** The element that a local array is accessed by, or bytes if there are several sizes. */
  private final Map<Buffer, Element> units = new HashMap<>();

  /** Whether the latest instruction counts the threads that have come to it. */
  private boolean hasCounted;

  public LaneState(Kernel kernel, Value lane, int lanes) {
    super(new Builder());
    this.kernel = kernel;
    this.lane = lane;
    this.lanes = lanes;
    Regions.forEach(
        kernel.body(),
        node -> {
          if (node instanceof Instruction i && i.accessesMemory() && i.op() != Op.CLEAR)
            units.merge(
                i.access().buffer(),
                i.access().element(),
                (a, b) -> a.bytes() == b.bytes() ? a : Element.I8);
        });
  }

  @Override
  public void copy(Node node) {
    if (node instanceof Node.Fault fault) {
      List<Value> operands = new ArrayList<>(List.of(values(fault.operands())));
      operands.addFirst(rank());
      out.add(new Node.Fault(fault.message(), operands, fault.line()));
    } else {
      if (node instanceof Instruction i)
        hasCounted = i.op() == Op.BARRIER || i.op() == Op.LANE_COUNT;
      super.copy(node);
    }
  }

  /**
   * The fault of the lowest rank is reported. A thread that is missed at a barrier may be on its
   * way to a fault of its own, which is then the cause.
   */
  private Value rank() {
    if (!kernel.form().cooperative()) return RangeSchedule.itemNumber(out, kernel);
    return hasCounted ? Constant.of(1L) : ZERO;
  }

  @Override
  protected Value instruction(Instruction old, Value[] operands) {
    if (!old.accessesMemory() || old.access().buffer().space() != Buffer.Space.LOCAL)
      return super.instruction(old, operands);
    return old.op() == Op.CLEAR
        ? clear(old.access().buffer())
        : local(old.op(), old.access(), operands);
  }

  /** Interleaves the lanes' elements where it can, so that an index they share is one vector. */
  private Value local(Op op, Access access, Value[] operands) {
    Buffer buffer = access.buffer();
    Value own = out.convert(Type.I64, lane);
    if (units.getOrDefault(buffer, Element.I8) == Element.I8) {
      operands[0] = out.apply(Op.ADD, operands[0], times(own, buffer.bytes()));
    } else {
      operands[0] = times(operands[0], lanes);
      operands[1] = out.apply(Op.ADD, times(operands[1], lanes), own);
    }
    Buffer forAll =
        enlarged.computeIfAbsent(buffer, b -> Buffer.local(b.name(), b.bytes() * lanes));
    return out.access(
        op, new Access(forAll, access.element(), access.order(), access.reach()), operands);
  }

  /** Element by element, since lanes that rest may still need theirs. */
  private Value clear(Buffer buffer) {
    Element unit = units.getOrDefault(buffer, Element.I8);
    Element element = unit == Element.I8 ? Element.I64 : unit;
    out.countedLoop(
        ZERO,
        Constant.of((long) buffer.bytes() / element.bytes()),
        Constant.of(1L),
        Node.Loop.NO_HINT,
        index ->
            local(
                Op.STORE,
                Access.plain(buffer, element),
                new Value[] {ZERO, index, Constant.zero(element.type())}));
    return ZERO;
  }

  private Value times(Value value, long factor) {
    return out.apply(Op.MUL, out.convert(Type.I64, value), Constant.of(factor));
  }
}
