package dev.weft.internal.backend.gpu;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.Device;
import dev.weft.Internals;
import dev.weft.internal.backend.hip.Hip;
import dev.weft.internal.foreign.NativeLibrary;
import dev.weft.internal.foreign.NativeLibrary.Platform;
import dev.weft.internal.lang.Accesses;
import dev.weft.testing.Command;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;

/** Builds, loads and steers {@code hip-double.cpp}. Each instance has state of its own. */
final class HipDouble {
  private static final int LAUNCH_WORDS = 9;
  private static byte[] built;

  private final List<Path> folders;
  private final NativeLibrary library;

  /** A launch as the driver saw it, with the arguments read as the code object lays them out. */
  record Launch(
      List<Long> grid,
      List<Long> block,
      long sharedBytes,
      long stream,
      boolean cooperative,
      List<Long> arguments) {}

  HipDouble(Path folder) throws IOException {
    Files.write(folder.resolve(Hip.VENDOR.driver().files(Platform.HERE).getFirst()), build(folder));
    folders = List.of(folder);
    library = NativeLibrary.load(folders, Hip.VENDOR.driver().files(Platform.HERE)).orElseThrow();
  }

  private static synchronized byte[] build(Path folder) throws IOException {
    if (built != null) return built;
    HostCompiler compiler = new HostCompiler(Hip.VENDOR);
    Path source = folder.resolve("hip-double.cpp");
    Path binary = folder.resolve("hip-double.so");
    try (InputStream text = HipDouble.class.getResourceAsStream("hip-double.cpp")) {
      Files.copy(text, source);
    }
    // With no soname and its own symbols bound, the loader never mixes it up with the real library.
    Command result =
        compiler.run(
            "-shared",
            "-fPIC",
            "-Wall",
            "-Wl,-Bsymbolic",
            "-o",
            binary.toString(),
            source.toString());
    assertEquals(0, result.status(), result.output());
    built = Files.readAllBytes(binary);
    return built;
  }

  Driver driver() {
    return Driver.load(Hip.VENDOR, folders, () -> {});
  }

  Device device(int ordinal) {
    return device(driver(), ordinal);
  }

  /** The tests' kernels are in Weft's packages, and are to compile as a user's do. */
  static Device device(Driver driver, int ordinal) {
    System.setProperty("weft.compile_in_launch", "1");
    try {
      return Internals.device(driver.open(ordinal));
    } finally {
      System.clearProperty("weft.compile_in_launch");
    }
  }

  void failNext(String function, String error) {
    try (Arena arena = Arena.ofConfined()) {
      call(
          "doubleFailNext",
          arena.allocateFrom(function).address(),
          arena.allocateFrom(error).address());
    }
  }

  /** Makes the next launch write a fault record, found through the arguments at these offsets. */
  void faultNext(int serialAt, int recordAt, int message, long operand) {
    call("doubleFaultNext", serialAt, recordAt, message, operand);
  }

  /**
   * What has been done with graphs.
   *
   * @param lastAncestors for each kernel of the graph that was launched last, those before it as
   *     bits
   */
  record Graphs(long live, long launches, List<Long> lastAncestors) {}

  Graphs graphs() {
    MemorySegment into = Arena.ofAuto().allocate(JAVA_LONG, 3 + Long.SIZE);
    call("doubleGraphs", into.address());
    long[] words = into.toArray(JAVA_LONG);
    return new Graphs(
        words[0], words[1], LongStream.of(words).skip(3).limit(words[2]).boxed().toList());
  }

  long streamCount() {
    return get("doubleStreamCount");
  }

  long moduleCount() {
    return get("doubleModuleCount");
  }

  long pinnedCount() {
    return get("doublePinnedCount");
  }

  /** The code object of the function that was loaded last. */
  byte[] lastImage() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment size = arena.allocate(JAVA_LONG);
      long image = NativeLibrary.result(word -> call("doubleLastImage", word, size.address()));
      return Accesses.EVERYTHING.asSlice(image, size.get(JAVA_LONG, 0)).toArray(JAVA_BYTE);
    }
  }

  /**
   * Launches a new kernel twice. The first time loads its code object, whose metadata tells the
   * double which arguments to take the second time.
   */
  Launch record(Runnable launch) {
    launch.run();
    List<KernelLayout.Argument> arguments =
        CodeObjectNote.kernels(lastImage()).getFirst().arguments();
    for (KernelLayout.Argument argument : arguments)
      call("doubleDeclareArgument", argument.offset(), argument.size());
    launch.run();
    MemorySegment made = Accesses.EVERYTHING.asSlice(get("doubleLastLaunch"));
    List<Long> words =
        LongStream.range(0, LAUNCH_WORDS).mapToObj(i -> made.getAtIndex(JAVA_LONG, i)).toList();
    MemorySegment values = made.asSlice((long) LAUNCH_WORDS * Long.BYTES);
    return new Launch(
        words.subList(0, 3),
        words.subList(3, 6),
        words.get(6),
        words.get(7),
        words.get(8) != 0,
        arguments.stream().map(argument -> read(values, argument)).toList());
  }

  private static long read(MemorySegment values, KernelLayout.Argument argument) {
    return argument.size() == Long.BYTES
        ? values.get(JAVA_LONG, argument.offset())
        : values.get(JAVA_INT, argument.offset());
  }

  private long get(String function) {
    return NativeLibrary.result(word -> call(function, word));
  }

  private void call(String function, long... arguments) {
    assertEquals(0, library.call(function, arguments), function);
  }
}
