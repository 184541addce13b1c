package dev.weft.internal.passes;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Constant;
import dev.weft.internal.ir.Feature;
import dev.weft.internal.ir.Form;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Kernel;
import dev.weft.internal.ir.Label;
import dev.weft.internal.ir.LaunchWords;
import dev.weft.internal.ir.Machine;
import dev.weft.internal.ir.Node;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Order;
import dev.weft.internal.ir.Regions;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.SourceLine;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import java.util.ArrayList;
import java.util.List;

/**
 * Lays a kernel over a GPU's blocks and threads.
 *
 * <p>One small item for each thread keeps too few loads in flight to fill the memory bus. So in a
 * large launch of a short, straight kernel, each thread takes several items and issues all their
 * loads before any store. If one of them would fault, it goes back to taking them one by one.
 */
public final class GridSchedule {
  /** Threads in a block of a {@code forEach}. */
  public static final int BLOCK_SIZE = 256;

  /** Items for each thread, where they are interleaved. */
  public static final int ITEMS = 4;

  private static final int MAX_INTERLEAVED_NODES = 160;
  private static final Value SPAN = new Value.Argument(Type.I64, LaunchWords.SPAN, "span");

  private final Builder out = new Builder();
  private final Kernel kernel;

  private GridSchedule(Kernel kernel) {
    this.kernel = kernel;
  }

  public static Kernel apply(Kernel kernel, Machine machine, boolean mayInterleave) {
    boolean resumes =
        !machine.has(Feature.INDEPENDENT_LANES)
            && machine.has(Feature.RESUMABLE_KERNELS)
            && Polling.mayWaitWithinBlock(kernel.body());
    // A wave that takes turns among states does not stay together for its matrix unit.
    Kernel suited =
        !resumes && PlainMatrices.suitUnits(kernel, machine) ? kernel : PlainMatrices.apply(kernel);
    GridSchedule schedule =
        new GridSchedule(LaneMatch.apply(Polling.guard(suited, resumes), machine));
    Kernel laidOut =
        kernel.form().cooperative()
            ? BlockPrologue.apply(schedule.kernel, machine)
            : kernel.withBody(
                schedule.out.region(() -> schedule.forEach(mayInterleave && interleaves(kernel))));
    return Guard.apply(DeadCode.remove(Lockstep.apply(DeadCode.remove(laidOut), machine)));
  }

  public static int blockSize(Form form) {
    return form.cooperative() ? form.blockSize() : BLOCK_SIZE;
  }

  /** Whether a block can take {@link #ITEMS} times as many items as it has threads. */
  public static boolean interleaves(Kernel kernel) {
    if (kernel.indices().size() != 1 || Regions.size(kernel.body()) > MAX_INTERLEAVED_NODES)
      return false;
    boolean stored = false;
    for (Node node : kernel.body().subList(0, kernel.body().size() - 1)) {
      boolean loads = Regions.has(List.of(node), Op.LOAD);
      if (isPlainStore(node)) stored = true;
      else if (!canRepeat(node) || (stored && loads)) return false;
    }
    return stored && kernel.body().getLast() instanceof Node.Return;
  }

  private static boolean isPlainStore(Node node) {
    return node instanceof Instruction i && i.op() == Op.STORE && i.access().order() == Order.PLAIN;
  }

  private static boolean canRepeat(Node node) {
    return switch (node) {
      case Instruction instruction -> !instruction.hasEffect();
      case Node.If branch when branch.isCheck() -> true;
      case Node.Loop _, Node.Fault _, Node.Return _ -> false;
      default -> node.body().stream().allMatch(GridSchedule::canRepeat);
    };
  }

  private void forEach(boolean interleaved) {
    // Indices are below 2^31, so the last block's overhang is still right as an unsigned int.
    Type type = kernel.form().domain() == Form.Domain.LINE ? Type.I32 : Type.I64;
    Value count = out.convert(type, Items.COUNT);

    Value span = interleaved ? out.convert(type, SPAN) : new Constant(type, BLOCK_SIZE);
    Value block = out.emit(Op.BLOCK_INDEX, Type.I32);
    if (type == Type.I64)
      block =
          out.apply(
              Op.ADD,
              out.apply(
                  Op.MUL, out.emit(Op.BLOCK_ROW, Type.I32), out.emit(Op.BLOCK_COUNT, Type.I32)),
              block);
    Value blockStart = out.apply(Op.MUL, out.convert(type, block), span);
    Value thread = out.convert(type, out.emit(Op.THREAD_INDEX, Type.I32));
    Value first = out.apply(Op.ADD, blockStart, thread);
    if (interleaved) {
      Value taken = out.apply(Op.MIN, span, out.apply(Op.SUB, count, blockStart));
      out.block(
          oneByOne -> {
            out.exitIf(
                out.apply(Op.NE, taken, new Constant(type, (long) BLOCK_SIZE * ITEMS)),
                () -> out.jump(oneByOne));
            interleave(first, oneByOne);
          });
      out.at(SourceLine.NONE, false);
      out.countedLoop(
          thread,
          taken,
          new Constant(type, BLOCK_SIZE),
          1,
          offset -> Items.emit(out, kernel, List.of(out.apply(Op.ADD, blockStart, offset))));
      out.add(new Node.Return());
      return;
    }
    out.exitIf(out.not(out.apply(Op.LT_UNSIGNED, first, count)), () -> out.add(new Node.Return()));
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

  private void interleave(Value first, Label oneByOne) {
    List<Rewriter> items = new ArrayList<>();
    for (long k = 0; k < ITEMS; k++) {
      Rewriter item =
          new Rewriter(out) {
            @Override
            public void copy(Node node) {
              if (node instanceof Node.Fault) out.jump(oneByOne);
              else super.copy(node);
            }
          };
      Items.bind(
          out,
          item,
          kernel,
          List.of(out.apply(Op.ADD, first, new Constant(first.type(), k * BLOCK_SIZE))));
      items.add(item);
    }
    for (boolean stores : new boolean[] {false, true}) {
      for (Node node : kernel.body()) {
        if (isPlainStore(node) == stores && !(node instanceof Node.Return))
          items.forEach(item -> item.copy(List.of(node)));
      }
    }
    out.add(new Node.Return());
  }
}
