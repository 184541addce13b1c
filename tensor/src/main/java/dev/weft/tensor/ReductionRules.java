package dev.weft.tensor;

import static dev.weft.tensor.ElementwiseRules.chain;

import dev.weft.parallel.SortDirection;
import java.util.Locale;
import java.util.stream.IntStream;

/** The gradient rules of operations whose results depend on whole lines. */
final class ReductionRules {
  private ReductionRules() {}

  static void reduction(GradientRule rule, Tensor x, Reduction reduction, int[] axes, Tensor y) {
    if (!rule.needs(x)) return;
    long[] shape = x.shape();
    if (x.type().isComplex()) rule.refuse("complex numbers", x);
    else if (reduction == Reduction.SUM || x.size() == 0)
      rule.propagate(x, g -> spread(g, shape, axes));
    else if (reduction == Reduction.PRODUCT) product(rule, x, axes);
    else extreme(rule, x, axes, y);
  }

  /** The product of the other elements, which a division cannot give where one is zero. */
  private static void product(GradientRule rule, Tensor input, int[] axes) {
    Tensor x = rule.save(input);
    long[] shape = x.shape();
    rule.propagate(
        input,
        g -> {
          Tensor zero = x.equalTo(0);
          Tensor factors = Elementwise.where(zero, x.scalar(1), x);
          Tensor own = zero.cast(ScalarType.I64);
          Tensor noOtherZero = spread(own.sum(axes), shape, axes).equalTo(own);
          Tensor others = spread(factors.product(axes), shape, axes).divide(factors);
          return chain(spread(g, shape, axes), Shapes.orZero(noOtherZero, others));
        });
  }

  /** Equal winners share the gradient. */
  private static void extreme(GradientRule rule, Tensor input, int[] axes, Tensor result) {
    Tensor x = rule.save(input);
    Tensor y = rule.save(result);
    long[] shape = x.shape();
    rule.propagate(
        input,
        g -> {
          Tensor wins = x.equalTo(spread(y, shape, axes)).or(Elementwise.isNaN(x));
          Tensor each = g.divide(wins.cast(g.type()).sum(axes));
          return Shapes.orZero(wins, spread(each, shape, axes));
        });
  }

  static void scan(GradientRule rule, Tensor x, Reduction reduction, int axis, boolean inclusive) {
    if (x.type().isComplex()) rule.refuse("complex numbers", x);
    else if (reduction != Reduction.SUM)
      rule.refuse("a running " + reduction.name().toLowerCase(Locale.ROOT), x);
    else
      rule.propagate(
          x, g -> Shapes.flip(Scans.scan(Shapes.flip(g, axis), reduction, axis, inclusive), axis));
  }

  static void softmax(GradientRule rule, Tensor x, int axis, boolean logarithm, Tensor result) {
    if (!rule.needs(x)) return;
    Tensor saved = rule.save(result);
    rule.propagate(
        x,
        gradient -> {
          Tensor g = gradient.as(gradient.type().widened());
          Tensor y = saved.as(g.type());
          return logarithm
              ? g.subtract(y.exp().multiply(g.sum(axis).expandDims(axis)))
              : chain(y, g.subtract(chain(g, y).sum(axis).expandDims(axis)));
        });
  }

  static void logSumExp(GradientRule rule, Tensor input, int[] axes, Tensor result) {
    if (!rule.needs(input)) return;
    Tensor x = rule.save(input);
    Tensor y = rule.save(result);
    long[] shape = x.shape();
    rule.propagate(
        input, g -> chain(spread(g, shape, axes), x.subtract(spread(y, shape, axes)).exp()));
  }

  static void sort(GradientRule rule, Tensor input, int axis, SortDirection direction) {
    if (!rule.needs(input)) return;
    Tensor x = rule.save(input);
    rule.propagate(
        input,
        g -> {
          Tensor order = Sorting.argSort(x, axis, direction);
          return Scatter.sums(g, Indexing.alongAxis(x, order, axis), x.shape());
        });
  }

  /** For a result that has the elements of {@code x} at these positions along an axis. */
  static void chosen(GradientRule rule, Tensor x, Tensor positions, int axis) {
    if (!rule.needs(x)) return;
    try (Tensor places = Results.scoped(() -> Indexing.alongAxis(x, positions, axis))) {
      ShapeRules.gather(rule, x, places);
    }
  }

  /** Both operands have the result's type and at least two axes. */
  static void matmul(GradientRule rule, Tensor a, Tensor b, long[] batch, boolean tf32) {
    if (a.type().isComplex()) {
      rule.refuse("complex numbers", a);
      rule.refuse("complex numbers", b);
      return;
    }
    long[] left = a.shape();
    long[] right = b.shape();
    long[] full = Extents.append(batch, a.extent(-2), b.extent(-1));
    if (rule.needs(a)) {
      Tensor other = rule.save(b);
      rule.propagate(
          a, g -> summedTo(left, Products.matmul(stored(g, full), transposed(other), tf32)));
    }
    if (rule.needs(b)) {
      Tensor other = rule.save(a);
      rule.propagate(b, g -> ofRight(other, stored(g, full), right, tf32));
    }
  }

  /** Evaluates the gradient itself rather than a view of it, so that both products share that. */
  private static Tensor stored(Tensor g, long[] shape) {
    synchronized (Node.lockOf(g.device())) {
      return (g.node().viewed().isLazy() ? g.eval() : g).reshape(shape);
    }
  }

  /** For one matrix under a batch, a single product sums over the batch too. */
  private static Tensor ofRight(Tensor a, Tensor g, long[] shape, boolean tf32) {
    if (shape.length > 2) return summedTo(shape, Products.matmul(transposed(a), g, tf32));
    return Products.matmul(transposed(a.reshape(-1, shape[0])), g.reshape(-1, shape[1]), tf32);
  }

  private static Tensor transposed(Tensor x) {
    return Shapes.swapAxes(x, -1, -2);
  }

  /** Undoes a broadcast. */
  static Tensor summedTo(long[] shape, Tensor g) {
    int added = g.rank() - shape.length;
    int[] axes =
        IntStream.range(0, g.rank())
            .filter(axis -> g.extent(axis) != (axis < added ? 1 : shape[axis - added]))
            .toArray();
    return (axes.length == 0 ? g : g.sum(axes)).reshape(shape);
  }

  /** Repeats the result of a reduction along the axes that it removed. */
  private static Tensor spread(Tensor reduced, long[] shape, int[] axes) {
    long[] kept = shape.clone();
    for (int axis : axes) kept[axis] = 1;
    return reduced.reshape(kept).broadcastTo(shape);
  }
}
