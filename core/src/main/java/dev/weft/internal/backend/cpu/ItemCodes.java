package dev.weft.internal.backend.cpu;

import dev.weft.internal.backend.asm.Isa;
import dev.weft.internal.backend.host.RangeCode;
import dev.weft.internal.backend.simd.VectorApi;
import dev.weft.internal.backend.spi.Launch;
import dev.weft.internal.backend.x86.Estimate;
import dev.weft.internal.backend.x86.MachineCode;
import dev.weft.internal.compiler.Pipelines;
import dev.weft.internal.compiler.ir.Form;
import dev.weft.internal.compiler.ir.Instruction;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.LaunchWords;
import dev.weft.internal.compiler.ir.Node;
import dev.weft.internal.compiler.ir.Regions;
import dev.weft.internal.compiler.lanes.LaneProgram;
import dev.weft.internal.compiler.lanes.Refusal;
import dev.weft.internal.process.ParallelFor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The scalar and the vector code of a {@code forEach}, and which of them a launch gets. */
final class ItemCodes {
  /** A job whose kernel has run for less, on all cores, would not earn back the Vector API. */
  private static final long SHORT_JOB_NANOS = 250_000_000L * ParallelFor.CORES;

  /** Nor would it a second machine code. */
  private static final long BRIEF_JOB_NANOS = 20_000_000;

  /** Estimated ratios of the two codes' times, between which only timing can tell. */
  private static final double SURELY_FASTER = 0.35;

  private static final double SURELY_SLOWER = 2.5;

  /** Fewer items without a loop are done before lanes that go unused could matter. */
  private static final int FEW_ITEMS = 1024;

  private final Form form;
  private final boolean loops;
  private final Supplier<RangeCode> scalar;
  private Supplier<RangeCode> vector;
  private int lanes = 1;
  private double ratio = Double.POSITIVE_INFINITY;
  private @Nullable RangeCode tuned;

  ItemCodes(Kernel kernel, Simd simd) {
    form = kernel.form();
    Isa isa = simd.isa();
    if (isa == null || !MachineLimits.allowScalar(kernel)) {
      loops = hasLoop(kernel);
      ScalarCode code = bytecode(kernel);
      vector = scalar = () -> code;
      if (isa == null) withVectorApi(kernel, code, simd);
    } else {
      Kernel ready = Pipelines.forMachineCode(kernel);
      loops = hasLoop(ready);
      boolean needsJvm = MachineCode.needsJvm(ready.body());
      vector =
          scalar =
              new Once<>(
                  () ->
                      needsJvm ? bytecode(kernel) : new MachineCode(LaneProgram.of(ready, 1), isa));
      if (simd.mode() != Simd.Mode.OFF) withMachineCode(ready, isa, simd, !needsJvm);
    }
  }

  static long rowLength(Form form, Launch launch) {
    return form.domain().rank() == 1 ? launch.count() : launch.words()[LaunchWords.COLUMNS];
  }

  boolean loops() {
    return loops;
  }

  RangeCode choose(Launch launch) {
    double expected = ratio == 0 ? 0 : ratio * waste(launch);
    boolean unsure = SURELY_FASTER < expected && expected < SURELY_SLOWER;
    if (tuned != null && unsure && launch.count() >= 2L * Autotuner.MIN_ITEMS * ParallelFor.CORES)
      return tuned;
    return (expected < 1 ? vector : scalar).get();
  }

  /** What lanes lose to short rows, and to too few groups for the cores. */
  private double waste(Launch launch) {
    long count = launch.count();
    if (lanes == 1 || (!loops && count < FEW_ITEMS)) return 1;
    long length = Math.max(rowLength(form, launch), 1);
    long groups = Math.max(1, Math.ceilDiv(length, lanes) * (count / length));
    double unused = (double) groups * lanes / Math.max(count, 1);
    return unused * Math.min(count, ParallelFor.CORES) / Math.min(groups, ParallelFor.CORES);
  }

  private void withMachineCode(Kernel kernel, Isa isa, Simd simd, boolean comparable) {
    try {
      MachineLimits.requireLanes(kernel, isa.lanes());
    } catch (Refusal refusal) {
      simd.explain(kernel, "stays scalar: " + refusal.getMessage());
      return;
    }
    lanes = isa.lanes();
    LaneProgram program = LaneProgram.of(kernel, lanes);
    vector = new Once<>(() -> new MachineCode(program, isa));
    Estimate estimate = new Estimate(program, isa);
    ratio = simd.mode() == Simd.Mode.ALWAYS ? 0 : estimate.ratio();
    // Bytecode would first have to warm up.
    if (!comparable) ratio /= 2;
    if (comparable)
      tuned = new Autotuner(scalar, vector, ratio < 1, BRIEF_JOB_NANOS, simd.explainer(kernel));
    Instruction worst = estimate.worst();
    if (ratio < 1 || worst == null) simd.explain(kernel, "runs in " + lanes + " lanes");
    else simd.explain(kernel, "starts scalar: " + Refusal.laneByLane(worst).getMessage());
  }

  private void withVectorApi(Kernel kernel, ScalarCode code, Simd simd) {
    Simd.Mode mode = simd.mode();
    if (mode == Simd.Mode.OFF || (mode == Simd.Mode.AUTO && !VectorApi.isAvailable())) return;
    boolean always = mode == Simd.Mode.ALWAYS;
    Supplier<RangeCode> inLanes =
        new Once<>(() -> VectorCode.of(kernel, code, simd.bits().getAsInt(), always));
    try {
      if (mode != Simd.Mode.AUTO)
        simd.explain(kernel, "can run in " + inLanes.get().lanes() + " lanes, once that pays");
    } catch (Refusal refusal) {
      simd.explain(kernel, "stays scalar: " + refusal.getMessage());
      return;
    }
    if (always) vector = inLanes;
    else tuned = new Autotuner(scalar, inLanes, false, SHORT_JOB_NANOS, simd.explainer(kernel));
    ratio = always ? 0 : 1;
  }

  private static ScalarCode bytecode(Kernel kernel) {
    return ScalarCode.of(Pipelines.forScalarCode(kernel));
  }

  private static boolean hasLoop(Kernel kernel) {
    return Regions.any(kernel.body(), node -> node instanceof Node.Loop);
  }
}
