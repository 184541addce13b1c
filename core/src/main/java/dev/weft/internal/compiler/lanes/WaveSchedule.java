package dev.weft.internal.compiler.lanes;

import dev.weft.internal.compiler.ir.Access;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Element;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Rewriter;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.ir.Variable;
import dev.weft.internal.compiler.passes.Items;
import java.util.List;

/**
 * Turns a cooperative kernel into what one vector of its threads does, for each block of a range.
 * Afterwards {@code THREAD_INDEX} is that of the first lane, and the only lane operations are a
 * {@code BALLOT} and a {@code SHUFFLE} of the whole vector. At a {@code YIELD}, the block's next
 * vector takes its turn.
 */
public final class WaveSchedule extends Rewriter {
  /** Two counters in shared memory, after the kernel's own arrays. */
  public static final int SHARED_BYTES = 2 * Integer.BYTES;

  private static final int ARRIVING = 0;
  private static final int ARRIVED = 1;
  private static final Constant ZERO = Constant.of(0);

  private final Kernel kernel;
  private final Variable lane;
  private final int lanes;
  private final int blockSize;
  private final Access counters = Access.plain(Buffer.shared(), Element.I32);
  private final GroupStarts starts;
  private Value block = ZERO;
  private Label end = new Label();

  private WaveSchedule(Kernel kernel, Variable lane, int lanes) {
    super(new Builder());
    this.kernel = kernel;
    this.lane = lane;
    this.lanes = lanes;
    blockSize = kernel.form().blockSize();
    starts = new GroupStarts(out, lane, lanes);
  }

  /** The most lanes that any of the kernel's lane operations spans. */
  public static int widestGroup(Kernel kernel) {
    int[] widest = {1};
    Regions.forEach(
        kernel.body(),
        node -> {
          if (node instanceof Instruction i
              && i.op().kind() == Op.Kind.COLLECTIVE
              && i.op() != Op.BARRIER) widest[0] = Math.max(widest[0], i.constantOperand(0));
        });
    return widest[0];
  }

  public static Kernel apply(Kernel kernel, Variable lane, int lanes) {
    WaveSchedule schedule = new WaveSchedule(kernel, lane, lanes);
    return kernel.withBody(schedule.out.region(schedule::range));
  }

  private void range() {
    out.countedLoop(
        out.emit(Op.RANGE_START, Type.I64),
        out.emit(Op.RANGE_END, Type.I64),
        Constant.of(1L),
        Node.Loop.NO_HINT,
        number -> {
          // The mask shows that it is not negative.
          block = masked(out.convert(Type.I32, number), Integer.MAX_VALUE);
          out.block(this::threads);
          if (blockSize > lanes) awaitTheOthers();
        });
    out.add(new Node.Return());
  }

  private void threads(Label ended) {
    end = ended;
    if (blockSize % lanes != 0) {
      Value exists = out.apply(Op.LT, thread(), Constant.of(blockSize));
      out.exitIf(out.not(exists), () -> out.jump(ended));
    }
    copy(kernel.body());
  }

  /** A vector that has ended passes its turn on, until one goes round with no arrival. */
  private void awaitTheOthers() {
    out.block(
        done -> {
          Label again = new Label();
          Runnable round =
              () -> {
                out.exitIf(out.apply(Op.EQ, turn(), ZERO), () -> out.jump(done));
                out.jump(again);
              };
          out.add(new Node.Loop(again, List.of(), out.region(round), Node.Loop.NO_HINT));
        });
  }

  @Override
  public void copy(Node node) {
    if (node instanceof Node.Return) out.jump(end);
    else super.copy(node);
  }

  @Override
  protected Value instruction(Instruction old, Value[] operands) {
    return switch (old.op()) {
      case THREAD_INDEX -> thread();
      case BLOCK_INDEX, TICKET -> block;
      case BLOCK_COUNT -> out.convert(Type.I32, Items.COUNT);
      case BARRIER -> barrier();
      case LANE_BARRIER -> ZERO;
      case LANE_COUNT -> {
        int width = old.constantOperand(0);
        yield out.apply(Op.EQ, ballot(width, Constant.TRUE), ones(width));
      }
      case BALLOT -> ballot(old.constantOperand(0), operands[1]);
      case SHUFFLE, SHUFFLE_XOR, SHUFFLE_UP -> {
        Value source = source(old.op(), old.constantOperand(0), out.convert(Type.I32, operands[2]));
        yield out.emit(Op.SHUFFLE, old.type(), Constant.of(lanes), operands[1], source);
      }
      default -> {
        Value simpler = starts.simplify(old.op(), operands);
        yield simpler != null ? simpler : super.instruction(old, operands);
      }
    };
  }

  private Value thread() {
    Value first = blockSize <= lanes ? ZERO : firstThread();
    return out.apply(Op.ADD, first, lane);
  }

  private Value firstThread() {
    return out.apply(Op.AND, out.emit(Op.THREAD_INDEX, Type.I32), Constant.of(1023 & -lanes));
  }

  private Value barrier() {
    Value here = out.apply(Op.BIT_COUNT, ballot(lanes, Constant.TRUE));
    if (blockSize <= lanes) return out.apply(Op.EQ, here, Constant.of(blockSize));
    set(ARRIVING, out.apply(Op.ADD, get(ARRIVING), here));
    return out.apply(Op.EQ, turn(), Constant.of(blockSize));
  }

  /** Lets all other vectors run, and gives how many threads have come to a barrier. */
  private Value turn() {
    out.emit(Op.YIELD, Type.VOID);
    out.block(
        counted -> {
          out.exitIf(out.apply(Op.NE, firstThread(), ZERO), () -> out.jump(counted));
          set(ARRIVED, get(ARRIVING));
          set(ARRIVING, ZERO);
        });
    return get(ARRIVED);
  }

  private Value get(int counter) {
    return out.access(Op.LOAD, counters, countersOffset(), Constant.of((long) counter));
  }

  private void set(int counter, Value value) {
    out.access(Op.STORE, counters, countersOffset(), Constant.of((long) counter), value);
  }

  private Value countersOffset() {
    return Constant.of((long) Buffer.align(kernel.sharedBytes()));
  }

  private Value ballot(int width, Value condition) {
    Value all = out.emit(Op.BALLOT, Type.I64, Constant.of(lanes), condition);
    if (width == lanes || width == blockSize) return all;
    return out.apply(Op.AND, out.apply(Op.USHR, all, masked(lane, -width)), ones(width));
  }

  /** The lane that each lane reads. */
  private Value source(Op op, int width, Value operand) {
    if (op == Op.SHUFFLE_XOR) return out.apply(Op.XOR, lane, masked(operand, width - 1));
    if (op == Op.SHUFFLE_UP) {
      Value stays = out.apply(Op.LT, masked(lane, width - 1), operand);
      return out.apply(Op.SELECT, stays, lane, out.apply(Op.SUB, lane, operand));
    }
    Value rank = masked(operand, width - 1);
    return width == lanes || width == blockSize
        ? rank
        : out.apply(Op.OR, masked(lane, -width), rank);
  }

  private Value masked(Value value, int bits) {
    return out.apply(Op.AND, value, Constant.of(bits));
  }

  private static Value ones(int width) {
    return Constant.of((1L << width) - 1);
  }
}
