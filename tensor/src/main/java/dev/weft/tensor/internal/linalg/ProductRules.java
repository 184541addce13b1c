package dev.weft.tensor.internal.linalg;

import static dev.weft.tensor.internal.linalg.LinearAlgebraOps.adjoint;

import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.layout.Strided;
import dev.weft.tensor.internal.linalg.SumsOfProducts.Factor;
import dev.weft.tensor.internal.ops.ReductionRules;
import dev.weft.tensor.internal.ops.Rule;
import dev.weft.tensor.internal.ops.Value;

/** The gradient rules of matrix products. */
public final class ProductRules {
  private ProductRules() {}

  /** Both operands have the result's type and at least two axes. */
  static void matmul(Rule rule, Value a, Value b, long[] batch, boolean tf32) {
    long[] left = a.shape();
    long[] right = b.shape();
    long[] full = Extents.append(batch, a.extent(-2), b.extent(-1));
    if (rule.needs(a)) {
      Value other = rule.save(b);
      rule.propagate(
          a, g -> ReductionRules.summedTo(left, chained(stored(g, full), adjoint(other), tf32)));
    }
    if (rule.needs(b)) {
      Value other = rule.save(a);
      rule.propagate(b, g -> ofRight(other, stored(g, full), right, tf32));
    }
  }

  /** For the inner products of the rows, over a divisor. */
  public static void gram(Rule rule, Value rows, double divisor) {
    if (rows.type().isComplex()) rule.refuse("complex numbers", rows);
    else if (rule.needs(rows)) {
      Value saved = rule.save(rows);
      rule.propagate(rows, g -> chained(g.add(adjoint(g)).divide(divisor), saved, false));
    }
  }

  /** Evaluates the gradient itself rather than a view of it, so that both products share that. */
  private static Value stored(Value g, long[] shape) {
    return (g.node().viewed().isLazy() ? g.eval() : g).reshape(shape);
  }

  /** For one matrix under a batch, a single product sums over the batch too. */
  private static Value ofRight(Value a, Value g, long[] shape, boolean tf32) {
    if (shape.length > 2) return ReductionRules.summedTo(shape, chained(adjoint(a), g, tf32));
    return chained(adjoint(a.reshape(-1, shape[0])), g.reshape(-1, shape[1]), tf32);
  }

  /** A product of matrices in which a zero gradient hides a factor that is not finite. */
  private static Value chained(Value a, Value b, boolean tf32) {
    Value product = ProductOps.matmul(a, b, tf32);
    if (product.type().isComplex()) return product;
    long[] batch = ProductOps.batchOf(product);
    long rows = a.extent(-2);
    long depth = a.extent(-1);
    long columns = b.extent(-1);
    Strided left = Strided.dense(a.shape()).broadcast(Extents.append(batch, rows, depth));
    Strided right = Strided.dense(b.shape()).broadcast(Extents.append(batch, depth, columns));
    int first = batch.length;
    return new SumsOfProducts(
            new Factor(
                a,
                left.remove(first + 1).insert(first + 1, columns, 0),
                left.permute(new int[] {first + 1})),
            new Factor(
                b, right.remove(first).insert(first, rows, 0), right.permute(new int[] {first})))
        .repair(product, true);
  }
}
