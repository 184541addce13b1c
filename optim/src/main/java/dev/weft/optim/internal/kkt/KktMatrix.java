package dev.weft.optim.internal.kkt;

import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.Unchecked;
import dev.weft.optim.internal.model.Nlp;
import dev.weft.optim.internal.model.Shape;
import dev.weft.optim.internal.model.Vectors;
import dev.weft.sparse.internal.pattern.DevicePattern;
import dev.weft.sparse.internal.pattern.HostIndices;
import dev.weft.sparse.internal.pattern.HostPattern;
import dev.weft.sparse.internal.pattern.SortedTriplets;
import java.util.stream.IntStream;

/**
 * The matrix [H Jᵀ; J 0] by rows, with a place for every element of the diagonal. Each entry sums
 * its own triplets, so the values repeat exactly.
 */
@Unchecked
public final class KktMatrix {
  public final DevicePattern pattern;
  public final F64Array values;

  final HostPattern host;
  private final Nlp problem;

  /** The Hessian's triplets, then the Jacobian's, and then a zero for the diagonal's places. */
  private final F64Array triplets;

  /** A row for each entry, which lists the triplets that it sums. */
  private final DevicePattern terms;

  public KktMatrix(Nlp problem) {
    this.problem = problem;
    Device device = problem.device();
    Shape shape = problem.shape();
    int n = shape.variableCount();
    int size = n + shape.constraintCount();
    int[] rows =
        Vectors.concat(
            shape.hessian.rows, IntStream.of(shape.jacobian.rows).map(row -> n + row).toArray());
    int[] columns = Vectors.concat(shape.hessian.columns, shape.jacobian.columns);
    int count = rows.length;
    // The matrix has each triplet, the mirror image of those off the diagonal, and the diagonal.
    int[] mirrored = IntStream.range(0, count).filter(k -> rows[k] != columns[k]).toArray();
    int[] diagonal = IntStream.range(0, size).toArray();
    int[] sources =
        Vectors.concat(
            IntStream.range(0, count).toArray(), mirrored, HostIndices.filled(size, count));
    SortedTriplets sorted =
        new SortedTriplets(
            size,
            size,
            Vectors.concat(rows, HostIndices.pick(columns, mirrored), diagonal),
            Vectors.concat(columns, HostIndices.pick(rows, mirrored), diagonal),
            sources.length);
    HostPattern groups = sorted.tripletsOfEntries();
    host = sorted.pattern();
    pattern = DevicePattern.upload(device, host);
    terms =
        DevicePattern.upload(
            device,
            new HostPattern(count + 1, groups.starts, HostIndices.pick(sources, groups.indices)));
    values = F64Array.zeros(device, pattern.capacity());
    triplets = F64Array.zeros(device, count + 1L);
  }

  int variableCount() {
    return problem.shape().variableCount();
  }

  public void evaluate(F64Array x, F64Array multipliers) {
    int split = problem.shape().hessian.count();
    problem.hessian(x, 1, multipliers, triplets.slice(0, split));
    problem.jacobian(x, triplets.slice(split, triplets.length() - 1));
    problem
        .device()
        .forEach(
            values.length(),
            entry -> {
              double sum = 0;
              for (int k = terms.start(entry); k < terms.end(entry); k++)
                sum += triplets.get(terms.index(k));
              values.set(entry, sum);
            });
  }

  /** A row's part from column {@code first} on, times a vector that may end before the row does. */
  public double rowTimes(int row, int first, F64Array vector) {
    double sum = 0;
    for (int entry = pattern.start(row); entry < pattern.end(row); entry++) {
      int place = pattern.index(entry) - first;
      if (place >= 0 && place < vector.length()) sum += values.get(entry) * vector.get(place);
    }
    return sum;
  }
}
