package dev.weft.bench.startup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.Device;
import dev.weft.bench.timing.Inputs;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import dev.weft.bench.timing.WrongResultException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * From starting a process to its first line of output. The set-up fills the disk caches.
 *
 * @param result a pattern for that line
 */
public record Startup(String name, double seconds, List<String> command, String result)
    implements Workload {
  private static final Path GRID = Inputs.dataFolder().resolve("opf/pglib_opf_case10000_goc.m.gz");

  /** These two are libraries' users, in a JVM with default options. */
  public static final Workload KERNEL =
      new Startup("startup", 1, java(FirstResult.class), "\\[2.0, 4.0, 6.0]");

  public static final Workload ANALYSES =
      new Startup("startup-analyses", 1.125, java(Analyses.class), "\\[(true, )+true]");

  public static final Workload SOLVE =
      new Startup("startup-solve", 1, weft("solve", "poisson3d:100"), ".*\"converged\".*");
  public static final Workload POWER_FLOW =
      new Startup("startup-opf", 2.5, weft("opf", GRID.toString()), ".*\"optimal\".*");

  private static List<String> java(Class<?> program) {
    return List.of(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "--enable-native-access=ALL-UNNAMED",
        "-cp",
        System.getProperty("java.class.path"),
        program.getName());
  }

  private static List<String> weft(String command, String input) {
    Path launcher = Path.of(System.getProperty("weft.home", ""), "weft").toAbsolutePath();
    return List.of(launcher.toString(), command, input, "--json");
  }

  @Override
  public Target target() {
    return new Target.Time(seconds * 1e6);
  }

  @Override
  public Optional<Path> missingData() {
    return Optional.of(GRID)
        .filter(grid -> command.contains(grid.toString()) && Files.notExists(grid));
  }

  @Override
  public Trial prepare(Device device) {
    ProcessBuilder program =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    program.environment().put("WEFT_DEVICE", device.name());
    List<Run> runs = new ArrayList<>();
    return new Trial(
        "a new JVM",
        1,
        () -> runs.add(Run.untilFirstLine(program)),
        () -> {
          List<String> results = runs.stream().map(Run::firstLine).toList();
          if (results.size() != 1 || !results.getFirst().matches(result))
            throw new WrongResultException("the program printed " + results);
        },
        () -> runs.getLast().awaitExit());
  }

  private record Run(Process process, String firstLine) {
    static Run untilFirstLine(ProcessBuilder program) {
      try {
        Process process = program.start();
        return new Run(process, String.valueOf(process.inputReader(UTF_8).readLine()));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    /** So that one run's shutdown cannot slow the next one's start. */
    void awaitExit() {
      int code = process.onExit().join().exitValue();
      if (code != 0) throw new WrongResultException("the program exited with " + code);
    }
  }
}
