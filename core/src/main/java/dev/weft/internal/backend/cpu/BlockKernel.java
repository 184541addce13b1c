package dev.weft.internal.backend.cpu;

import dev.weft.internal.backend.host.BlockRunner;
import dev.weft.internal.backend.host.HostBackend;
import dev.weft.internal.backend.spi.Launch;
import dev.weft.internal.compiler.Pipelines;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Form;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.passes.Polling;
import dev.weft.internal.compiler.passes.Resumable;
import dev.weft.internal.lang.Accesses;
import dev.weft.internal.process.ParallelFor;
import dev.weft.internal.process.Reachable;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** A cooperative kernel in bytecode, whose threads run one after another between collectives. */
final class BlockKernel implements HostBackend.HostExecutable {
  private final Form form;
  private final int sharedBytes;
  private final boolean polls;
  private final long frameBytes;
  private final ScalarCode code;

  /** For each state, why a thread stops before it, or null if it goes straight on. */
  private final BlockRunner.@Nullable Pause[] pauses;

  /** For each state, the product that comes before it, if any. */
  private final @Nullable ProductCode[] products;

  BlockKernel(Kernel kernel, Simd simd) {
    form = kernel.form();
    sharedBytes = kernel.sharedBytes();
    polls = !Polling.loops(kernel.body()).isEmpty();
    code = ScalarCode.of(Pipelines.forScalarCode(kernel));
    // Sums that only products use have no place yet.
    Regions.instructions(kernel.body(), Op.MATRIX_PRODUCT).forEach(this::sumsOf);
    frameBytes = code.places().frameBytes();
    products =
        code.resumable().states().stream()
            .map(Resumable.State::after)
            .map(
                after ->
                    after == null || after.op() != Op.MATRIX_PRODUCT
                        ? null
                        : new ProductCode(after, sumsOf(after), frameBytes, simd))
            .toArray(ProductCode[]::new);
    pauses =
        code.resumable().states().stream().map(this::pauseBefore).toArray(BlockRunner.Pause[]::new);
  }

  private long sumsOf(Instruction product) {
    return code.places().of(product.access().buffer()) + product.constantOperand(0);
  }

  private BlockRunner.@Nullable Pause pauseBefore(Resumable.State state) {
    Instruction after = state.after();
    if (after == null || after.op() == Op.CUT) return null;
    if (after.op() == Op.YIELD) return BlockRunner.Pause.YIELD;
    return new BlockRunner.Pause(
        after.op(),
        switch (after.op()) {
          case BARRIER -> form.blockSize();
          case MATRIX_PRODUCT -> after.constantOperand(4);
          default -> after.constantOperand(0);
        });
  }

  @Override
  public int residentBlocks() {
    return ParallelFor.CORES;
  }

  @Override
  public boolean polls() {
    return polls;
  }

  @Override
  public void run(Launch launch) {
    Consumer<IntSupplier> work =
        blocks -> {
          try (Arena arena = Arena.ofConfined()) {
            BlockRunner.runBlocks(blocks, form.resident(), () -> new Block(launch, arena));
          }
        };
    Reachable.during(this, () -> ParallelFor.run((int) launch.count(), work));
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
    private final ProductCode.@Nullable Runner[] runners;

    Block(Launch launch, Arena arena) {
      super(form.blockSize());
      worker = new Worker(launch);
      worker.shared = arena.allocate(sharedBytes, Buffer.ALIGNMENT).address();
      frames = arena.allocate(frameBytes * form.blockSize(), Buffer.ALIGNMENT).address();
      runners =
          Arrays.stream(products)
              .map(product -> product == null ? null : product.new Runner(launch, arena))
              .toArray(ProductCode.Runner[]::new);
    }

    @Override
    protected void multiply(int thread, int first) {
      Objects.requireNonNull(runners[states[thread]])
          .run(
              worker.shared + values[thread],
              worker.shared + ranks[thread],
              frames + first * frameBytes);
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
