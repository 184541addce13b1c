package dev.weft.sparse.internal.multigrid;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.F64Array;
import dev.weft.I32Array;
import dev.weft.Owner;
import dev.weft.Scope;
import dev.weft.Unchecked;
import dev.weft.sparse.internal.pattern.DevicePattern;
import dev.weft.sparse.internal.pattern.Limits;
import dev.weft.sparse.internal.products.MatrixProduct;
import dev.weft.sparse.internal.products.ProductPattern;
import dev.weft.sparse.internal.storage.BlockArrays;
import dev.weft.sparse.internal.vectors.Numbers;
import dev.weft.sparse.internal.vectors.Scalar;
import org.jspecify.annotations.Nullable;

/**
 * The way from a level to the next coarser one. The tentative prolongation T spans the near-null
 * space in each aggregate. One step of Jacobi smooths it into P, R is P's conjugate transpose, and
 * the coarse matrix is R A P. All patterns are found once, and the values can follow A's.
 */
@Unchecked
final class Coarsening<T> {
  /** The length of the step that smooths T. */
  private static final double SMOOTHING = 1.5;

  /** Aggregates that are more than this share of the nodes are not worth a level. */
  private static final double MAX_SHARE = 0.8;

  /** The patterns of P, R and A P. */
  private record Patterns(DevicePattern p, DevicePattern.Derived r, DevicePattern ap) {
    /** Gives null if one of the two products has too many terms. */
    static @Nullable Patterns of(DevicePattern a, DevicePattern p, long maxTerms) {
      if (ProductPattern.terms(a, p) > maxTerms) return null;
      Patterns patterns = of(a, p);
      return ProductPattern.terms(patterns.r.pattern(), patterns.ap) > maxTerms ? null : patterns;
    }

    static Patterns of(DevicePattern a, DevicePattern p) {
      return new Patterns(p, p.transposed(), ProductPattern.of(a, p));
    }
  }

  final Level<T> fine;
  final Level<T> coarse;
  final NearNullSpace coarseSpace;
  final BlockArrays<T> prolongation;
  final BlockArrays<T> restriction;

  private final NearNullSpace space;
  private final BlockArrays<T> tentative;
  private final DevicePattern members;
  private final boolean isSmoothed;

  /** Of the step that smooths T. For scalars it moves each weak entry to the diagonal. */
  private final DevicePattern stepPattern;

  /** For each block of R, that of P. */
  private final I32Array sources;

  /** Of A P. */
  private final DevicePattern productPattern;

  private Coarsening(
      Owner owner,
      Level<T> fine,
      NearNullSpace space,
      StrongGraph graph,
      DevicePattern groups,
      long maxTerms) {
    this.fine = fine;
    this.space = space;
    BlockArrays<T> a = fine.a();
    int count = space.count().get();
    tentative = matrix(owner, a.height(), count, groups);
    members = own(owner, groups.transposed().pattern());
    coarseSpace = space.factor(owner, members, tentative);
    stepPattern = space.isScalar(a) ? graph.pattern() : a.pattern();
    if (space.isScalar(a)) owner.add(stepPattern.indices());
    Patterns smoothed = Patterns.of(a.pattern(), ProductPattern.of(stepPattern, groups), maxTerms);
    Patterns patterns = smoothed != null ? smoothed : Patterns.of(a.pattern(), groups);
    isSmoothed = smoothed != null;
    prolongation = isSmoothed ? matrix(owner, a.height(), count, patterns.p) : tentative;
    restriction = matrix(owner, count, a.height(), patterns.r.pattern());
    sources = owner.add(patterns.r.sources());
    productPattern = own(owner, patterns.ap);
    DevicePattern coarsePattern = ProductPattern.of(restriction.pattern(), productPattern);
    coarse = Level.of(owner, matrix(owner, count, count, coarsePattern));
  }

  /**
   * Finds the patterns for a level that has been computed, or gives null if it cannot be made
   * coarser. It waits for the device.
   *
   * @param maxTerms T stays as it is if smoothing it would give a product more terms
   */
  static <T> @Nullable Coarsening<T> of(
      Owner owner, Level<T> fine, NearNullSpace space, double strength, long maxTerms) {
    if (fine.isDirect()) return null;
    try (var _ = Scope.open()) {
      StrongGraph graph = StrongGraph.of(fine, space, strength);
      DevicePattern groups = Aggregation.of(graph);
      if (groups.columns() == 0 || groups.columns() > MAX_SHARE * groups.rows()) return null;
      return new Coarsening<>(owner, fine, space, graph, groups, maxTerms);
    }
  }

