package dev.weft.internal.compiler.passes;

import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Form;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.LaunchWords;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Rewriter;
import dev.weft.internal.compiler.ir.SourceLine;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Lays a kernel over a GPU's blocks and threads.
 *
 * <p>One small item for each thread keeps too few loads in flight to fill the memory bus. So in a
 * large launch of a short kernel, each thread takes several items along their {@link MainPath}, and
 * issues all their loads before any store. If one of them leaves that path, it goes back to taking
 * them one by one. In a plane or a volume they lie below each other, so they share loads too.
 */
public final class GridSchedule {
  /** Threads in a block of a {@code forEach}. */
  public static final int BLOCK_SIZE = 256;

  /** Items for each thread, where they are interleaved. */
  public static final int ITEMS = 4;

  /** With fewer, too many threads would have less than their share of rows. */
  private static final int MIN_INTERLEAVED_ROWS = 4 * ITEMS;

  private static final Value SPAN = new Value.Argument(Type.I64, LaunchWords.SPAN, "span");

  private final Builder out = new Builder();
  private final Kernel kernel;

  private GridSchedule(Kernel kernel) {
    this.kernel = kernel;
  }

  /** For the kernel of a {@code forEach}. */
  public static Kernel apply(Kernel kernel, boolean mayInterleave) {
    GridSchedule schedule = new GridSchedule(kernel);
    return kernel.withBody(
        schedule.out.region(() -> schedule.forEach(mayInterleave ? MainPath.of(kernel) : null)));
  }

  public static int blockSize(Form form) {
    return form.cooperative() ? form.blockSize() : BLOCK_SIZE;
  }

  /** Whether a thread can take {@link #ITEMS} items. */
  public static boolean interleaves(Kernel kernel) {
    return MainPath.of(kernel) != null;
  }

  /** Completes a launch's words with how many items a block takes, and gives the blocks. */
  public static long layOut(Form form, long[] words, boolean interleaved) {
    long count = words[LaunchWords.COUNT];
    if (form.cooperative()) return count;
    long rows = words[LaunchWords.ROWS];
    boolean line = form.domain().rank() == 1;
    int items = interleaved && (line || rows >= MIN_INTERLEAVED_ROWS) ? ITEMS : 1;
    words[LaunchWords.SPAN] = (long) BLOCK_SIZE * items;
    if (line || items == 1) return Math.ceilDiv(count, words[LaunchWords.SPAN]);
    return Math.ceilDiv(count / rows * Math.ceilDiv(rows, ITEMS), BLOCK_SIZE);
  }

  private void forEach(@Nullable List<Node> mainPath) {
    // Indices are below 2^31, so the last block's overhang is still right as an unsigned int.
    Type type = kernel.form().domain() == Form.Domain.LINE ? Type.I32 : Type.I64;
    Value block = out.emit(Op.BLOCK_INDEX, Type.I32);
    if (type == Type.I64)
      block =
          out.apply(
              Op.ADD,
              out.apply(
                  Op.MUL, out.emit(Op.BLOCK_ROW, Type.I32), out.emit(Op.BLOCK_COUNT, Type.I32)),
              block);
    boolean line = kernel.indices().size() == 1;
    Value span =
        mainPath != null && line ? out.convert(type, SPAN) : new Constant(type, BLOCK_SIZE);
    Value blockStart = out.apply(Op.MUL, out.convert(type, block), span);
    Value thread = out.convert(type, out.emit(Op.THREAD_INDEX, Type.I32));
    Value first = out.apply(Op.ADD, blockStart, thread);
    if (mainPath == null) oneItem(first);
    else if (line) itemsOfALine(mainPath, blockStart, thread);
    else itemsOfAColumn(mainPath, first);
  }

  private void oneItem(Value first) {
    returnUnlessBelow(first, out.convert(first.type(), Items.COUNT));
    Rewriter item = new Rewriter(out);
    Items.bind(
        out,
        item,
        kernel,
        kernel.indices().size() == 1
            ? List.of(first)
            : Items.indices(
                out,
                kernel,
                out.apply(Op.DIVIDE_UNSIGNED, first, Items.COLUMNS),
                out.apply(Op.REMAINDER_UNSIGNED, first, Items.COLUMNS)));
    item.copy(kernel.body());
  }

