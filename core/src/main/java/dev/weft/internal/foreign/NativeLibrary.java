package dev.weft.internal.foreign;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

/**
 * A vendor's shared library, whose functions take integers and pointers and return a status.
 *
 * <p>The driver's calls go through one method handle with eleven 64-bit parameters. On the 64-bit
 * calling conventions a callee ignores extra arguments and the upper half of a narrow one, and
 * linking a handle for each signature would slow every start.
 */
public final class NativeLibrary {
  static final int MAX_ARGUMENTS = 11;

  /** It is linked only where there is a library to call. */
  private static final class Usual {
    static final MethodHandle CALL = link(MAX_ARGUMENTS);
  }

  /** For the long parameter lists of BLAS and LAPACK. It is linked only if they are used. */
  private static final class Wide {
    static final int ARGUMENTS = 24;
    static final MethodHandle CALL = link(ARGUMENTS).asSpreader(long[].class, ARGUMENTS);
  }

  /** The operating systems, which name their libraries differently. */
  public enum Platform {
    LINUX,
    WINDOWS,
    MACOS;

    public static final Platform HERE = named(System.getProperty("os.name", ""));

    public static Platform named(String system) {
      if (system.startsWith("Windows")) return WINDOWS;
      return system.startsWith("Mac") ? MACOS : LINUX;
    }

    /** A GPU vendor's files on this platform. Neither vendor supports macOS. */
    public List<String> vendorFiles(List<String> linux, List<String> windows) {
      return switch (this) {
        case LINUX -> linux;
        case WINDOWS -> windows;
        case MACOS -> List.of();
      };
    }
  }

  private final String file;
  private final SymbolLookup symbols;

  private NativeLibrary(String file, SymbolLookup symbols) {
    this.file = file;
    this.symbols = symbols;
  }

  private static MethodHandle link(int arguments) {
    return Linker.nativeLinker()
        .downcallHandle(
            FunctionDescriptor.of(
                JAVA_INT, Collections.nCopies(arguments, JAVA_LONG).toArray(MemoryLayout[]::new)));
  }

  /** Loads the first of the files that is in one of the folders, or that the loader finds. */
  public static Optional<NativeLibrary> load(List<Path> folders, List<String> files) {
    List<String> candidates = new ArrayList<>();
    for (Path folder : folders) {
      for (String file : files) candidates.add(folder.resolve(file).toAbsolutePath().toString());
    }
    candidates.addAll(files);
    for (String candidate : candidates) {
      try {
        return Optional.of(
            new NativeLibrary(candidate, SymbolLookup.libraryLookup(candidate, Arena.global())));
      } catch (IllegalArgumentException _) {
        // Not there: try the next.
      }
    }
    return Optional.empty();
  }

  /** Loads a file of its folder, if there is one, so that the loader knows that by name. */
  public void loadBeside(List<String> files) {
    Path folder = Path.of(file).getParent();
    if (folder != null) load(List.of(folder), files);
  }

  /** The name of the file behind any links, as the process has it mapped. */
  public String realFileName() {
    String name = Path.of(file).getFileName().toString();
    try (Stream<String> mappings =
        Files.lines(Path.of("/proc/self/maps"), StandardCharsets.ISO_8859_1)) {
      return mappings
          .map(line -> line.substring(line.lastIndexOf('/') + 1))
          .filter(mapped -> mapped.startsWith(name))
          .findFirst()
          .orElse(name);
    } catch (IOException _) {
      return name;
    }
  }

  public boolean has(String symbol) {
    return symbols.find(symbol).isPresent();
  }

  public MemorySegment function(String symbol) {
    return symbols
        .find(symbol)
        .orElseThrow(() -> new IllegalStateException(file + " is too old to have " + symbol));
  }

  public int call(String symbol, long... arguments) {
    return call(function(symbol), arguments);
  }

  /** Calls a function whose status is zero for success, and throws for any other. */
  public void callChecked(String symbol, long... arguments) {
    int status = call(symbol, arguments);
    if (status != 0) throw new IllegalStateException(symbol + " failed with error " + status);
  }

  public static int call(MemorySegment function, long... arguments) {
    long[] a =
        arguments.length == MAX_ARGUMENTS ? arguments : Arrays.copyOf(arguments, MAX_ARGUMENTS);
    try {
      if (arguments.length > MAX_ARGUMENTS)
        return (int) Wide.CALL.invokeExact(function, Arrays.copyOf(arguments, Wide.ARGUMENTS));
      return (int)
          Usual.CALL.invokeExact(
              function, a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10]);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new AssertionError(e);
    }
  }

  /** Passes a zeroed word for a function to write its result to, and gives that. */
  public static long result(LongConsumer call) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment word = arena.allocate(JAVA_LONG);
      call.accept(word.address());
      return word.get(JAVA_LONG, 0);
    }
  }
}
