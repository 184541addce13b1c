package dev.weft.cli;

import static dev.weft.cli.BadInputException.ifRefused;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Scope;
import dev.weft.cli.SolveChoice.Precond;
import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.HostMatrix;
import dev.weft.sparse.KrylovMethod;
import dev.weft.sparse.Preconditioner.Side;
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
  /** The iterations between two looks at the residual, for the line of progress. */
  private static final int PROGRESS_INTERVAL = 200;

  @Parameters(
      paramLabel = "MATRIX",
      description = "A .mtx or .mtx.gz file, poisson2d:N or poisson3d:N.")
  String matrix = "";

  @Option(names = "--rhs", paramLabel = "B.mtx", description = "Default: A times ones.")
  @Nullable Path rhs;

  @Option(
      names = "--method",
      paramLabel = "cg|cr|bicgstab|gmres|fgmres",
      description = "Default: one that suits the matrix.")
  @Nullable KrylovMethod method;

  @Option(
      names = "--precond",
      paramLabel = "jacobi|ilu0|none",
      description = "Default: jacobi, or none if the diagonal has a zero.")
  @Nullable Precond precond;

  @Option(
      names = "--side",
      paramLabel = "left|right",
      description = "Where bicgstab and gmres precondition. Default: right.")
  Side side = SolveOptions.defaults().side();

  @Option(
      names = "--restart",
      paramLabel = "M",
      description = "The iterations in a cycle of gmres. Default: ${DEFAULT-VALUE}.")
  int restart = SolveOptions.defaults().restart();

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

  private record Timed(SolveChoice choice, SolveResult result, double seconds) {}

  @Override
  public int execute(Output output) {
    SolveOptions options = options();
    if (out != null) SolveFiles.checkWritable(out);
    Timed solve;
    try (Progress progress = output.progress()) {
      solve = solve(options, progress);
    }

    SolveResult result = solve.result;
    String status = word(result.status());
    String methodName = word(solve.choice.method());
    String precondName = word(solve.choice.precond());
    output.result(
        Json.object(
            "device",
            result.device().name(),
            "method",
            methodName,
            "preconditioner",
            precondName,
            "status",
            status,
            "iterations",
            result.iterations(),
            "residual",
            result.residual(),
            "seconds",
            solve.seconds),
        String.format(
            Locale.ROOT,
            "device      %s (%s)%nmethod      %s, preconditioner %s%n"
                + "status      %s%niterations  %d%nresidual    %.2e%nseconds     %.3f",
            result.device().name(),
            result.device().model(),
            methodName,
            precondName,
            status,
            result.iterations(),
            result.residual(),
            solve.seconds));
    if (result.status() == SolveStatus.CONVERGED) return Exit.DONE;
    output.warn(advice(result.status(), solve.choice.method()));
    return Exit.FAILED;
  }

  private SolveOptions options() {
    SolveOptions tolerant =
        ifRefused("--tol", () -> SolveOptions.defaults().withTolerance(tolerance));
    SolveOptions limited =
        ifRefused("--max-iterations", () -> tolerant.withMaxIterations(maxIterations));
    if (method == KrylovMethod.FGMRES && side == Side.LEFT)
      throw new BadInputException("--side: fgmres preconditions on the right only");
    return ifRefused("--restart", () -> limited.withRestart(restart)).withSide(side);
  }

  private Timed solve(SolveOptions options, Progress progress) {
    String name = device;
    Device target =
        name == null ? Environment.bestDevice() : ifRefused("--device", () -> Device.of(name));
    progress.show("Reading the matrix");
    HostMatrix host = SolveFiles.readMatrix(matrix);
    HostMatrix given = rhs == null ? null : SolveFiles.readRightHandSide(rhs, host.rows());
    DType<?> type =
        host.isComplex() || (given != null && given.isComplex()) ? DType.COMPLEX128 : DType.F64;

    progress.show("Setting up on " + target);
    try (var _ = Scope.open()) {
      CsrMatrix<?> a = ifRefused(matrix, () -> CsrMatrix.of(target, type, host));
      return solve(a, given, SolveChoice.of(host, method, precond), options, progress);
    }
  }

  private <T> Timed solve(
      CsrMatrix<T> a,
      @Nullable HostMatrix given,
      SolveChoice choice,
      SolveOptions options,
      Progress progress) {
    SolveOptions chosen =
        options
            .withPreconditioner(choice.precond().preconditioner())
            .withProgress(
                PROGRESS_INTERVAL,
                (iteration, residual) ->
                    progress.show(
                        () -> "Iteration %d, residual %.1e".formatted(iteration, residual)));
    DeviceArray<T> b =
        given == null ? timesOnes(a) : SolveFiles.upload(a.device(), a.type(), given);
    DeviceArray<T> x = DeviceArray.zeros(a.device(), a.type(), a.rows());
    a.device().synchronize();

    long start = System.nanoTime();
    SolveResult result = ifRefused(matrix, () -> Solver.of(choice.method(), a, chosen)).solve(b, x);
    Timed solve = new Timed(choice, result, (double) (System.nanoTime() - start) / 1e9);
    if (out != null) {
      progress.show("Writing the solution");
      SolveFiles.writeSolution(out, x);
    }
    return solve;
  }

  private static <T> DeviceArray<T> timesOnes(CsrMatrix<T> a) {
    DeviceArray<T> product = DeviceArray.uninitialized(a.device(), a.type(), a.rows());
    try (DeviceArray<T> ones = DeviceArray.uninitialized(a.device(), a.type(), a.columns())) {
      ones.fill(a.type().one());
      a.multiply(ones, product);
    }
    return product;
  }

  private static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  private static String advice(SolveStatus status, KrylovMethod method) {
    boolean cycles = method == KrylovMethod.GMRES || method == KrylovMethod.FGMRES;
    return switch (status) {
      case STAGNATED ->
          cycles
              ? "The residual stopped falling. Raise --restart or --tol, or try another --precond"
              : "Rounding keeps the residual above the tolerance. Raise --tol";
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
