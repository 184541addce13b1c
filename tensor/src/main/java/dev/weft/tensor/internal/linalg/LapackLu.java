package dev.weft.tensor.internal.linalg;

import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.batched.Magnitudes;
import dev.weft.tensor.internal.ops.Value;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * LAPACK's LU factors, with scaled ones to turn to where the plain ones fail.
 *
 * @param inRange whether the plain factors fit their type. If not, only the others are of use
 */
record LapackLu(PivotedLu plain, boolean inRange, @Nullable EquilibratedLu equilibrated)
    implements LuFactors.Form {
  static LapackLu of(String function, Value a) {
    Matrices matrices = new Matrices(a);
    Value pivots = PivotedLu.factor(matrices);
    if (matrices.areOrdinary(pivots.extent(-1)))
      return new LapackLu(PivotedLu.regular(matrices.columns, pivots), true, null);
    Matrices.requireFinite(function, a);
    PivotedLu plain = new PivotedLu(matrices.columns, pivots, matrices.infos());
    ElementType type = plain.columns().type();
    int limit = Magnitudes.safeLimit(type.storage());
    boolean safe = plain.isWithin(Math.scalb(1.0, -limit), Math.scalb(1.0, limit));
    boolean square = a.extent(-1) == a.extent(-2);
    return new LapackLu(
        plain,
        safe || plain.fitsItsType(),
        !safe && square ? EquilibratedLu.of(function, a.as(type)) : null);
  }

  @Override
  public Value lower() {
    return checked().lower();
  }

  @Override
  public Value upper() {
    return checked().upper();
  }

  @Override
  public Value permutation() {
    return checked().permutation();
  }

  @Override
  public Value solve(Value b, ElementType type) {
    return Matrices.asColumns(b, type, equilibrated != null ? equilibrated::solve : plain::solve);
  }

  @Override
  public Value determinant() {
    return equilibrated != null ? equilibrated.determinant() : plain.signedDiagonal().product(-1);
  }

  @Override
  public Value logAbsDeterminant() {
    return equilibrated != null ? equilibrated.logAbsDeterminant() : plain.logAbsDeterminant();
  }

  @Override
  public Value matrices() {
    return plain.columns();
  }

  @Override
  public Stream<Value> parts() {
    return Stream.concat(plain.parts(), equilibrated != null ? equilibrated.parts() : Stream.of());
  }

  private PivotedLu checked() {
    if (!inRange) throw PivotedLu.outOfRange(plain.columns());
    return plain;
  }
}
