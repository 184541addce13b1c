package dev.weft.internal.compiler.passes;

import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Feature;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.Machine;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Rewriter;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import java.util.List;

/** Finds the lanes with equal values by ballots, where no instruction does it. */
public final class LaneMatch extends Rewriter {
  private LaneMatch() {
    super(new Builder());
  }

  public static Kernel apply(Kernel kernel, Machine machine) {
    return machine.has(Feature.LANE_MATCH) ? kernel : apply(kernel);
  }

  public static Kernel apply(Kernel kernel) {
    return Regions.has(kernel.body(), Op.MATCH) ? new LaneMatch().rewrite(kernel) : kernel;
  }

  @Override
  protected Value instruction(Instruction old, Value[] operands) {
    return old.op() == Op.MATCH
        ? match(operands[0], operands[1])
        : super.instruction(old, operands);
  }

  /** One round for each distinct value: that of the first lane not yet accounted for. */
  private Value match(Value width, Value value) {
    Value none = Constant.of(0L);
    Label done = new Label();
    Value result = done.addParameter(Type.I64, "matches");
    Label round = new Label();
    Value left = round.addParameter(Type.I64, "left");
    Value mine = round.addParameter(Type.I64, "mine");
    Value everyone = out.emit(Op.BALLOT, Type.I64, width, Constant.TRUE);
    List<Node> body =
        out.region(
            () -> {
              out.exitIf(out.apply(Op.EQ, left, none), () -> out.jump(done, mine));
              Value first = out.apply(Op.NUMBER_OF_TRAILING_ZEROS, left);
              Value equal =
                  out.apply(Op.EQ, value, out.emit(Op.SHUFFLE, value.type(), width, value, first));
              Value same = out.emit(Op.BALLOT, Type.I64, width, equal);
              Value rest = out.apply(Op.AND, left, out.apply(Op.SUB, left, Constant.of(1L)));
              out.jump(
                  round,
                  out.apply(Op.AND, rest, out.apply(Op.XOR, same, Constant.of(-1L))),
                  out.apply(Op.SELECT, equal, same, mine));
            });
    out.add(
        new Node.Block(
            done, List.of(new Node.Loop(round, List.of(everyone, none), body, Node.Loop.NO_HINT))));
    return result;
  }
}
