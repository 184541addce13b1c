package dev.weft.internal.compiler.passes;

import dev.weft.internal.compiler.ir.Access;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Form;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.LaunchWords;
import dev.weft.internal.compiler.ir.MatrixFormat;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Rewriter;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.ir.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * A wave's matrix product as kernels for one CPU core, which run while the wave's threads stand
 * still. Two widen the factors into scratch memory. The third keeps eight rows of sums in registers
 * through the whole depth, and its items lie side by side, so that they fill vector lanes.
 *
 * <p>It works on the sums where they lie, in the threads' frames. A thread has neighbours in one
 * row of each square, so its slots of a band of squares are a run of that row.
 */
public final class WaveProduct {
  /** The launch words with the addresses of the two factors, scratch and the first lane's sums. */
  public static final int LEFT = LaunchWords.FIRST_CAPTURED;

  public static final int RIGHT = LEFT + 1;
  public static final int SCRATCH = LEFT + 2;
  public static final int SUMS = LEFT + 3;

  private static final int SIDE = 16;
  private static final int ROWS_AT_ONCE = 8;
  private static final Value ZERO = Constant.of(0L);

  /** A kernel, and the plane of its items. */
  public record Step(Kernel kernel, int rows, int columns) {}

  private final Instruction product;
  private final MatrixFormat format;
  private final int rows;
  private final int columns;
  private final int depth;

  /** How many lanes share a row, and how many columns each has. */
  private final int parts;

  private final int run;
  private final Access scratch;
  private Builder out = new Builder();

  public WaveProduct(Instruction product) {
    this.product = product;
    format = MatrixFormat.of(product);
    rows = product.constantOperand(6);
    columns = product.constantOperand(7);
    depth = product.constantOperand(8);
    parts = product.constantOperand(4) / SIDE;
    run = columns / parts;
    scratch = Access.plain(Buffer.global("scratch", SCRATCH), format.sum());
  }

  /** Gives each thread of a kernel the elements of a square that this expects it to have. */
  public static Kernel place(Kernel kernel) {
    Rewriter pass =
        new Rewriter(new Builder()) {
          @Override
          protected Value instruction(Instruction old, Value[] operands) {
            if (old.op() != Op.MATRIX_PLACE) return super.instruction(old, operands);
            Value thread = out.emit(Op.THREAD_INDEX, Type.I32);
            Value lane = out.apply(Op.REMAINDER_UNSIGNED, thread, operands[0]);
            Value slots = Constant.of(SIDE * SIDE / old.constantOperand(0));
            return out.apply(Op.ADD, out.apply(Op.MUL, lane, slots), operands[1]);
          }
        };
    return Regions.has(kernel.body(), Op.MATRIX_PLACE) ? pass.rewrite(kernel) : kernel;
  }

  public long scratchBytes() {
    return ((long) rows + columns) * depth * format.sum().bytes();
  }

  /** In the order in which they must run, for threads whose frames are this far apart. */
  public List<Step> steps(long frameBytes) {
    return List.of(
        step("left", rows, depth, this::widenLeft),
        step("right", depth * parts, run, this::widenRight),
        step("product", rows / ROWS_AT_ONCE * parts, run, (i, j) -> multiply(i, j, frameBytes)));
  }

  private Step step(String name, int height, int width, BiConsumer<Value, Value> item) {
    out = new Builder();
    Label plane = new Label();
    List<Variable> indices =
        List.of(plane.addParameter(Type.I32, "i"), plane.addParameter(Type.I32, "j"));
    List<Node> body =
        out.region(
            () -> {
              item.accept(indices.get(0), indices.get(1));
              out.add(new Node.Return());
            });
    Form form = Form.forEach(Form.Domain.PLANE);
    return new Step(
        new Kernel("tile " + name, form, indices, 0, List.of(), body, false), height, width);
  }

  private void widenLeft(Value row, Value k) {
    Value value = factor(LEFT, 9, row, k);
    out.access(Op.STORE, scratch, ZERO, index(row, depth, k), value);
  }

