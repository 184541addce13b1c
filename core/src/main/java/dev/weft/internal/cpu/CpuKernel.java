package dev.weft.internal.cpu;

import dev.weft.internal.host.BlockRunner;
import dev.weft.internal.host.HostBackend;
import dev.weft.internal.ir.Buffer;
import dev.weft.internal.ir.Form;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Kernel;
import dev.weft.internal.ir.Node;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Regions;
import dev.weft.internal.lang.Accesses;
import dev.weft.internal.passes.FloatFunctions;
import dev.weft.internal.passes.Guard;
import dev.weft.internal.passes.PlainMatrices;
import dev.weft.internal.passes.Polling;
import dev.weft.internal.passes.RangeSchedule;
import dev.weft.internal.passes.Resumable;
import dev.weft.internal.runtime.Crew;
import dev.weft.internal.runtime.Launch;
import dev.weft.internal.runtime.Reachable;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** A compiled kernel, and how its launches are shared among the cores. */
final class CpuKernel implements HostBackend.HostExecutable {
  /** A piece of this many IR nodes takes about as long as waking a helper. */
  private static final long NODES_PER_PIECE = 1 << 17;

  private static final int PIECES_PER_CORE = 16;

  private final Form form;
  private final int sharedBytes;
  private final boolean polls;
  private final long minPiece;
  private final long frameBytes;
  private final ScalarCode code;
  private final Contest contest;

  /** For each state, why a thread stops before it, or null if it goes straight on. */
  private final BlockRunner.@Nullable Pause[] pauses;

  CpuKernel(Kernel kernel, Simd simd) {
    form = kernel.form();
    sharedBytes = kernel.sharedBytes();
    polls = !Polling.loops(kernel.body()).isEmpty();
    boolean loops = Regions.any(kernel.body(), node -> node instanceof Node.Loop);
    minPiece = loops ? 1 : Math.max(1, NODES_PER_PIECE / Regions.size(kernel.body()));
    Kernel plain =
        Polling.guard(
            Guard.apply(FloatFunctions.expand(PlainMatrices.apply(kernel))), form.cooperative());
    code = ScalarCode.of(RangeSchedule.apply(plain));
    frameBytes = code.places().frameBytes();
    contest = new Contest(plain, simd);
    pauses =
        code.resumable().states().stream().map(this::pauseBefore).toArray(BlockRunner.Pause[]::new);
  }

  private BlockRunner.@Nullable Pause pauseBefore(Resumable.State state) {
    Instruction after = state.after();
    if (after == null || after.op() == Op.CUT) return null;
    if (after.op() == Op.YIELD) return BlockRunner.Pause.YIELD;
    return new BlockRunner.Pause(
        after.op(), after.op() == Op.BARRIER ? form.blockSize() : after.constantOperand(0));
  }

  @Override
  public int residentBlocks() {
    return Crew.SIZE;
  }

  @Override
  public boolean polls() {
    return polls;
  }

  @Override
  public void run(Launch launch) {
    long count = launch.count();
    long size = form.cooperative() ? 1 : pieceSize(count);
    Consumer<IntSupplier> work =
        pieces -> {
          try (Arena arena = Arena.ofConfined()) {
            if (form.cooperative()) {
              BlockRunner.runBlocks(pieces, form.resident(), () -> new Block(launch, arena));
              return;
            }
            Ranges ranges = new Ranges(code, launch, form.domain().rank(), arena);
            for (int piece; (piece = pieces.getAsInt()) >= 0; )
              contest.run(ranges, piece * size, Math.min((piece + 1) * size, count));
          }
        };
    Reachable.during(this, () -> Crew.share((int) Math.ceilDiv(count, size), work));
  }

  private long pieceSize(long count) {
    long size = Math.max(minPiece, Math.ceilDiv(count, Crew.SIZE * PIECES_PER_CORE));
    return contest.wantsGroups(count)
        ? Math.ceilDiv(size, Contest.MIN_ITEMS) * Contest.MIN_ITEMS
        : size;
  }

  private int runToPause(int state, Worker worker, long frame) {
    Program program = code.program();
    do {
      state = program.run(state, worker, frame);
    } while (state != Program.ENDED && pauses[state] == null);
    return state;
  }

  private final class Block extends BlockRunner {
    private final Worker worker;
    private final long frames;
    private final int[] states = new int[form.blockSize()];

    Block(Launch launch, Arena arena) {
      super(form.blockSize());
      worker = new Worker(launch);
      worker.shared = arena.allocate(sharedBytes, Buffer.ALIGNMENT).address();
      frames = arena.allocate(frameBytes * form.blockSize(), Buffer.ALIGNMENT).address();
    }

    @Override
    protected void reset(int block) {
      worker.blockIndex = block;
      Arrays.fill(states, 0);
    }

    @Override
    protected @Nullable Pause resume(int thread) {
      MemorySegment memory = Accesses.EVERYTHING;
      long frame = frames + thread * frameBytes;
      worker.threadIndex = thread;
      memory.set(ValueLayout.JAVA_LONG_UNALIGNED, frame, results[thread]);
      int state = runToPause(states[thread], worker, frame);
      if (state == Program.ENDED) return null;
      states[thread] = state;
      values[thread] = memory.get(ValueLayout.JAVA_LONG_UNALIGNED, frame);
      ranks[thread] = memory.get(ValueLayout.JAVA_INT_UNALIGNED, frame + Long.BYTES);
      return pauses[state];
    }
  }
}
