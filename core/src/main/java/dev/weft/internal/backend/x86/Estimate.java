package dev.weft.internal.backend.x86;

import dev.weft.internal.backend.asm.Isa;
import dev.weft.internal.compiler.ir.Element;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Order;
import dev.weft.internal.compiler.lanes.Divergence;
import dev.weft.internal.compiler.lanes.LaneProgram;
import dev.weft.internal.compiler.lanes.Run;
import dev.weft.internal.compiler.lanes.Spread;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A rough count of cycles for a kernel in lanes, and for the same items in scalar code. */
public final class Estimate {
  private static final double ASSUMED_ROUNDS = 8;

  /** What a loop costs more when each of its lanes has a count of its own. */
  private static final double UNEVEN_LOOP = 2;

  private static final double GATHER_PER_LANE = 4;
  private static final double LOOP_PER_LANE = 10;
  private static final double FUNCTION = 40;
  private static final double ATOMIC = 40;

  private final Divergence divergence;
  private final int lanes;
  private final Isa isa;
  private double scalar;
  private double vector;
  private double worstCost;
  private @Nullable Instruction worst;

  public Estimate(LaneProgram program, Isa isa) {
    this.isa = isa;
    divergence = program.divergence();
    lanes = program.lanes();
    add(program.body(), 1, 1);
  }

  /** The time in lanes over the time in scalar code, for whole groups. */
  public double ratio() {
    return vector / Math.max(scalar, 1);
  }

  /** The access or operation that holds the lanes back most, if any does. */
  public @Nullable Instruction worst() {
    return worst;
  }

  private void add(List<Node> region, double rounds, double waste) {
    for (Node node : region) {
      if (node instanceof Instruction i) {
        add(i, rounds, waste);
      } else if (node instanceof Node.Loop loop) {
        add(loop.body(), rounds * ASSUMED_ROUNDS, isUneven(loop) ? waste * UNEVEN_LOOP : waste);
      } else if (!(node instanceof Node.If branch && branch.isRare())) {
        add(node.body(), rounds, waste);
      }
    }
  }

  private boolean isUneven(Node.Loop loop) {
    for (Node node : loop.body()) {
      if (node instanceof Node.If exit && !exit.isCheck())
        return !divergence.of(exit.condition()).isUniform();
    }
    return false;
  }

  private void add(Instruction i, double rounds, double waste) {
    boolean ordered = i.accessesMemory() && i.access().order() != Order.PLAIN;
    boolean inJvm = i.op().isPure() && !Operands.hasInstructions(i);
    double once = ordered ? ATOMIC : inJvm ? FUNCTION : 1;
    scalar += rounds * once * lanes;
    double perLane = ordered || inJvm ? once + LOOP_PER_LANE : perLane(i);
    boolean twice = i.type().isWide() && divergence.of(i).isVarying();
    double cost = rounds * (perLane > 0 ? perLane * lanes : twice ? 3 : 1.5);
    vector += cost * waste;
    if (perLane > 0 && cost > worstCost) {
      worstCost = cost;
      worst = i;
    }
  }

  /** What it costs for each lane, or 0 if one instruction does all. */
  private double perLane(Instruction i) {
    if (i.op().isPure())
      return divergence.of(i).isVarying() && !Operands.hasVectorForm(i, isa)
          ? LOOP_PER_LANE / 2
          : 0;
    if (!i.accessesMemory()) return 0;
    Element element = i.access().element();
    Spread offset = divergence.of(i.operand(0));
    Spread index = divergence.of(i.operand(1));
    if (!offset.isVarying() && !index.isVarying()) {
      long stride = offset.stride() + index.stride() * element.bytes();
      if (stride == 0 || stride == element.bytes() || Strides.suit(stride, element)) return 0;
    }
    if (i.op() == Op.LOAD && Run.oftenCountsUp(i.operand(1), divergence))
      return GATHER_PER_LANE / 8;
    return i.op() == Op.STORE ? LOOP_PER_LANE : GATHER_PER_LANE;
  }
}
