package dev.weft.internal.backend.simd;

import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Order;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.lanes.Divergence;
import dev.weft.internal.compiler.lanes.Run;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Decides where each instruction runs: once, as a vector, or lane by lane. */
final class Placement {
  /** How an instruction runs. */
  enum Way {
    /** Once. A strided value is computed for the first lane. */
    SCALAR,
    VECTOR,
    /** As a vector if the lanes turn out to form a {@link Run}, and else lane by lane. */
    USUALLY_VECTOR,
    /** In a loop over the active lanes. */
    BY_LANE,
    /** Inside the loops of its users, which keeps a gather's address out of wide vectors. */
    WITH_USERS
  }

  /** The Vector API has nothing narrower. */
  private static final int MIN_VECTOR_BYTES = 8;

  private final Divergence divergence;
  private final int lanes;
  private final Set<Value> neededAsVectors = new HashSet<>();

  Placement(List<Node> body, Divergence divergence, int lanes) {
    this.divergence = divergence;
    this.lanes = lanes;
    findNeeds(body);
  }

  Way of(Instruction i) {
    if (!divergence.of(i).isVarying()) return Way.SCALAR;
    if (i.accessesMemory()) return ofAccess(i);
    if (i.type().isWide() && i.op().kind() == Op.Kind.ARITHMETIC && !isNeededAsVector(i))
      return Way.WITH_USERS;
    return Vectors.canCompute(i) ? Way.VECTOR : Way.BY_LANE;
  }

  boolean isNeededAsVector(Value value) {
    return neededAsVectors.contains(value);
  }

  private Way ofAccess(Instruction i) {
    if (i.access().order() != Order.PLAIN
        || i.access().element().bytes() * lanes < MIN_VECTOR_BYTES) return Way.BY_LANE;
    if (divergence.isContiguous(i)) return Way.VECTOR;
    return Run.of(i, divergence) == null ? Way.BY_LANE : Way.USUALLY_VECTOR;
  }

  /** Backwards, so that all uses of a value are seen before it. */
  private void findNeeds(List<Node> region) {
    for (Node node : region.reversed()) {
      findNeeds(node.body());
      if (node instanceof Instruction i) {
        if (of(i) == Way.VECTOR)
          neededAsVectors.addAll(
              i.operands().subList(i.accessesMemory() ? 2 : 0, i.operands().size()));
      } else if (!(node instanceof Node.Fault)) {
        neededAsVectors.addAll(node.operands());
      }
    }
  }
}
