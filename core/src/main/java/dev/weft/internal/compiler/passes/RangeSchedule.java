package dev.weft.internal.compiler.passes;

import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.ir.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Turns a {@code forEach} into loops over the range of items that a CPU worker took. */
public final class RangeSchedule {
  private final Builder out = new Builder();
  private final Kernel kernel;
  private final int step;
  private final Value lane;
  private final boolean masked;

  private RangeSchedule(Kernel kernel, int step, Value lane, boolean masked) {
    this.masked = masked;
    this.kernel = kernel;
    this.step = step;
    this.lane = lane;
  }

  public static Kernel apply(Kernel kernel) {
    return kernel.form().cooperative() ? kernel : inGroups(kernel, 1, Constant.of(0));
  }

  /**
   * Takes {@code size}, a power of two, neighbouring items at a time, which {@code lane} tells
   * apart. The range must have whole groups in each row.
   */
  public static Kernel inGroups(Kernel kernel, int size, Value lane) {
    return DeadCode.remove(new RangeSchedule(kernel, size, lane, false).scheduled());
  }

  /** Likewise for any range: the lanes past the end of a row skip their item. Dead code stays. */
  public static Kernel inMaskedGroups(Kernel kernel, int size, Value lane) {
    return new RangeSchedule(kernel, size, lane, true).scheduled();
  }

  private Kernel scheduled() {
    return kernel.withBody(out.region(this::range));
  }

  /** An item's place in the order of all, from the kernel's indices. */
  public static Value itemNumber(Builder out, Kernel kernel) {
    List<Variable> indices = kernel.indices();
    Value number = out.convert(Type.I64, indices.getFirst());
    for (int axis = 1; axis < indices.size(); axis++) {
      Value extent = axis == indices.size() - 1 ? Items.COLUMNS : Items.ROWS;
      number =
          out.apply(
              Op.ADD, out.apply(Op.MUL, number, extent), out.convert(Type.I64, indices.get(axis)));
    }
    return number;
  }

  private void range() {
    Value start = out.emit(Op.RANGE_START, Type.I64);
    Value end = out.emit(Op.RANGE_END, Type.I64);
    if (kernel.indices().size() == 1)
      row(kernel.form().domain().indexType(), List.of(), start, end);
    else byRows(start, end);
    out.add(new Node.Return());
  }

  /** Divides once for each row, so that the inner loop is a plain counted one. */
  private void byRows(Value start, Value end) {
    Value one = Constant.of(1L);
    Value endRow =
        out.apply(Op.ADD, out.apply(Op.DIV, out.apply(Op.SUB, end, one), Items.COLUMNS), one);
    out.countedLoop(
        out.apply(Op.DIV, start, Items.COLUMNS),
        endRow,
        one,
        Node.Loop.NO_HINT,
        row -> {
          Value rowStart = out.apply(Op.MUL, row, Items.COLUMNS);
          Value from = out.apply(Op.MAX, out.apply(Op.SUB, start, rowStart), Constant.of(0L));
          Value to = out.apply(Op.MIN, out.apply(Op.SUB, end, rowStart), Items.COLUMNS);
          List<Value> indices = Items.indices(out, kernel, row, from);
          row(Type.I32, indices.subList(0, indices.size() - 1), from, to);
        });
  }

  private void row(Type type, List<Value> outer, Value start, Value end) {
    if (masked) {
      Value size = Constant.of((long) step);
      out.countedLoop(
          start, end, size, Node.Loop.NO_HINT, at -> below(end, at, indices(type, outer, at)));
    } else {
      forEachGroup(
          out.convert(type, start),
          out.convert(type, end),
          first -> Items.emit(out, kernel, indices(type, outer, first)));
    }
  }

  private List<Value> indices(Type type, List<Value> outer, Value first) {
    List<Value> indices = new ArrayList<>(outer);
    indices.add(out.apply(Op.ADD, out.convert(type, first), out.convert(type, lane)));
    return indices;
  }

  private void below(Value end, Value first, List<Value> indices) {
    out.block(
        next -> {
          if (step > 1) {
            Value left = out.apply(Op.SUB, end, first);
            Value within = out.apply(Op.LT, out.convert(Type.I64, lane), left);
            out.exitIf(out.not(within), () -> out.jump(next));
          }
          Items.emit(out, kernel, indices, next);
        });
  }

  /** An innermost loop counts in ones, or HotSpot would neither unroll it nor hoist its checks. */
  private void forEachGroup(Value start, Value end, Consumer<Value> body) {
    if (step == 1 || Regions.any(kernel.body(), Node.Loop.class::isInstance)) {
      out.countedLoop(start, end, new Constant(start.type(), step), Node.Loop.NO_HINT, body);
      return;
    }
    Value shift = Constant.of(Integer.numberOfTrailingZeros(step));
    out.countedLoop(
        Constant.zero(start.type()),
        out.apply(Op.SHR, out.apply(Op.SUB, end, start), shift),
        new Constant(start.type(), 1),
        Node.Loop.NO_HINT,
        group -> body.accept(out.apply(Op.ADD, start, out.apply(Op.SHL, group, shift))));
  }
}
