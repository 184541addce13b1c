package dev.weft.cli.solve;

import static dev.weft.cli.console.BadInputException.ifRefused;

import com.google.gson.JsonObject;
import dev.weft.Device;
import dev.weft.Scope;
import dev.weft.cli.console.BadInputException;
import dev.weft.cli.console.Exit;
import dev.weft.cli.console.Json;
import dev.weft.cli.console.JsonOption;
import dev.weft.cli.console.Output;
import dev.weft.cli.console.OutputFile;
import dev.weft.cli.console.Progress;
import dev.weft.cli.console.Subcommand;
import dev.weft.internal.io.AtomicFiles;
import dev.weft.optim.InteriorPoint;
import dev.weft.optim.InteriorPointOptions;
import dev.weft.optim.Iteration;
import dev.weft.optim.Solution;
import dev.weft.optim.SolutionStatus;
import dev.weft.optim.opf.Dispatch;
import dev.weft.optim.opf.OptimalPowerFlow;
import dev.weft.optim.opf.PowerGrid;
import dev.weft.optim.opf.Violation;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "opf",
    description = "Solve AC optimal power flow for a MATPOWER case.",
    sortOptions = false,
    sortSynopsis = false)
public final class OpfCommand implements Subcommand {
  private static final int MAX_VIOLATIONS = 10;

  @Parameters(paramLabel = "CASE.m", description = "A .m or .m.gz file.")
  Path file = Path.of("");

  @Mixin final ModeOption mode = new ModeOption();

  @Option(names = "--max-iterations", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
  int maxIterations = 1000;

  @Option(names = "--log", description = "Show each iteration on standard error.")
  boolean log;

  @Option(
      names = "--out",
      paramLabel = "FILE.csv",
      description = "Write the voltages, prices and outputs, optimal or not.")
  @Nullable Path out;

  @Mixin final JsonOption json = new JsonOption();

  @Override
  public int execute(Output output) {
    InteriorPointOptions options =
        ifRefused(
                "--max-iterations",
                () -> InteriorPointOptions.defaults().withMaxIterations(maxIterations))
            .withLinearOptions(mode.options());
    Device device = mode.dataDevice();
    OutputFile csv = out == null ? null : OutputFile.of(out, List.of(file.toString()));
    PowerGrid grid = BadInputException.ifUnreadable(file, PowerGrid::read);

    Solution solution;
    Dispatch dispatch;
    long start = System.nanoTime();
    try (var _ = Scope.open();
        Progress progress =
            log || output.json() ? new Progress(output.err(), false) : output.progress()) {
      OptimalPowerFlow problem = OptimalPowerFlow.of(grid, device);
      solution =
          InteriorPoint.solve(
              problem,
              log
                  ? options.withLog(output.err()::println)
                  : options.withCallback(shownOn(progress)));
      dispatch = problem.dispatch(solution);
    }
    double seconds = (double) (System.nanoTime() - start) / 1e9;
    if (csv != null) csv.write(target -> write(target, table(grid, dispatch)));
    boolean solved = solution.status() == SolutionStatus.OPTIMAL;
    report(output, solution, solved ? List.of() : dispatch.violations(), seconds);
    if (solved) return Exit.DONE;
    output.warn(advice(solution.status()));
    return Exit.FAILED;
  }

  /** The line is short, since one that wraps cannot be erased. */
  private static Predicate<Iteration> shownOn(Progress progress) {
    return iteration -> {
      progress.show(
          () ->
              String.format(
                  Locale.ROOT,
                  "Iteration %d: %s, violation %.1e",
                  iteration.number(),
                  iteration.isRestoring()
                      ? "seeking a feasible dispatch"
                      : String.format(Locale.ROOT, "cost %.7g", iteration.objective()),
                  iteration.violation()));
      return true;
    };
  }

  private static void report(
      Output output, Solution solution, List<Violation> violations, double seconds) {
    List<Violation> worst = violations.stream().limit(MAX_VIOLATIONS).toList();
    StringBuilder list = new StringBuilder();
    for (Violation violation : worst)
      list.append("%n%-12s%s".formatted(list.isEmpty() ? "violated" : "", violation));
    if (violations.size() > worst.size())
      list.append("%n%-12sand %s more".formatted("", violations.size() - worst.size()));
    output.result(
        Json.object(
            "device", solution.device().name(),
            "mode", solution.mode().toString(),
            "status", solution.status().toString(),
            "objective", solution.objective(),
            "iterations", solution.iterations(),
            "violation", solution.violation(),
            "factorizations", solution.factorizations(),
            "fresh_factorizations", solution.freshFactorizations(),
            "refinement_steps", solution.refinementSteps(),
            "seconds", seconds,
            "violation_count", violations.size(),
            "violations", worst.stream().map(OpfCommand::json).toList()),
        String.format(
            Locale.ROOT,
            "device      %s, mode %s%nstatus      %s%nobjective   %.4f%niterations  %d%n"
                + "violation   %.2e%nfactored    %d times, %d of them afresh%nseconds     %.3f%s",
            solution.device().name(),
            solution.mode(),
            solution.status(),
            solution.objective(),
            solution.iterations(),
            solution.violation(),
            solution.factorizations(),
            solution.freshFactorizations(),
            seconds,
            list));
  }

  private static JsonObject json(Violation violation) {
    return Json.object(
        "kind", violation.kind().name().toLowerCase(Locale.ROOT),
        "element", violation.kind().element(),
        "number", violation.number(),
        "buses", violation.buses(),
        "amount", violation.amount(),
        "unit", violation.kind().unit());
  }

  private static List<String> table(PowerGrid grid, Dispatch dispatch) {
    List<String> lines = new ArrayList<>();
    lines.add("element,number,bus,voltage_pu,angle_deg,price_per_mwh,p_mw,q_mvar");
    for (int bus = 0; bus < grid.busCount(); bus++) {
      int number = grid.busNumber(bus);
      lines.add(
          "bus,%s,%s,%s,%s,%s,,"
              .formatted(
                  number, number, dispatch.voltage(bus), dispatch.angle(bus), dispatch.price(bus)));
    }
    for (int k = 0; k < grid.generatorCount(); k++) {
      lines.add(
          "generator,%s,%s,,,,%s,%s"
              .formatted(
                  grid.generatorNumber(k),
                  grid.busNumber(grid.generatorBus(k)),
                  dispatch.activePower(k),
                  dispatch.reactivePower(k)));
    }
    for (int k = 0; k < grid.dcLineCount(); k++) {
      for (int end = 0; end < 2; end++)
        lines.add(
            "dcline,%s,%s,,,,%s,%s"
                .formatted(
                    grid.dcLineNumber(k),
                    grid.busNumber(grid.dcLineBus(k, end)),
                    dispatch.dcActivePower(k, end),
                    dispatch.dcReactivePower(k, end)));
    }
    return lines;
  }

  private static void write(Path file, List<String> lines) throws IOException {
    AtomicFiles.write(file, (String.join("\n", lines) + "\n").getBytes(StandardCharsets.UTF_8));
  }

  private static String advice(SolutionStatus status) {
    return switch (status) {
      case INFEASIBLE -> "No dispatch was found that meets the demand within the limits";
      case ACCEPTABLE -> "The dispatch is only within 100 times the tolerances";
      case ITERATION_LIMIT -> "The iterations ran out. Raise --max-iterations";
      case DIVERGING -> "The cost has no minimum. Check the generators' limits";
      default -> "The solver found no optimum. --log shows its steps";
    };
  }
}
