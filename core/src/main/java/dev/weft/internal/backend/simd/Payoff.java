package dev.weft.internal.backend.simd;

import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.lanes.Refusal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A rough count of cycles, which spares HotSpot the vector code that cannot win. */
final class Payoff {
  private static final double ASSUMED_ROUNDS = 8;

  /** Passing a lane's operands and result through memory, and the loop around that. */
  private static final double LANE_OVERHEAD = 4;

  private final Placement placement;
  private final int lanes;
  private double scalar;
  private double vector;
  private double worstCost;
  private @Nullable Instruction worst;

  private Payoff(Placement placement, int lanes) {
    this.placement = placement;
    this.lanes = lanes;
  }

  static void require(List<Node> body, Placement placement, int lanes) {
    Payoff count = new Payoff(placement, lanes);
    count.add(body, 1);
    Instruction worst = count.worst;
    if (worst != null && count.vector > 0.8 * count.scalar) throw Refusal.laneByLane(worst);
  }

  private void add(List<Node> region, double rounds) {
    for (Node node : region) {
      if (node instanceof Instruction i) add(i, rounds);
      else if (node instanceof Node.Loop) add(node.body(), rounds * ASSUMED_ROUNDS);
      else if (!(node instanceof Node.If branch && branch.isCheck())) add(node.body(), rounds);
    }
  }

  private void add(Instruction i, double rounds) {
    double once = rounds * (i.op().kind() == Op.Kind.FUNCTION ? 10 : 1);
    scalar += once * lanes;
    switch (placement.of(i)) {
      case SCALAR, VECTOR -> vector += once;
      case USUALLY_VECTOR -> vector += once * LANE_OVERHEAD;
      case WITH_USERS -> vector += once * lanes;
      case BY_LANE -> {
        double cost = (once + rounds * LANE_OVERHEAD) * lanes;
        vector += cost;
        if (cost > worstCost) {
          worstCost = cost;
          worst = i;
        }
      }
    }
  }
}
