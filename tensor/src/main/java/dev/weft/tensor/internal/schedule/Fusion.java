package dev.weft.tensor.internal.schedule;

import dev.weft.Const;
import dev.weft.DeviceArray;
import dev.weft.tensor.internal.elements.BinaryOp;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.elements.UnaryOp;
import dev.weft.tensor.internal.kernels.Program;
import dev.weft.tensor.internal.kernels.Step;
import dev.weft.tensor.internal.layout.IndexMap;
import dev.weft.tensor.internal.layout.Strided;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Lays lazy nodes out as one {@link Program}, in which a shared node is computed once. */
public final class Fusion<N extends Expression<N>> {
  /**
   * The greatest weight of a kernel. A step weighs at least 1, and a third of the launch arguments
   * that it needs, so this keeps to the compiler's limits on both.
   */
  public static final int MAX_WEIGHT = 120;

  private static final int ARRAY_WEIGHT = 2;
  private static final int FUNCTION_WEIGHT = 3;

  /** Loads whose place depends on no value come first, so that they are in flight together. */
  private final List<Program.Assignment> early = new ArrayList<>();

  private final List<Program.Assignment> late = new ArrayList<>();
  private final Set<Integer> earlyRegisters = new HashSet<>(Set.of(Program.INDEX));
  private final Map<Use, Integer> registers = HashMap.newHashMap(MAX_WEIGHT / 2);
  private final Map<Integer, Strided> layoutsOfIndex = new HashMap<>();
  private final List<Program.Result> results = new ArrayList<>();
  private final List<Optional<Strided>> accesses = new ArrayList<>();
  private final List<N> loaded = new ArrayList<>();
  private final List<N> products = new ArrayList<>();
  private boolean rearrangesProducts;
  private int weight;

  /** A node or a layout, at the index that a register holds. */
  private record Use(Object subject, int at) {}

  /** The caller keeps the nodes from changing during this call. */
  public Fusion(List<N> nodes) {
    for (N node : nodes) results.add(new Program.Result(Const.of(valueOf(node, Program.INDEX))));
  }

  public static int weightOf(Operation operation) {
    return switch (operation) {
      case Operation.View(Strided layout) ->
          layout.isIdentity() ? 0 : 1 + 3 * layout.merged().rank() / 2;
      case Operation.Generate _, Operation.Apply _, Operation.Combine _ -> FUNCTION_WEIGHT;
      case Operation.Product _ -> ARRAY_WEIGHT;
      default -> 1;
    };
  }

  public static int weightOf(DeviceArray<?> array) {
    return ARRAY_WEIGHT + array.rank() - 1;
  }

  public int weight() {
    return weight;
  }

  int weightWithStores() {
    return weight + results.size() * ARRAY_WEIGHT;
  }

  /** For each load, its layout if that is one, and not the identity, of the result's index. */
  List<Optional<Strided>> accesses() {
    return accesses;
  }

  /** The evaluated nodes that it reads. */
  public List<N> loaded() {
    return loaded;
  }

  /** The lazy products that it reads. Unless it is an epilogue, they must be evaluated first. */
  public List<N> products() {
    return products;
  }

  /** Whether it reads one product, and only at the index of its result. */
  boolean isEpilogue() {
    return products.size() == 1 && results.size() == 1 && !rearrangesProducts;
  }

  public boolean reads(DeviceArray<?> array) {
    return Stream.concat(early.stream(), late.stream())
        .anyMatch(each -> each.step() instanceof Step.Load load && load.array().overlaps(array));
  }

  public Program program() {
    List<Program.Assignment> all = new ArrayList<>(early);
    all.addAll(late);
    return new Program(all, results);
  }

  private int valueOf(N node, int at) {
    Use use = new Use(node, node.operation() instanceof Operation.Constant ? Program.INDEX : at);
    Integer register = registers.get(use);
    if (register == null) {
      register = node.operation() != null ? compute(node, at) : load(node, at);
      registers.put(use, register);
    }
    return register;
  }

  private int load(N node, int at) {
    loaded.add(node);
    weight += weightOf(node.array());
    accesses.add(Optional.ofNullable(layoutsOfIndex.get(at)));
    return add(new Step.Load(node.type(), node.array(), Const.of(at)), earlyRegisters.contains(at));
  }

  private int compute(N node, int at) {
    Operation operation = Objects.requireNonNull(node.operation());
    weight += weightOf(operation);
    IntFunction<Const<Integer>> operand = i -> Const.of(valueOf(node.operand(i), at));
    return switch (operation) {
      case Operation.View(Strided layout) -> valueOf(node.operand(0), locate(layout, at));
      case Operation.Gather _ ->
          valueOf(node.operand(0), inRange(operand.apply(1), node.operand(0).size()));
      case Operation.Constant(Object value) -> add(new Step.Constant(value));
      case Operation.Generate(var element) ->
          add(new Step.Generate(element, node.type(), Const.of(at)));
      case Operation.Unary(UnaryOp op) ->
          add(new Step.Unary(op, node.operand(0).type(), operand.apply(0)));
      case Operation.Binary(BinaryOp op) ->
          add(new Step.Binary(op, node.operand(0).type(), operand.apply(0), operand.apply(1)));
      case Operation.WithScalar(BinaryOp op, Object scalar) ->
          add(new Step.WithScalar(op, node.operand(0).type(), operand.apply(0), scalar));
      case Operation.Cast _ ->
          add(new Step.Cast(node.operand(0).type(), node.type(), operand.apply(0)));
      case Operation.Where _ ->
          add(new Step.Where(operand.apply(0), operand.apply(1), operand.apply(2)));
      case Operation.Apply(var function) ->
          add(new Step.Apply(function, node.type(), operand.apply(0)));
      case Operation.Combine(var function) ->
          add(new Step.Combine(function, node.type(), operand.apply(0), operand.apply(1)));
      case Operation.Product _ -> {
        products.add(node);
        rearrangesProducts |= at != Program.INDEX;
        yield Program.PRODUCT;
      }
    };
  }

  private int inRange(Const<Integer> position, long size) {
    return add(new Step.WithScalar(BinaryOp.MINIMUM, ElementType.U64, position, size - 1));
  }

  private int locate(Strided layout, int at) {
    if (layout.isIdentity()) return at;
    Strided runs = layout.merged();
    return registers.computeIfAbsent(
        new Use(runs, at),
        _ -> {
          if (LongStream.of(runs.strides()).allMatch(stride -> stride == 0)) {
            int fixed = add(new Step.Constant(runs.offset()), true);
            layoutsOfIndex.put(fixed, runs);
            return fixed;
          }
          int register =
              add(new Step.Locate(new IndexMap(runs), Const.of(at)), earlyRegisters.contains(at));
          if (at == Program.INDEX) layoutsOfIndex.put(register, runs);
          return register;
        });
  }

  private int add(Step step) {
    return add(step, false);
  }

  private int add(Step step, boolean isEarly) {
    int register = Program.INPUTS + early.size() + late.size();
    (isEarly ? early : late).add(new Program.Assignment(Const.of(register), step));
    if (isEarly && !(step instanceof Step.Load)) earlyRegisters.add(register);
    return register;
  }
}
