package dev.weft.tensor.internal.linalg;

import dev.weft.Owner;
import dev.weft.Scope;
import dev.weft.Scoped;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.Value;
import java.util.stream.Stream;

/** The work of the public {@code Lu}: it owns the factors, and checks what is asked of them. */
public final class LuFactors implements Scoped {
  /** The factors as Weft's kernels or LAPACK keep them. The caller has a scope. */
  sealed interface Form permits SmallLu, LapackLu {
    Value lower();

    Value upper();

    Value permutation();

    /** For a vector or matrices, and the solution's type. */
    Value solve(Value b, ElementType type);

    Value determinant();

    Value logAbsDeterminant();

    /** Something with the type and the shape of the matrices, for checks and their messages. */
    Value matrices();

    Stream<Value> parts();
  }

  private final Owner owner;
  private final Form form;

  private LuFactors(Owner owner, String function, Value a) {
    this.owner = owner;
    try (var _ = Scope.open()) {
      form = SmallMatrices.Work.LU.suits(a) ? SmallLu.of(a) : LapackLu.of(function, a);
      form.parts().forEach(owner::add);
    }
  }

  public static LuFactors of(String function, Value a) {
    Checks.requireMatrices(function, a);
    return Owner.build(a.device(), owner -> new LuFactors(owner, function, a));
  }

  public Value lower() {
    return Results.scoped(form::lower);
  }

  public Value upper() {
    return Results.scoped(form::upper);
  }

  public Value permutation() {
    return Results.scoped(form::permutation);
  }

  public Value solve(Value b) {
    ElementType type = Matrices.typeOfSystem("solve", form.matrices(), b);
    return Results.scoped(() -> form.solve(b, type));
  }

  public Value determinant() {
    Matrices.requireSquare("determinant", form.matrices());
    return Results.scoped(form::determinant);
  }

  public Value logAbsDeterminant() {
    Matrices.requireSquare("determinant", form.matrices());
    return Results.scoped(form::logAbsDeterminant);
  }

  @Override
  public LuFactors keep() {
    owner.keep();
    return this;
  }

  @Override
  public void close() {
    owner.close();
  }
}
