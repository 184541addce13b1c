package dev.weft.internal.compiler.autodiff;

import dev.weft.internal.compiler.ir.Access;
import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Element;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.ir.Variable;
import dev.weft.internal.compiler.passes.DeadCode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Reverse mode. The adjoint kernel stores nothing from the forward one: it computes a region's
 * values again, reverses whatever follows them, and then passes each value's adjoint on to its
 * operands. Adjoints are SSA values, held in a map that each branch and loop turns into parameters.
 */
public final class AdjointPass {
  private static final Value ZERO = Constant.of(0L);

  private final Builder out = new Builder();
  private final Recomputation primal = new Recomputation(out);
  private final Kernel kernel;
  private final Activity activity;
  private final MemoryAdjoints memory;

  /** Each value's place in the text, which tells when the reversal has passed it. */
  private final Map<Value, Integer> positions = new HashMap<>();

  private final IdentityHashMap<Node, Integer> ends = new IdentityHashMap<>();

  /** For each loop being reversed, the adjoints of its parameters in the round after this one. */
  private final Map<Label, Map<Value, Value>> nextRound = new HashMap<>();

  /** What has been passed to each value so far. One that is absent has none. */
  private Map<Value, Value> adjoints = new LinkedHashMap<>();

  private AdjointPass(Kernel kernel, Activity activity, MemoryAdjoints memory) {
    this.kernel = kernel;
    this.activity = activity;
    this.memory = memory;
    number(kernel.body());
  }

  public static Kernel apply(
      Kernel kernel, Activity activity, Shadows shadows, MemoryAdjoints memory) {
    AdjointPass pass = new AdjointPass(kernel, activity, memory);
    Builder out = pass.out;
    List<Node> reversed =
        out.region(
            () -> {
              pass.reverse(kernel.body());
              out.add(new Node.Return());
            });
    Kernel adjoint =
        IdleBlocks.remove(
            Unmark.apply(
                kernel.withBody(
                    out.region(
                        () -> {
                          shadows
                              .locals()
                              .forEach(
                                  local -> out.access(Op.CLEAR, Access.plain(local, Element.I64)));
                          out.addAll(reversed);
                        }))));
    Regions.forEach(
        adjoint.body(),
        node -> {
          if (node instanceof Instruction i
              && i.accessesMemory()
              && i.access().buffer() == Recomputation.UNREPEATABLE)
            throw Activity.refusal(
                i,
                "work that depends on the result of an atomic or ordered method, or on the clock",
                "Store that value in one kernel, and use it in the next");
        });
    return adjoint.named(kernel.name() + ".adjoint");
  }

  private void number(List<Node> region) {
    for (Node node : region) {
      node.definitions().forEach(value -> positions.put(value, positions.size()));
      number(node.body());
      ends.put(node, positions.size());
    }
  }

  private void reverse(List<Node> region) {
    Deque<Runnable> later = new ArrayDeque<>();
    boolean goesOn = true;
    for (int i = 0; goesOn && i < region.size() && out.reachable(); i++) {
      Node node = region.get(i);
      List<Node> rest = region.subList(i + 1, region.size());
      switch (node) {
        case Instruction instruction -> later.push(instruction(instruction));
        case Node.If check when check.isCheck() -> primal.run(List.of(check), _ -> {});
        case Node.Fault fault -> primal.run(List.of(fault), _ -> {});
        case Node.If branch -> {
          branch(branch, rest);
          goesOn = false;
        }
        case Node.Block block -> goesOn = block(block, rest, later);
        case Node.Loop loop -> loop(loop);
        case Node.Jump jump ->
            pass(jump.target(), jump.operands(), nextRound.getOrDefault(jump.target(), adjoints));
        case Node.Return _ -> {}
      }
    }
    while (!later.isEmpty() && out.reachable()) later.pop().run();
  }

  /** Computes it again, and gives what reverses it. */
  private Runnable instruction(Instruction old) {
    Value[] operands = primal.current(old.operands());
    Runnable undo = undoer(old, operands);
    primal.copy(old);
    Value result = primal.value(old);
    return () -> {
      out.at(old.line(), old.fast());
      Value adjoint = adjoints.remove(old);
      if (activity.writesDerivative(old)) {
        Value stored = memory.reverseWrite(out, old, operands);
        if (stored != null) add(old.operand(2), stored);
      } else if (adjoint != null && old.accessesMemory()) {
        memory.reverseLoad(out, old, operands, adjoint);
      } else if (adjoint != null) {
        for (int k : Slopes.positions(old)) {
          if (activity.has(old.operand(k)))
            add(old.operand(k), Slopes.scale(out, old.op(), operands, result, k, adjoint, false));
        }
      }
      undo.run();
    };
  }

