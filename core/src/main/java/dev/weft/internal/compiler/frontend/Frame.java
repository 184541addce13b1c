package dev.weft.internal.compiler.frontend;

import dev.weft.internal.compiler.bytecode.BasicBlock;
import dev.weft.internal.compiler.bytecode.Code;
import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.SourceLine;
import java.lang.constant.ConstantDescs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One inlined call: its locals, its operand stack and its settings. */
final class Frame {
  /** Stands in a local that is not read again. */
  private static final Sym DEAD =
      new Sym.Poison("This variable has no value here", "Assign it first");

  final Code code;
  final @Nullable Frame caller;
  final boolean checked;
  final boolean transparent;
  final int depth;
  final Sym[] locals;
  final List<Sym> stack = new ArrayList<>();

  /** In a constructor, {@code this}. Its local may be dead before {@code super(...)} is called. */
  final @Nullable Sym constructed;

  /** The instruction being evaluated. */
  BasicBlock.@Nullable Step step;

  /** The hint for the innermost loop. */
  int unroll = Node.Loop.NO_HINT;

  private final boolean fastMath;
  private final @Nullable SourceLine calledAt;
  private SourceLine line = SourceLine.NONE;

  Frame(Code code, @Nullable Frame caller, List<Sym> arguments) {
    this.code = code;
    this.caller = caller;
    transparent = code.owner.isTransparent();
    checked = !code.unchecked && (!transparent || caller == null || caller.checked);
    fastMath = (transparent && caller != null) ? caller.fastMath : code.fastMath;
    depth = caller == null ? 0 : caller.depth + 1;
    calledAt = caller == null ? null : caller.line;
    constructed = code.name.equals(ConstantDescs.INIT_NAME) ? arguments.getFirst() : null;
    locals = new Sym[code.localCount];
    Arrays.fill(locals, DEAD);
    int slot = 0;
    for (Sym argument : arguments) {
      locals[slot] = argument;
      slot += isWide(argument) ? 2 : 1;
    }
  }

  static boolean isWide(Sym value) {
    return value instanceof Sym.Scalar scalar && scalar.value().type().isWide();
  }

  void moveTo(int number, Builder out) {
    if (line.number() != number || line.className().isEmpty())
      line =
          new SourceLine(
              code.owner.type.getName(),
              code.name,
              code.owner.sourceFile(),
              number,
              transparent,
              calledAt);
    resume(out);
  }

  /** Attributes what is emitted next to this frame. */
  void resume(Builder out) {
    out.at(line, fastMath);
  }

  void push(Sym value) {
    stack.add(value);
  }

  Sym pop() {
    return stack.removeLast();
  }

  /** The top {@code count} values, deepest first. */
  List<Sym> pop(int count) {
    Sym[] values = new Sym[count];
    for (int i = count - 1; i >= 0; i--) values[i] = pop();
    return Arrays.asList(values);
  }

  /** The values that fill the top {@code slots} of the JVM's stack, where wide ones take two. */
  List<Sym> popSlots(int slots) {
    int count = 0;
    for (int filled = 0; filled < slots; )
      filled += isWide(stack.get(stack.size() - ++count)) ? 2 : 1;
    return pop(count);
  }

  /** The locals and then the stack, as {@code target} needs them. */
  List<Sym> save(BasicBlock target) {
    List<Sym> values = new ArrayList<>(locals.length + stack.size());
    for (int i = 0; i < locals.length; i++) values.add(target.liveLocals.get(i) ? locals[i] : DEAD);
    values.addAll(stack);
    return values;
  }

  void restore(List<Sym> values) {
    for (int i = 0; i < locals.length; i++) locals[i] = values.get(i);
    stack.clear();
    stack.addAll(values.subList(locals.length, values.size()));
  }

  /** The instructions that lead here, innermost first, by identity. */
  List<Object> callChain() {
    List<Object> chain = new ArrayList<>();
    for (Frame at = this; at != null; at = at.caller)
      chain.add(Objects.requireNonNull(at.step).instruction());
    return chain;
  }
}
