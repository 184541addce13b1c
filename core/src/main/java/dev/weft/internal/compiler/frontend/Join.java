package dev.weft.internal.compiler.frontend;

import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.ir.Variable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A point where paths meet. What they disagree on becomes parameters of a label, so objects stay
 * dissolved across branches and loops.
 */
final class Join {
  static final int MAX_OPTIONS = 256;
  private static final int MAX_DEPTH = 24;
  private static final int MAX_PARAMETERS = 8192;
  private static final Sym OUTLIVES_ITERATION =
      new Sym.Poison(
          "This array or mutable object was made in an earlier iteration of a loop",
          "Make it once before the loop, or use a record");

  /** The values that a path carries, and its heap. */
  record State(List<Sym> values, Heap heap) {}

  private record Edge(List<Value> arguments, State state) {}

  final Label label = new Label();
  private final Evaluation cx;
  private final int birth;
  private final List<Edge> edges = new ArrayList<>();
  private final Set<Value> parameters = new HashSet<>();
  private boolean loop;
  private boolean widened;

  Join(Evaluation cx) {
    this.cx = cx;
    this.birth = cx.births;
  }

  /** Jumps here from the current point, if it can be reached. */
  void arrive(List<Sym> values) {
    if (!cx.out.reachable()) return;
    Edge edge =
        new Edge(
            new ArrayList<>(),
            new State(values, cx.heap.collect(birth, loop ? List.of() : values)));
    edges.add(edge);
    cx.out.add(new Node.Jump(label, edge.arguments));
  }

  int arrivals() {
    return edges.size();
  }

  /** Forgets later arrivals, whose code was thrown away. */
  void rewind(int arrivals) {
    edges.subList(arrivals, edges.size()).clear();
  }

  /** Emits {@code body} as a block that ends here. Gives the values after it, or null if none. */
  @Nullable List<Sym> close(List<Node> body) {
    if (edges.isEmpty()) {
      cx.out.addAll(body);
      return null;
    }
    State merged = edges.getFirst().state;
    if (edges.size() == 1 && body.getLast() instanceof Node.Jump last && last.target() == label) {
      cx.out.addAll(body.subList(0, body.size() - 1));
    } else {
      for (Edge edge : edges.subList(1, edges.size())) merged = widen(merged, edge.state);
      for (Edge edge : edges) edge.arguments.addAll(arguments(merged, edge.state));
      cx.out.add(new Node.Block(label, body));
    }
    cx.heap = merged.heap;
    return merged.values;
  }

  /** A first guess at a loop's state: the entry's, but for primitives that the loop assigns. */
  State assume(State entry, BitSet assigned) {
    loop = true;
    List<Sym> values = new ArrayList<>(entry.values);
    for (int i = 0; i < values.size(); i++) {
      if (assigned.get(i) && values.get(i) instanceof Sym.Scalar scalar)
        values.set(i, Sym.of(parameter(scalar.value())));
    }
    return new State(values, entry.heap);
  }

  /** A state that also covers the back edges, or null if {@code assumed} did. */
  @Nullable State revise(State assumed) {
    widened = false;
    State revised = assumed;
    for (Edge edge : edges) revised = widen(revised, edge.state);
    return widened ? revised : null;
  }

  void closeLoop(State entry, State assumed, List<Node> body, int unroll) {
    for (Edge edge : edges) edge.arguments.addAll(arguments(assumed, edge.state));
    cx.out.add(new Node.Loop(label, arguments(assumed, entry), body, unroll));
  }

  private State widen(State mine, State theirs) {
    Map<Sym.Cell, List<Sym>> cells = new LinkedHashMap<>();
    mine.heap
        .cells()
        .forEach(
            (cell, fields) -> {
              List<Sym> other = theirs.heap.cells().get(cell);
              cells.put(cell, other == null ? detach(fields, true, 0) : widen(fields, other, 0));
            });
    if (!loop)
      theirs
          .heap
          .cells()
          .forEach((cell, fields) -> cells.computeIfAbsent(cell, _ -> detach(fields, false, 0)));
    return new State(widen(mine.values, theirs.values, 0), new Heap(cells));
  }

  @SuppressWarnings("ReferenceEquality") // As below.
  private List<Sym> widen(List<Sym> mine, List<Sym> theirs, int depth) {
    if (mine == theirs) return mine;
    List<Sym> merged = new ArrayList<>();
    for (int i = 0; i < mine.size(); i++) merged.add(widen(mine.get(i), theirs.get(i), depth));
    return merged;
  }

  @SuppressWarnings("ReferenceEquality") // Comparing deeply would walk shared objects many times.
  private Sym widen(Sym mine, Sym theirs, int depth) {
    if (mine == theirs || mine instanceof Sym.Poison) return mine;
    if (theirs instanceof Sym.Poison) return changed(theirs);
    if (mine instanceof Sym.Scalar a && theirs instanceof Sym.Scalar b) {
      return a.equals(b) || parameters.contains(a.value()) ? mine : Sym.of(parameter(a.value()));
    }
    if (outlivesIteration(theirs)) return changed(OUTLIVES_ITERATION);

    Sym base = expandToMatch(mine, theirs);
    Map<Object, Sym> incoming = Sym.options(expandToMatch(theirs, base));
    Map<Object, Sym> options = new LinkedHashMap<>();
    Sym.options(base)
        .forEach(
            (key, option) -> {
              Sym other = incoming.get(key);
              if (other == null) options.put(key, detach(option, true, depth));
              else if (option instanceof Sym.Instance a && other instanceof Sym.Instance b)
                options.put(
                    key, new Sym.Instance(a.shape(), widen(a.fields(), b.fields(), depth + 1)));
              else options.put(key, option);
            });
    incoming.forEach(
        (key, option) -> options.computeIfAbsent(key, _ -> changed(detach(option, false, depth))));
    if (options.size() == 1) return options.values().iterator().next();
    if (options.size() > MAX_OPTIONS)
      throw cx.error(
          "A reference here can be any of more than " + MAX_OPTIONS + " objects",
          "Keep the data in a device array, such as a RecordArray");
    boolean tagHolds =
        base instanceof Sym.Choice a
            && (parameters.contains(a.tag())
                || (theirs instanceof Sym.Choice b && a.tag().equals(b.tag())));
    return new Sym.Choice(
        tagHolds ? ((Sym.Choice) base).tag() : parameter(Constant.of(0)), options);
  }

