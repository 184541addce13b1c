package dev.weft.cli;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "check",
    description = "Run a program on simulated waves of 32 and 64 lanes, and report its bugs.")
final class CheckCommand implements Subcommand.PassesArguments {
  @Parameters(index = "0", paramLabel = "FILE.java", description = "The program.")
  Path file = Path.of("");

  @Parameters(index = "1..*", paramLabel = "ARGS", description = "Passed to it as they are.")
  List<String> arguments = new ArrayList<>();

  @Mixin final JsonOption json = new JsonOption();

  @Override
  public int execute(Output output) throws Exception {
    CheckReport report;
    try (Progress progress = output.progress();
        ChildProgram program = ChildProgram.compile(file, arguments)) {
      report =
          new CheckReport(
              simulate(program, "sim:wave32", progress), simulate(program, "sim:wave64", progress));
    }
    report.shownRun().print(output);
    output.result(report.json(), report.text());
    return report.passed() ? Exit.DONE : Exit.FAILED;
  }

  private static CheckReport.Simulation simulate(
      ChildProgram program, String device, Progress progress) throws Exception {
    progress.show("Running on " + device);
    Path findings = program.newFile();
    ChildRun run = program.run(Map.of("device", device, "findings_file", findings.toString()));
    return new CheckReport.Simulation(device, run, Files.readAllLines(findings));
  }
}
