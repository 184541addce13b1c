package dev.weft.internal.backend.gpu;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.DeviceEvent;
import dev.weft.DeviceStream;
import dev.weft.F64Array;
import dev.weft.Grid;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.Internals;
import dev.weft.NativeKernel;
import dev.weft.internal.backend.hip.Hip;
import dev.weft.internal.backend.source.CppSource;
import dev.weft.internal.compiler.ir.Form;
import dev.weft.internal.compiler.ir.LaunchWords;
import dev.weft.testing.Tools;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.IntFunction;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a launch hands to HIP: the real compiler's code objects, given to {@link HipDouble}. */
class HipLaunchTest {
  private HipDouble hip;
  private Device device;
  private GpuTarget target;

  /** Of the kernel that was translated last. */
  private CppSource source;

  @BeforeEach
  void load(@TempDir Path folder) throws IOException {
    Tools.assumeCompiler(Hip.VENDOR);
    hip = new HipDouble(folder);
    open(0);
  }

  private void open(int ordinal) {
    device = hip.device(ordinal);
    target = new Context(hip.driver(), ordinal).target();
    Internals.runtime(device)
        .launcher()
        .observe((form, body) -> source = target.source(form, body));
  }

  private int parameter(int word) {
    return source.parameters().stream().map(CppSource.Parameter::word).toList().indexOf(word);
  }

  private Runnable fill(long count) {
    I32Array x = I32Array.zeros(device, 1);
    return () -> device.forEachLong(count, i -> x.set(0, (int) i));
  }

  @ParameterizedTest
  @CsvSource({"0, 64", "1, 32"})
  void theCodeObjectIsCompiledForTheDevice(int ordinal, int waveSize) {
    open(ordinal);
    fill(1).run();
    assertArrayEquals(
        new GpuCompiler(target, CodeCache.standard()).compile(source), hip.lastImage());
    KernelLayout loaded = CodeObjectNote.kernels(hip.lastImage()).getFirst();
    assertEquals(KernelLayout.of(source.symbol(), target, source), loaded);
    assertEquals(waveSize, loaded.waveSize());
  }

  @ParameterizedTest
  @CsvSource({"0, 40", "1, 10"})
  void theClockAdvancesEvenIfItsRateReadsZero(int ordinal, long tickNanos) {
    open(ordinal);
    I64Array x = I64Array.zeros(device, 1);
    HipDouble.Launch launch = hip.record(() -> device.forEach(1, i -> x.set(i, System.nanoTime())));
    assertEquals(tickNanos, launch.arguments().get(parameter(LaunchWords.TICK_NANOS)));
  }

  @Test
  void capturedValuesArriveInTheCurrentStream() {
    F64Array x = F64Array.zeros(device, 1000);
    try (DeviceStream stream = device.newStream();
        var _ = stream.use()) {
      HipDouble.Launch launch = hip.record(() -> mix(x, -7, 1L << 40, 1.5f, 0.1));
      assertEquals(stream.handle(), launch.stream());
      assertFalse(launch.cooperative());
      assertEquals(1000, launch.arguments().get(parameter(LaunchWords.COUNT)));
      List<Long> captured =
          List.of(
              x.address(),
              -7L,
              1L << 40,
              (long) Float.floatToIntBits(1.5f),
              Double.doubleToLongBits(0.1));
      assertTrue(launch.arguments().containsAll(captured), launch + " lacks one of " + captured);
    }
  }

  private void mix(F64Array x, int a, long b, float c, double d) {
    device.forEach(x.length(), i -> x.set(i, (double) ((i ^ a) + b) * (c + i) + d));
  }

