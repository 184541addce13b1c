package dev.weft.internal.backend.gpu;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.BlockKernel;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Internals;
import dev.weft.RegisterTile;
import dev.weft.Scope;
import dev.weft.SharedTile;
import dev.weft.internal.backend.Vendors;
import dev.weft.internal.backend.hip.Hip;
import dev.weft.internal.compiler.ir.Form;
import dev.weft.testing.Tools;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The plain loop of tiles in hipRTC's real output. */
class TileCodeTest {
  @ParameterizedTest
  @CsvSource({
    "gfx942, bf16, v_mfma_f32_16x16x16_bf16",
    "gfx942, f64, v_mfma_f64_16x16x4_f64",
    "gfx942, i8, v_mfma_i32_16x16x32_i8",
    "gfx90a, i8, v_mfma_i32_16x16x16i8",
    "gfx1100, bf16, v_wmma_f32_16x16x16_bf16",
    "gfx1201, i8, v_wmma_i32_16x16x16_iu8"
  })
  void itUsesMatrixUnitsAndNoScratch(String name, String type, String product)
      throws ReflectiveOperationException {
    Tools.assumeCompiler(Hip.VENDOR);
    GpuTarget target = Vendors.target(name);
    try (var _ = Scope.open()) {
      BlockKernel kernel =
          switch (type) {
            case "bf16" -> plainLoop(DType.BF16, DType.F32);
            case "f64" -> plainLoop(DType.F64, DType.F64);
            default -> plainLoop(DType.I8, DType.I32);
          };
      byte[] code =
          new GpuCompiler(target, CodeCache.standard())
              .compile(
                  target.source(
                      new Form(Form.Domain.COOPERATIVE, 256, 0, false), Internals.blocks(kernel)));
      var instructions = new Disassembly(code, name).instructions();
      assertTrue(instructions.stream().anyMatch(i -> i.startsWith(product)));
      assertEquals(
          List.of(),
          instructions.stream().filter(i -> i.matches("(scratch|buffer)_(load|store).*")).toList());
    }
  }

  private static <S, T> BlockKernel plainLoop(DType<S> factors, DType<T> result) {
    DeviceArray<S> a = DeviceArray.zeros(Device.of("cpu"), factors, 128, 128);
    DeviceArray<T> c = DeviceArray.zeros(Device.of("cpu"), result, 128, 128);
    return t -> {
      int side = factors.bytes() == Double.BYTES ? 64 : 128;
      int depth = factors.bytes() == Double.BYTES ? 16 : 32;
      SharedTile<S> left = SharedTile.of(t, factors, side, depth);
      SharedTile<S> right = SharedTile.of(t, factors, depth, side);
      RegisterTile<T> sums = RegisterTile.accumulator(t, result, side, side);
      for (long k = 0; k < a.extent(1); k += depth) {
        left.load(a, (long) side * t.block(), k);
        right.load(a, k, 0);
        sums.addProduct(left, right);
      }
      sums.store(c, (long) side * t.block(), 0);
    };
  }
}