  /** Queues the work that computes P, R and the coarse level from the fine one. */
  void compute() {
    if (isSmoothed) smooth();
    setAdjoint(prolongation, sources, restriction);
    try (var _ = Scope.open()) {
      BlockArrays<T> product = temporary(prolongation, productPattern);
      MatrixProduct.multiply(fine.a(), prolongation, product);
      MatrixProduct.multiply(restriction, product, coarse.a());
    }
    setScales(tentative, members, fine.scales(), coarse.scales());
    coarse.compute();
  }

  private void smooth() {
    try (var _ = Scope.open()) {
      BlockArrays<T> step = temporary(fine.a(), stepPattern);
      setStep(fine, space, step);
      MatrixProduct.multiply(step, tentative, prolongation);
    }
  }

  /** Sets I - length D⁻¹A. An entry that moves keeps its product with the near-null vector. */
  private static <T> void setStep(Level<T> level, NearNullSpace space, BlockArrays<T> step) {
    BlockArrays<T> a = level.a();
    DType<T> type = a.values().type();
    RowShares.forEach(
        a.values().device(),
        a.rows(),
        a.values().length(),
        (row, offset, stride) -> {
          int node = row / a.height();
          for (int entry = a.start(row) + offset; entry < a.end(row); entry += stride) {
            int block = entry / a.width();
            int j = entry % a.width();
            T sum = type.zero();
            for (int k = 0; k < a.height(); k++)
              sum = Numbers.plus(type, sum, level.inverses().at(row, k), a.at(block, k, j));
            Scalar value = Scalar.of(type, level.scaled(-SMOOTHING, sum));
            int column = a.column(entry);
            if (column == row) value = value.plus(Scalar.of(1));
            else if (space.isScalar(a) && step.pattern().index(block) == node)
              value =
                  space.at(row, 0).isZero()
                      ? Scalar.of(0)
                      : value.times(space.at(column, 0).over(space.at(row, 0)));
            step.set(block, row % a.height(), j, value.as(type));
          }
        });
  }

  private static <T> void setAdjoint(BlockArrays<T> p, I32Array sources, BlockArrays<T> r) {
    DeviceArray<T> values = r.values();
    values
        .device()
        .forEach(
            values.length(),
            k -> {
              int source = sources.get(k / (r.height() * r.width()));
              T element = p.at(source, k % r.width(), k / r.width() % r.height());
              values.store(k, values.type().conjugate(element));
            });
  }

  /**
   * A coarse row's scale is a mean of its members'. An empty row's makes its zero count as lost.
   */
  private static <T> void setScales(
      BlockArrays<T> tentative, DevicePattern members, F64Array fine, F64Array coarse) {
    DType<T> type = tentative.values().type();
    coarse
        .device()
        .forEach(
            coarse.length(),
            row -> {
              int aggregate = row / tentative.width();
              double sum = 0;
              for (int k = members.start(aggregate); k < members.end(aggregate); k++) {
                int node = members.index(k);
                for (int i = 0; i < tentative.height(); i++) {
                  T element =
                      tentative.at(tentative.pattern().start(node), i, row % tentative.width());
                  sum +=
                      Scalar.of(type, element).square() * fine.get(node * tentative.height() + i);
                }
              }
              coarse.set(row, sum == 0 ? 1 : sum);
            });
  }

  /** A matrix whose arrays, with those of the pattern, go to an owner. */
  private BlockArrays<T> matrix(Owner owner, int height, int width, DevicePattern pattern) {
    return BlockArrays.of(
        owner, height, width, own(owner, pattern), owner.add(values(pattern, height * width)));
  }

  private BlockArrays<T> temporary(BlockArrays<T> like, DevicePattern pattern) {
    DeviceArray<T> values = values(pattern, like.height() * like.width());
    return new BlockArrays<>(like.blockHeight(), like.blockWidth(), pattern, values, like.state());
  }

  private DeviceArray<T> values(DevicePattern pattern, int elements) {
    int length = Limits.checkEntries((long) pattern.capacity() * elements);
    return DeviceArray.uninitialized(pattern.device(), fine.a().values().type(), length);
  }

  private static DevicePattern own(Owner owner, DevicePattern pattern) {
    owner.add(pattern.starts());
    owner.add(pattern.indices());
    return pattern;
  }
}
