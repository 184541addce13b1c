package dev.weft.tensor;

import dev.weft.internal.gpu.NativeLibrary;
import java.nio.file.Path;
import java.util.List;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.openblas.global.openblas_nolapack;
import org.jspecify.annotations.Nullable;

/** BLAS and LAPACK for the host's devices, unpacked from their jar when they are first needed. */
final class OpenBlas {
  private static @Nullable NativeLibrary loaded;

  private OpenBlas() {}

  static int call(String symbol, long... arguments) {
    return NativeLibrary.call(library().function(symbol), arguments);
  }

  static synchronized NativeLibrary library() {
    if (loaded == null) loaded = load();
    return loaded;
  }

  private static NativeLibrary load() {
    try {
      // The small binding brings the whole library with it, LAPACK included.
      Path folder = Path.of(Loader.load(openblas_nolapack.class)).resolveSibling("");
      List<String> files =
          switch (NativeLibrary.Platform.HERE) {
            case LINUX -> List.of("libopenblas_nolapack.so.0");
            case WINDOWS -> List.of("libopenblas_nolapack.dll", "libopenblas.dll");
            case MACOS -> List.of("libopenblas.0.dylib");
          };
      return NativeLibrary.load(List.of(folder), files)
          .orElseThrow(() -> new UnsatisfiedLinkError("it is not in " + folder));
    } catch (LinkageError e) {
      throw new IllegalStateException(
          "OpenBLAS could not be loaded ("
              + e.getMessage()
              + "). Put org.bytedeco:openblas on the class path, with its jar for this platform",
          e);
    }
  }
}
