package dev.weft.internal.compiler.ir;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Walks over regions. */
public final class Regions {
  private static final int MAX_EXPRESSION_DEPTH = 5;

  private Regions() {}

  /** Visits every node, each before those inside it. */
  public static void forEach(List<Node> region, Consumer<Node> visitor) {
    for (Node node : region) {
      visitor.accept(node);
      forEach(node.body(), visitor);
    }
  }

  /** The first node that passes, in the order of {@link #forEach}. */
  static @Nullable Node find(List<Node> region, Predicate<Node> test) {
    for (Node node : region) {
      Node found = test.test(node) ? node : find(node.body(), test);
      if (found != null) return found;
    }
    return null;
  }

  public static boolean any(List<Node> region, Predicate<Node> test) {
    return find(region, test) != null;
  }

  public static boolean has(List<Node> region, Op op) {
    return any(region, node -> node instanceof Instruction instruction && instruction.op() == op);
  }

  public static List<Instruction> instructions(List<Node> region, Op op) {
    List<Instruction> found = new ArrayList<>();
    forEach(
        region,
        node -> {
          if (node instanceof Instruction instruction && instruction.op() == op)
            found.add(instruction);
        });
    return found;
  }

  public static int size(List<Node> region) {
    int size = region.size();
    for (Node node : region) size += size(node.body());
    return size;
  }

  /**
   * The pure instructions that an emitter can compute where they are used: those with one use, in
   * their own region, and not nested too deeply.
   */
  public static Set<Value> expressions(List<Node> region) {
    Set<Value> expressions = new HashSet<>();
    findExpressions(region, useCounts(region), expressions);
    return expressions;
  }

  private static void findExpressions(
      List<Node> region, Map<Value, Integer> uses, Set<Value> found) {
    Map<Value, Integer> depths = new HashMap<>();
    for (Node node : region) {
      int depth = 0;
      for (Value operand : node.operands()) {
        Integer inner = depths.get(operand);
        if (inner != null) {
          found.add(operand);
          depth = Math.max(depth, inner);
        }
      }
      if (node instanceof Instruction i
          && (i.op().isPure() || i.op().kind() == Op.Kind.POSITION)
          && i.name() == null
          // Its instruction would keep the stores around it from merging.
          && i.op() != Op.ROUND_TO_BFLOAT16
          && i.op() != Op.FLOAT_TO_BFLOAT16
          && depth < MAX_EXPRESSION_DEPTH
          && uses.getOrDefault(i, 0) == 1) depths.put(i, depth + 1);
      findExpressions(node.body(), uses, found);
    }
  }

  /** How often each value is an operand. */
  public static Map<Value, Integer> useCounts(List<Node> region) {
    Map<Value, Integer> counts = new LinkedHashMap<>();
    forEach(region, node -> node.operands().forEach(value -> counts.merge(value, 1, Integer::sum)));
    return counts;
  }
}