  /** Reads a host object's fields if that lets it merge with an instance without a tag. */
  private Sym expandToMatch(Sym value, Sym other) {
    if (!(value instanceof Sym.Host host)) return value;
    Map<Object, Sym> options = Sym.options(other);
    boolean matches =
        !options.containsKey(host)
            && options.containsKey(new Sym.Shape(host.object.getClass(), null));
    return matches ? cx.capture.expand(host) : value;
  }

  /**
   * Routes a value that exists on only some paths through parameters, since its definitions do not
   * dominate the join.
   */
  private Sym detach(Sym value, boolean mine, int depth) {
    if (depth > MAX_DEPTH)
      throw cx.error(
          "An object here grows without a bound that is known when the kernel is compiled",
          "Kernels have no heap: use a local array of constant length");
    if (!mine && outlivesIteration(value)) return OUTLIVES_ITERATION;
    return switch (value) {
      case Sym.Scalar scalar -> Sym.of(detach(scalar.value(), mine));
      case Sym.Instance instance ->
          new Sym.Instance(instance.shape(), detach(instance.fields(), mine, depth + 1));
      case Sym.Choice choice -> {
        Map<Object, Sym> options = new LinkedHashMap<>(choice.options());
        options.replaceAll((_, option) -> detach(option, mine, depth));
        yield new Sym.Choice(detach(choice.tag(), mine), options);
      }
      default -> value;
    };
  }

  private List<Sym> detach(List<Sym> values, boolean mine, int depth) {
    List<Sym> detached = new ArrayList<>();
    for (Sym value : values) detached.add(detach(value, mine, depth));
    return detached;
  }

  private Value detach(Value value, boolean mine) {
    return value.isLaunchInvariant() || (mine && parameters.contains(value))
        ? value
        : parameter(value);
  }

  /** Each iteration reuses the storage of what it allocates, so none can be carried to the next. */
  private boolean outlivesIteration(Sym value) {
    if (!loop) return false;
    for (Sym option : Sym.options(value).values()) {
      if (option instanceof Sym.Cell cell && cell.birth >= birth) return true;
      if (option instanceof Sym.Instance pointer
          && pointer.shape().detail() instanceof Buffer buffer
          && cx.buffers.birth(buffer) >= birth) return true;
    }
    return false;
  }

  private Sym changed(Sym value) {
    widened = true;
    return value;
  }

  private Variable parameter(Value like) {
    if (parameters.size() == MAX_PARAMETERS)
      throw cx.error(
          "More than " + MAX_PARAMETERS + " values are live here", "Keep the data in an array");
    widened = true;
    String name =
        like instanceof Instruction i ? i.name() : like instanceof Variable v ? v.name() : null;
    Variable parameter = label.addParameter(like.type(), name);
    parameters.add(parameter);
    return parameter;
  }

  private List<Value> arguments(State merged, State path) {
    Map<Value, Value> bound = new HashMap<>();
    bind(merged.values, path.values, bound);
    merged
        .heap
        .cells()
        .forEach(
            (cell, fields) -> {
              List<Sym> actual = path.heap.cells().get(cell);
              if (actual != null) bind(fields, actual, bound);
            });
    List<Value> arguments = new ArrayList<>();
    for (Variable parameter : label.parameters())
      arguments.add(bound.getOrDefault(parameter, Constant.zero(parameter.type())));
    return arguments;
  }

  @SuppressWarnings("ReferenceEquality") // As in widen.
  private void bind(List<Sym> merged, List<Sym> actual, Map<Value, Value> bound) {
    if (merged == actual && !loop) return;
    for (int i = 0; i < merged.size(); i++) bind(merged.get(i), actual.get(i), bound);
  }

  @SuppressWarnings("ReferenceEquality") // As in widen.
  private void bind(Sym merged, Sym actual, Map<Value, Value> bound) {
    if (merged instanceof Sym.Poison || (merged == actual && !loop)) return;
    if (merged instanceof Sym.Scalar scalar) {
      bound.put(scalar.value(), ((Sym.Scalar) actual).value());
      return;
    }
    Map<Object, Sym> options = Sym.options(expandToMatch(actual, merged));
    if (merged instanceof Sym.Choice choice) {
      bound.put(
          choice.tag(),
          actual instanceof Sym.Choice other
              ? other.tag()
              : cx.tag(options.keySet().iterator().next()));
    }
    Sym.options(merged)
        .forEach(
            (key, option) -> {
              if (option instanceof Sym.Instance a && options.get(key) instanceof Sym.Instance b)
                bind(a.fields(), b.fields(), bound);
            });
  }
}
