package dev.weft.cli.solve;

import static dev.weft.cli.solve.SolveReport.CONVERGED;
import static dev.weft.cli.solve.SolveReport.word;

import dev.weft.DeviceArray;
import dev.weft.cli.console.Progress;
import dev.weft.cli.solve.SolveChoice.Method;
import dev.weft.cli.solve.SolveChoice.Precond;
import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.HostMatrix;
import dev.weft.sparse.KrylovMethod;
import dev.weft.sparse.SolveOptions;
import dev.weft.sparse.SolveResult;
import dev.weft.sparse.SolveStatus;
import dev.weft.sparse.Solver;
import dev.weft.sparse.lu.DirectSolver;
import dev.weft.sparse.lu.LuStatus;
import dev.weft.sparse.lu.SparseCholesky;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * The methods that {@code weft solve} has tried on one system. The best is the latest that
 * converged, or else the one that came nearest, and x is its solution.
 */
final class Attempts<T> {
  private static final String ROUNDING =
      "Rounding keeps the residual above the tolerance. Raise --tol";

  final DeviceArray<T> x;

  private final CsrMatrix<T> a;
  private final HostMatrix host;
  private final DeviceArray<T> b;
  private final Progress progress;
  private final List<SolveReport> reports = new ArrayList<>();
  private int best;

  Attempts(CsrMatrix<T> a, HostMatrix host, DeviceArray<T> b, Progress progress) {
    this.a = a;
    this.host = host;
    this.b = b;
    this.progress = progress;
    x = DeviceArray.zeros(a.device(), a.type(), a.rows());
  }

  SolveReport best() {
    return reports.get(best);
  }

  List<SolveReport> all() {
    return reports;
  }

  /** Turns to one direct method after another, for as long as none has converged. */
  void rescue(double tolerance) {
    if (best().isConverged()) return;
    for (Method method : SolveChoice.directMethods(host)) {
      long start = System.nanoTime();
      try {
        factor(method, tolerance);
      } catch (IllegalArgumentException e) {
        reports.add(SolveReport.refused(a.device(), method, secondsSince(start), e));
      }
      if (best().isConverged() || reports.getLast().status().equals(word(LuStatus.NOT_FINITE)))
        return;
    }
  }

  /** Without a tolerance, a small backward error is enough. */
  void factor(Method method, @Nullable Double tolerance) {
    progress.show("Factoring");
    a.device().synchronize();
    long start = System.nanoTime();
    try (DirectSolver<T> factors = method.factor(a);
        DeviceArray<T> solution = DeviceArray.zeros(a.device(), a.type(), a.rows())) {
      DirectSolve solve = DirectSolve.run(a, () -> factors, b, solution);
      double residual = solve.residual();
      if (solve.isSolved() && tolerance != null && residual > tolerance)
        residual = PreciseRefinement.run(host, b, solution, tolerance, factors::solve);
      boolean missed = solve.isSolved() && tolerance != null && !(residual <= tolerance);
      String status = solve.isSolved() ? CONVERGED : word(solve.result().status());
      add(
          solution,
          new SolveReport(
              a.device(),
              word(method),
              word(Precond.NONE),
              missed ? word(SolveStatus.STAGNATED) : status,
              solve.result().refinementSteps(),
              residual,
              secondsSince(start),
              solve.hasSolution(),
              missed ? ROUNDING : advice(solve, factors)));
    }
  }

  void iterate(SolveChoice choice, SolveOptions options) {
    SolveOptions chosen = options.withPreconditioner(choice.precond().preconditioner());
    a.device().synchronize();
    long start = System.nanoTime();
    try (Solver<T> solver = Solver.of(choice.method(), a, chosen);
        DeviceArray<T> solution = DeviceArray.zeros(a.device(), a.type(), a.rows())) {
      SolveResult result = solver.solve(b, solution);
      add(
          solution,
          new SolveReport(
              result.device(),
              word(choice.method()),
              word(choice.precond()),
              word(result.status()),
              result.iterations(),
              result.residual(),
              secondsSince(start),
              /* hasSolution= */ true,
              advice(result.status(), choice.method())));
    }
  }

  private void add(DeviceArray<T> solution, SolveReport report) {
    reports.add(report);
    // This comparison puts NaN last.
    if (reports.size() > 1
        && Double.compare(report.residual(), best().residual()) >= 0
        && !report.isConverged()) return;
    best = reports.size() - 1;
    x.copyFrom(solution);
  }

  private static double secondsSince(long start) {
    return (double) (System.nanoTime() - start) / 1e9;
  }

  private static String advice(DirectSolve solve, DirectSolver<?> factors) {
    OptionalInt column =
        factors instanceof SparseCholesky<?> cholesky
            ? cholesky.failedColumn()
            : OptionalInt.empty();
    if (column.isEmpty()) return solve.advice();
    return "The matrix is not positive definite, as column %d shows. It needs ldlt"
        .formatted(column.getAsInt() + 1);
  }

  private static String advice(SolveStatus status, KrylovMethod method) {
    boolean cycles = method == KrylovMethod.GMRES || method == KrylovMethod.FGMRES;
    return switch (status) {
      case STAGNATED ->
          cycles
              ? "The residual stopped falling. Raise --restart or --tol, or try another --precond"
              : ROUNDING;
      case ITERATION_LIMIT ->
          "The iterations ran out. Raise --max-iterations, or try another --method or --precond";
      case BREAKDOWN ->
          cycles
              ? "The method broke down: the matrix or its preconditioner is singular"
              : "The method broke down: " + word(method) + " does not suit this matrix. Try gmres";
      case NOT_FINITE -> "The input holds a NaN or an infinity, or the iteration overflowed";
      default -> "The solve did not converge";
    };
  }
}
