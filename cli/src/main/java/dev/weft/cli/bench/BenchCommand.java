package dev.weft.cli.bench;

import dev.weft.Device;
import dev.weft.bench.Report;
import dev.weft.bench.Row;
import dev.weft.bench.Suite;
import dev.weft.bench.breadth.Breadth;
import dev.weft.bench.breadth.Outcome;
import dev.weft.cli.console.BadInputException;
import dev.weft.cli.console.Environment;
import dev.weft.cli.console.Exit;
import dev.weft.cli.console.JsonOption;
import dev.weft.cli.console.Output;
import dev.weft.cli.console.OutputFile;
import dev.weft.cli.console.Progress;
import dev.weft.cli.console.Subcommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "bench", description = "Time Weft beside its peers, with ratios and targets.")
public final class BenchCommand implements Subcommand {
  @Parameters(
      paramLabel = "WORKLOAD",
      completionCandidates = Names.class,
      description = "Any of ${COMPLETION-CANDIDATES}. Default: all on a GPU, else the cpu- ones.")
  List<String> workloads = new ArrayList<>();

  @Option(
      names = "--tsv",
      description = "Print workload, peer, weft_us and peer_us, with tabs between them.")
  boolean tsv;

  @Option(names = "--plot", paramLabel = "FILE.png", description = "Draw the ratios as bars.")
  @Nullable Path plot;

  @Option(
      names = "--breadth",
      description = "Time the table of ordinary calls. Each WORKLOAD is then a part of a name.")
  boolean breadth;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Draws the shapes of --breadth. Default: 1.")
  @Nullable Long seed;

  @Option(
      names = "--peers",
      paramLabel = "FILE",
      description = "Keeps the peers' times of --breadth, and gives those that it already has.")
  @Nullable Path peers;

  @Mixin final JsonOption json = new JsonOption();

  static final class Names implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return Suite.names().iterator();
    }
  }

  @Override
  public int execute(Output output) {
    if (breadth) return breadth(output);
    if (seed != null || peers != null)
      throw new BadInputException("--seed and --peers need --breadth");
    Suite suite = BadInputException.ifRefused("", () -> Suite.of(workloads));
    OutputFile picture = plot == null ? null : OutputFile.picture("--plot", plot, List.of());
    Device device = Environment.bestDevice();
    Report report;
    if (!output.json())
      output.out().println(tsv ? BenchFormats.TSV_HEADER : BenchFormats.header(device));
    try (Progress progress = output.progress()) {
      Consumer<Row> print =
          row -> {
            if (!output.json())
              progress.printAbove(
                  output.out(), tsv ? BenchFormats.tsv(row) : BenchFormats.line(row));
          };
      report = suite.run(device, Environment.inCheckout("bench/peers"), progress::show, print);
    }
    if (picture != null && !report.rows().isEmpty())
      picture.write(BenchPlot.of(device.model(), report.rows())::write);
    if (output.json()) output.out().println(BenchFormats.json(device, report));
    else report.notes().forEach(tsv ? output::warn : output.out()::println);
    report.failures().forEach(output::warn);
    return report.failures().isEmpty() ? Exit.DONE : Exit.FAILED;
  }

  private int breadth(Output output) {
    if (plot != null) throw new BadInputException("--plot does not go with --breadth");
    if (peers != null && !Files.isDirectory(peers.toAbsolutePath().resolveSibling(".")))
      throw new BadInputException("--peers: there is no folder for " + peers);
    Device device = Environment.bestDevice();
    long drawn = seed == null ? 1 : seed;
    Breadth table = BadInputException.ifRefused("", () -> Breadth.of(device, drawn, workloads));
    Breadth.Result result;
    try (Progress progress = output.progress()) {
      result = table.run(Environment.inCheckout("bench/peers"), peers, progress::show);
    } catch (IOException e) {
      throw BadInputException.cannot("use", Objects.requireNonNull(peers), e);
    }
    if (output.json()) {
      output.out().println(BreadthFormats.json(device, drawn, result));
    } else {
      if (!tsv) output.out().println(device.name() + ": " + device.model() + ", seed " + drawn);
      BreadthFormats.lines(result.outcomes(), tsv).forEach(output.out()::println);
      Consumer<String> note = tsv ? output::warn : output.out()::println;
      note.accept(BreadthFormats.summary(result.outcomes()));
      result.notes().forEach(note);
    }
    result.failures().forEach(output::warn);
    boolean right = result.outcomes().stream().noneMatch(Outcome::differs);
    return right && result.failures().isEmpty() ? Exit.DONE : Exit.FAILED;
  }
}
