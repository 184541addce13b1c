package dev.weft.sparse.internal.direct.lu;

import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.Owner;
import dev.weft.sparse.internal.direct.Pivots;
import dev.weft.sparse.internal.direct.Refinement;
import org.jspecify.annotations.Nullable;

/**
 * The pivots of a column-by-column LU on a device. Each direction of solving is planned when it is
 * first used.
 */
final class LuPivots implements Pivots {
  private final FactorLayout layout;
  private final Refactorization refactorization;
  private final Owner owner;
  private final @Nullable Substitution[] substitutions = new Substitution[2];

  LuPivots(FactorLayout layout, Owner owner) {
    this.layout = layout;
    this.owner = owner;
    refactorization = Refactorization.upload(layout, owner);
  }

  @Override
  public long slots() {
    return layout.slots();
  }

  @Override
  public long entries() {
    return layout.entries();
  }

  @Override
  public long maxSystems() {
    return ColumnBlocks.maxSystems(layout.size());
  }

  @Override
  public <T> void refactor(
      DeviceArray<T> values, DeviceArray<T> factors, I32Array flags, int stamp) {
    refactorization.run(values, factors, flags, stamp);
  }

  @Override
  public Refinement.Solves substitution(boolean transposed) {
    int direction = transposed ? 1 : 0;
    Substitution planned = substitutions[direction];
    if (planned == null) {
      planned = Substitution.plan(layout, transposed, owner);
      substitutions[direction] = planned;
    }
    return planned;
  }

  @Override
  public <T> T determinantSign(DeviceArray<T> factors) {
    T sign = refactorization.signOfPivots(factors);
    return layout.oddPermutation ? factors.type().negate(sign) : sign;
  }
}
