package dev.weft.tensor.internal.linalg;

import dev.weft.tensor.internal.kernels.batched.Magnitudes;
import dev.weft.tensor.internal.ops.ElementwiseOps;
import dev.weft.tensor.internal.ops.Value;

/**
 * Matrices in LAPACK's type for them, scaled by powers of two so that a factorization stays in
 * range. Ordinary ones are left as they are. The caller has a scope.
 *
 * @param powers what was taken out, with axes of length 1 where elements share it
 */
record ScaledMatrices(Value values, Value powers) {
  /**
   * Brings the greatest element along the axes within the {@linkplain Magnitudes#safeLimit safe
   * limit}.
   */
  static ScaledMatrices of(Value a, int... axes) {
    Value x = a.as(Matrices.typeFor(a.type()));
    int limit = Magnitudes.safeLimit(x.type().storage());
    Value most = Exponents.greatest(Exponents.of(x), axes);
    Value powers = most.subtract(ElementwiseOps.clamp(most, -limit, limit));
    return new ScaledMatrices(Exponents.scaled(x, powers.negate()), powers);
  }

  /** Scales matrices back. */
  Value restore(Value matrices) {
    return Exponents.scaled(matrices, powers);
  }

  /** The same for a vector of each matrix that was scaled as a whole. */
  Value restoreVectors(Value vectors) {
    return Exponents.scaled(vectors, powers.squeeze(-1));
  }
}
