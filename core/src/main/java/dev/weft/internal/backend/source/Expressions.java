package dev.weft.internal.backend.source;

import dev.weft.internal.compiler.ir.Access;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Order;
import dev.weft.internal.compiler.ir.Reach;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.ir.Variable;
import dev.weft.internal.compiler.passes.FloatForms;
import dev.weft.internal.compiler.passes.Polling;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/** Writes values. Integers are unsigned in the C++, where overflow then wraps as in Java. */
final class Expressions {
  private static final Set<Op> APPROXIMATED =
      EnumSet.of(Op.DIV, Op.SQRT, Op.RSQRT, Op.EXP, Op.LOG, Op.SIN, Op.COS);

  private final Names names;
  private final Set<Value> inlined;
  private final Set<Value> used;
  private final boolean lanesWait;

  Expressions(Names names, List<Node> body) {
    this.names = names;
    inlined = Regions.expressions(body);
    keepStoresTogether(body);
    used = Regions.useCounts(body).keySet();
    lanesWait = Polling.mayWaitWithinBlock(body);
  }

  /**
   * A function with a branch, if it were computed between two stores, would keep them from merging.
   */
  private void keepStoresTogether(List<Node> region) {
    boolean afterStore = false;
    for (Node node : region) {
      if (node instanceof Instruction store && store.op() == Op.STORE) {
        if (afterStore) inlined.remove(store.operands().getLast());
        afterStore = true;
      }
      keepStoresTogether(node.body());
    }
  }

  static String type(Type type) {
    return switch (type) {
      case VOID -> "void";
      case BOOL -> "bool";
      case I32 -> "u32";
      case I64 -> "u64";
      case F32 -> "float";
      case F64 -> "double";
    };
  }

  boolean isInlined(Value value) {
    return inlined.contains(value);
  }

  boolean isUsed(Value value) {
    return used.contains(value);
  }

  /** Whether writing {@code value} reads one of the variables. */
  boolean reads(Value value, Collection<Variable> variables) {
    if (value instanceof Variable variable) return variables.contains(variable);
    return isInlined(value)
        && ((Instruction) value).operands().stream().anyMatch(operand -> reads(operand, variables));
  }

  String of(Value value) {
    if (value instanceof Constant constant) return literal(constant);
    return isInlined(value) ? compute((Instruction) value) : names.of(value);
  }

  String negated(Value condition) {
    return isInlined(condition) && condition instanceof Instruction not && not.op() == Op.NOT
        ? of(not.operand(0))
        : "!" + operand(condition);
  }

  String list(List<Value> values) {
    return values.stream().map(this::of).collect(Collectors.joining(", "));
  }

