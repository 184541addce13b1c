package dev.weft.cli.solve;

import static dev.weft.cli.console.BadInputException.ifRefused;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Scope;
import dev.weft.cli.console.BadInputException;
import dev.weft.cli.console.Environment;
import dev.weft.cli.console.Exit;
import dev.weft.cli.console.JsonOption;
import dev.weft.cli.console.Output;
import dev.weft.cli.console.OutputFile;
import dev.weft.cli.console.Progress;
import dev.weft.cli.console.Subcommand;
import dev.weft.cli.solve.SolveChoice.Method;
import dev.weft.cli.solve.SolveChoice.Precond;
import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.HostMatrix;
import dev.weft.sparse.Preconditioner.Side;
import dev.weft.sparse.SolveOptions;
import java.nio.file.Path;
import java.util.List;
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
public final class SolveCommand implements Subcommand {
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
      paramLabel = "cg|cr|bicgstab|gmres|fgmres|lu|cholesky|ldlt",
      description = "Default: one that suits the matrix, and a direct one if that fails.")
  @Nullable Method method;

  @Option(
      names = "--precond",
      paramLabel = "jacobi|ilu0|amg|none",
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
      description =
          "The relative residual to reach. Default: 1e-8, or for a direct method what rounding allows.")
  @Nullable Double tolerance;

  @Option(
      names = "--max-iterations",
      paramLabel = "N",
      description = "Default: 10000, and then a direct method.")
  @Nullable Integer maxIterations;

  @Option(
      names = "--device",
      paramLabel = "D",
      description = "Default: WEFT_DEVICE, else the first GPU, else cpu.")
  @Nullable String device;

  @Option(names = "--out", paramLabel = "X.mtx", description = "Write x, converged or not.")
  @Nullable Path out;

  @Option(
      names = "--plot",
      paramLabel = "FILE.png",
      description = "Draw the residual of each iteration, converged or not.")
  @Nullable Path plot;

  @Mixin final JsonOption json = new JsonOption();

  private @Nullable OutputFile solution;
  private @Nullable ConvergencePlot convergence;

  @Override
  public int execute(Output output) {
    SolveOptions options = options();
    List<String> inputs = rhs == null ? List.of(matrix) : List.of(matrix, rhs.toString());
    if (out != null) solution = OutputFile.of(out, inputs);
    if (plot != null) convergence = new ConvergencePlot(OutputFile.picture("--plot", plot, inputs));
    Attempts<?> attempts;
    try (Progress progress = output.progress()) {
      attempts = solve(options, progress);
    }
    List<SolveReport> all = attempts.all();
    if (convergence != null) {
      String name = matrix.substring(matrix.lastIndexOf('/') + 1);
      SolveReport drawn = all.getFirst();
      convergence.write(
          "%s: %s, preconditioner %s".formatted(name, drawn.method(), drawn.preconditioner()),
          options.tolerance());
    }

    SolveReport solve = attempts.best();
    output.result(solve.json(all), solve.text(all));
    if (solve.isConverged()) return Exit.DONE;
    for (SolveReport attempt : all)
      output.warn((all.size() > 1 ? attempt.method() + ": " : "") + attempt.advice());
    if (out != null && !solve.hasSolution())
      output.warn("There is no solution, so " + out + " was not written");
    return Exit.FAILED;
  }

  private SolveOptions options() {
    double wanted = tolerance == null ? SolveOptions.defaults().tolerance() : tolerance;
    SolveOptions tolerant = ifRefused("--tol", () -> SolveOptions.defaults().withTolerance(wanted));
    int most = maxIterations == null ? tolerant.maxIterations() : maxIterations;
    SolveOptions limited = ifRefused("--max-iterations", () -> tolerant.withMaxIterations(most));
    if (method == Method.FGMRES && side == Side.LEFT)
      throw new BadInputException("--side: fgmres preconditions on the right only");
    if (method != null && method.isDirect() && plot != null)
      throw new BadInputException(
          "--plot: " + SolveReport.word(method) + " has no iterations to draw");
    return ifRefused("--restart", () -> limited.withRestart(restart)).withSide(side);
  }

  private Attempts<?> solve(SolveOptions options, Progress progress) {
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
      Attempts<?> attempts = ifRefused(matrix, () -> solve(a, host, given, options, progress));
      if (solution != null && attempts.best().hasSolution()) {
        progress.show("Writing the solution");
        solution.write(file -> SolveFiles.writeSolution(file, attempts.x));
      }
      return attempts;
    }
  }

  private <T> Attempts<T> solve(
      CsrMatrix<T> a,
      HostMatrix host,
      @Nullable HostMatrix given,
      SolveOptions options,
      Progress progress) {
    DeviceArray<T> b =
        given == null ? DirectSolve.timesOnes(a) : SolveFiles.upload(a.device(), a.type(), given);
    Attempts<T> attempts = new Attempts<>(a, host, b, progress);
    if (method != null && method.isDirect()) {
      attempts.factor(method, tolerance);
      return attempts;
    }
    attempts.iterate(
        SolveChoice.of(host, method, precond),
        options.withProgress(
            convergence == null ? PROGRESS_INTERVAL : 1,
            (iteration, residual) -> {
              if (convergence != null) convergence.add(iteration, residual);
              progress.show(() -> "Iteration %d, residual %.1e".formatted(iteration, residual));
            }));
    if (method == null && precond == null && maxIterations == null)
      attempts.rescue(options.tolerance());
    return attempts;
  }
}
