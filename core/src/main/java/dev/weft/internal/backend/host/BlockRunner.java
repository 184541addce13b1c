package dev.weft.internal.backend.host;

import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.lang.Collectives;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs the threads of one block in turns, each up to its next collective. */
// Pauses are compared with the two markers by identity, and a yield is only a courtesy.
@SuppressWarnings({"ReferenceEquality", "ThreadPriorityCheck"})
public abstract class BlockRunner {
  /** Threads run in batches that hold any group of lanes. */
  private static final int WAVE_SIZE = 64;

  /** A resident block that never says that it is waiting still gives way after this many sweeps. */
  private static final int SWEEPS_PER_TURN = 256;

  /** Why a thread stopped. */
  public record Pause(Op op, int width) {
    public static final Pause YIELD = new Pause(Op.YIELD, 0);
  }

  private static final Pause ENDED = new Pause(Op.CUT, -1);

  /** For each paused thread, the operands of its collective, and afterwards the result. */
  protected final long[] values;

  protected final int[] ranks;
  protected final long[] results;

  /** Null for a thread that can run. */
  private final @Nullable Pause[] pauses;

  private int alive;
  private int atBarrier;
  private boolean yielded;

  protected BlockRunner(int blockSize) {
    values = new long[blockSize];
    ranks = new int[blockSize];
    results = new long[blockSize];
    pauses = new Pause[blockSize];
  }

  /** Puts every thread at the start of the kernel. */
  protected abstract void reset(int block);

  /** Runs a thread until it pauses, or gives null when it has ended. */
  protected abstract @Nullable Pause resume(int thread);

  /** Does the product at which a thread stands, for its wave that starts with {@code first}. */
  protected void multiply(int thread, int first) {
    throw new UnsupportedOperationException("These threads multiply by themselves");
  }

  /**
   * Runs blocks in the order in which {@code next} hands them out, so that a block can wait for a
   * lower one. In a resident grid, a block that waits makes room for another.
   *
   * @param next gives -1 when no block is left
   */
  public static void runBlocks(IntSupplier next, boolean resident, Supplier<BlockRunner> factory) {
    Deque<BlockRunner> running = new ArrayDeque<>();
    BlockRunner spare = null;
    while (true) {
      int block = resident || running.isEmpty() ? next.getAsInt() : -1;
      if (block >= 0) {
        BlockRunner fresh = spare != null ? spare : factory.get();
        spare = null;
        fresh.start(block);
        running.addFirst(fresh);
      }
      BlockRunner runner = running.poll();
      if (runner == null) return;
      if (runner.takeTurn()) {
        spare = runner;
      } else {
        running.addLast(runner);
        Thread.yield();
      }
    }
  }

  private void start(int block) {
    Arrays.fill(pauses, null);
    alive = pauses.length;
    atBarrier = 0;
    reset(block);
  }

  /** Runs until the block has ended, which gives true, or waits for something outside. */
  private boolean takeTurn() {
    yielded = false;
    for (int sweep = 0; alive > 0 && !yielded && sweep < SWEEPS_PER_TURN; sweep++) {
      for (int first = 0; first < pauses.length; first += WAVE_SIZE)
        runWave(first, Math.min(first + WAVE_SIZE, pauses.length));
      if (atBarrier == alive) {
        atBarrier = 0;
        release(new Pause(Op.BARRIER, pauses.length), 0, alive == pauses.length);
      } else if (!yielded) {
        releaseBrokenGroups();
      }
    }
    return alive == 0;
  }

  private void runWave(int first, int end) {
    for (int thread = first; thread < end; thread++) {
      if (pauses[thread] == Pause.YIELD) pauses[thread] = null;
    }
    for (boolean again = true; again; ) {
      boolean atLanes = false;
      for (int thread = first; thread < end; thread++) {
        if (pauses[thread] == null) step(thread);
        atLanes |= isAtLanes(pauses[thread]);
      }
      again = atLanes && releaseGroups(first, end);
    }
  }

  private void step(int thread) {
    Pause pause = resume(thread);
    pauses[thread] = pause == null ? ENDED : pause;
    if (pause == null) alive--;
    else if (pause.op == Op.BARRIER) atBarrier++;
    else if (pause.op == Op.YIELD) yielded = true;
  }

  private static boolean isAtLanes(@Nullable Pause pause) {
    return pause != null && pause.width > 0 && pause.op != Op.BARRIER;
  }

  /** Completes the lane operations that every living member of their group has reached. */
  private boolean releaseGroups(int from, int end) {
    boolean any = false;
    for (int thread = from; thread < end; thread++) {
      Pause pause = pauses[thread];
      if (pause == null || !isAtLanes(pause)) continue;
      int first = thread & -pause.width;
      int arrived = 0;
      int ended = 0;
      for (int lane = first; lane < first + pause.width; lane++) {
        if (pauses[lane] == ENDED) ended++;
        else if (isAt(lane, pause)) arrived++;
      }
      if (arrived + ended == pause.width) {
        release(pause, first, ended == 0);
        any = true;
      }
    }
    return any;
  }

  /** Nothing can run: some lanes wait for others that wait elsewhere. Checked code then throws. */
  private void releaseBrokenGroups() {
    for (int thread = 0; thread < pauses.length; thread++) {
      Pause pause = pauses[thread];
      if (pause != null && isAtLanes(pause)) release(pause, thread & -pause.width, false);
    }
  }

  private void release(Pause pause, int first, boolean complete) {
    for (int thread = first; !complete && thread < first + pause.width; thread++) {
      if (!isAt(thread, pause)) values[thread] = 0;
    }
    boolean waiting = true;
    for (int thread = first; thread < first + pause.width; thread++) {
      if (!isAt(thread, pause)) continue;
      if (pause.op != Op.MATRIX_PRODUCT)
        results[thread] =
            Collectives.result(
                pause.op, first, pause.width, thread, values, ranks[thread], complete);
      else if (waiting) multiply(thread, first);
      waiting = false;
      pauses[thread] = null;
    }
  }

  private boolean isAt(int thread, Pause pause) {
    Pause own = pauses[thread];
    return own != null && own.op == pause.op && own.width == pause.width;
  }
}
