package dev.weft.internal.compiler;

import dev.weft.internal.compiler.Pipeline.Pass;
import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Feature;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Machine;
import dev.weft.internal.compiler.lanes.VectorFunctions;
import dev.weft.internal.compiler.passes.BlockPrologue;
import dev.weft.internal.compiler.passes.DeadCode;
import dev.weft.internal.compiler.passes.FloatForms;
import dev.weft.internal.compiler.passes.FloatFunctions;
import dev.weft.internal.compiler.passes.GridSchedule;
import dev.weft.internal.compiler.passes.Guard;
import dev.weft.internal.compiler.passes.LaneMatch;
import dev.weft.internal.compiler.passes.LocalValues;
import dev.weft.internal.compiler.passes.Lockstep;
import dev.weft.internal.compiler.passes.LoopChecks;
import dev.weft.internal.compiler.passes.Narrowing;
import dev.weft.internal.compiler.passes.PlainMatrices;
import dev.weft.internal.compiler.passes.Polling;
import dev.weft.internal.compiler.passes.RangeSchedule;
import dev.weft.internal.compiler.passes.RepeatedBarriers;
import dev.weft.internal.compiler.passes.RoundCounts;
import dev.weft.internal.compiler.passes.Unrolling;
import dev.weft.internal.compiler.passes.WaveProduct;
import dev.weft.internal.compiler.tile.LoadsAhead;
import dev.weft.internal.compiler.tile.PlainTiles;
import dev.weft.internal.compiler.tile.TeamPlan;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The passes that take a kernel from the front end to each back end. */
public final class Pipelines {
  private static final Pass PLAIN_TILES = new Pass("PlainTiles", PlainTiles::apply);

  private Pipelines() {}

  /** For the emitter of C++. */
  public static Kernel forGpu(
      Kernel kernel, Machine machine, Set<Buffer> overlapping, @Nullable TeamPlan teams) {
    Pipeline tiles =
        teams == null
            ? byWaves("gpu", machine, overlapping)
            : new Pipeline("gpu", new Pass("TeamLowering", _ -> teams.lower()));
    return onWaves(tiles, kernel, machine, true)
        .then(new Pass("FloatForms", FloatForms::choose))
        .run(kernel);
  }

  /** As for a GPU, but the arithmetic stays Java's. */
  public static Kernel forSimulator(
      Kernel kernel, Machine machine, Set<Buffer> overlapping, boolean mayInterleave) {
    return onWaves(byWaves("sim", machine, overlapping), kernel, machine, mayInterleave)
        .run(kernel);
  }

  private static Pipeline byWaves(String name, Machine machine, Set<Buffer> overlapping) {
    return new Pipeline(
        name, new Pass("LoadsAhead", k -> LoadsAhead.apply(k, machine, overlapping)), PLAIN_TILES);
  }

  private static Pipeline onWaves(
      Pipeline tiles, Kernel kernel, Machine machine, boolean mayInterleave) {
    boolean resumes =
        !machine.has(Feature.INDEPENDENT_LANES)
            && machine.has(Feature.RESUMABLE_KERNELS)
            && Polling.mayWaitWithinBlock(kernel.body());

    boolean blocks = kernel.form().cooperative();
    return tiles.then(
        // A wave that takes turns among states does not stay together for its matrix unit.
        new Pass(
            "PlainMatrices",
            k -> resumes ? PlainMatrices.apply(k) : PlainMatrices.apply(k, machine)),
        new Pass("LoopChecks", LoopChecks::hoist),
        new Pass("RoundCounts", RoundCounts::expose),
        new Pass("Polling", k -> Polling.guard(k, resumes)),
        new Pass("LaneMatch", k -> LaneMatch.apply(k, machine)),
        new Pass("RepeatedBarriers", k -> blocks ? RepeatedBarriers.drop(k) : k),
        new Pass("BlockPrologue", k -> blocks ? BlockPrologue.apply(k, machine) : k),
        new Pass("GridSchedule", k -> blocks ? k : GridSchedule.apply(k, mayInterleave)),
        new Pass("DeadCode", DeadCode::remove),
        new Pass("Lockstep", k -> Lockstep.apply(k, machine)),
        new Pass("DeadCode", DeadCode::remove),
        new Pass("Guard", Guard::apply));
  }

  /**
   * What the CPU's scalar code and its vector code both start from.
   *
   * @param hasVectors whether machine code is written for it
   * @param fuses whether the CPU has an instruction for {@code Math.fma}
   */
  public static Kernel forCpu(Kernel kernel, boolean hasVectors, BooleanSupplier fuses) {
    return new Pipeline(
            "cpu",
            PLAIN_TILES,
            new Pass("WaveProduct", WaveProduct::place),
            new Pass("FloatFunctions", k -> FloatFunctions.expand(k, fuses)),
            new Pass("VectorFunctions", k -> hasVectors ? VectorFunctions.expand(k) : k),
            new Pass("Guard", Guard::apply),
            new Pass("Polling", k -> Polling.guard(k, k.form().cooperative())))
        .run(kernel);
  }

  /** Goes on from {@link #forCpu}, with what HotSpot would do for bytecode. */
  public static Kernel forMachineCode(Kernel kernel) {
    return new Pipeline(
            "machine",
            new Pass("Unrolling", Unrolling::apply),
            new Pass("LocalValues", LocalValues::apply),
            new Pass("Narrowing", Narrowing::apply))
        .run(kernel);
  }

  /** Goes on from {@link #forCpu}. */
  public static Kernel forScalarCode(Kernel kernel) {
    return new Pipeline("scalar", new Pass("RangeSchedule", RangeSchedule::apply)).run(kernel);
  }
}
