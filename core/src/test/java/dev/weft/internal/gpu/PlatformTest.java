package dev.weft.internal.gpu;

import static dev.weft.internal.gpu.NativeLibrary.Platform.LINUX;
import static dev.weft.internal.gpu.NativeLibrary.Platform.MACOS;
import static dev.weft.internal.gpu.NativeLibrary.Platform.WINDOWS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.internal.gpu.NativeLibrary.Platform;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What is looked for on the platforms that the tests do not run on. */
class PlatformTest {
  @Test
  void knowsTheJdksNamesOfSystems() {
    assertEquals(
        List.of(WINDOWS, WINDOWS, MACOS, LINUX),
        Stream.of("Windows 11", "Windows Server 2022", "Mac OS X", "Linux")
            .map(Platform::named)
            .toList());
  }

  @Test
  void windowsHasItsDllsInBin() {
    Map<String, String> variables = Map.of("CUDA_PATH", "cuda", "HIP_PATH", "hip");
    assertEquals(
        List.of(Path.of("cuda/bin/x64"), Path.of("cuda/bin")),
        Vendor.CUDA.folders(WINDOWS, variables));
    assertTrue(Vendor.HIP.folders(WINDOWS, variables).contains(Path.of("hip/bin")));
    assertTrue(Vendor.CUDA.missingDriver(WINDOWS).contains("nvcuda.dll"));
    assertTrue(Vendor.CUDA.targetListFiles(WINDOWS).contains("nvrtc64_120_0.dll"));
  }

  @Test
  void theNewestHipSdkComesFirst() {
    List<String> released = List.of("hiprtc0702.dll", "hiprtc0604.dll", "hiprtc0601.dll");
    assertEquals(
        released, Vendor.HIP.compilerFiles(WINDOWS).stream().filter(released::contains).toList());
    assertTrue(Vendor.HIP.targetListFiles(WINDOWS).contains("amd_comgr0604.dll"));
  }

  @Test
  void macOsHasNoGpu() {
    for (Vendor vendor : Vendor.values()) {
      assertEquals(List.of(), vendor.driverFiles(MACOS));
      assertEquals(vendor + " does not run on macOS", vendor.missingDriver(MACOS));
    }
  }
}
