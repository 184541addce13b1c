package dev.weft.tensor.internal.schedule;

import dev.weft.DeviceArray;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.kernels.ElementwiseKernels;
import dev.weft.tensor.internal.kernels.Program;
import dev.weft.tensor.internal.kernels.Transposition;

/** Chooses the kernel that stores a {@link Fusion}. */
public final class Scheduler {
  /** A longer kernel is bound by arithmetic, and would only compile more slowly in fours. */
  private static final int MAX_WEIGHT_IN_FOURS = 64;

  /** A product's kernel can have three programs, which share its launch arguments. */
  private static final int MAX_WEIGHT_IN_PRODUCT = 32;

  private Scheduler() {}

  /** Whether the kernel of the first of its products can also compute a node's fusion. */
  public static <N extends Expression<N>> boolean isEpilogue(Fusion<N> fusion, N node) {
    N product = fusion.products().getFirst();
    return fusion.isEpilogue()
        && product.size() == node.size()
        && fusion.weight() <= MAX_WEIGHT_IN_PRODUCT
        && product.operation() instanceof Operation.Product(var multiplication)
        && multiplication.takesEpilogue(fusion.program());
  }

  /** Whether a node is just the elements of a lazy product, in their order. */
  public static <N extends Expression<N>> boolean isReshape(Fusion<N> fusion, N node) {
    return fusion.isEpilogue()
        && fusion.isEmpty()
        && fusion.products().getFirst().size() == node.size();
  }

  /** Whether a product's kernel can compute a factor as it reads it. */
  public static boolean isPrologue(Fusion<?> fusion) {
    return fusion.isComplete()
        && fusion.weight() <= MAX_WEIGHT_IN_PRODUCT
        && fusion.program().isShort();
  }

  /** Whether one kernel can compute and store all the results. */
  public static boolean fitsOneKernel(Fusion<?> fusion) {
    return fusion.weightWithStores() <= Fusion.MAX_WEIGHT;
  }

  /** Launches a kernel that fills a vector for each result. */
  public static void store(Fusion<?> fusion, DeviceArray<?>[] outputs) {
    Program program = fusion.program();
    Transposition transposition =
        outputs.length == 1 ? Transposition.suiting(fusion.accesses(), outputs[0].length()) : null;
    if (transposition != null) transposition.store(program, outputs[0]);
    else if (Tuning.FUSION.cooperates(outputs[0].device()))
      ElementwiseKernels.store(program, outputs, fusion.weightWithStores() <= MAX_WEIGHT_IN_FOURS);
    else ElementwiseKernels.storeInRows(program, outputs);
  }
}
