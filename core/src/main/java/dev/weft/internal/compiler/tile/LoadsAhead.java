package dev.weft.internal.compiler.tile;

import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Builder;
import dev.weft.internal.compiler.ir.Constant;
import dev.weft.internal.compiler.ir.Feature;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Label;
import dev.weft.internal.compiler.ir.Machine;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Op;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.ir.Rewriter;
import dev.weft.internal.compiler.ir.Type;
import dev.weft.internal.compiler.ir.Value;
import dev.weft.internal.compiler.passes.BlockPrologue;
import dev.weft.internal.compiler.passes.DeadCode;
import dev.weft.internal.compiler.passes.Polling;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Has a kernel's own threads load a loop's tiles some rounds early, into a ring of stages. A round
 * then has one barrier, at its start, in place of two for each load.
 */
public final class LoadsAhead extends Rewriter {
  static final int MAX_STAGES = 4;

  private final Convergence convergence;
  private final List<LoopLoads> loops;
  private final int stages;
  private final boolean copiesAlone;
  private final boolean inTeams;
  private final Map<Label, Runnable> roundStarts = new HashMap<>();

  private LoadsAhead(
      Convergence convergence,
      List<LoopLoads> loops,
      int stages,
      Machine machine,
      boolean inTeams) {
    super(new Builder());
    this.convergence = convergence;
    this.loops = loops;
    this.stages = stages;
    this.inTeams = inTeams;
    copiesAlone = machine.has(Feature.ASYNC_COPIES);
  }

  /** For a kernel whose waves multiply alone. It takes the stages that fit. */
  public static Kernel apply(Kernel kernel, Machine machine, Set<Buffer> overlapping) {
    if (!Regions.has(kernel.body(), Op.SHARED_TILE)
        || kernel.form().resident()
        || !Polling.loops(kernel.body()).isEmpty()) return kernel;
    Convergence convergence = Convergence.of(kernel, overlapping);
    List<LoopLoads> loops =
        convergence == null ? List.of() : LoopLoads.in(kernel, convergence, _ -> true);
    if (convergence == null || loops.isEmpty()) return kernel;
    for (int stages = mostStages(machine); stages > 1; stages--) {
      // A fourth stage is worth less than a second block on the multiprocessor.
      int blocks = Math.max(kernel.form().minBlocks(), stages == MAX_STAGES ? 2 : 1);
      if (bytes(kernel, loops, stages) + BlockPrologue.SHARED_BYTES
          <= machine.sharedBytes() / blocks)
        return apply(kernel, convergence, loops, stages, machine, false);
    }
    return kernel;
  }

  /**
   * Registers hold a copy that the device cannot make alone, and they have room for one round's.
   */
  static int mostStages(Machine machine) {
    return machine.has(Feature.ASYNC_COPIES) ? MAX_STAGES : 2;
  }

  static Kernel apply(
      Kernel kernel,
      Convergence convergence,
      List<LoopLoads> loops,
      int stages,
      Machine machine,
      boolean inTeams) {
    Kernel staged = new LoadsAhead(convergence, loops, stages, machine, inTeams).rewrite(kernel);
    return DeadCode.remove(staged.withSharedBytes(bytes(kernel, loops, stages)));
  }

  private static int bytes(Kernel kernel, List<LoopLoads> loops, int stages) {
    return kernel.sharedBytes()
        + (stages - 1)
            * loops.stream()
                .flatMap(loop -> loop.tiles().stream())
                .mapToInt(TileDeclaration::paddedBytes)
                .sum();
  }

  @Override
  public void copy(Node node) {
    for (LoopLoads early : loops) {
      if (early.loads.stream().anyMatch(load -> load.isAt(node))) return;
      if (node instanceof Node.Loop loop && loop.label().equals(early.loop.label())) prepare(early);
    }
    super.copy(node);
  }

  /** Fills the first stages, and says what each round is to start with. */
  private void prepare(LoopLoads early) {
    // A team's last product may still read its stage while the next round starts.
    boolean overlaps = inTeams && stages > 2 && early.isChainOfProducts();
    int distance = stages - (overlaps ? 2 : 1);
    ChunkCopies copies =
        copiesAlone ? new ChunkCopies.Async(out) : new ChunkCopies.Held(out, early);
    Scout scout = new Scout(out, this, convergence, early, copies);
    Register stage = new Register(out, "round", Type.I32);
    barrier();
    stage.set(0);
    out.countedLoop(
        Constant.of(0),
        Constant.of(distance),
        Constant.of(1),
        1,
        first -> {
          choose(early, first);
          scout.fetchRound();
        });
    roundStarts.put(
        early.loop.label(),
        () -> {
          copies.await(distance - 1);
          if (overlaps) out.emit(Op.PRODUCTS_AWAIT, Type.VOID, Constant.of(1));
          barrier();
          Value present = stage.get();
          choose(early, after(present, distance));
          scout.fetchRound();
          choose(early, present);
          stage.set(after(present, 1));
        });
  }

  @Override
  protected void loopBody(Node.Loop loop) {
    roundStarts.getOrDefault(loop.label(), () -> {}).run();
    super.loopBody(loop);
  }

  private Value after(Value stage, int rounds) {
    Value next = out.apply(Op.ADD, stage, Constant.of(rounds));
    Value wrapped = out.apply(Op.SUB, next, Constant.of(stages));
    return out.apply(Op.SELECT, out.apply(Op.LT, wrapped, Constant.of(0)), next, wrapped);
  }

  private void choose(LoopLoads early, Value stage) {
    for (TileDeclaration tile : early.tiles())
      out.emit(Op.TILE_STAGE, Type.VOID, tile.inStages(stages).emit(out), stage);
  }

  /** A thread is missing only if it has faulted, and then the others end too. */
  private void barrier() {
    out.exitIf(out.not(out.emit(Op.BARRIER, Type.BOOL)), () -> out.add(new Node.Return()));
  }

  @Override
  protected Value instruction(Instruction old, Value[] operands) {
    TileDeclaration tile = TileDeclaration.of(old);
    return tile != null && loops.stream().anyMatch(loop -> loop.tiles().contains(tile))
        ? tile.inStages(stages).emit(out)
        : super.instruction(old, operands);
  }

  /** Emits an instruction as this pass would. */
  Value translate(Instruction old, Value[] operands) {
    return instruction(old, operands);
  }
}
