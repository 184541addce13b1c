package dev.weft.internal.compiler.autodiff;

import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Rewriter;
import dev.weft.internal.compiler.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The first and second derivatives of a value by the variables of the code that computes it, in the
 * same thread. Each order is a pass of forward mode with a direction for each variable. A value has
 * tangents only in the directions that it depends on, so sparse derivatives make short code.
 *
 * @param first one for each variable
 */
public record LocalDerivatives(Value value, List<Value> first, List<Second> second) {
  /** A derivative that is not zero by the form of the code. The column is at most the row. */
  public record Second(int row, int column, Value value) {}

  /**
   * Emits a region with its derivatives up to an order.
   *
   * @param level tells its variables from those of the functions around it
   * @param again whether these derivatives may be differentiated in turn
   */
  public static LocalDerivatives emit(
      Builder out, List<Node> region, Value result, int level, int order, boolean again) {
    VariableNumbers numbers = new VariableNumbers(region, level);
    List<Node> code = numbers.rewrite();
    int count = order == 0 ? 0 : numbers.count();

    List<Value> value = List.of(numbers.value(result));
    TangentPass once = pass(code, level, count, _ -> value, again || order > 1);
    code = once.rewrite(code);
    List<@Nullable Value> slopes = new ArrayList<>();
    for (int k = 0; k < count; k++) slopes.add(once.tangentIfAny(value.getFirst(), k));

    int columns = order > 1 ? count : 0;
    Results below = k -> slopes.subList(k, count).stream().filter(Objects::nonNull).toList();
    TangentPass twice = pass(code, level, columns, below, again);
    Rewriter last = new Finish(out, level, again);
    last.copy(twice.rewrite(code));

    List<Value> first = new ArrayList<>();
    List<Second> second = new ArrayList<>();
    for (int row = 0; row < count; row++) {
      Value slope = slopes.get(row);
      first.add(slope == null ? Constant.zero(result.type()) : last.value(twice.value(slope)));
      for (int column = 0; slope != null && column < Math.min(row + 1, columns); column++) {
        Value curvature = twice.tangentIfAny(slope, column);
        if (curvature != null) second.add(new Second(row, column, last.value(curvature)));
      }
    }
    return new LocalDerivatives(
        last.value(twice.value(once.value(value.getFirst()))), first, second);
  }

  private interface Results {
    List<Value> along(int variable);
  }

  private static TangentPass pass(
      List<Node> code, int level, int count, Results results, boolean again) {
    List<Instruction> variables = Regions.instructions(code, Op.VARIABLE);
    List<Activity> directions = new ArrayList<>();
    for (int k = 0; k < count; k++) {
      List<Value> own = List.of(Constant.of(k), Constant.of(level));
      Set<Value> seeds =
          variables.stream()
              .filter(variable -> variable.operands().subList(1, 3).equals(own))
              .collect(Collectors.toSet());
      directions.add(new Activity(code, seeds, results.along(k)));
    }
    return new TangentPass(directions, new Shadows(0), again);
  }

  /** Drops the marks that no later differentiation needs. */
  private static final class Finish extends Rewriter {
    private final Value level;
    private final boolean again;

    Finish(Builder out, int level, boolean again) {
      super(out);
      this.level = Constant.of(level);
      this.again = again;
    }

    @Override
    protected Value instruction(Instruction old, Value[] operands) {
      boolean spent =
          again
              ? old.op() == Op.VARIABLE && operands[2].equals(level)
              : old.op().kind() == Op.Kind.MARK;
      return spent ? operands[0] : super.instruction(old, operands);
    }
  }
}
