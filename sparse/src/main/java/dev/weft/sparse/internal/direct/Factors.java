package dev.weft.sparse.internal.direct;

import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.Owner;
import dev.weft.sparse.internal.schedules.Replay;
import dev.weft.sparse.internal.vectors.Vectors;

/** The factors of one array of values under one choice of pivots. */
public final class Factors<T> {
  public final Pivots pivots;

  /** One row. */
  public final DeviceArray<T> slots;

  final int stamp;
  final Owner owner;
  final Runnable refactorization;
  private final Refinement.Solves substitution;

  Factors(
      Chosen<T> chosen, DeviceArray<T> values, int size, I32Array flags, int stamp, Owner owner) {
    pivots = chosen.pivots();
    this.stamp = stamp;
    this.owner = owner;
    DeviceArray<T> known = chosen.factors();
    slots = known != null ? known : owner.zeros(values.type(), 1, pivots.slots());
    Runnable plain = () -> pivots.refactor(values, slots, flags, stamp);
    refactorization = pivots.suitsGraph() ? new Replay(owner, plain) : plain;
    if (known == null) refactorization.run();
    // Planned now, while the device works, and so that a solve can be recorded.
    Refinement.Solves planned = pivots.substitution(false);
    substitution = pivots.suitsGraph() ? replaying(planned, size) : planned;
  }

  /** For these factors alone. */
  public Refinement.Solves substitution(boolean transposed) {
    return transposed ? pivots.substitution(true) : substitution;
  }

  /** A single right-hand side goes through a fixed vector, which a graph can hold. */
  private Refinement.Solves replaying(Refinement.Solves planned, int size) {
    DeviceArray<T> vector = owner.zeros(slots.type(), 1, size);
    Runnable inPlace = new Replay(owner, () -> planned.run(slots, vector, vector));
    return new Refinement.Solves() {
      @Override
      public <S> void run(DeviceArray<S> factors, DeviceArray<S> b, DeviceArray<S> x) {
        if (b.extent(0) != 1 || b.device().isRecording()) {
          planned.run(factors, b, x);
          return;
        }
        DeviceArray<S> own = Vectors.cast(vector, b.type());
        own.copyFrom(b);
        inPlace.run();
        x.copyFrom(own);
      }
    };
  }
}