  @Test
  void aNativeKernelGetsItsArgumentsInOrder() {
    I32Array x = I32Array.zeros(device, 8);
    NativeKernel kernel =
        NativeKernel.of(
                "put",
                "extern \"C\" __global__ void put(int a, int* x, float b, long long c) { x[a] = b + c; }")
            .withSharedBytes(512);
    assertEquals(
        new HipDouble.Launch(
            List.of(5L, 1L, 1L),
            List.of(96L, 1L, 1L),
            512,
            device.currentStream().handle(),
            false,
            List.of(-3L, x.address() + 8, (long) Float.floatToIntBits(2.5f), Long.MIN_VALUE)),
        hip.record(
            () -> device.launch(Grid.of(5, 96), kernel, -3, x.slice(2, 8), 2.5f, Long.MIN_VALUE)));
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 257, 1L << 31, (1L << 32) + 1, (1L << 34) + 1, 1L << 38})
  void theGridCoversEveryIndexWithinHipsLimit(long count) {
    HipDouble.Launch launch = hip.record(fill(count));
    for (int axis = 0; axis < 3; axis++)
      assertTrue(launch.grid().get(axis) * launch.block().get(axis) < 1L << 32, launch.toString());
    int span = parameter(LaunchWords.SPAN);
    long perBlock = span < 0 ? launch.block().getFirst() : launch.arguments().get(span);
    long rows = launch.grid().get(1);
    long spare = launch.grid().getFirst() * rows - Math.ceilDiv(count, perBlock);
    assertTrue(spare >= 0 && spare < rows, launch.toString());
    assertEquals(count, launch.arguments().get(parameter(LaunchWords.COUNT)));
  }

  @Test
  void theLargestGridOfBlocksIsAccepted() {
    I32Array x = I32Array.zeros(device, 1);
    long blocks = (1L << 22) - 1;
    HipDouble.Launch launch =
        hip.record(() -> device.launch(Grid.of(blocks, 1024), t -> x.set(0, t.indexInBlock())));
    assertEquals(List.of(blocks, 1L, 1L), launch.grid());
    assertEquals(List.of(1024L, 1L, 1L), launch.block());
  }

  @Test
  void aResidentGridIsCooperativeAndAsLargeAsFits() {
    I32Array x = I32Array.zeros(device, 1);
    HipDouble.Launch launch =
        hip.record(
            () ->
                device.launch(
                    Grid.resident(256),
                    t -> {
                      I32Array tile = t.sharedI32(5000);
                      tile.set(t.indexInBlock(), t.index());
                      t.gridBarrier();
                      x.set(0, tile.get(255 - t.indexInBlock()));
                    }));
    assertTrue(launch.cooperative());
    assertEquals(source.sharedBytes(), launch.sharedBytes());
    // Three tiles of 20,000 bytes fit a multiprocessor.
    assertEquals(List.of(3L * device.capabilities().multiprocessors(), 1L, 1L), launch.grid());
  }

  private Runnable resident(int maxBlocks) {
    I32Array x = I32Array.zeros(device, 1);
    return () ->
        device.launch(
            Grid.resident(64).withMaxBlocks(maxBlocks),
            t -> {
              t.gridBarrier();
              x.set(0, 1);
            });
  }

  @Test
  void withoutCooperativeLaunchAResidentGridHasABlockForEachMultiprocessor() {
    open(1);
    HipDouble.Launch launch = hip.record(resident(Integer.MAX_VALUE));
    assertFalse(launch.cooperative());
    assertEquals(List.of(48L, 1L, 1L), launch.grid());
  }

  @ParameterizedTest
  @CsvSource({"24, false", "25, true"})
  void residentGridsThatDoNotFitTogetherTakeTurns(int blocks, boolean takeTurns) {
    open(1);
    Runnable first = resident(blocks);
    Runnable second = resident(blocks);
    device.synchronize();
    DeviceEvent before = device.currentStream().mark();
    first.run();
    try (DeviceStream other = device.newStream();
        var _ = other.use()) {
      second.run();
      other.synchronize();
      // The double runs a stream's work only when something waits for it.
      assertEquals(takeTurns, before.isDone());
    }
  }

  @Test
  void codeIsUnloadedOnceNothingRefersToItAndItsLaunchesHaveEnded() {
    hip.record(fill(1));
    byte[] image = hip.lastImage();
    Context context = new Context(hip.driver(), 0);
    DriverQueue queue = new DriverQueue(context);
    Modules modules = new Modules(context, () -> List.of(queue.mark()));
    IntFunction<Modules.Function> load =
        number -> modules.function("source " + number, source.symbol(), 0, () -> image);
    long before = hip.moduleCount();
    Modules.Function kept = load.apply(0);
    for (int number = 1; number < 1000; number++) launch(queue, load.apply(number));
    System.gc();
    for (int number = 1000; number < 1100; number++) launch(queue, load.apply(number));
    assertEquals(before + 1100, hip.moduleCount());
    for (int number = 1100; hip.moduleCount() > before + 400; number++) {
      assertTrue(number < 2000, "Nothing is unloaded");
      System.gc();
      queue.synchronize();
      launch(queue, load.apply(number));
    }
    assertSame(kept, load.apply(0));
    launch(queue, kept);
  }

  private static void launch(DriverQueue queue, Modules.Function function) {
    Form form = new Form(Form.Domain.COOPERATIVE, 1, 0, false);
    long[] words = new long[LaunchWords.FIRST_CAPTURED];
    words[LaunchWords.COUNT] = 1;
    queue.launch(
        new GpuKernel(function, form, 1, 0, new int[0], false, 0, 0, false, false, null), words);
  }

  @Test
  void eventsGiveTheDevicesTime() {
    Runnable launch = fill(1);
    launch.run();
    DeviceEvent start = device.currentStream().mark();
    launch.run();
    launch.run();
    // The double's clock gives each launch 1.5 ms.
    assertEquals(Duration.ofMillis(3), device.currentStream().mark().since(start));
  }

  @Test
  void aFaultRecordBecomesTheKernelsException() {
    Runnable launch =
        () ->
            device.forEach(
                100,
                i -> {
                  if (i > 40) throw new ArithmeticException("Item " + i);
                });
    hip.record(launch);
    device.synchronize();
    hip.faultNext(
        source.offset(parameter(LaunchWords.SERIAL)),
        source.offset(parameter(LaunchWords.FAULT_RECORD)),
        0,
        42);
    launch.run();
    Throwable fault = assertThrows(ArithmeticException.class, device::synchronize);
    assertEquals("Item 42", fault.getMessage());
    assertEquals("HipLaunchTest.java", fault.getStackTrace()[0].getFileName());
    launch.run();
    device.synchronize();
  }

  @Test
  void aLibrarysKernelThatCannotBeLoadedFailsAtTheWaitAndCanBeTriedAgain() {
    device = Internals.device(hip.driver().open(0));
    Runnable launch = fill(1);
    hip.failNext("hipModuleLoadData", "hipErrorNoBinaryForGpu");
    Executable launchAndWait =
        () -> {
          launch.run();
          device.synchronize();
        };
    String message = assertThrows(IllegalStateException.class, launchAndWait).getMessage();
    assertTrue(message.endsWith("hipModuleLoadData failed with hipErrorNoBinaryForGpu"), message);
    launch.run();
    device.synchronize();
    assertEquals(1, CodeObjectNote.kernels(hip.lastImage()).size());
  }

  @ParameterizedTest
  @CsvSource({
    "hipModuleLoadData, hipErrorNoBinaryForGpu",
    "hipModuleGetFunction, hipErrorNotFound",
    "hipModuleLaunchKernel, hipErrorInvalidConfiguration"
  })
  void aRefusedLaunchNamesTheErrorAndCanBeTriedAgain(String function, String error) {
    Runnable launch = fill(1);
    hip.failNext(function, error);
    assertEquals(
        function + " failed with " + error,
        assertThrows(IllegalStateException.class, launch::run).getMessage());
    launch.run();
    device.synchronize();
  }
}
