package dev.weft.internal.compiler.passes;

import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.LaunchWords;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Rewriter;
import dev.weft.internal.compiler.ir.SourceLine;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.ir.Variable;
import java.util.List;

/** What the schedules of a {@code forEach} share. */
public final class Items {
  public static final Value COUNT = new Value.Argument(Type.I64, LaunchWords.COUNT, "count");
  static final Value COLUMNS = new Value.Argument(Type.I64, LaunchWords.COLUMNS, "columns");
  static final Value ROWS = new Value.Argument(Type.I64, LaunchWords.ROWS, "rows");

  private Items() {}

  /** The indices of a plane or a volume, from the number of the row and the place in it. */
  static List<Value> indices(Builder out, Kernel kernel, Value row, Value column) {
    if (kernel.indices().size() == 2) return List.of(row, column);
    return List.of(
        out.apply(Op.DIVIDE_UNSIGNED, row, ROWS),
        out.apply(Op.REMAINDER_UNSIGNED, row, ROWS),
        column);
  }

  /** Emits the kernel's body for one item. A return ends that item alone. */
  static void emit(Builder out, Kernel kernel, List<Value> indices) {
    out.block(next -> emit(out, kernel, indices, next));
  }

  /** The same in a block that is open, and that ends at {@code next}. */
  static void emit(Builder out, Kernel kernel, List<Value> indices, Label next) {
    Rewriter item = returningTo(out, next);
    bind(out, item, kernel, indices);
    item.copy(kernel.body());
    out.at(SourceLine.NONE, false);
  }

  /** Copies code with a jump in place of each return. */
  static Rewriter returningTo(Builder out, Label label) {
    return new Rewriter(out) {
      @Override
      public void copy(Node node) {
        if (node instanceof Node.Return) out.jump(label);
        else super.copy(node);
      }
    };
  }

  static void bind(Builder out, Rewriter item, Kernel kernel, List<Value> indices) {
    for (int axis = 0; axis < indices.size(); axis++) {
      Variable index = kernel.indices().get(axis);
      Value actual = out.convert(index.type(), indices.get(axis));
      if (actual instanceof Instruction instruction) instruction.suggestName(index.name());
      item.define(index, actual);
    }
  }
}
