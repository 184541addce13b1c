package dev.weft.internal.compiler.lanes;

import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.ir.Variable;
import dev.weft.internal.compiler.passes.ClosedBlocks;
import dev.weft.internal.compiler.passes.LaneMatch;
import dev.weft.internal.compiler.passes.Narrowing;
import dev.weft.internal.compiler.passes.RangeSchedule;
import java.util.List;

/**
 * A kernel as a loop over the range that a core took, with its threads in {@code lanes} lanes.
 *
 * @param lane the number of a lane, which the body leaves undefined
 */
public record LaneProgram(
    Kernel kernel, List<Node> body, int lanes, Variable lane, Divergence divergence) {
  /** One lane makes scalar code. A cooperative kernel needs as many as its widest group. */
  public static LaneProgram of(Kernel kernel, int lanes) {
    Variable lane = new Variable(Type.I32, "lane");
    if (lanes == 1) {
      Kernel scheduled = RangeSchedule.inMaskedGroups(kernel, 1, Constant.of(0));
      return new LaneProgram(kernel, ClosedBlocks.of(scheduled.body()), 1, lane, new Divergence());
    }
    boolean blocks = kernel.form().cooperative();
    Kernel own = Narrowing.apply(IfConversion.apply(kernel));
    own = new LaneState(own, lane, lanes).rewrite(own);
    Kernel scheduled =
        blocks
            ? WaveSchedule.apply(LaneMatch.apply(own), lane, lanes)
            : RangeSchedule.inMaskedGroups(own, lanes, lane);
    List<Node> body = ClosedBlocks.of(scheduled.body());
    Divergence.Rules rules =
        new Divergence.Rules() {
          @Override
          public boolean startsGroup(Value value) {
            return !blocks || GroupStarts.isMultiple(value, lanes);
          }

          @Override
          public boolean comparesInexact() {
            return true;
          }
        };
    return new LaneProgram(kernel, body, lanes, lane, new Divergence(body, lane, rules));
  }
}
