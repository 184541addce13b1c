package dev.weft.tensor.internal.linalg;

import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.Derivatives;
import dev.weft.tensor.internal.kernels.Program;
import dev.weft.tensor.internal.kernels.products.Factor;
import dev.weft.tensor.internal.kernels.products.Multiplication;
import dev.weft.tensor.internal.kernels.products.Output;
import dev.weft.tensor.internal.kernels.products.Pieces;
import dev.weft.tensor.internal.kernels.products.ProductKernel;
import dev.weft.tensor.internal.kernels.products.Tiling;
import dev.weft.tensor.internal.kernels.products.VectorProduct;
import dev.weft.tensor.internal.layout.Strided;
import dev.weft.tensor.internal.vendor.Gemm;
import dev.weft.tensor.internal.vendor.MatmulRoutine;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A batch of products by the vendor's BLAS, and the choice between that and Weft's own kernels.
 *
 * @param fuses whether tiles do the work if there is an epilogue, which saves a pass over memory
 */
record Matmul(boolean tf32, boolean fuses) implements Multiplication {
  static Multiplication choose(
      Device device,
      ElementType type,
      boolean tf32,
      long batch,
      long rows,
      long depth,
      long columns) {
    Matmul blas = new Matmul(tf32, false);
    // Forward mode would take some of the kernels. It refuses BLAS at every shape.
    if (Derivatives.inForwardMode(device)) return blas;
    if (!Tuning.PRODUCT.cooperates(device)) {
      boolean direct = batch > 1 && rows * columns <= 128 / depth;
      Multiplication own = inVectors(device, type, batch, rows, depth, columns);
      // A few tiny products take less time than the launch that a fused epilogue saves.
      if (direct && (own == null || batch <= 64)) return ProductKernel.DIRECT;
      if (own != null) return own;
      return MatmulRoutine.isAvailable(device) ? blas : ProductKernel.TILED;
    }
    long few = Math.min(rows, columns);
    if (depth <= 16 && few <= 16) return ProductKernel.DIRECT;
    // The other kernels count blocks and round extents up in 32 bits.
    if (Math.max(batch << 7, Math.max(depth, Math.max(rows, columns))) > 1 << 30) return blas;
    long many = Math.max(rows, columns);
    // A call of BLAS costs the host more than a small product costs the device.
    boolean small = (double) batch * many * depth <= 1 << 20;
    if (few > ProductKernel.FEW_LINES
        && depth <= 128
        && small
        && batch * many * depth * few <= 1 << 21) return ProductKernel.DIRECT;
    if (few <= (many <= 256 || small ? ProductKernel.FEW_LINES : type.bytes() > 2 ? 4 : 2))
      return depth <= 32 || (batch >= 1024 && many * depth < 4096)
          ? ProductKernel.DIRECT
          : ProductKernel.SKINNY;
    if (Pieces.suit(device.capabilities(), type)
        && !(tf32 || device.isRecording())
        && paysToSplit((double) batch, (double) rows, (double) depth, (double) columns))
      return ProductKernel.IN_PIECES;
    if (!MatmulRoutine.isAvailable(device)) return ProductKernel.TILED;
    // A graph may be saved, and its tiles would then run without their pipeline.
    if (!Tiling.hasTeams(device.capabilities(), type) || device.isRecording()) return blas;
    // BLAS is several times slower where rows are not aligned, which pays for an aligned copy.
    if ((depth | columns) % 8 != 0 && Math.min(few, depth) >= 768) return ProductKernel.TILED;
    // In a deep product, the room for an epilogue costs more than a pass of its own. So do
    // rows that tiles cannot load in bulk.
    return new Matmul(tf32, depth <= 2048 && (depth | columns) % 8 == 0);
  }

  /** Null where the kernels for the vectors of a CPU do not suit. */
  private static @Nullable Multiplication inVectors(
      Device device, ElementType type, long batch, long rows, long depth, long columns) {
    // The kernels count in 32 bits.
    if (!Tuning.hasVectorsOutsideGraph(device)
        || !type.isFloatingPoint()
        || Math.max(depth, Math.max(rows, columns)) > 1 << 30
        || (double) batch * (double) rows * (double) columns >= 0x1p28) return null;
    // BLAS also blocks for the outer caches, which pays from here on.
    if (Math.min(depth, Math.min(rows, columns)) > 1024 && MatmulRoutine.isAvailable(device))
      return null;
    // Few columns leave most lanes of a panel idle, unless the depth is too short to fill them too.
    boolean streams =
        rows <= ProductKernel.FEW_LINES
            || columns <= (depth < 64 ? 4 : ProductKernel.FEW_LINES)
            || Math.max(rows, columns) <= Tuning.VECTOR;
    return streams ? VectorProduct.STREAMED : VectorProduct.PACKED;
  }

  /** Pieces take a pass over each factor, and memory, which must stay small beside a card's. */
  private static boolean paysToSplit(double batch, double rows, double depth, double columns) {
    return depth >= 512
        && rows * columns >= 384 * (rows + columns)
        && batch * rows * depth * columns >= 0x1p32
        && batch * (rows + columns) * depth <= 0x1p29;
  }

  @Override
  public boolean takesEpilogue(Program epilogue) {
    return fuses && ProductKernel.TILED.takesEpilogue(epilogue);
  }

  @Override
  public Multiplication asWithEpilogue() {
    return ProductKernel.TILED;
  }

  @Override
  public void compute(Factor left, Factor right, Output output) {
    DeviceArray<Object> products = output.products();
    if (products == null || output.epilogue() != null) {
      ProductKernel.TILED.compute(left, right, output);
      return;
    }
    int batch = left.batch();
    Gemm.Operand a = operand(left.axes().matrices(), left.axes().lines(), left.axes().depths());
    Gemm.Operand b = operand(right.axes().matrices(), right.axes().depths(), right.axes().lines());
    products
        .device()
        .run(
            MatmulRoutine.INSTANCE,
            new Gemm(left.type(), tf32, batch, a, b).words(),
            span(left, a.span(batch)),
            span(right, b.span(batch)),
            products);
  }

  private static Gemm.Operand operand(Strided matrices, Strided rows, Strided columns) {
    return Objects.requireNonNull(Gemm.Operand.of(matrices.then(rows).then(columns)));
  }

  private static DeviceArray<?> span(Factor factor, long length) {
    long first = factor.axes().matrices().offset();
    return Objects.requireNonNull(factor.elements().memory()).slice(first, first + length);
  }
}
