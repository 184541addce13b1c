package dev.weft.tensor.internal.schedule;

import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.tensor.internal.kernels.Lines;
import dev.weft.tensor.internal.kernels.Program;
import dev.weft.tensor.internal.kernels.reductions.LineKernel;
import dev.weft.tensor.internal.kernels.reductions.Spread;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One kernel for some nodes together with reductions that they read.
 *
 * @param elementResults the number of the nodes, or 0 if they have a value for each line
 */
public record LinePlan<N extends Expression<N>>(
    Fusion<N> fusion, Lines lines, Spread spread, int elementResults) {
  /** For nodes of one size, or null if none of the reductions can run in their kernel. */
  public static <N extends Expression<N>> @Nullable LinePlan<N> of(
      Device device, List<N> nodes, List<N> reductions) {
    long size = nodes.getFirst().size();
    for (N reduction : reductions) {
      Lines lines = ((Operation.Reduce) Objects.requireNonNull(reduction.operation())).lines();
      boolean ofLines = size == lines.count();
      if (!ofLines && size != lines.size()) continue;
      Spread spread = Spread.of(lines, device);
      Fusion<N> fusion =
          new Fusion<>(
              nodes,
              ofLines ? Program.LINE : Program.INDEX,
              lines,
              spread.canRevisit(device, !ofLines));
      if (!fusion.fusedReductions().isEmpty())
        return new LinePlan<>(fusion, lines, spread, ofLines ? 0 : nodes.size());
    }
    return null;
  }

  /** Whether it must leave its first reduction to a kernel of its own. */
  public boolean isTooHeavy() {
    int reductions = fusion.fusedReductions().size();
    // Each stage may have to compute the elements again.
    return fusion.weightWithStores() + 2 * reductions > Fusion.MAX_WEIGHT
        || fusion.weight() * reductions > 5 * Fusion.MAX_WEIGHT;
  }

  /** Launches the work that fills a vector for each result. The caller has a scope. */
  public void store(DeviceArray<?>[] outputs) {
    LineKernel.store(fusion.program(), lines, spread, elementResults, outputs);
  }
}