  /** Earlier code is computed again later, and must find local arrays as they were. */
  private Runnable undoer(Instruction old, Value[] operands) {
    if (!Recomputation.writesLocal(old)) return () -> {};
    if (old.op() == Op.CLEAR) return keepLocals(List.of(old));
    Value previous = out.access(Op.LOAD, old.access(), operands[0], operands[1]);
    return () -> out.access(Op.STORE, old.access(), operands[0], operands[1], previous);
  }

  private Runnable keepLocals(List<Node> region) {
    LocalCopies copies = new LocalCopies(out, kernel, region, 1);
    copies.save(ZERO);
    return () -> copies.restore(ZERO);
  }

  private void add(Value old, Value adjoint) {
    if (activity.has(old))
      adjoints.merge(old, out.convert(old.type(), adjoint), (a, b) -> out.apply(Op.ADD, a, b));
  }

  private void pass(Label label, List<Value> operands, Map<Value, Value> from) {
    for (int i = 0; i < operands.size(); i++) {
      Value adjoint = from.get(label.parameters().get(i));
      if (adjoint != null) add(operands.get(i), adjoint);
    }
  }

  /** Forgets the adjoints of what is defined at or after a position. They are zero on this path. */
  private void forgetFrom(int position) {
    adjoints.keySet().removeIf(value -> Objects.requireNonNull(positions.get(value)) >= position);
  }

  private int start(Node node) {
    int[] count = {0};
    Regions.forEach(List.of(node), inner -> count[0] += inner.definitions().size());
    return end(node) - count[0];
  }

  private int end(Node node) {
    return Objects.requireNonNull(ends.get(node));
  }

  /** The code of one way through a choice, and the adjoints at its end. */
  private record Arm(List<Node> code, Map<Value, Value> adjoints) {}

  private Arm arm(int keepsBefore, Runnable emit) {
    Map<Value, Value> before = adjoints;
    adjoints = new LinkedHashMap<>(before);
    List<Node> code = out.region(emit);
    forgetFrom(keepsBefore);
    Arm arm = new Arm(code, adjoints);
    adjoints = before;
    return arm;
  }

  /** Ends each arm with a jump to the label that it gives, whose parameters become the adjoints. */
  private Label merge(Arm first, Arm second) {
    Label label = new Label();
    List<Arm> arms =
        Stream.of(first, second)
            .filter(arm -> arm.code.isEmpty() || !arm.code.getLast().endsRegion())
            .toList();
    List<Value> differing = new ArrayList<>();
    adjoints = new LinkedHashMap<>();
    arms.forEach(arm -> adjoints.putAll(arm.adjoints));
    adjoints.replaceAll(
        (old, adjoint) -> {
          if (arms.stream().allMatch(arm -> adjoint.equals(arm.adjoints.get(old)))) return adjoint;
          differing.add(old);
          return label.addParameter(old.type(), "d");
        });
    for (Arm arm : arms) arm.code.add(new Node.Jump(label, adjointsOf(differing, arm.adjoints)));
    return label;
  }

  private static List<Value> adjointsOf(List<Value> values, Map<Value, Value> from) {
    return values.stream().map(old -> from.getOrDefault(old, Constant.zero(old.type()))).toList();
  }

  private void branch(Node.If branch, List<Node> rest) {
    Value condition = primal.value(branch.condition());
    Arm taken = arm(start(branch), () -> reverse(branch.body()));
    Arm passed = arm(start(branch), () -> reverse(rest));
    Label merged = merge(taken, passed);
    passed.code.addFirst(new Node.If(condition, taken.code, branch.line()));
    out.add(new Node.Block(merged, passed.code));
  }

  /** Runs a block to see where it leads. Gives whether the rest is left to the caller. */
  private boolean block(Node.Block block, List<Node> rest, Deque<Runnable> later) {
    Runnable restore = keepLocals(block.body());
    later.push(
        () -> {
          restore.run();
          if (matters(block)) reverse(block.body());
          forgetFrom(start(block));
        });
    Label skipped = new Label();
    boolean[] skips = {false};
    Runnable forward =
        () ->
            primal.run(
                List.of(block),
                _ -> {
                  skips[0] |= out.reachable();
                  out.jump(skipped);
                });
    List<Node> ahead = out.region(forward);
    if (!skips[0]) {
      out.addAll(ahead);
      return true;
    }
    Arm followed =
        arm(
            end(block),
            () -> {
              out.addAll(ahead);
              reverse(rest);
            });
    Arm left = arm(end(block), () -> {});
    Label merged = merge(followed, left);
    left.code.addFirst(new Node.Block(skipped, followed.code));
    out.add(new Node.Block(merged, left.code));
    return false;
  }

