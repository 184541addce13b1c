package dev.weft.tensor.internal.linalg;

import static dev.weft.tensor.internal.linalg.LinearAlgebraOps.adjoint;
import static dev.weft.tensor.internal.linalg.ProductOps.matmul;

import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.ops.Autograd;
import dev.weft.tensor.internal.ops.CreationOps;
import dev.weft.tensor.internal.ops.ElementwiseOps;
import dev.weft.tensor.internal.ops.ReductionRules;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.Rule;
import dev.weft.tensor.internal.ops.ShapeOps;
import dev.weft.tensor.internal.ops.Value;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Solutions, inverses and Cholesky factors with their gradient rules. */
final class SolutionRules {
  private SolutionRules() {}

  /** Solves for a matrix in the solution's type. The caller has a scope. */
  static Value solution(Value a, Value b) {
    AtomicReference<LapackLu> factors = new AtomicReference<>();
    Supplier<Value> work =
        () -> {
          if (SmallMatrices.Work.LU.suits(a)) return SmallLu.factorAndSolve(a, b);
          LapackLu lu = LapackLu.of("solve", a);
          factors.set(lu);
          return lu.solve(b, a.type());
        };
    Value x = Autograd.withRule(Matrices.OPERATION, List.of(a, b), work, (_, _) -> {});
    if (!Autograd.tracks(a) && !Autograd.tracks(b)) return x;
    boolean vector = b.rank() == 1;
    UnaryOperator<Value> columns = value -> vector ? value.expandDims(-1) : value;
    long[] matrices = a.shape();
    long[] sides = b.shape();

    // Both gradients pass through the residual b - A x, so that one solve serves them.
    Value residual = CreationOps.zeros(x.device(), x.type(), x.shape());
    Autograd.addRule(
        residual,
        rule -> {
          Value saved = rule.save(x);
          rule.propagate(b, g -> ReductionRules.summedTo(sides, g));
          rule.propagate(
              a,
              g ->
                  ReductionRules.summedTo(
                      matrices, matmul(columns.apply(g), adjoint(columns.apply(saved))).negate()));
        });
    Autograd.addRule(
        x,
        rule -> {
          UnaryOperator<Value> solver = adjointSolver(rule, a, factors.get());
          rule.propagate(residual, g -> solver.apply(columns.apply(g)).reshape(g.shape()));
        });
    return x;
  }

  /** With LAPACK's plain factors if they gave the solution. Otherwise it factors again. */
  private static UnaryOperator<Value> adjointSolver(Rule rule, Value a, @Nullable LapackLu lu) {
    if (lu != null && lu.equilibrated() == null)
      return PivotedLu.regular(rule.save(lu.plain().columns()), rule.save(lu.plain().pivots()))
          ::solveAdjoint;
    Value saved = rule.save(a);
    return sides -> LinearAlgebraOps.solve(adjoint(saved), sides);
  }

  static Value inverse(Value a, Supplier<Value> work) {
    return byResult(a, work, (g, y) -> matmul(matmul(adjoint(y), g), adjoint(y)).negate());
  }

  /** Only the lower triangle is read, so that has the whole gradient. */
  static Value cholesky(Value a, Supplier<Value> work) {
    return byResult(
        a,
        work,
        (g, l) -> {
          Value half = lowerHalf(matmul(adjoint(l), ShapeOps.lowerTriangle(g, 0)));
          // The LU factors of an upper triangle are itself, so these are substitutions.
          LuFactors upper = LuFactors.of("cholesky", adjoint(l));
          return lowerHalf(upper.solve(adjoint(upper.solve(half.add(adjoint(half))))));
        });
  }

  /** The lower triangle, with half of the diagonal. */
  private static Value lowerHalf(Value a) {
    Value diagonal = CreationOps.identity(a.device(), ElementType.BOOL, a.extent(-1), a.extent(-1));
    return ElementwiseOps.where(diagonal, a.multiply(0.5), ShapeOps.lowerTriangle(a, 0));
  }

  private static Value byResult(Value a, Supplier<Value> work, BinaryOperator<Value> share) {
    return Autograd.withRule(
        Matrices.OPERATION,
        List.of(a),
        () -> Results.scoped(work),
        (rule, result) -> {
          Value saved = rule.save(result);
          rule.propagate(a, g -> share.apply(g, saved));
        });
  }
}
