package dev.weft.internal.compiler.cache;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.IndexKernel;
import dev.weft.Internals;
import dev.weft.internal.compiler.frontend.Bindings;
import dev.weft.internal.compiler.frontend.Translation;
import dev.weft.internal.compiler.inspect.Printer;
import dev.weft.internal.compiler.ir.Form;
import dev.weft.internal.compiler.ir.Kernel;
import dev.weft.internal.compiler.ir.Machine;
import dev.weft.internal.compiler.passes.DeadCode;
import dev.weft.internal.lang.Body;
import dev.weft.internal.lang.Specialized;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;

/** Each call of {@link #isFound} stands for a new process. */
class TranslationCacheTest {
  private static final Form FORM = Form.forEach(Form.Domain.LINE);
  private static final int[] PRIMES = {2, 3, 5, 7};

  @TempDir Path folder;
  private Function<Class<?>, String> versions = _ -> "1";
  private Machine machine = new Machine(32, Set.of(), 48 << 10, false);

  private interface Step {
    float of(float x);
  }

  private record Scale(float factor) implements Step {
    @Override
    public float of(float x) {
      return x * factor;
    }
  }

  private record Power(@Specialized int exponent) implements Step {
    @Override
    public float of(float x) {
      float product = 1;
      for (int i = 0; i < exponent; i++) product *= x;
      return product;
    }
  }

  @Specialized
  private static final class Lookup implements Step {
    private final float[] table;

    Lookup(float[] table) {
      this.table = table;
    }

    @Override
    public float of(float x) {
      return table[(int) x];
    }
  }

  private static IndexKernel applying(Step... steps) {
    float[] values = new float[8];
    return i -> {
      if (values[i] < 0) throw new IllegalStateException("Negative at " + i + ": " + values[i]);
      for (Step step : steps) values[i] = step.of(values[i]) + PRIMES[i & 3];
    };
  }

  /** Whatever the cache gives must be what the front end gives. */
  private boolean isFound(IndexKernel kernel) {
    Body body = Internals.body(kernel);
    TranslationCache cache = new TranslationCache(folder, versions);
    Bindings given = new Bindings(body);
    Bindings fresh = new Bindings(body);
    Kernel actual = cache.translate(body, given, FORM, machine, false).kernel();
    Kernel expected = Translation.of(fresh, FORM, machine, false, DeadCode::remove).kernel();
    assertEquals(Printer.print(expected), Printer.print(actual));
    assertEquals(expected.messages(), actual.messages());
    assertArrayEquals(fresh.words(), given.words());
    return cache.hits() == 1;
  }

  @Test
  void laterProcessesFindKernelsWhateverTheirArguments() {
    assertFalse(isFound(applying(new Scale(2), new Power(3))));
    assertTrue(isFound(applying(new Scale(5), new Power(3))));
  }

  @Test
  void keepsEachShapeOfCapturesApart() {
    List<IndexKernel> kernels =
        List.of(
            applying(),
            applying(new Scale(2)),
            applying(new Power(2)),
            applying(new Power(3)),
            applying(new Power(3), new Power(2)),
            applying(new Power(3), null));
    for (IndexKernel kernel : kernels) assertFalse(isFound(kernel));
    for (IndexKernel kernel : kernels.reversed()) assertTrue(isFound(kernel));
  }

  @Test
  void keepsLambdasOfOneClassApart() {
    int[] values = new int[1];
    List<IndexKernel> kernels = List.of(i -> values[i] += 1, i -> values[i] += 2);
    for (IndexKernel kernel : kernels) assertFalse(isFound(kernel));
    for (IndexKernel kernel : kernels) assertTrue(isFound(kernel));
  }

  @Test
  void seesChangedTables() {
    assertFalse(isFound(applying(new Lookup(new float[] {1, 2, 3}))));
    assertFalse(isFound(applying(new Lookup(new float[] {1, 2, 4}))));
    assertTrue(isFound(applying(new Lookup(new float[] {1, 2, 3}))));
  }

  @Test
  void translatesAgainAfterCodeHasChanged() {
    for (Class<?> changed : List.of(getClass(), Scale.class, Step.class, Translation.class)) {
      versions = type -> type == changed ? "2" : "1";
      assertFalse(isFound(applying(new Scale(2))), changed.getName());
      assertTrue(isFound(applying(new Scale(2))), changed.getName());
    }
  }

  @Test
  void translatesAgainForAnotherMachine() {
    assertFalse(isFound(applying(new Scale(2))));
    machine = new Machine(64, Set.of(), 48 << 10, false);
    assertFalse(isFound(applying(new Scale(2))));
  }

  @Test
  void storesNothingThatDependsOnClassesWithoutVersions() {
    versions = type -> type == Scale.class ? null : "1";
    assertFalse(isFound(applying(new Scale(2))));
    assertFalse(isFound(applying(new Scale(2))));
  }

  @Test
  void replacesDamagedEntries() throws IOException {
    assertFalse(isFound(applying(new Scale(2))));
    try (Stream<Path> entries = Files.list(folder.resolve("translations"))) {
      for (Path entry : entries.toList()) {
        byte[] bytes = Files.readAllBytes(entry);
        bytes[bytes.length - 20] ^= 1;
        Files.write(entry, bytes);
      }
    }
    assertFalse(isFound(applying(new Scale(2))));
    assertTrue(isFound(applying(new Scale(2))));
  }

  @Test
  void onlyJarsGiveVersions() {
    assertNull(Jars.versionOf(getClass()));
    assertNotNull(Jars.versionOf(Test.class));
    assertNotEquals(Jars.versionOf(Test.class), Jars.versionOf(ParameterizedTest.class));
  }
}
