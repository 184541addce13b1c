package dev.weft.internal.gpu;

import dev.weft.internal.trace.Log;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * NVTX or ROCTX, whose named ranges the vendor's profiler shows. They nest within a native thread.
 */
public record VendorRanges(NativeLibrary library, String prefix) {
  /** Those of the vendors whose library is there. */
  public static List<VendorRanges> installed() {
    return Stream.of(Vendor.values())
        .flatMap(vendor -> load(vendor, vendor.folders()).stream())
        .toList();
  }

  static Optional<VendorRanges> load(Vendor vendor, List<Path> folders) {
    String prefix = vendor == Vendor.CUDA ? "nvtx" : "roctx";
    Optional<NativeLibrary> library = NativeLibrary.load(folders, vendor.rangeFiles());
    if (library.isEmpty()) Log.debug(() -> "None of " + vendor.rangeFiles() + " was found");
    return library.map(found -> new VendorRanges(found, prefix));
  }

  public void push(String name) {
    try (Arena arena = Arena.ofConfined()) {
      int _ = library.call(prefix + "RangePushA", arena.allocateFrom(name).address());
    }
  }

  public void pop() {
    int _ = library.call(prefix + "RangePop");
  }
}