  private void itemsOfALine(List<Node> mainPath, Value blockStart, Value thread) {
    Type type = blockStart.type();
    Value left = out.apply(Op.SUB, out.convert(type, Items.COUNT), blockStart);
    Value taken = out.apply(Op.MIN, out.convert(type, SPAN), left);
    items(
        mainPath,
        thread,
        taken,
        BLOCK_SIZE,
        offset -> List.of(out.apply(Op.ADD, blockStart, offset)));
  }

  private void itemsOfAColumn(List<Node> mainPath, Value thread) {
    Value group = out.apply(Op.DIVIDE_UNSIGNED, thread, Items.COLUMNS);
    Value column = out.apply(Op.SUB, thread, out.apply(Op.MUL, group, Items.COLUMNS));
    Value depth = out.apply(Op.DIVIDE_UNSIGNED, SPAN, Constant.of((long) BLOCK_SIZE));
    Value layer = Constant.of(0L);
    if (kernel.indices().size() == 3) {
      Value shift = out.apply(Op.NUMBER_OF_TRAILING_ZEROS, depth);
      Value padded = out.apply(Op.ADD, Items.ROWS, out.apply(Op.SUB, depth, Constant.of(1L)));
      Value groups = out.apply(Op.USHR, padded, shift);
      layer = out.apply(Op.DIVIDE_UNSIGNED, group, groups);
      group = out.apply(Op.SUB, group, out.apply(Op.MUL, layer, groups));
      returnUnlessBelow(
          out.apply(Op.MUL, layer, out.apply(Op.MUL, Items.ROWS, Items.COLUMNS)), Items.COUNT);
    }
    Value firstRow = out.apply(Op.MUL, group, depth);
    returnUnlessBelow(firstRow, Items.ROWS);
    Value taken = out.apply(Op.MIN, depth, out.apply(Op.SUB, Items.ROWS, firstRow));
    List<Value> start = List.of(layer, out.convert(Type.I32, firstRow), column);
    items(
        mainPath,
        Constant.of(0),
        out.convert(Type.I32, taken),
        1,
        offset ->
            List.of(start.get(0), out.apply(Op.ADD, start.get(1), offset), start.get(2))
                .subList(3 - kernel.indices().size(), 3));
  }

  /** Runs the items at offsets from {@code first} up to {@code end}. */
  private void items(
      List<Node> mainPath,
      Value first,
      Value end,
      long step,
      Function<Value, List<Value>> indices) {
    Type type = first.type();
    out.block(
        oneByOne -> {
          out.exitIf(
              out.apply(Op.NE, end, new Constant(type, step * ITEMS)), () -> out.jump(oneByOne));
          List<Rewriter> items = new ArrayList<>();
          for (long k = 0; k < ITEMS; k++) {
            items.add(Items.returningTo(out, oneByOne));
            Value offset = out.apply(Op.ADD, first, new Constant(type, k * step));
            Items.bind(out, items.getLast(), kernel, indices.apply(offset));
          }
          for (Node node : mainPath) {
            if (!MainPath.isStore(node)) items.forEach(item -> item.copy(List.of(node)));
          }
          // An item's stores stay together, or a GPU's compiler would not merge them.
          List<Node> stores = mainPath.stream().filter(MainPath::isStore).toList();
          items.forEach(item -> item.copy(stores));
          out.add(new Node.Return());
        });
    out.at(SourceLine.NONE, false);
    out.countedLoop(
        first,
        end,
        new Constant(type, step),
        1,
        offset -> Items.emit(out, kernel, indices.apply(offset)));
    out.add(new Node.Return());
  }

  private void returnUnlessBelow(Value value, Value limit) {
    out.exitIf(out.not(out.apply(Op.LT_UNSIGNED, value, limit)), () -> out.add(new Node.Return()));
  }
}
