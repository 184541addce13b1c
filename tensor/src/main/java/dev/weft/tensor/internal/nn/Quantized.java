package dev.weft.tensor.internal.nn;

import static dev.weft.tensor.internal.elements.ElementType.BF16;
import static dev.weft.tensor.internal.elements.ElementType.F32;
import static dev.weft.tensor.internal.elements.ElementType.U8;
import static dev.weft.tensor.internal.kernels.QuantizedLines.GROUP_UNIT;

import dev.weft.Scope;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.elements.UnaryOp;
import dev.weft.tensor.internal.kernels.QuantizedLines;
import dev.weft.tensor.internal.kernels.QuantizedProduct;
import dev.weft.tensor.internal.kernels.QuantizedVectors;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.linalg.ProductOps;
import dev.weft.tensor.internal.ops.Autograd;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.ElementwiseOps;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.Subscript;
import dev.weft.tensor.internal.ops.Value;
import java.util.List;
import java.util.function.Consumer;

/** The work of the public {@code QuantizedMatrix}, which owns both tensors. */
public record Quantized(Value codes, Value scales, int bits) {
  /** Beyond it, unpacking the weights for each band of rows costs more than storing them once. */
  private static final int MAX_STREAMED_ROWS = 16;

  /** A CPU unpacks with units that its sums leave idle. */
  private static final int MAX_ROWS_IN_VECTORS = 128;

  /** The kernels count rows, columns and tasks in 32 bits. */
  private static final long MAX_EXTENT = 1 << 30;

  public static Quantized from(Value weights, int bits, long groupSize) {
    requireBits(bits);
    if (weights.rank() != 2 || !weights.type().isFloatingPoint())
      throw Checks.mismatch("The weights must be a matrix of real floats", weights);
    long rows = weights.extent(0);
    requireGroups(rows, weights.extent(1), groupSize, weights);
    int limit = (1 << (bits - 1)) - 1;
    try (var _ = Scope.open()) {
      Value groups = Autograd.detach(weights).as(F32).reshape(rows, -1, groupSize);
      Value scales = groups.abs().max(-1).divide(limit).cast(BF16).eval();
      // A NaN, as in a group of zeros, is cast to 0.
      Value steps = groups.divide(scales.expandDims(-1)).apply(UnaryOp.ROUND);
      Value whole = ElementwiseOps.clamp(steps, -limit, limit).cast(ElementType.I32);
      Value codes = whole.add(limit + 1).reshape(rows, -1, Byte.SIZE / bits);
      Value bytes = codes.get(Subscript.ELLIPSIS, Subscript.at(0));
      if (bits == 4) bytes = bytes.add(codes.get(Subscript.ELLIPSIS, Subscript.at(1)).multiply(16));
      return new Quantized(bytes.cast(U8).eval().keep(), scales.keep(), bits);
    }
  }

  /** With copies of the tensors, which are thereby dense and aligned. */
  public static Quantized of(Value codes, Value scales, int bits) {
    requireBits(bits);
    Checks.requireSameDevice(codes, scales);
    if (codes.type() != U8
        || scales.type() != BF16
        || codes.rank() != 2
        || scales.rank() != 2
        || codes.extent(0) != scales.extent(0)
        || scales.size() == 0
        || codes.size() % scales.size() != 0)
      throw Checks.mismatch(
          "The codes must be a matrix of u8, with a bf16 scale for each equal part of a row",
          codes,
          scales);
    long columns = codes.extent(1) * Byte.SIZE / bits;
    requireGroups(codes.extent(0), columns, columns / scales.extent(1), codes, scales);
    return new Quantized(codes.copy().eval(), Autograd.detach(scales).eval(), bits);
  }

  public long rows() {
    return codes.extent(0);
  }

  public long columns() {
    return codes.extent(1) * Byte.SIZE / bits;
  }

  public Value dequantize(ElementType type) {
    if (!type.isFloatingPoint())
      throw new IllegalArgumentException("Weights are real floats, not " + type);
    return Results.computed(
        codes.device(),
        type,
        new long[] {rows(), columns()},
        weights -> withLines(lines -> lines.dequantize(type, weights)));
  }

  public Value linear(Value x) {
    Checks.requireSameDevice(x, codes);
    if (!x.type().isFloatingPoint() || x.rank() == 0 || x.extent(-1) != columns())
      throw Checks.mismatch(
          "Weights of %d x %d take real floats with a last axis of %2$d"
              .formatted(rows(), columns()),
          x);
    ElementType type = x.type();
    return Autograd.withRule(
        "a product with quantized weights",
        List.of(x),
        () -> Results.scoped(() -> product(x)),
        (rule, _) -> {
          if (!rule.needs(x)) return;
          // The backward pass unpacks the weights again, so that the tape holds only their codes.
          Quantized saved = new Quantized(rule.save(codes), rule.save(scales), bits);
          rule.propagate(x, g -> ProductOps.matmul(g, saved.dequantize(type)));
        });
  }

  private Value product(Value x) {
    ElementType type = x.type();
    boolean inVectors = Tuning.hasVectorsOutsideGraph(x.device());
    // A lazy product would keep the unpacked weights of every layer alive.
    if (x.size() / columns() > (inVectors ? MAX_ROWS_IN_VECTORS : MAX_STREAMED_ROWS)
        || type == ElementType.F64)
      return ProductOps.matmul(x, dequantize(type).transpose()).eval();
    return Results.computed(
        x.device(),
        type,
        Extents.with(x.shape(), x.rank() - 1, rows()),
        output ->
            x.withVector(
                input ->
                    withLines(
                        lines -> {
                          if (inVectors) new QuantizedVectors(lines, type, output).multiply(input);
                          else new QuantizedProduct(lines, type, input, output).launch();
                        })));
  }

  private void withLines(Consumer<QuantizedLines> launch) {
    codes.withVector(
        bytes ->
            scales.withVector(
                each ->
                    launch.accept(
                        new QuantizedLines(bytes, each, bits, (int) rows(), (int) columns()))));
  }

  private static void requireBits(int bits) {
    if (bits != 4 && bits != 8)
      throw new IllegalArgumentException("A weight has 4 or 8 bits, not " + bits);
  }

  private static void requireGroups(long rows, long columns, long size, Value... given) {
    if (Math.min(rows, columns) == 0 || Math.max(rows, columns) > MAX_EXTENT)
      throw Checks.mismatch("Quantized weights have 1 to 2^30 rows and columns", given);
    if (size <= 0 || size % GROUP_UNIT != 0 || columns % size != 0)
      throw Checks.mismatch(
          "The size of a group must be a multiple of %d that divides the %d columns, not %d"
              .formatted(GROUP_UNIT, columns, size),
          given);
  }
}
