package dev.weft.internal.compiler.frontend;

import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.CompileError;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Form;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Machine;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.ir.Variable;
import dev.weft.internal.lang.Body;
import java.lang.constant.MethodTypeDesc;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The state of one run of the evaluator, shared by its parts. */
final class Evaluation {
  private static final int MAX_STEPS = 2_000_000;

  final Builder out = new Builder();
  final Capture capture;
  final Form form;
  final Machine machine;
  final Findings findings;
  private final boolean differentiates;
  final Messages messages = new Messages(this);
  final Buffers buffers = new Buffers(this);
  final References references = new References(this);
  final ArrayAccess arrays = new ArrayAccess(this);
  final Calls calls = new Calls(this);
  final PartialCalls partials = new PartialCalls(this);

  Heap heap = Heap.EMPTY;

  /** How many cells and local buffers have been made. */
  int births;

  boolean hasUncountedGroups;
  boolean asksForWholeRows;
  @Nullable Frame frame;
  @Nullable String kernelName;

  private final Map<Object, Integer> tags = new HashMap<>();
  private int steps;

  /** What an earlier run has found out about the whole kernel. */
  record Findings(boolean countsAllGroups, boolean wholeRows) {
    static final Findings NONE = new Findings(false, false);
  }

  Evaluation(
      Capture capture, Form form, Machine machine, Findings findings, boolean differentiates) {
    this.differentiates = differentiates;
    this.capture = capture;
    this.form = form;
    this.machine = machine;
    this.findings = findings;
    capture.line = out::line;
  }

  Kernel run() {
    List<Variable> indices = new ArrayList<>();
    for (int axis = 0; axis < form.domain().rank(); axis++)
      indices.add(new Variable(form.domain().indexType(), "ijk".substring(axis, axis + 1)));
    List<Node> body;
    try {
      body =
          out.region(
              () -> {
                List<Sym> arguments = new ArrayList<>(List.of(capture.root));
                for (int axis = 0; axis < 3; axis++)
                  arguments.add(
                      Sym.of(
                          axis < indices.size()
                              ? out.convert(Type.I64, indices.get(axis))
                              : Constant.of(0L)));
                calls.virtual(Body.class, "run", MethodTypeDesc.ofDescriptor("(JJJ)V"), arguments);
                out.add(new Node.Return());
              });
    } catch (StackOverflowError _) {
      throw error(
          "The kernel's calls and branches nest too deeply for this thread's stack",
          "Turn recursion into a loop, or launch from a thread with a larger stack");
    }
    return new Kernel(
        Objects.requireNonNullElse(kernelName, "kernel"),
        form,
        indices,
        buffers.sharedBytes(),
        messages.all(),
        body,
        false);
  }

  Frame frame() {
    return Objects.requireNonNull(frame);
  }

  /** Whether derivatives may be taken of the code that is being evaluated. */
  boolean differentiates() {
    return differentiates || partials.areOpen();
  }

  boolean checked() {
    return machine.keepsChecks() || frame == null || frame.checked;
  }

  void countStep() {
    if (++steps > MAX_STEPS)
      throw error(
          "The kernel is too large: inlining its calls took more than " + MAX_STEPS + " bytecodes",
          "Turn recursion into a loop, or split the kernel");
  }

  CompileError error(String problem, String remedy) {
    return new CompileError(out.line(), problem, remedy);
  }

  /** Refuses a value that could not be tracked. */
  Sym usable(Sym value) {
    if (value instanceof Sym.Poison poison) throw error(poison.problem(), poison.remedy());
    return value;
  }

  Value scalar(Sym value) {
    if (usable(value) instanceof Sym.Ordering(Value left, Value right, int ifUnordered)) {
      Value greater =
          out.apply(
              Op.SELECT, out.apply(Op.LT, right, left), Constant.of(1), Constant.of(ifUnordered));
      Value notLess = out.apply(Op.SELECT, out.apply(Op.EQ, left, right), Constant.of(0), greater);
      return out.apply(Op.SELECT, out.apply(Op.LT, left, right), Constant.of(-1), notLess);
    }
    return ((Sym.Scalar) value).value();
  }

  int constant(Sym value, String what) {
    if (scalar(value) instanceof Constant known) return (int) known.bits();
    throw error(
        what + " must be known when the kernel is compiled",
        "Use a literal, a static final field or a captured Const.of(value)");
  }

  /** The number that stands for an option of a {@link Sym.Choice}. */
  Constant tag(Object key) {
    return Constant.of(tags.computeIfAbsent(key, _ -> tags.size()));
  }

  /** Runs {@code action} on each object that a reference can be, and merges the results. */
  Sym forEachOption(Sym reference, UnaryOperator<Sym> action) {
    if (!(usable(reference) instanceof Sym.Choice choice)) return action.apply(reference);
    Map<Constant, Supplier<Sym>> arms = new LinkedHashMap<>();
    choice
        .options()
        .forEach((key, option) -> arms.put(tag(key), () -> action.apply(usable(option))));
    return select(choice.tag(), arms);
  }

  /** Runs the arm that {@code key} names. The last one serves any other key. */
  Sym select(Value key, Map<Constant, Supplier<Sym>> arms) {
    if (!out.reachable()) return Sym.NULL;
    Join join = new Join(this);
    Heap before = heap;
    List<Sym> result =
        join.close(
            out.region(
                () -> {
                  int remaining = arms.size();
                  for (Map.Entry<Constant, Supplier<Sym>> arm : arms.entrySet()) {
                    if (!out.reachable()) break;
                    out.exitIf(
                        --remaining == 0 ? Constant.TRUE : out.apply(Op.EQ, key, arm.getKey()),
                        () -> {
                          heap = before;
                          join.arrive(List.of(arm.getValue().get()));
                        });
                  }
                }));
    return result == null ? Sym.NULL : result.getFirst();
  }
}
