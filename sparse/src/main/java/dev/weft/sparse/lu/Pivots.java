package dev.weft.sparse.lu;

import dev.weft.Device;
import dev.weft.internal.arrays.Owned;
import org.jspecify.annotations.Nullable;

/** One choice of pivots on a device. Each direction of solving is planned when it is first used. */
final class Pivots implements AutoCloseable {
  final FactorLayout layout;
  final Refactorization refactorization;
  final Owned owned;
  private final @Nullable Substitution[] substitutions = new Substitution[2];

  Pivots(FactorLayout layout, Device device) {
    this.layout = layout;
    owned = Owned.outsideScopes(device);
    refactorization = Refactorization.upload(layout, owned);
  }

  Substitution substitution(boolean transposed) {
    int direction = transposed ? 1 : 0;
    Substitution planned = substitutions[direction];
    if (planned == null) {
      planned = Substitution.plan(layout, transposed, owned);
      substitutions[direction] = planned;
    }
    return planned;
  }

  @Override
  public void close() {
    owned.close();
  }
}
