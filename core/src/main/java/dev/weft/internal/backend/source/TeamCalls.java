package dev.weft.internal.backend.source;

import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Value;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;

/** Writes the operations of teams and their pipelines as calls of the prelude. */
final class TeamCalls {
  static final String NAMESPACE = "team::";

  private static final Set<Op> TAKE_MAPS = Set.of(Op.BULK_LOAD, Op.BULK_MULTICAST, Op.BULK_STORE);

  private TeamCalls() {}

  static boolean writes(Op op) {
    return op.kind() == Op.Kind.PIPELINE || (op.worksOnSums() && op != Op.MATRIX_PRODUCT);
  }

  static String mapName(int number) {
    return "tensorMap" + number;
  }

  static String write(Instruction i, Names names, Expressions expressions) {
    List<Value> operands = i.operands().subList(i.accessesMemory() ? 2 : 0, i.operands().size());
    int passed =
        switch (i.op()) {
          case TEAM_PRODUCT, BULK_STORE -> 5;
          case PACK_HALVES -> 2;
          case TEAM_HELD_PRODUCT -> operands.size() - 8;
          case TEAM_REGISTERS,
              CONSUMER_BARRIER,
              CLUSTER_BARRIER,
              PRODUCTS_COMMIT,
              PRODUCTS_AWAIT,
              SUMS_READY ->
              0;
          default -> operands.size();
        };
    StringJoiner arguments = new StringJoiner(", ", "(", ")");
    StringJoiner constants = new StringJoiner(", ", "<", ">").setEmptyValue("");
    if (i.accessesMemory()) arguments.add(names.of(i.access().buffer()));
    for (int k = 0; k < operands.size(); k++) {
      Value operand = operands.get(k);
      if (k >= passed) constants.add(Long.toString(((Constant) operand).bits()));
      else if (k == 0 && TAKE_MAPS.contains(i.op()))
        arguments.add(mapName((int) ((Constant) operand).bits()));
      else arguments.add(expressions.of(operand));
    }
    return NAMESPACE + i.op().methodName() + constants + arguments;
  }
}
