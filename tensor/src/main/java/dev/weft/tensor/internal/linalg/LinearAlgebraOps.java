package dev.weft.tensor.internal.linalg;

import static dev.weft.tensor.internal.linalg.SmallMatrices.Work.CHOLESKY;
import static dev.weft.tensor.internal.linalg.SmallMatrices.Work.LU;
import static dev.weft.tensor.internal.linalg.SmallMatrices.Work.SVD;

import dev.weft.tensor.MatrixNorm;
import dev.weft.tensor.Reduction;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.batched.CholeskyKernel;
import dev.weft.tensor.internal.kernels.batched.LeastSquaresKernel;
import dev.weft.tensor.internal.kernels.batched.Magnitudes;
import dev.weft.tensor.internal.kernels.batched.StoredLu;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.CreationOps;
import dev.weft.tensor.internal.ops.ElementwiseOps;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.ShapeOps;
import dev.weft.tensor.internal.ops.Subscript;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.reductions.Norms;
import dev.weft.tensor.internal.vendor.SolverCall;
import java.util.Objects;

/** Solutions, inverses, ranks and norms, from the factorizations. */
public final class LinearAlgebraOps {
  /** Beyond it, matrix products with the SVD's factors beat a kernel that takes side after side. */
  private static final int MAX_SIDES_IN_TURN = 16;

  private LinearAlgebraOps() {}

  public static Value adjoint(Value a) {
    Checks.requireMatrices("adjoint", a);
    return Results.scoped(
        () -> ShapeOps.swapAxes(a.type().isComplex() ? a.conjugate() : a, -1, -2));
  }

  public static Value trace(Value a) {
    return Results.scoped(() -> ShapeOps.diagonal(a, 0).sum(-1));
  }

  public static Value cholesky(Value a) {
    Matrices.requireSquare("cholesky", a);
    return SolutionRules.cholesky(
        a,
        () -> {
          Value ordinary = OrdinaryMatrices.cholesky(a);
          if (ordinary != null) return ordinary;
          if (CHOLESKY.suits(a)) {
            long n = a.extent(-1);
            Value l = SmallMatrices.outputForEach(a, Matrices.typeFor(a.type()), n, n);
            SmallMatrices.launch(
                a, l, small -> new CholeskyKernel<>(small.matrices(a), small.matrices(l)).launch());
            return l;
          }
          Matrices matrices = new Matrices(a);
          matrices.run(SolverCall.CHOLESKY, 0, 'N');
          Value l = ShapeOps.lowerTriangle(matrices.contents(), 0).eval();
          if (matrices.areOrdinary(0)) return l;
          Matrices.requireFinite("cholesky", ShapeOps.lowerTriangle(a, 0));
          Matrices.requireSuccess(
              matrices.infos(),
              order -> "is not positive definite: its leading minor of order " + order + " is not");
          return l;
        });
  }

  public static Value singularValues(Value a) {
    return Results.scoped(() -> SvdFactors.of("svd", a, SvdFactors.VALUES_ONLY).s());
  }

  public static Value symmetricEigenvalues(Value a) {
    return Results.scoped(() -> Eigenpairs.of(a, false).values());
  }

  public static Value solve(Value a, Value b) {
    ElementType type = Matrices.typeOfSystem("solve", a, b);
    return Results.scoped(() -> SolutionRules.solution(a.as(type), b));
  }

  public static Value inverse(Value a) {
    Matrices.requireSquare("inverse", a);
    long n = a.extent(-1);
    ElementType type = Matrices.typeFor(a.type());
    return SolutionRules.inverse(
        a,
        () ->
            LU.suits(a)
                ? SmallLu.factorAndSolve(a.as(type), null)
                : LapackLu.of("inverse", a)
                    .solve(CreationOps.identity(a.device(), type, n, n), type));
  }

  public static Value leastSquares(Value a, Value b) {
    Checks.requireMatrices("leastSquares", a);
    long systems = Extents.size(Matrices.batchOfSystem(a, b));
    ElementType type = Matrices.typeFor(a.type()).promote(Matrices.typeFor(b.type()));
    boolean ownSides = systems == Extents.size(ProductOps.batchOf(a));
    long count = b.rank() == 1 ? 1 : b.extent(-1);
    return Results.scoped(
        () -> {
          Value matrices = a.as(type);
          boolean small = SVD.suits(matrices);
          if (small && ownSides && count <= MAX_SIDES_IN_TURN)
            return leastSquaresOfSmall(matrices, b);
          double tolerance = noise(a, type);
          return Matrices.asColumns(
              b,
              type,
              sides -> {
                Value x = small ? null : FullRank.leastSquares(matrices, sides, tolerance);
                return x != null ? x : leastSquaresBySvd(matrices, sides, tolerance);
              });
        });
  }

