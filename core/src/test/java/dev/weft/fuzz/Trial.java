package dev.weft.fuzz;

import dev.weft.Device;
import dev.weft.KernelCompileException;
import dev.weft.Scope;
import dev.weft.fuzz.KernelWriter.Source;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One compiled kernel with what plain Java gives for it, to hold devices against. */
final class Trial {
  private static final int FRAMES_SHOWN = 20;

  final Source source;
  private final Program program;
  private final HostPort oracle;
  private final Map<Integer, RuntimeException> faults = new TreeMap<>();

  Trial(Source source, ClassLoader loader) {
    this.source = source;
    try {
      program = (Program) loader.loadClass(source.className()).getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot load " + source.className(), e);
    }
    oracle = new HostPort(new Dice(~source.seed()), source.slots());
    for (int index = 0; index < Port.INDICES; index++) {
      try {
        program.call(oracle, index);
      } catch (RuntimeException e) {
        faults.put(index, e);
      }
    }
  }

  /** The first way in which the device differs from plain Java. */
  Optional<String> difference(Device device) {
    // A stream of its own keeps this kernel from waiting for those of other threads.
    try (var stream = device.newStream();
        var _ = stream.use();
        var _ = Scope.open()) {
      DevicePort io = DevicePort.withInputsOf(oracle, device);
      try {
        program.launch(device, oracle, io);
        stream.synchronize();
        if (!faults.isEmpty()) return Optional.of("nothing was thrown, but Java threw " + faults);
      } catch (KernelCompileException e) {
        return Optional.of("refused: " + e.getMessage());
      } catch (RuntimeException e) {
        if (faults.values().stream().noneMatch(fault -> isSame(fault, e)))
          return Optional.of("Java threw " + faults + ", but the device " + trace(e));
      }
      return firstWrongResult(io.results().toArray());
    } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
      return Optional.of(trace(e));
    }
  }

  private Optional<String> firstWrongResult(long[] results) {
    for (int place = 0; place < results.length; place++) {
      int index = place % Port.INDICES;
      if (results[place] != oracle.results[place] && finishes(index))
        return Optional.of(
            "io.observe(%d, %d, ...) left %#x, but in Java %#x (each xor Port.VISITED)"
                .formatted(
                    index,
                    place / Port.INDICES,
                    results[place] ^ Port.VISITED,
                    oracle.results[place] ^ Port.VISITED));
    }
    return Optional.empty();
  }

  /** After a fault, the rest of its block may leave at their next barrier. */
  private boolean finishes(int index) {
    int group = source.cooperative() ? Port.BLOCK_SIZE : 1;
    return faults.keySet().stream().noneMatch(faulted -> faulted / group == index / group);
  }

  private static boolean isSame(RuntimeException java, RuntimeException device) {
    return java.getClass() == device.getClass()
        && (Objects.equals(java.getMessage(), device.getMessage())
            || isPreallocated(java)
            || isPreallocated(device));
  }

  /** Where hot code keeps faulting, HotSpot throws a shared exception with no message or trace. */
  private static boolean isPreallocated(RuntimeException thrown) {
    return thrown.getMessage() == null && thrown.getStackTrace().length == 0;
  }

  private static String trace(Throwable thrown) {
    return Stream.of(thrown.getStackTrace())
        .limit(FRAMES_SHOWN)
        .map(frame -> "\n\tat " + frame)
        .collect(Collectors.joining("", "threw " + thrown, ""));
  }
}