  private String operand(Value value) {
    String text = of(value);
    int depth = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      depth += c == '(' ? 1 : c == ')' ? -1 : 0;
      if (depth == 0 && (c == ' ' || (c == '-' && i == 0))) return "(" + text + ")";
    }
    return text;
  }

  private static String literal(Constant constant) {
    long bits = constant.bits();
    return switch (constant.type()) {
      case VOID, BOOL -> Boolean.toString(bits != 0);
      case I32 -> bits + "u";
      case I64 -> bits + "ull";
      case F32 ->
          Double.isFinite(constant.asDouble())
              ? (float) constant.asDouble() + "f"
              : "fromBits(0x" + Integer.toHexString((int) bits) + "u)";
      case F64 ->
          Double.isFinite(constant.asDouble())
              ? Double.toString(constant.asDouble())
              : "fromBits(0x" + Long.toHexString(bits) + "ull)";
    };
  }

  @SuppressWarnings("EnumOrdinal") // An operand stands for the enum within one compilation.
  String compute(Instruction i) {
    Op op = i.op();
    if (TeamCalls.writes(op)) return TeamCalls.write(i, names, this);
    if (i.accessesMemory()) return access(i);
    if (i.fast() && i.type() == Type.F32 && APPROXIMATED.contains(op))
      return call("fast::" + op.methodName(), i.operands());
    if (FloatForms.isFastPowerOfTwo(i) && i.type() == Type.F32)
      return call("fast::exp2", List.of(i.operand(1)));
    return switch (op) {
      case ADD -> infix(i, "+");
      case SUB -> infix(i, "-");
      case MUL -> infix(i, "*");
      case AND -> infix(i, i.type() == Type.BOOL ? "&&" : "&");
      case OR -> infix(i, i.type() == Type.BOOL ? "||" : "|");
      case XOR -> infix(i, "^");
      case EQ -> infix(i, "==");
      case NE -> infix(i, "!=");
      case LT_UNSIGNED -> infix(i, "<");
      case DIVIDE_UNSIGNED -> infix(i, "/");
      case REMAINDER_UNSIGNED -> infix(i, "%");
      case DIV -> i.type().isFloating() ? infix(i, "/") : call("java::div", i.operands());
      case LT -> signed(i.operand(0)) + " < " + signed(i.operand(1));
      case LE -> signed(i.operand(0)) + " <= " + signed(i.operand(1));
      case NEG -> "-" + operand(i.operand(0));
      case NOT -> negated(i.operand(0));
      case SELECT ->
          operand(i.operand(0)) + " ? " + operand(i.operand(1)) + " : " + operand(i.operand(2));
      case CONVERT -> convert(i.operand(0), i.type());
      case BITCAST -> call(i.type().isFloating() ? "fromBits" : "toBits", i.operands());
      case THREAD_INDEX -> "threadIdx.x";
      case BLOCK_INDEX -> "blockIdx.x";
      case MATRIX_PLACE -> call("matrix::place", List.of(i.operand(1)));
      case BLOCK_ROW -> "blockIdx.y";
      case BLOCK_COUNT -> "gridDim.x";
      case BARRIER ->
          (isUsed(i) ? "countedBarrier" : "barrier") + (lanesWait ? "AfterWaiting()" : "()");
      case LANE_BARRIER, LANE_COUNT, SHUFFLE, SHUFFLE_XOR, SHUFFLE_UP, BALLOT, MATCH ->
          call(
              "Lanes<" + i.constantOperand(0) + ">::" + op.methodName(),
              i.operands().subList(1, i.operands().size()));
      case FENCE -> reach(Reach.values()[i.constantOperand(0)]) + "::fence()";
      case SPIN_WAIT, HIDE, COPIES_COMMIT, COPIES_AWAIT -> call(op.methodName(), i.operands());
      case CLOCK -> "clockTicks()";
      case FAULT_SEEN -> "faults.seen()";
      default -> call("java::" + op.methodName(), i.operands());
    };
  }

  private String infix(Instruction i, String operator) {
    return operand(i.operand(0)) + " " + operator + " " + operand(i.operand(1));
  }

  private String call(String function, List<Value> arguments) {
    return function + "(" + list(arguments) + ")";
  }

  private String signed(Value value) {
    if (value.type().isFloating()) return operand(value);
    if (value instanceof Constant small && small.bits() == (short) small.bits())
      return Long.toString(small.bits());
    return (value.type().isWide() ? "i64(" : "i32(") + of(value) + ")";
  }

  private String convert(Value value, Type to) {
    if (value.type().isFloating() && !to.isFloating())
      return call(to.isWide() ? "java::toLong" : "java::toInt", List.of(value));
    return type(to)
        + "("
        + (value.type().isFloating() || to == Type.I32 ? of(value) : signed(value))
        + ")";
  }

  private String access(Instruction i) {
    Access access = i.access();
    String buffer = names.of(access.buffer());
    if (i.op() == Op.CLEAR) return "clear(" + buffer + ")";
    if (i.op() == Op.MATRIX_PRODUCT) return matrixProduct(i, buffer);
    String element =
        switch (access.element()) {
          case I8 -> "signed char";
          case I16 -> "short";
          case U16 -> "unsigned short";
          default -> type(access.element().type());
        };
    String base =
        i.operand(0).equals(Constant.of(0L)) ? buffer : buffer + " + " + signed(i.operand(0));
    String place = "at<" + element + ">(" + base + ", " + index(i.operand(1)) + ")";
    List<Value> rest = i.operands().subList(2, i.operands().size());
    if (i.op() == Op.COPY_START) return "copyStart(&" + place + ", shared, " + list(rest) + ")";
    if (access.order() == Order.PLAIN)
      return i.op() == Op.LOAD ? place : place + " = " + list(rest);
    String suffix =
        switch (access.order()) {
          case ACQUIRE -> "Acquire";
          case RELEASE -> "Release";
          case ACQUIRE_RELEASE -> i.op() == Op.ATOMIC_ADD ? "AcquireRelease" : "";
          default -> i.op() == Op.LOAD || i.op() == Op.STORE ? "Opaque" : "";
        };
    return reach(access.reach())
        + "::"
        + i.op().methodName()
        + suffix
        + "(&"
        + place
        + (rest.isEmpty() ? "" : ", " + list(rest))
        + ")";
  }

  private String matrixProduct(Instruction i, String sums) {
    String constants =
        i.operands().stream().skip(5).map(this::signed).collect(Collectors.joining(", "));
    return "matrix::addProduct<%s>(%s, shared + %s, shared + %s)"
        .formatted(constants, sums, signed(i.operand(2)), signed(i.operand(3)));
  }

  private String index(Value index) {
    Instruction widening = isInlined(index) ? Instruction.match(index, Op.CONVERT) : null;
    if (widening != null && widening.operand(0).type() == Type.I32)
      return signed(widening.operand(0));
    return index instanceof Constant ? signed(index) : of(index);
  }

  private static String reach(Reach reach) {
    return "in_" + reach.name().toLowerCase(Locale.ROOT);
  }
}
