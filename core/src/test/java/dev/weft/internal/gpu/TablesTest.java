package dev.weft.internal.gpu;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.testing.Command;
import dev.weft.testing.Tools;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The tables of functions and constants, against the vendors' own libraries and headers. */
class TablesTest {
  @TempDir Path folder;

  @Test
  void hipsDriverHasEverySymbol() {
    assertExports(
        Vendor.HIP,
        Vendor.HIP.driverFiles(),
        Stream.of(Call.values()).map(call -> call.symbol(Vendor.HIP)));
  }

  @ParameterizedTest
  @EnumSource
  void theCompilerHasEverySymbol(Vendor vendor) {
    assertExports(vendor, vendor.compilerFiles(), compilerSymbols(vendor, false));
    assertExports(vendor, vendor.targetListFiles(), compilerSymbols(vendor, true));
  }

  @ParameterizedTest
  @EnumSource
  void everyEntryAgreesWithTheHeaders(Vendor vendor) {
    HeaderCheck check = new HeaderCheck(vendor);
    for (Call call : Call.values()) {
      if (call.symbol(vendor) != null) check.function(call.symbol(vendor), call.signature);
    }
    for (CompilerCall call : CompilerCall.values()) {
      if (call.symbol(vendor) != null) check.function(call.symbol(vendor), call.signature);
    }
    for (DriverConstant constant : DriverConstant.values()) {
      if (constant.expression(vendor) != null)
        check.constant(constant.expression(vendor), constant.value(vendor));
    }
    Command compiler = check.compile(folder);
    assertEquals(0, compiler.status(), compiler.output());
  }

  @ParameterizedTest(name = "{3}")
  @CsvSource({
    "HIP, hipMalloc, 84, a narrow parameter",
    "HIP, hipMemcpyAsync, 8888, a missing parameter",
    "HIP, hipGetErrorName, 4, a result that is no status",
    "HIP, hipIpcOpenEventHandle, 88, a structure by value",
    "CUDA, cuMemAlloc, 88, the symbol of an older version",
    "CUDA, cuTexRefSetMipmapLevelBias, 84, a floating-point parameter"
  })
  void aWrongSignatureIsCaught(Vendor vendor, String symbol, String signature, String mistake) {
    HeaderCheck check = new HeaderCheck(vendor);
    check.function(symbol, signature);
    assertRefuses(check, symbol + " is not " + signature, mistake);
  }

  @ParameterizedTest(name = "{3}")
  @CsvSource({
    "HIP, hipDeviceAttributeWarpSize, 10, CUDA's value",
    "HIP, 'offsetof(hipDeviceProp_tR0600, gcnArchName)', 396, an older layout",
    "CUDA, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 87, HIP's value"
  })
  void aWrongConstantIsCaught(Vendor vendor, String expression, int value, String mistake) {
    HeaderCheck check = new HeaderCheck(vendor);
    check.constant(expression, value);
    assertRefuses(check, expression + " is not " + value, mistake);
  }

  private void assertRefuses(HeaderCheck check, String message, String mistake) {
    Command compiler = check.compile(folder);
    assertNotEquals(0, compiler.status(), mistake);
    assertTrue(
        compiler
            .output()
            .lines()
            .anyMatch(line -> line.contains("failed") && line.contains(message)),
        compiler.output());
  }

  private static Stream<String> compilerSymbols(Vendor vendor, boolean listingTargets) {
    return Stream.of(CompilerCall.values())
        .filter(call -> call.name().startsWith("TARGET_") == listingTargets)
        .map(call -> call.symbol(vendor));
  }

  private static void assertExports(Vendor vendor, List<String> files, Stream<String> symbols) {
    Optional<NativeLibrary> library = NativeLibrary.load(vendor.folders(), files);
    Tools.assume(library.isPresent(), String.join(" or ", files));
    assertEquals(
        List.of(),
        symbols.filter(Objects::nonNull).filter(symbol -> !library.get().has(symbol)).toList(),
        "Missing from " + library.get().realFileName());
  }
}
