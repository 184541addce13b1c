package dev.weft.tensor.internal.schedule;

import static dev.weft.tensor.internal.kernels.Program.INDEX;
import static dev.weft.tensor.internal.kernels.Program.INPUTS;
import static dev.weft.tensor.internal.kernels.Program.LINE;
import static dev.weft.tensor.internal.kernels.Program.POSITION;
import static dev.weft.tensor.internal.kernels.Step.NONE;

import dev.weft.DeviceArray;
import dev.weft.tensor.internal.elements.BinaryOp;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.elements.UnaryOp;
import dev.weft.tensor.internal.kernels.Lines;
import dev.weft.tensor.internal.kernels.Program;
import dev.weft.tensor.internal.kernels.Step;
import dev.weft.tensor.internal.kernels.Step.Kind;
import dev.weft.tensor.internal.layout.IndexMap;
import dev.weft.tensor.internal.layout.Strided;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Lays lazy nodes out as one {@link Program}, in which a shared node is computed once. The caller
 * keeps the nodes from changing meanwhile.
 */
public final class Fusion<N extends Expression<N>> {
  /**
   * The greatest weight of a kernel. A step weighs at least 1, and a third of the launch arguments
   * that it needs, so this keeps to the compiler's limits on both.
   */
  public static final int MAX_WEIGHT = 120;

  private static final int ARRAY_WEIGHT = 2;
  private static final int FUNCTION_WEIGHT = 3;

  /** Stands for the register of whatever needs a reduction that this program cannot run. */
  private static final int WAITING = -2;

  private final @Nullable Lines lines;
  private final boolean revisits;

  private final List<Step> steps = new ArrayList<>();
  private final List<@Nullable Object> arguments = new ArrayList<>();
  private final List<Integer> results = new ArrayList<>(2);
  private final List<Use> uses = new ArrayList<>();

  /** Loads whose place depends on no value come first, so that they are in flight together. */
  private final BitSet early = new BitSet();

  private final List<@Nullable Strided> accesses = new ArrayList<>();
  private final List<N> loaded = new ArrayList<>();
  private final List<N> products = new ArrayList<>();
  private final List<N> fused = new ArrayList<>();
  private final List<N> unfused = new ArrayList<>();
  private final List<N> repeated = new ArrayList<>();
  private boolean rearrangesProducts;
  private int copyOfLine = NONE;
  private int weight;

  /** A node or a layout, at the index that a register holds. */
  private record Use(Object subject, int at, int register) {}

  /** A program for any kernel, which runs no reduction. */
  public Fusion(List<N> nodes) {
    this(nodes, INDEX, null, false);
  }

  /**
   * A program that runs the reductions along these lines.
   *
   * @param at {@code INDEX} if the nodes have a value for each element, and otherwise {@code LINE}
   * @param revisits whether an element may need the total of its line
   */
  Fusion(List<N> nodes, int at, @Nullable Lines lines, boolean revisits) {
    this.lines = lines;
    this.revisits = revisits;
    for (N node : nodes) results.add(valueOf(node, at));
  }

  public static int weightOf(Operation operation) {
    return switch (operation) {
      case Operation.View(Strided layout) ->
          layout.isIdentity() ? 0 : 1 + 3 * layout.mergedRank() / 2;
      case Operation.Generate _, Operation.Apply _, Operation.Combine _, Operation.Reduce _ ->
          FUNCTION_WEIGHT;
      case Operation.Product _ -> ARRAY_WEIGHT;
      default -> 1;
    };
  }

  public static int weightOf(DeviceArray<?> array) {
    return ARRAY_WEIGHT + (array.isContiguous() ? array.rank() - 1 : 1 + 3 * array.rank() / 2);
  }

  public int weight() {
    return weight;
  }

  int weightWithStores() {
    return weight + results.size() * ARRAY_WEIGHT;
  }

