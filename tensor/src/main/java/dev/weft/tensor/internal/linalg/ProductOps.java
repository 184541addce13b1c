package dev.weft.tensor.internal.linalg;

import static dev.weft.tensor.internal.elements.ElementType.F16;
import static dev.weft.tensor.internal.elements.ElementType.F64;
import static dev.weft.tensor.internal.elements.ElementType.I32;
import static dev.weft.tensor.internal.elements.ElementType.I8;
import static dev.weft.tensor.internal.kernels.products.ProductKernel.FEW_LINES;

import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.graph.Lease;
import dev.weft.tensor.internal.graph.Node;
import dev.weft.tensor.internal.kernels.products.Multiplication;
import dev.weft.tensor.internal.kernels.products.ProductKernel;
import dev.weft.tensor.internal.kernels.products.VectorProduct;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.ops.Autograd;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.CreationOps;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.ShapeOps;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.schedule.Operation;
import dev.weft.tensor.internal.vendor.Gemm;
import java.util.Arrays;
import java.util.List;

/** Matrix products: which kind is a reduction, and how the others become lazy nodes. */
public final class ProductOps {
  /** GPUs multiply bytes only in rows that start at a multiple of some such number. */
  private static final int BYTE_ROW_ALIGNMENT = 16;

  private ProductOps() {}

  public static Value matmul(Value a, Value b) {
    return matmul(a, b, false);
  }

  public static Value dot(Value a, Value b) {
    if (a.rank() != 1 || b.rank() != 1) throw Checks.mismatch("dot takes two vectors", a, b);
    return matmul(a, b);
  }

  public static Value outer(Value a, Value b) {
    return Results.scoped(() -> a.reshape(a.size(), 1).multiply(b.flatten()));
  }

  public static Value matmul(Value a, Value b, boolean tf32) {
    Checks.requireSameDevice(a, b);
    if (a.rank() == 0 || b.rank() == 0 || a.extent(-1) != b.extent(b.rank() == 1 ? 0 : -2))
      throw Checks.mismatch("The left's columns must be as many as the right's rows", a, b);
    long[] batch = Extents.broadcast(batchOf(a), batchOf(b));
    if (batch == null) throw Checks.mismatch("The batches do not broadcast", a, b);
    long[] rows = a.rank() == 1 ? new long[0] : new long[] {a.extent(-2)};
    long[] columns = b.rank() == 1 ? new long[0] : new long[] {b.extent(-1)};
    long[] shape = Extents.append(Extents.append(batch, rows), columns);
    ElementType type = a.type().promote(b.type());
    ElementType result = type == I8 ? I32 : type;
    if (a.size() == 0 || b.size() == 0) {
      Value zeros = CreationOps.zeros(a.device(), result, shape);
      Autograd.addRule(zeros, rule -> List.of(a, b).forEach(rule::flat));
      return zeros;
    }
    return Results.scoped(
        () -> {
          // An inner product is bound by memory, and as a reduction it fuses with its operands.
          if (shape.length == 0) {
            // No product of two narrower floats leaves the range of f64.
            ElementType wide =
                result.isExact() || result == F16 ? result.widened() : result.promote(F64);
            return a.as(wide).multiply(b.as(wide)).sum().as(result);
          }
          Value left = (a.rank() == 1 ? a.expandDims(0) : a).as(type);
          Value right = (b.rank() == 1 ? b.expandDims(1) : b).as(type);
          if (type == I8) return ofBytes(left, right, batch).reshape(shape);
          if (type.isExact()) return ofIntegers(left, right, batch).reshape(shape);
          Value product =
              Autograd.ignoring(a.device(), () -> lazy(left, right, batch, shape, tf32));
          Autograd.addRule(product, rule -> ProductRules.matmul(rule, left, right, batch, tf32));
          return product;
        });
  }

  private static Value ofIntegers(Value a, Value b, long[] batch) {
    return inBatch(a, batch)
        .expandDims(-1)
        .multiply(inBatch(b, batch).expandDims(1))
        .sum(2)
        .as(a.type());
  }

