package dev.weft.tensor.internal.linalg;

import static dev.weft.tensor.internal.linalg.SmallMatrices.Work.QR;

import dev.weft.Scope;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.batched.QrKernel;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.ShapeOps;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.vendor.SolverCall;

/** The factors of {@code A = Q R}. */
public record QrFactors(Value q, Value r) {
  public static QrFactors of(Value a, boolean complete) {
    try (var _ = Scope.open()) {
      Checks.requireMatrices("qr", a);
      if (QR.suits(a, complete)) return ofSmall(a, complete);
      ScaledMatrices columns = ScaledMatrices.of(a, -2);
      Matrices packed = Matrices.finite("qr", columns.values());
      int reflectors = Math.min(packed.m, packed.n);
      int width = complete ? packed.m : reflectors;
      Value scales = packed.output(packed.type, reflectors);
      packed.run(SolverCall.QR, 0, 'N', scales);
      Value r =
          columns.restore(ShapeOps.upperTriangle(ShapeOps.resize(packed.contents(), -2, width), 0));
      if (reflectors == 0) return new QrFactors(packed.identity(packed.m, width).keep(), r.keep());
      Matrices q = new Matrices(ShapeOps.resize(packed.contents(), -1, width));
      q.run(SolverCall.FORM_Q, reflectors, 'N', scales);
      return new QrFactors(q.contents().keep(), r.keep());
    }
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