  private static Value leastSquaresBySvd(Value a, Value b, double tolerance) {
    ScaledMatrices matrices = SvdFactors.scaled("leastSquares", a, SvdFactors.THIN);
    ScaledMatrices sides = ScaledMatrices.of(b, -2);
    SvdFactors svd = SvdFactors.of("leastSquares", matrices, SvdFactors.THIN);
    Value projected = ProductOps.matmul(adjoint(svd.u()), sides.values());
    Value scales = reciprocals(svd.s(), tolerance).expandDims(-1);
    return Exponents.scaled(
        ProductOps.matmul(adjoint(svd.vh()), projected.multiply(scales)),
        sides.powers().subtract(matrices.powers()));
  }

  private static Value leastSquaresOfSmall(Value a, Value b) {
    double tolerance = noise(a, a.type());
    return SmallMatrices.solutions(
        a,
        b,
        a.type(),
        (small, sides, x) ->
            new LeastSquaresKernel<>(small.matrices(a), Objects.requireNonNull(sides), x, tolerance)
                .launch());
  }

  public static Value pseudoInverse(Value a) {
    Checks.requireMatrices("pseudoInverse", a);
    return pseudoInverse(a, noise(a, a.type()));
  }

  public static Value pseudoInverse(Value a, double tolerance) {
    Checks.requireMatrices("pseudoInverse", a);
    return Results.scoped(
        () -> {
          if (tolerance >= 0 && !SVD.suits(a)) {
            Value x = FullRank.pseudoInverse(a, Math.max(tolerance, noise(a, a.type())));
            if (x != null) return x;
          }
          ScaledMatrices matrices = SvdFactors.scaled("pseudoInverse", a, SvdFactors.THIN);
          SvdFactors svd = SvdFactors.of("pseudoInverse", matrices, SvdFactors.THIN);
          Value scales = reciprocals(svd.s(), tolerance).expandDims(-2);
          Value inverse = ProductOps.matmul(adjoint(svd.vh()).multiply(scales), adjoint(svd.u()));
          return Exponents.scaled(inverse, matrices.powers().negate());
        });
  }

  public static Value rank(Value a) {
    Checks.requireMatrices("rank", a);
    return rank(a, noise(a, a.type()));
  }

  public static Value rank(Value a, double tolerance) {
    return Results.scoped(
        () -> {
          ScaledMatrices matrices = SvdFactors.scaled("rank", a, SvdFactors.VALUES_ONLY);
          return significant(SvdFactors.of("rank", matrices, SvdFactors.VALUES_ONLY).s(), tolerance)
              .sum(-1);
        });
  }

  public static Value determinant(Value a) {
    Matrices.requireSquare("determinant", a);
    return Results.scoped(
        () -> {
          if (!LU.suits(a)) return LuFactors.of("determinant", a).determinant();
          Value results = SmallMatrices.outputForEach(a, Matrices.typeFor(a.type()));
          SmallMatrices.launch(
              a,
              results,
              small -> StoredLu.determinants(small.matrices(a), small.numbers(results)));
          return results;
        });
  }

  public static Value vectorNorm(Value x, double p, int... axes) {
    ElementType result = x.type().fractional().real();
    return Results.scoped(
        () -> {
          Value wide = x.as(Matrices.typeFor(x.type()));
          if (p == 2) return Norms.euclidean(wide, axes, 1).as(result);
          if (p == 0) return x.reduce(Reduction.COUNT, axes).as(result);
          Value sizes = wide.abs();
          if (p == Double.NEGATIVE_INFINITY) return sizes.min(axes).as(result);
          if (p == 1 || x.size() == 0) return sizes.sum(axes).as(result);
          if (p == Double.POSITIVE_INFINITY) return sizes.max(axes).as(result);
          return Norms.ofPower(sizes, p, axes).as(result);
        });
  }

  public static Value matrixNorm(Value a, MatrixNorm norm) {
    Checks.requireMatrices("matrixNorm", a);
    double greatest = Double.POSITIVE_INFINITY;
    return Results.scoped(
        () ->
            switch (norm) {
              case ONE -> mixedNorm(a, 1, greatest);
              case TWO -> vectorNorm(singularValues(a), greatest, -1);
              case INFINITY -> mixedNorm(ShapeOps.swapAxes(a, -1, -2), 1, greatest);
              case FROBENIUS -> vectorNorm(a, 2, -2, -1);
              case NUCLEAR -> singularValues(a).sum(-1);
            });
  }

  public static Value mixedNorm(Value a, double p, double q) {
    Checks.requireMatrices("mixedNorm", a);
    return Results.scoped(
        () ->
            vectorNorm(vectorNorm(a.as(Matrices.typeFor(a.type())), p, -2), q, -1)
                .as(a.type().fractional().real()));
  }

  private static double noise(Value a, ElementType type) {
    double epsilon = Magnitudes.epsilon(Matrices.typeFor(type).storage());
    return epsilon * (double) Math.max(a.extent(-1), a.extent(-2));
  }

  private static Value significant(Value values, double tolerance) {
    if (!(tolerance >= 0))
      throw new IllegalArgumentException("The tolerance " + tolerance + " is not at least 0");
    return values.greater(values.get(Subscript.ELLIPSIS, Subscript.to(1)).multiply(tolerance));
  }

  private static Value reciprocals(Value values, double tolerance) {
    return ElementwiseOps.orZero(significant(values, tolerance), values.scalar(1).divide(values));
  }
}