  /** For each load, its layout if that is one, and not the identity, of the result's index. */
  List<@Nullable Strided> accesses() {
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

  /** The reductions that it runs, each after those that it needs. */
  public List<N> fusedReductions() {
    return fused;
  }

  /** The lazy reductions that it reads and cannot run. While there are any, it has no program. */
  public List<N> unfusedReductions() {
    return unfused;
  }

  /**
   * What to evaluate for those. Where a function of a total is repeated along its line, that is the
   * function, so that it is not computed for each element.
   */
  public List<N> wantedFirst() {
    List<N> functions = new ArrayList<>(repeated);
    functions.removeIf(node -> unfused.stream().noneMatch(total -> total.size() == node.size()));
    return functions.isEmpty() ? unfused : functions;
  }

  /** Whether it reads nothing that is lazy and has no place in a program. */
  public boolean isComplete() {
    return products.isEmpty() && unfused.isEmpty();
  }

  /** Whether it reads one product, and only at the index of its result. */
  boolean isEpilogue() {
    return products.size() == 1 && results.size() == 1 && !rearrangesProducts && unfused.isEmpty();
  }

  /**
   * The lazy nodes that it computes for each element, the last first, unless they outgrow its
   * inputs.
   */
  @SuppressWarnings("unchecked") // The other subjects are layouts.
  public List<N> computedFromMemory() {
    long largest = 0;
    for (N node : loaded) largest = Math.max(largest, node.size());
    List<N> computed = new ArrayList<>();
    for (Use use : uses.reversed()) {
      if (use.at == INDEX && use.subject instanceof Expression<?> node && node.size() <= largest)
        computed.add((N) node);
    }
    return computed;
  }

  boolean isEmpty() {
    return steps.isEmpty();
  }

  /** Makes one of its reductions a further result. */
  public void alsoStore(N reduction) {
    results.add(valueOf(reduction, LINE));
  }

  public boolean reads(DeviceArray<?> array) {
    return arguments.stream().anyMatch(a -> a instanceof DeviceArray<?> in && in.overlaps(array));
  }

  public Program program() {
    Step[] ordered = new Step[steps.size()];
    int next = 0;
    for (Step step : steps) if (early.get(step.register())) ordered[next++] = step;
    for (Step step : steps) if (!early.get(step.register())) ordered[next++] = step;
    return new Program(ordered, arguments.toArray(), results.toArray(new Integer[0]));
  }

  private int valueOf(N node, int index) {
    int at = node.operation() instanceof Operation.Constant ? INDEX : index;
    int register = find(node, at);
    if (register != NONE) return register;
    register = node.operation() != null ? compute(node, at) : load(node, at);
    uses.add(new Use(node, at, register));
    return register;
  }

  private int find(Object subject, int at) {
    for (int i = uses.size() - 1; i >= 0; i--) {
      Use use = uses.get(i);
      if (use.at == at && use.subject.equals(subject)) return use.register;
    }
    return NONE;
  }

  private int load(N node, int at) {
    DeviceArray<?> array = node.array();
    loaded.add(node);
    weight += weightOf(array);
    if (!array.isContiguous() && array.length() > 0) {
      at = locate(Strided.of(array), at);
      array = array.span();
    }
    accesses.add(layoutOf(at));
    return early(at, add(Kind.LOAD, node.type(), null, array, at));
  }

  private @Nullable Strided layoutOf(int register) {
    for (Use use : uses) {
      if (use.register == register && use.subject instanceof Strided layout)
        return use.at == INDEX || steps.get(register - INPUTS).kind() == Kind.CONSTANT
            ? layout
            : null;
    }
    return null;
  }

  private int compute(N node, int at) {
    Operation operation = Objects.requireNonNull(node.operation());
    weight += weightOf(operation);
    ElementType type = node.type();
    return switch (operation) {
      case Operation.View(Strided layout) -> view(node, locate(layout, at));
      case Operation.Gather _ ->
          valueOf(node.operand(0), inRange(operand(node, 1, at), node.operand(0).size()));
      case Operation.Constant(Object value) -> add(Kind.CONSTANT, type, null, value, NONE);
      case Operation.Generate(var element) -> add(Kind.GENERATE, type, null, element, at);
      case Operation.Unary(UnaryOp op) ->
          add(Kind.UNARY, node.operand(0).type(), op, null, operand(node, 0, at));
      case Operation.Binary(BinaryOp op) ->
          add(
              Kind.BINARY,
              node.operand(0).type(),
              op,
              null,
              operand(node, 0, at),
              operand(node, 1, at),
              NONE);
      case Operation.WithScalar(BinaryOp op, Object scalar) ->
          add(Kind.WITH_SCALAR, node.operand(0).type(), op, scalar, operand(node, 0, at));
      case Operation.Cast _ ->
          add(Kind.CAST, type, node.operand(0).type(), null, operand(node, 0, at));
      case Operation.Where _ ->
          add(
              Kind.WHERE,
              type,
              null,
              null,
              operand(node, 0, at),
              operand(node, 1, at),
              operand(node, 2, at));
      case Operation.Apply(var function) ->
          add(Kind.APPLY, type, null, function, operand(node, 0, at));
      case Operation.Combine(var function) ->
          add(Kind.COMBINE, type, null, function, operand(node, 0, at), operand(node, 1, at), NONE);
      case Operation.Reduce(Lines along, var accumulator) -> {
        if (at != LINE || !along.equals(lines)) {
          if (!unfused.contains(node)) unfused.add(node);
          yield WAITING;
        }
        int register = add(Kind.REDUCE, type, null, accumulator, operand(node, 0, INDEX));
        fused.add(node);
        yield register;
      }
      case Operation.Product _ -> {
        products.add(node);
        rearrangesProducts |= at != INDEX;
        yield Program.PRODUCT;
      }
    };
  }

  private int operand(N node, int position, int at) {
    return valueOf(node.operand(position), at);
  }

  private int view(N node, int at) {
    N source = node.operand(0);
    int register = valueOf(source, at);
    if (register == WAITING && source.size() < node.size() && !repeated.contains(source))
      repeated.add(source);
    return register;
  }

  private int inRange(int position, long size) {
    return add(Kind.WITH_SCALAR, ElementType.U64, BinaryOp.MINIMUM, size - 1, position);
  }

  private int locate(Strided layout, int at) {
    if (layout.isIdentity() || at == WAITING) return at;
    Strided earlier = at >= INPUTS ? layoutOf(at) : null;
    Strided both = earlier == null || earlier.isBroadcast() ? null : layout.transposedBy(earlier);
    if (both != null) return locate(both, INDEX);
    Strided cube =
        lines != null && at == INDEX && layout.isBroadcast() && layout.size() == lines.size()
            ? layout.reshape(lines.shape())
            : null;
    if (cube != null && cube.repeats(1)) return locate(cube.remove(1), lineOfElement());
    if (cube != null && cube.repeats(0) && cube.repeats(2) && !cube.repeats(1))
      return locate(cube.remove(2).remove(0), POSITION);
    Strided runs = layout.merged();
    int register = find(runs, at);
    if (register != NONE) return register;
    register =
        runs.rank() == 0 || (runs.rank() == 1 && runs.repeats(0))
            ? early(INDEX, add(Kind.CONSTANT, ElementType.I64, null, runs.offset(), NONE))
            : early(at, add(Kind.LOCATE, ElementType.I64, null, new IndexMap(runs), at));
    uses.add(new Use(runs, at, register));
    return register;
  }

  /** Unless elements may need totals, it is a copy of the line's number, at which none is run. */
  private int lineOfElement() {
    if (!revisits && copyOfLine == NONE)
      copyOfLine = add(Kind.CAST, ElementType.I64, ElementType.I64, null, LINE);
    return revisits ? LINE : copyOfLine;
  }

  /** Moves a step to the front, unless the index that it takes depends on a value. */
  private int early(int at, int register) {
    if (register == WAITING) return register;
    if (at < INPUTS
        ? at != Program.PRODUCT
        : early.get(at) && steps.get(at - INPUTS).kind() != Kind.LOAD) early.set(register);
    return register;
  }

  private int add(
      Kind kind, ElementType type, @Nullable Object op, @Nullable Object argument, int a) {
    return add(kind, type, op, argument, a, NONE, NONE);
  }

  private int add(
      Kind kind,
      ElementType type,
      @Nullable Object op,
      @Nullable Object argument,
      int a,
      int b,
      int c) {
    if (a == WAITING || b == WAITING || c == WAITING) return WAITING;
    int register = INPUTS + steps.size();
    steps.add(new Step(register, kind, type, op, a, b, c));
    arguments.add(argument);
    return register;
  }
}