  /** A line of scratch has one depth of one part, in the order of a thread's slots. */
  private void widenRight(Value line, Value slot) {
    int inSquare = SIDE / parts;
    Value square = divide(slot, inSquare);
    Value within = scaled(remainder(line, parts), inSquare, remainder(slot, inSquare));
    Value value = factor(RIGHT, 11, divide(line, parts), scaled(square, SIDE, within));
    out.access(Op.STORE, scratch, rightStart(), index(line, run, slot), value);
  }

  private Value factor(int word, int strides, Value row, Value column) {
    Value across = out.apply(Op.MUL, column, product.operand(strides + 1));
    Access stored = Access.plain(Buffer.global("factor", word), format.factor());
    Value at = index(row, product.constantOperand(strides), across);
    return format.widen(out, out.access(Op.LOAD, stored, ZERO, at));
  }

  private void multiply(Value item, Value slot, long frameBytes) {
    Access sums = Access.plain(Buffer.global("sums", SUMS), format.sum());
    Value part = remainder(item, parts);
    Value first = scaled(divide(item, parts), ROWS_AT_ONCE, Constant.of(0));
    Value at = index(divide(first, SIDE), run, slot);
    Value lane = out.convert(Type.I64, scaled(remainder(first, SIDE), parts, part));
    List<Value> frames = new ArrayList<>();
    List<Value> initial = new ArrayList<>(List.of(Constant.of(0)));
    Label repeat = new Label();
    Variable k = repeat.addParameter(Type.I32, "k");
    for (int row = 0; row < ROWS_AT_ONCE; row++) {
      Value own = out.apply(Op.ADD, lane, Constant.of((long) row * parts));
      frames.add(out.apply(Op.MUL, own, Constant.of(frameBytes)));
      initial.add(out.access(Op.LOAD, sums, frames.getLast(), at));
      repeat.addParameter(format.sum().type(), "sum");
    }
    List<Variable> totals = repeat.parameters().subList(1, ROWS_AT_ONCE + 1);
    Runnable round =
        () -> {
          out.exitIf(
              out.not(out.apply(Op.LT, k, Constant.of(depth))),
              () -> {
                for (int row = 0; row < ROWS_AT_ONCE; row++)
                  out.access(Op.STORE, sums, frames.get(row), at, totals.get(row));
                out.add(new Node.Return());
              });
          out.jump(repeat, addTerms(first, k, index(scaled(k, parts, part), run, slot), totals));
        };
    out.add(new Node.Loop(repeat, initial, out.region(round), Node.Loop.NO_HINT));
  }

  /** The loop's variables for the next depth. */
  private Value[] addTerms(Value firstRow, Value k, Value ofRight, List<Variable> totals) {
    Value right = out.access(Op.LOAD, scratch, rightStart(), ofRight);
    Value ofLeft = index(firstRow, depth, k);
    List<Value> next = new ArrayList<>(List.of(out.apply(Op.ADD, k, Constant.of(1))));
    for (int row = 0; row < ROWS_AT_ONCE; row++) {
      Value start = Constant.of((long) row * depth * format.sum().bytes());
      Value term = out.apply(Op.MUL, out.access(Op.LOAD, scratch, start, ofLeft), right);
      next.add(out.apply(Op.ADD, totals.get(row), term));
    }
    return next.toArray(Value[]::new);
  }

  private Value rightStart() {
    return Constant.of((long) rows * depth * format.sum().bytes());
  }

  private Value index(Value line, int length, Value along) {
    return out.convert(Type.I64, scaled(line, length, along));
  }

  private Value scaled(Value value, int factor, Value plus) {
    return out.apply(Op.ADD, out.apply(Op.MUL, value, Constant.of(factor)), plus);
  }

  /** Both take powers of two. */
  private Value divide(Value value, int by) {
    return out.apply(Op.USHR, value, Constant.of(Integer.numberOfTrailingZeros(by)));
  }

  private Value remainder(Value value, int by) {
    return out.apply(Op.AND, value, Constant.of(by - 1));
  }
}
