package dev.weft.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.fail;

import dev.weft.Device;
import dev.weft.Internals;
import dev.weft.fuzz.KernelWriter.Source;
import dev.weft.internal.backend.asm.Isa;
import dev.weft.internal.backend.cpu.Simd;
import dev.weft.internal.process.Settings;
import dev.weft.testing.OnEveryDevice;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Random kernels give the same bits on every device as in plain Java. {@code WEFT_FUZZ_KERNELS}
 * sets how many run, and {@code WEFT_FUZZ_SEED} the first of their consecutive seeds.
 */
class RandomKernelsTest {
  private static final int KERNELS_PER_JAVAC_CALL = 150;
  private static final int FAILURES_LISTED = 30;

  private static URLClassLoader loader;
  private static List<Trial> trials;

  private record Failure(Source source, String difference) {}

  @BeforeAll
  static void writeAndCompileKernels(@TempDir Path folder) throws IOException {
    long first = Settings.get("fuzz_seed").map(Long::parseLong).orElse(0L);
    int count = Settings.get("fuzz_kernels").map(Integer::parseInt).orElse(300);
    List<Source> sources =
        LongStream.range(first, first + count).parallel().mapToObj(KernelWriter::write).toList();
    sources.stream().gather(Gatherers.windowFixed(KERNELS_PER_JAVAC_CALL)).toList().parallelStream()
        .forEach(batch -> Javac.compile(batch, folder));
    loader = new URLClassLoader(new URL[] {folder.toUri().toURL()}, Program.class.getClassLoader());
    trials = sources.parallelStream().map(source -> new Trial(source, loader)).toList();
  }

  @AfterAll
  static void closeLoader() throws IOException {
    if (loader != null) loader.close();
  }

  @OnEveryDevice
  void kernelsMatchPlainJava(Device device) {
    compare(trials, device);
  }

  /** Each width takes a third of the kernels. */
  @ParameterizedTest
  @ValueSource(ints = {128, 256, 512})
  void kernelsMatchPlainJavaInVectorLanes(int bits) {
    compare(
        trials.stream()
            .filter(trial -> 128 << Math.floorMod(trial.source.seed(), 3) == bits)
            .toList(),
        Internals.inLanes(bits, _ -> {}));
  }

  /** Each level takes half of the kernels. */
  @ParameterizedTest
  @EnumSource(names = {"AVX2", "AVX512"})
  void kernelsMatchPlainJavaInLanesOfMachineCode(Isa isa) {
    int half = isa == Isa.AVX2 ? 0 : 1;
    compare(
        trials.stream().filter(trial -> (trial.source.seed() & 1) == half).toList(),
        Internals.inMachineCode(isa, Simd.Mode.ALWAYS, _ -> {}));
  }

  private static void compare(List<Trial> trials, Device device) {
    List<Failure> failures =
        trials.parallelStream()
            .flatMap(
                trial -> trial.difference(device).map(d -> new Failure(trial.source, d)).stream())
            .toList();
    if (!failures.isEmpty()) fail(report(device, trials.size(), failures));
  }

  @Test
  void seedFixesTheKernel() {
    assertEquals(KernelWriter.write(7), KernelWriter.write(7));
  }

  private static String report(Device device, int tried, List<Failure> failures) {
    Failure shortest = failures.getFirst();
    for (Failure failure : failures) {
      if (failure.source.text().length() < shortest.source.text().length()) shortest = failure;
    }
    return """
        %d of %d kernels differ from plain Java on %s:
        %s

        The shortest runs alone with WEFT_FUZZ_SEED=%d WEFT_FUZZ_KERNELS=1: %s
        %s"""
        .formatted(
            failures.size(),
            tried,
            device,
            failures.stream()
                .limit(FAILURES_LISTED)
                .map(
                    f ->
                        "seed "
                            + f.source.seed()
                            + ": "
                            + f.difference.lines().findFirst().orElseThrow())
                .collect(Collectors.joining("\n")),
            shortest.source.seed(),
            shortest.difference,
            shortest.source.text());
  }
}
