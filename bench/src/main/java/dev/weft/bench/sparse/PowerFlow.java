package dev.weft.bench.sparse;

import dev.weft.Device;
import dev.weft.Scope;
import dev.weft.bench.timing.Inputs;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import dev.weft.bench.timing.WrongResultException;
import dev.weft.optim.InteriorPoint;
import dev.weft.optim.InteriorPointOptions;
import dev.weft.optim.Solution;
import dev.weft.optim.SolutionStatus;
import dev.weft.optim.opf.OptimalPowerFlow;
import dev.weft.optim.opf.PowerGrid;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Optimal power flow to the default tolerance, from a grid that has been read: the model, the
 * analysis and all iterations. A CPU takes one small grid.
 *
 * @param cost PGLib's published objective
 * @param copies of the grid, each joined to the one before by lines between their like buses
 */
public record PowerFlow(String name, String grid, double cost, int copies, double seconds)
    implements Workload {
  public static final Workload GOC = new PowerFlow("opf-10000", "10000_goc", 1.3540e6, 1, 0.8);
  public static final Workload PEGASE = new PowerFlow("opf-8387", "8387_pegase", 2.7714e6, 1, 1);

  /** Ten times the input may take twelve times as long. */
  public static final Workload JOINED =
      new PowerFlow("opf-100000", "10000_goc", 1.3540e6, 10, 12 * 0.8);

  private static final PowerFlow SMALL = new PowerFlow("", "118_ieee", 9.7214e4, 3, 1);

  /** Copy k of the tables, in MATLAB. Its buses have new numbers, and none is a reference. */
  private static final String COPY =
      """
      bus@ = mpc.bus; bus@(:, 1) = bus@(:, 1) + @e6; bus@(bus@(:, 2) == 3, 2) = 2;
      gen@ = mpc.gen; gen@(:, 1) = gen@(:, 1) + @e6; gencost@ = mpc.gencost;
      ties = mpc.branch(1:1000:end, :); ties(:, 2) = ties(:, 1) - 1e6;
      ties(:, 5) = 0; ties(:, 9:10) = 0;
      branch@ = [mpc.branch; ties]; branch@(:, 1:2) = branch@(:, 1:2) + @e6;
      """;

  @Override
  public Target target() {
    return new Target.Time(seconds * 1e6);
  }

  @Override
  public Optional<Path> missingData() {
    return Optional.of(file()).filter(Files::notExists);
  }

  @Override
  public Trial prepare(Device device) {
    return (Workload.isGpu(device) ? this : SMALL).trial(device);
  }

  private Trial trial(Device device) {
    PowerGrid whole = read();
    Solution[] last = new Solution[1];
    return new Trial(
        whole.busCount() + " buses",
        1,
        () -> {
          try (var _ = Scope.open()) {
            OptimalPowerFlow problem = OptimalPowerFlow.of(whole, device);
            last[0] = InteriorPoint.solve(problem, InteriorPointOptions.defaults());
          }
        },
        () -> check(last[0]));
  }

  /** Like grids have nothing to trade, so each costs what it would alone. */
  private void check(@Nullable Solution solution) {
    if (solution == null) throw new WrongResultException("nothing was solved");
    if (solution.status() != SolutionStatus.OPTIMAL
        || !(Math.abs(solution.objective() / copies / cost - 1) < 1e-4))
      throw new WrongResultException(solution.status() + " at a cost of " + solution.objective());
  }

  private Path file() {
    return Inputs.dataFolder().resolve("opf/pglib_opf_case" + grid + ".m.gz");
  }

  private PowerGrid read() {
    try (InputStream text = new GZIPInputStream(Files.newInputStream(file()))) {
      Path joined = Files.createTempFile("joined", ".m");
      try {
        Files.copy(text, joined, StandardCopyOption.REPLACE_EXISTING);
        String script = forCopies(COPY);
        for (String table : new String[] {"bus", "gen", "gencost", "branch"})
          script += "mpc.%1$s = [mpc.%1$s%2$s];\n".formatted(table, forCopies("; " + table + "@"));
        Files.writeString(joined, "\n" + script, StandardOpenOption.APPEND);
        return PowerGrid.read(joined);
      } finally {
        Files.delete(joined);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String forCopies(String text) {
    return IntStream.range(1, copies)
        .mapToObj(k -> text.replace("@", Integer.toString(k)))
        .collect(Collectors.joining());
  }
}
