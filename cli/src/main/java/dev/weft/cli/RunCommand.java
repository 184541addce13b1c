package dev.weft.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "run", description = "Run a single-file program, with Weft on the class path.")
final class RunCommand implements Subcommand.PassesArguments {
  @Parameters(index = "0", paramLabel = "FILE.java", description = "The program.")
  Path file = Path.of("");

  @Parameters(index = "1..*", paramLabel = "ARGS", description = "Passed to it as they are.")
  List<String> arguments = new ArrayList<>();

  @Override
  public int execute(Output output) throws Throwable {
    SourceProgram.compile(file).run(arguments);
    return Exit.DONE;
  }
}
