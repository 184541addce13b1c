package dev.weft.cli;

import dev.weft.Device;
import dev.weft.bench.Report;
import dev.weft.bench.Suite;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "bench", description = "Time Weft beside its peers, with ratios and targets.")
final class BenchCommand implements Subcommand {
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

  @Mixin final JsonOption json = new JsonOption();

  static final class Names implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return Suite.names().iterator();
    }
  }

  @Override
  public int execute(Output output) {
    Suite suite = BadInputException.ifRefused("", () -> Suite.of(workloads));
    OutputFile picture = plot == null ? null : OutputFile.picture("--plot", plot, List.of());
    Device device = Environment.bestDevice();
    Report report;
    try (Progress progress = output.progress()) {
      report = suite.run(device, Environment.inCheckout("bench"), progress::show);
    }
    if (picture != null && !report.rows().isEmpty())
      picture.write(BenchPlot.of(device.model(), report.rows())::write);
    output.result(
        BenchFormats.json(device, report),
        tsv ? BenchFormats.tsv(report) : BenchFormats.table(device, report));
    if (tsv) report.notes().forEach(output::warn);
    report.failures().forEach(output::warn);
    return report.failures().isEmpty() ? Exit.DONE : Exit.FAILED;
  }
}
