package dev.weft.tensor.internal.linalg;

import static dev.weft.tensor.internal.linalg.SmallMatrices.Work.QR;

import dev.weft.Scope;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.batched.QrKernel;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.ShapeOps;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.vendor.SolverCall;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The factors of {@code A = Q R}. */
public record QrFactors(Value q, Value r) {
  public static QrFactors of(Value a, boolean complete) {
    return of("qr", a, complete);
  }

  static QrFactors of(String function, Value a, boolean complete) {
    try (var _ = Scope.open()) {
      Checks.requireMatrices(function, a);
      QrFactors qr = complete && a.extent(-2) > a.extent(-1) ? null : OrdinaryMatrices.qr(a);
      if (qr == null && QR.suits(a, complete)) return ofSmall(a, complete);
      if (qr == null) qr = byLapack(new Matrices(a), complete, true);
      if (qr != null) return new QrFactors(qr.q.keep(), qr.r.keep());
      ScaledMatrices columns = ScaledMatrices.of(a, -2);
      Matrices packed = Matrices.finite(function, columns.values());
      qr = Objects.requireNonNull(byLapack(packed, complete, false));
      return new QrFactors(qr.q.keep(), columns.restore(qr.r).keep());
    }
  }

  /** Overwrites matrices with R and the reflectors, and gives the reflectors' scales. */
  static Value factor(Matrices packed) {
    Value scales = packed.output(packed.type, Math.min(packed.m, packed.n));
    packed.run(SolverCall.QR, 0, 'N', scales);
    return scales;
  }

  private static @Nullable QrFactors byLapack(
      Matrices packed, boolean complete, boolean onlyIfOrdinary) {
    Value scales = factor(packed);
    int reflectors = (int) scales.extent(-1);
    int width = complete ? packed.m : reflectors;
    Value r = ShapeOps.upperTriangle(ShapeOps.resize(packed.contents(), -2, width), 0);
    if (reflectors == 0) return new QrFactors(packed.identity(packed.m, width), r);
    Matrices q = new Matrices(ShapeOps.resize(packed.contents(), -1, width));
    if (onlyIfOrdinary && !packed.areOrdinary(reflectors)) return null;
    q.run(SolverCall.FORM_Q, reflectors, 'N', scales);
    return new QrFactors(q.contents(), r);
  }

  private static QrFactors ofSmall(Value a, boolean complete) {
    ElementType type = Matrices.typeFor(a.type());
    long width = complete ? a.extent(-2) : Math.min(a.extent(-2), a.extent(-1));
    Value q = SmallMatrices.outputForEach(a, type, a.extent(-2), width);
    Value r = SmallMatrices.outputForEach(a, type, width, a.extent(-1));
    SmallMatrices.launch(
        a,
        r,
        small -> new QrKernel<>(small.matrices(a), small.matrices(q), small.matrices(r)).launch());
    return new QrFactors(q.keep(), r.keep());
  }
}