  /** Packs both operands along the summed axis, with zeros up to aligned sizes. */
  private static Value ofBytes(Value a, Value b, long[] batch) {
    long depth = Math.ceilDiv(a.extent(-1), BYTE_ROW_ALIGNMENT) * BYTE_ROW_ALIGNMENT;
    long width = Math.ceilDiv(b.extent(-1), BYTE_ROW_ALIGNMENT) * BYTE_ROW_ALIGNMENT;
    Value left = ShapeOps.resize(a, -1, depth).eval();
    Value right =
        ShapeOps.resize(ShapeOps.resize(ShapeOps.swapAxes(b, -1, -2), -1, depth), -2, width);
    long[] shape = Extents.append(batch, a.extent(-2), width);
    Value padded = lazy(left, ShapeOps.swapAxes(right.eval(), -1, -2), batch, shape, false);
    return ShapeOps.resize(padded, -1, b.extent(-1));
  }

  private static Value lazy(Value a, Value b, long[] batch, long[] shape, boolean tf32) {
    long count = Extents.size(batch);
    long rows = a.extent(-2);
    long depth = a.extent(-1);
    long columns = b.extent(-1);
    if (Math.max(Math.max(count, rows), Math.max(depth, columns)) > Integer.MAX_VALUE)
      throw Checks.mismatch("A product takes extents and batches below 2^31", a, b);
    if (count > 1 && b.size() == depth * columns && count * rows <= Integer.MAX_VALUE) {
      // One matrix under a batch makes a single product, with fuller tiles.
      long[] stacked = {count * rows, depth};
      if (a.node().layout().reshape(stacked) != null)
        return lazy(a.reshape(stacked), b.reshape(depth, columns), new long[0], shape, tf32);
    }
    Multiplication matmul = Matmul.choose(a.device(), a.type(), tf32, count, rows, depth, columns);
    // A factor that is read once, or nearly so, is computed as it is read.
    boolean streams =
        matmul == ProductKernel.DIRECT
            || matmul == ProductKernel.SKINNY
            || matmul == VectorProduct.STREAMED;
    return Results.lazy(
        new Operation.Product(matmul),
        a.type() == I8 ? I32 : a.type(),
        shape,
        factor(a, batch, streams && columns <= Math.min(rows, FEW_LINES)),
        ShapeOps.swapAxes(factor(b, batch, streams && rows <= Math.min(columns, FEW_LINES)), 1, 2));
  }

  /**
   * Three axes: of a prologue, of any view that is read once or that BLAS could read, or else of a
   * copy.
   */
  private static Value factor(Value x, long[] batch, boolean mayBeLazy) {
    Node source = x.node().viewed();
    boolean repeats = x.size() < Extents.size(batch) * x.extent(-2) * x.extent(-1);
    // The kernels add a position for each axis, and none of those may be negative.
    boolean readOnce = mayBeLazy && !repeats && runsForward(x.node().layout().strides());
    if (readOnce && source.claimAsPrologue()) return inBatch(x, batch);
    if (source.isLazy()) (source.isProduct() ? source : x.node()).evaluate();
    Value matrices = inBatch(x, batch);
    try (Lease lease = Lease.open(x.device())) {
      lease.place(
          matrices.node(),
          place ->
              readOnce
                  || (place.memory().isContiguous() && Gemm.Operand.of(place.layout()) != null));
    }
    return matrices;
  }

  private static boolean runsForward(long[] strides) {
    for (long stride : strides) {
      if (stride < 0) return false;
    }
    return true;
  }

  private static Value inBatch(Value x, long[] batch) {
    long[] whole = Extents.append(batch, x.extent(-2), x.extent(-1));
    long[] shape = {Extents.size(batch), x.extent(-2), x.extent(-1)};
    return x.as(x.type(), whole).reshape(shape);
  }

  /** The axes before the last two. */
  static long[] batchOf(Value x) {
    return Arrays.copyOf(x.shape(), Math.max(0, x.rank() - 2));
  }
}