  /** Whether reversing it would do anything. */
  private boolean matters(Node whole) {
    return Regions.any(
        List.of(whole),
        node ->
            (node instanceof Instruction i && (activity.has(i) || activity.writesDerivative(i)))
                || ((node instanceof Node.Jump || node instanceof Node.Loop)
                    && node.operands().stream().anyMatch(activity::has)));
  }

  /** Reverses the body once for each round, from the one that left down to the first. */
  private void loop(Node.Loop loop) {
    List<Value> active =
        loop.label().parameters().stream().filter(activity::has).<Value>map(p -> p).toList();
    List<Value> carried = carried(loop);
    Label back = new Label();
    Value round = back.addParameter(Type.I64, "round");
    Value top = back.addParameter(Type.I64, "top");
    Map<Value, Value> fromNextRound = declare(back, active);
    Map<Value, Value> before = adjoints;
    adjoints = new LinkedHashMap<>(before);
    adjoints.putAll(declare(back, carried));
    nextRound.put(loop.label(), fromNextRound);

    Label ready = new Label();
    Value newTop = ready.addParameter(Type.I64, "top");
    for (Variable old : loop.label().parameters())
      primal.define(old, ready.addParameter(old.type(), old.name()));
    Label done = new Label();
    List<Node> reversed =
        out.region(
            () -> {
              reverse(loop.body());
              List<Value> ofParameters = adjointsOf(active, adjoints);
              forgetFrom(start(loop));
              List<Value> results = concat(ofParameters, adjointsOf(carried, adjoints));
              out.exitIf(
                  out.apply(Op.EQ, round, ZERO), () -> out.add(new Node.Jump(done, results)));
              out.add(
                  new Node.Jump(
                      back,
                      concat(List.of(out.apply(Op.SUB, round, Constant.of(1L)), newTop), results)));
            });
    Map<Value, Value> ofFirstRound = declare(done, active);
    adjoints = new LinkedHashMap<>(before);
    adjoints.putAll(declare(done, carried));

    Rewinding rewinding =
        new Rewinding(out, primal, kernel, loop, wanted(loop, ready, reversed, back));
    List<Value> start =
        concat(
            List.of(rewinding.lastRound(), ZERO),
            concat(adjointsOf(active, Map.of()), adjointsOf(carried, before)));
    reversed.addFirst(new Node.Block(ready, out.region(() -> rewinding.seek(round, top, ready))));
    out.add(new Node.Block(done, List.of(new Node.Loop(back, start, reversed, Node.Loop.NO_HINT))));
    forgetFrom(start(loop));
    pass(loop.label(), loop.operands(), ofFirstRound);
  }

  /**
   * The values whose adjoints a round can change: those that it uses, and its own that have one.
   */
  private List<Value> carried(Node.Loop loop) {
    int from = start(loop);
    int to = end(loop);
    ToIntFunction<Value> position = value -> Objects.requireNonNull(positions.get(value));
    Stream<Value> used =
        Regions.useCounts(loop.body()).keySet().stream()
            .filter(activity::has)
            .filter(v -> position.applyAsInt(v) < from);
    Stream<Value> own =
        adjoints.keySet().stream()
            .filter(v -> position.applyAsInt(v) >= from && position.applyAsInt(v) < to);
    return Stream.concat(used, own).toList();
  }

  /** The loop's parameters that the reversed round looks at. */
  private static Set<Value> wanted(Node.Loop loop, Label ready, List<Node> reversed, Label back) {
    List<Value> results = new ArrayList<>(back.parameters());
    Set<Value> live =
        DeadCode.live(IdleBlocks.without(reversed, results), results, Instruction::hasEffect);
    List<Variable> parameters = loop.label().parameters();
    return IntStream.range(0, parameters.size())
        .filter(i -> live.contains(ready.parameters().get(i + 1)))
        .mapToObj(parameters::get)
        .collect(Collectors.toSet());
  }

  private static Map<Value, Value> declare(Label label, List<Value> values) {
    Map<Value, Value> parameters = new LinkedHashMap<>();
    for (Value old : values) parameters.put(old, label.addParameter(old.type(), "d"));
    return parameters;
  }

  private static List<Value> concat(List<Value> first, List<Value> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
