package dev.weft.internal.backend.gpu;

import dev.weft.internal.compiler.ir.CompileError;
import dev.weft.internal.foreign.NativeLibrary;
import dev.weft.internal.foreign.NativeLibrary.Platform;
import dev.weft.internal.foreign.Toolkit;
import dev.weft.internal.process.ExitGate;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** NVRTC or hipRTC. */
final class RuntimeCompiler {
  private static final Map<List<Object>, Optional<RuntimeCompiler>> LOADED =
      new ConcurrentHashMap<>();
  private static final long STACK_BYTES = 512L << 20;

  private final CompilerApi api;
  private final NativeLibrary library;
  private final String version;
  private @Nullable List<String> targets;

  RuntimeCompiler(CompilerApi api, NativeLibrary library) {
    this.api = api;
    this.library = library;
    version = api.start(library);
  }

  static Optional<RuntimeCompiler> of(Vendor vendor, Toolkit toolkit) {
    CompilerApi api = vendor.compiler();
    return LOADED.computeIfAbsent(
        List.of(vendor, toolkit.skipped()),
        _ -> toolkit.load(api.files(Platform.HERE)).map(found -> new RuntimeCompiler(api, found)));
  }

  String version() {
    return version;
  }

  /** The architectures that it can compile for. */
  synchronized List<String> targets() {
    if (targets == null) targets = api.targets(library);
    return targets;
  }

  /** The compiler recurses over long expressions, and would overflow a Java thread's stack. */
  byte[] compile(String source, String name, List<String> options) {
    Executor roomy =
        work ->
            Thread.ofPlatform().daemon().name("weft-compiler").stackSize(STACK_BYTES).start(work);
    try {
      return CompletableFuture.supplyAsync(
              () -> ExitGate.pass(() -> compileHere(source, name, options)), roomy)
          .join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  private byte[] compileHere(String source, String name, List<String> options) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment handle = arena.allocate(ValueLayout.JAVA_LONG);
      call(
          CompilerCall.CREATE,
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
                api.symbol(CompilerCall.COMPILE),
                program,
                texts.length,
                arena.allocateFrom(ValueLayout.JAVA_LONG, texts).address())
            != 0) {
          String log =
              new String(
                      fetch(program, CompilerCall.LOG_SIZE, CompilerCall.LOG),
                      StandardCharsets.UTF_8)
                  .replace("\0", "");
          throw new CompileError(
              version
                  + " could not compile "
                  + name
                  + " with "
                  + options
                  + ". Set WEFT_DUMP to a folder to see the source.\n"
                  + log);
        }
        return fetch(program, CompilerCall.CODE_SIZE, CompilerCall.CODE);
      } finally {
        call(CompilerCall.DESTROY, handle.address());
      }
    }
  }

  private byte[] fetch(long program, CompilerCall size, CompilerCall contents) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment bytes = arena.allocate(NativeLibrary.result(word -> call(size, program, word)));
      if (bytes.byteSize() > 0) call(contents, program, bytes.address());
      return bytes.toArray(ValueLayout.JAVA_BYTE);
    }
  }

  private void call(CompilerCall call, long... arguments) {
    assert arguments.length == call.signature.length() : call;
    library.callChecked(api.symbol(call), arguments);
  }
}
