package dev.weft.internal.gpu;

import dev.weft.internal.ir.CompileError;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/** NVRTC, or a library with the same functions under another prefix. */
final class RuntimeCompiler {
  private static final Map<Vendor, Optional<RuntimeCompiler>> LOADED = new ConcurrentHashMap<>();

  private static final long STACK_BYTES = 512L << 20;

  private final Vendor vendor;
  private final NativeLibrary library;
  private final String version;

  private RuntimeCompiler(Vendor vendor, NativeLibrary library) {
    this.vendor = vendor;
    this.library = library;
    long both = NativeLibrary.result(word -> call("Version", word, word + Integer.BYTES));
    version = vendor.compilerPrefix() + " " + (int) both + "." + (both >>> Integer.SIZE);
  }

  static Optional<RuntimeCompiler> of(Vendor vendor) {
    return LOADED.computeIfAbsent(
        vendor,
        _ ->
            NativeLibrary.load(vendor.toolkitFolders(), vendor.compilerFiles())
                .map(library -> new RuntimeCompiler(vendor, library)));
  }

  String version() {
    return version;
  }

  /** The compiler recurses over long expressions, and would overflow a Java thread's stack. */
  byte[] compile(String source, String name, List<String> options) {
    Executor roomy =
        work ->
            Thread.ofPlatform().daemon().name("weft-compiler").stackSize(STACK_BYTES).start(work);
    try {
      return CompletableFuture.supplyAsync(() -> compileHere(source, name, options), roomy).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  private byte[] compileHere(String source, String name, List<String> options) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment handle = arena.allocate(ValueLayout.JAVA_LONG);
      call(
          "CreateProgram",
          handle.address(),
          arena.allocateFrom(source).address(),
          arena.allocateFrom(name).address(),
          0,
          0,
          0);
      long program = handle.get(ValueLayout.JAVA_LONG, 0);
      try {
        long[] texts =
            options.stream().mapToLong(option -> arena.allocateFrom(option).address()).toArray();
        if (library.call(
                vendor.compilerPrefix() + "CompileProgram",
                program,
                texts.length,
                arena.allocateFrom(ValueLayout.JAVA_LONG, texts).address())
            != 0) {
          throw new CompileError(
              version
                  + " could not compile "
                  + name
                  + " with "
                  + options
                  + ". Set WEFT_DUMP to a folder to see the source.\n"
                  + fetch(program, "ProgramLog", arena).getString(0));
        }
        return fetch(program, vendor.codeName(), arena).toArray(ValueLayout.JAVA_BYTE);
      } finally {
        call("DestroyProgram", handle.address());
      }
    }
  }

  private MemorySegment fetch(long program, String what, Arena arena) {
    MemorySegment bytes =
        arena.allocate(
            Math.max(1, NativeLibrary.result(size -> call("Get" + what + "Size", program, size))));
    call("Get" + what, program, bytes.address());
    return bytes;
  }

  private void call(String function, long... arguments) {
    int status = library.call(vendor.compilerPrefix() + function, arguments);
    if (status != 0)
      throw new IllegalStateException(
          vendor.compilerPrefix() + function + " failed with error " + status);
  }
}
