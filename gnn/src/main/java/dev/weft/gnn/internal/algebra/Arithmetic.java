package dev.weft.gnn.internal.algebra;

import dev.weft.I32Array;
import dev.weft.gnn.Aggregation;
import dev.weft.gnn.internal.operands.Operands;
import dev.weft.gnn.internal.pattern.Patterns;
import dev.weft.gnn.internal.pattern.SharedPattern;
import dev.weft.gnn.internal.pattern.SharedPattern.Derived;
import dev.weft.gnn.internal.products.Products;
import dev.weft.sparse.internal.pattern.DeviceIndices;
import dev.weft.tensor.Elementwise;
import dev.weft.tensor.Gradients;
import dev.weft.tensor.ScalarType;
import dev.weft.tensor.Tensor;
import java.util.List;

/** Element-wise work on matrices of one shape. Temporaries are in the current scope. */
public final class Arithmetic {
  private Arithmetic() {}

  public static SparseMatrix add(SparseMatrix a, SparseMatrix b) {

    ScalarType type = commonType(List.of(a, b));
    Products.checkType(type, Aggregation.SUM);
    SparseMatrix both =
        a.pattern().equals(b.pattern())
            ? a.withValues(Operands.as(a.values(), type).add(Operands.as(b.values(), type)))
            : Joins.overlaid(a.rows(), a.columns(), List.of(a, b));
    return both.summed();
  }

  /** The cast comes first, since a narrower or unsigned type may not hold the negated values. */
  public static SparseMatrix subtract(SparseMatrix a, SparseMatrix b) {
    SparseMatrix wide = b.cast(commonType(List.of(a, b)));
    return add(a, wide.withValues(wide.values().negate()));
  }

  public static SparseMatrix multiply(SparseMatrix a, SparseMatrix b) {

    ScalarType type = commonType(List.of(a, b));
    SparseMatrix left = a.cast(type).summed();
    SparseMatrix right = b.cast(type).summed();
    I32Array partners = Patterns.match(left.pattern(), right.pattern());
    I32Array shared = DeviceIndices.where(a.device(), partners.length(), i -> partners.get(i) >= 0);
    Derived both = Patterns.keepEntries(left.pattern(), shared);
    Tensor others = Operands.take(right.values(), DeviceIndices.take(partners, both.sources()));
    return new SparseMatrix(
        both.pattern(), Operands.take(left.values(), both.sources()).multiply(others));
  }

  /** Absent values take the type of those that are there. */
  static ScalarType commonType(List<SparseMatrix> parts) {
    return parts.stream()
        .filter(SparseMatrix::hasValues)
        .map(SparseMatrix::type)
        .reduce(ScalarType::promote)
        .orElse(ScalarType.F32);
  }

  public static Tensor softmax(SharedPattern pattern, Tensor values) {
    if (!values.type().isFloatingPoint())
      throw new IllegalArgumentException("softmax needs floats, not " + values.type());
    Tensor wide = Operands.as(values, values.type().promote(ScalarType.F32));
    I32Array rows = pattern.rowIndices();
    // The shift changes nothing, and so needs no gradient.
    Tensor peaks =
        Gradients.ignoring(
            values.device(),
            () ->
                Operands.take(
                    Products.aggregate(pattern.entriesByRow(), wide, Aggregation.MAX), rows));
    Tensor shifted =
        Elementwise.where(
            Elementwise.isFinite(wide).or(wide.notEqualTo(peaks)),
            wide.subtract(peaks),
            wide.minimum(0));
    Tensor powers = shifted.exp();
    Tensor totals = Products.aggregate(pattern.entriesByRow(), powers, Aggregation.SUM);
    // A row that is all masked has no total, and gives zeros as an empty one does.
    Tensor divisors = Operands.take(totals, rows);
    return Operands.as(
        powers.divide(Elementwise.where(divisors.equalTo(0), divisors.scalar(1), divisors)),
        values.type());
  }
}
