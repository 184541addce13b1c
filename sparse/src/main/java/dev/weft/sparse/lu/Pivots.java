package dev.weft.sparse.lu;

import dev.weft.Device;
import org.jspecify.annotations.Nullable;

/** One choice of pivots on a device. Each direction of solving is planned when it is first used. */
final class Pivots implements AutoCloseable {
  final FactorLayout layout;
  final Refactorization refactorization;
  final Holdings holdings;
  private final @Nullable Substitution[] substitutions = new Substitution[2];

  Pivots(FactorLayout layout, Device device) {
    this.layout = layout;
    holdings = new Holdings(device);
    refactorization = Refactorization.upload(layout, holdings);
  }

  Substitution substitution(boolean transposed) {
    int direction = transposed ? 1 : 0;
    Substitution planned = substitutions[direction];
    if (planned == null) {
      planned = Substitution.plan(layout, transposed, holdings);
      substitutions[direction] = planned;
    }
    return planned;
  }

  @Override
  public void close() {
    holdings.close();
  }
}
