package dev.weft.cli;

import static dev.weft.cli.BadInputException.ifRefused;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.Scope;
import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.HostMatrix;
import dev.weft.sparse.Preconditioner;
import dev.weft.sparse.SolveOptions;
import dev.weft.sparse.SolveResult;
import dev.weft.sparse.SolveStatus;
import dev.weft.sparse.Solver;
import java.nio.file.Path;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "solve",
    description = "Solve a sparse linear system A x = b.",
    sortOptions = false,
    sortSynopsis = false)
final class SolveCommand implements Subcommand {
  enum Method {
    CG
  }

  enum Precond {
    JACOBI,
    NONE
  }

  @Parameters(
      paramLabel = "MATRIX",
      description = "A .mtx or .mtx.gz file, poisson2d:N or poisson3d:N.")
  String matrix = "";

  @Option(names = "--rhs", paramLabel = "B.mtx", description = "Default: A times ones.")
  @Nullable Path rhs;

  @Option(
      names = "--method",
      paramLabel = "cg",
      description = "Conjugate gradients, for a symmetric definite matrix.")
  Method method = Method.CG;

  @Option(names = "--precond", paramLabel = "jacobi|none", description = "Default: jacobi.")
  Precond precond = Precond.JACOBI;

  @Option(
      names = "--tol",
      paramLabel = "T",
      description = "The relative residual to reach. Default: ${DEFAULT-VALUE}.")
  double tolerance = SolveOptions.defaults().tolerance();

  @Option(names = "--max-iterations", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
  int maxIterations = SolveOptions.defaults().maxIterations();

  @Option(
      names = "--device",
      paramLabel = "D",
      description = "Default: WEFT_DEVICE, else the first GPU, else cpu.")
  @Nullable String device;

  @Option(names = "--out", paramLabel = "X.mtx", description = "Write x, converged or not.")
  @Nullable Path out;

  @Mixin final JsonOption json = new JsonOption();

  private record Timed(SolveResult result, double seconds) {}

  @Override
  public int execute(Output output) {
    SolveOptions options = options();
    if (out != null) SolveFiles.checkWritable(out);
    Timed solve;
    try (Progress progress = output.progress()) {
      solve = solve(options, progress);
    }

    SolveResult result = solve.result;
    String status = result.status().name().toLowerCase(Locale.ROOT);
    output.result(
        Json.object(
            "device", result.device().name(),
            "status", status,
            "iterations", result.iterations(),
            "residual", result.residual(),
            "seconds", solve.seconds),
        String.format(
            Locale.ROOT,
            "device      %s (%s)%nstatus      %s%niterations  %d%nresidual    %.2e%nseconds     %.3f",
            result.device().name(),
            result.device().model(),
            status,
            result.iterations(),
            result.residual(),
            solve.seconds));
    if (result.status() == SolveStatus.CONVERGED) return Exit.DONE;
    output.warn(advice(result.status()));
    return Exit.FAILED;
  }

  private SolveOptions options() {
    SolveOptions tolerant =
        ifRefused("--tol", () -> SolveOptions.defaults().withTolerance(tolerance));
    return ifRefused("--max-iterations", () -> tolerant.withMaxIterations(maxIterations))
        .withPreconditioner(
            switch (precond) {
              case JACOBI -> Preconditioner.jacobi();
              case NONE -> Preconditioner.none();
            });
  }

  private Timed solve(SolveOptions options, Progress progress) {
    String name = device;
    Device target =
        name == null ? Environment.bestDevice() : ifRefused("--device", () -> Device.of(name));
    progress.show("Reading the matrix");
    HostMatrix host = SolveFiles.readMatrix(matrix);
    double[] given = rhs == null ? null : SolveFiles.readRightHandSide(rhs, host.rows());

    progress.show("Setting up on " + target);
    try (var _ = Scope.open()) {
      CsrMatrix<Double> a = ifRefused(matrix, () -> CsrMatrix.of(target, DType.F64, host));
      SolveOptions shown =
          options.withProgress(
              (iteration, residual) ->
                  progress.show(
                      () -> "Iteration %d, residual %.1e".formatted(iteration, residual)));
      Solver<Double> solver = ifRefused(matrix, () -> solver(a, shown));
      F64Array b = given == null ? timesOnes(a) : F64Array.of(target, given);
      F64Array x = F64Array.zeros(target, host.rows());
      target.synchronize();

      long start = System.nanoTime();
      Timed solve = new Timed(solver.solve(b, x), (double) (System.nanoTime() - start) / 1e9);
      if (out != null) {
        progress.show("Writing the solution");
        SolveFiles.writeSolution(out, x.toArray());
      }
      return solve;
    }
  }

  private Solver<Double> solver(CsrMatrix<Double> a, SolveOptions options) {
    return switch (method) {
      case CG -> Solver.cg(a, options);
    };
  }

  private static F64Array timesOnes(CsrMatrix<Double> a) {
    F64Array product = F64Array.uninitialized(a.device(), a.rows());
    try (F64Array ones = F64Array.uninitialized(a.device(), a.columns())) {
      ones.fill(1.0);
      a.multiply(ones, product);
    }
    return product;
  }

  private static String advice(SolveStatus status) {
    return switch (status) {
      case STAGNATED -> "Rounding keeps the residual above the tolerance. Raise --tol";
      case ITERATION_LIMIT ->
          "The iterations ran out. Raise --max-iterations, if the matrix is symmetric and definite";
      case BREAKDOWN -> "The method broke down: cg needs a matrix that is symmetric and definite";
      case NOT_FINITE -> "The input holds a NaN or an infinity, or the iteration overflowed";
      default -> "The solve did not converge";
    };
  }
}
