package dev.weft.internal.compiler.passes;

import dev.weft.internal.compiler.ir.Access;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Feature;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Machine;
import dev.weft.internal.compiler.ir.MatrixFormat;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Rewriter;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Does a wave's matrix products with ordinary arithmetic, where no matrix unit can. */
public final class PlainMatrices extends Rewriter {
  private static final int SIDE = 16;

  /** Neighbours along the depth share a load, which then starts well ahead of its use. */
  private static final int DEPTHS_AT_ONCE = 16;

  private static final Value ZERO = Constant.of(0L);

  private final Buffer shared = Buffer.shared();

  /** The machine whose units do what they can, or null if there are none. */
  private final @Nullable Machine units;

  /** Lines are the rows of a left factor, and the columns of a right one. */
  private record Factor(MatrixFormat format, int lineStride, int depthStride) {}

  private PlainMatrices(@Nullable Machine units) {
    super(new Builder());
    this.units = units;
  }

  public static Kernel apply(Kernel kernel) {
    return new PlainMatrices(null).expand(kernel);
  }

  /**
   * Leaves the products that a machine's units take. A saved kernel may be for another wave size.
   */
  public static Kernel apply(Kernel kernel, Machine machine) {
    boolean suits =
        machine.has(Feature.MATRIX_UNITS)
            && !Regions.any(
                kernel.body(), node -> width(node) > 0 && width(node) != machine.waveSize());
    return new PlainMatrices(suits ? machine : null).expand(kernel);
  }

  private Kernel expand(Kernel kernel) {
    return Regions.any(kernel.body(), this::replaces) ? rewrite(kernel) : kernel;
  }

  private boolean replaces(Node node) {
    return node instanceof Instruction i
        && width(i) > 0
        && (units == null || (i.op() == Op.MATRIX_PRODUCT && !MatrixFormat.of(i).suits(units)));
  }

  private static int width(Node node) {
    if (!(node instanceof Instruction i)) return 0;
    return i.op() == Op.MATRIX_PLACE
        ? i.constantOperand(0)
        : i.op() == Op.MATRIX_PRODUCT ? i.constantOperand(4) : 0;
  }

  @Override
  protected Value instruction(Instruction old, Value[] operands) {
    if (!replaces(old)) return super.instruction(old, operands);
    int width = width(old);
    if (old.op() == Op.MATRIX_PLACE) return place(width, operands[1]);
    MatrixFormat format = MatrixFormat.of(old);
    int columns = old.constantOperand(7);
    // From a lane's first slot, the others lie at constant distances, so their loads can merge.
    Value first = place(width, Constant.of(0));
    Factor left = new Factor(format, old.constantOperand(9), old.constantOperand(10));
    Factor right = new Factor(format, old.constantOperand(12), old.constantOperand(11));
    Value leftStart = offset(left, operands[2], divide(first, SIDE));
    Value rightStart = offset(right, operands[3], remainder(first, SIDE));
    // Unrolled, the slots stay in registers and share their loads.
    countTo(
        old.constantOperand(8),
        DEPTHS_AT_ONCE,
        k ->
            countTo(
                old.constantOperand(6) * columns / width,
                Node.Loop.FULLY,
                slot -> {
                  Value square = divide(slot, SIDE * SIDE / width);
                  Value place = place(width, remainder(slot, SIDE * SIDE / width));
                  Value away = out.apply(Op.XOR, place, first);
                  Value row = scaled(divide(square, columns / SIDE), SIDE, divide(away, SIDE));
                  Value column =
                      scaled(remainder(square, columns / SIDE), SIDE, remainder(away, SIDE));
                  Value term =
                      out.apply(
                          Op.MUL,
                          load(left, leftStart, row, k),
                          load(right, rightStart, column, k));
                  Value at = out.convert(Type.I64, slot);
                  Value sum = out.access(Op.LOAD, old.access(), operands[0], at);
                  out.access(Op.STORE, old.access(), operands[0], at, out.apply(Op.ADD, sum, term));
                }));
    return ZERO;
  }

  private Value offset(Factor factor, Value start, Value line) {
    int bytes = factor.lineStride * factor.format.factor().bytes();
    return out.apply(
        Op.ADD, start, out.convert(Type.I64, out.apply(Op.MUL, line, Constant.of(bytes))));
  }

  private Value load(Factor factor, Value offset, Value line, Value k) {
    Value depth = out.apply(Op.MUL, k, Constant.of(factor.depthStride));
    Value index = out.convert(Type.I64, scaled(line, factor.lineStride, depth));
    Access stored = Access.plain(shared, factor.format.factor());
    return factor.format.widen(out, out.access(Op.LOAD, stored, offset, index));
  }

  private Value place(int width, Value slot) {
    if (units != null) return out.emit(Op.MATRIX_PLACE, Type.I32, Constant.of(width), slot);
    return scaled(slot, width, remainder(out.emit(Op.THREAD_INDEX, Type.I32), width));
  }

  private void countTo(int limit, int unroll, Consumer<Value> body) {
    out.countedLoop(Constant.of(0), Constant.of(limit), Constant.of(1), unroll, body);
  }

  private Value scaled(Value value, int factor, Value plus) {
    return out.apply(Op.ADD, out.apply(Op.MUL, value, Constant.of(factor)), plus);
  }

  private Value divide(Value value, int by) {
    return out.apply(Op.DIVIDE_UNSIGNED, value, Constant.of(by));
  }

  private Value remainder(Value value, int by) {
    return out.apply(Op.REMAINDER_UNSIGNED, value, Constant.of(by));
  }
}
