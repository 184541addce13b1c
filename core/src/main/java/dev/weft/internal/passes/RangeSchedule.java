package dev.weft.internal.passes;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Constant;
import dev.weft.internal.ir.Kernel;
import dev.weft.internal.ir.Node;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Turns a {@code forEach} into loops over the range of items that a CPU worker took. */
public final class RangeSchedule {
  private RangeSchedule() {}

  public static Kernel apply(Kernel kernel) {
    if (kernel.form().cooperative()) return kernel;
    Builder out = new Builder();
    return DeadCode.remove(
        kernel.withBody(
            out.region(
                () -> {
                  Value start = out.emit(Op.RANGE_START, Type.I64);
                  Value end = out.emit(Op.RANGE_END, Type.I64);
                  if (kernel.indices().size() == 1)
                    loop(
                        out,
                        kernel.form().domain().indexType(),
                        start,
                        end,
                        i -> Items.emit(out, kernel, List.of(i)));
                  else byRows(out, kernel, start, end);
                  out.add(new Node.Return());
                })));
  }

  /** Divides once for each row, so that the inner loop is a plain counted one. */
  private static void byRows(Builder out, Kernel kernel, Value start, Value end) {
    Value one = Constant.of(1L);
    Value endRow =
        out.apply(Op.ADD, out.apply(Op.DIV, out.apply(Op.SUB, end, one), Items.COLUMNS), one);
    loop(
        out,
        Type.I64,
        out.apply(Op.DIV, start, Items.COLUMNS),
        endRow,
        row -> {
          Value rowStart = out.apply(Op.MUL, row, Items.COLUMNS);
          Value from = out.apply(Op.MAX, out.apply(Op.SUB, start, rowStart), Constant.of(0L));
          Value to = out.apply(Op.MIN, out.apply(Op.SUB, end, rowStart), Items.COLUMNS);
          List<Value> indices = new ArrayList<>(Items.indices(out, kernel, row, from));
          loop(
              out,
              Type.I32,
              from,
              to,
              column -> {
                indices.set(indices.size() - 1, column);
                Items.emit(out, kernel, indices);
              });
        });
  }

  private static void loop(Builder out, Type type, Value start, Value end, Consumer<Value> body) {
    out.countedLoop(
        out.convert(type, start),
        out.convert(type, end),
        new Constant(type, 1),
        Node.Loop.NO_HINT,
        body);
  }
}
