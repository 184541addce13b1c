package dev.weft.optim;

import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.I32Array;
import dev.weft.Unchecked;
import dev.weft.optim.ProblemShape.Places;
import dev.weft.sparse.HostMatrix;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The matrix [H Jᵀ; J 0] by rows, with a place for every element of the diagonal. Each entry sums
 * its own triplets, so the values repeat exactly.
 */
@Unchecked
final class KktMatrix {
  final I32Array starts;
  final I32Array columns;
  final F64Array values;
  private final DeviceProblem problem;

  /** The Hessian's triplets, and then the Jacobian's. */
  private final F64Array triplets;

  private final I32Array termStarts;
  private final I32Array terms;

  KktMatrix(DeviceProblem problem) {
    this.problem = problem;
    Device device = problem.device();
    ProblemShape shape = problem.shape();
    int n = shape.variableCount();
    int size = n + shape.constraintCount();
    Places jacobian = shape.jacobian;
    int[] first =
        Vectors.concat(
            shape.hessian.rows, IntStream.of(jacobian.rows).map(row -> n + row).toArray());
    int[] second = Vectors.concat(shape.hessian.columns, jacobian.columns);
    int[] diagonal = IntStream.range(0, size).toArray();
    int[] rows = Vectors.concat(first, second, diagonal);
    int[] places = Vectors.concat(second, first, diagonal);
    HostMatrix pattern = HostMatrix.ofTriplets(size, size, rows, places, new double[rows.length]);
    int[] rowStarts = pattern.rowStarts();
    int[] indices = pattern.columnIndices();

    int[] used =
        IntStream.range(0, 2 * first.length)
            .filter(k -> k < first.length || rows[k] != places[k])
            .toArray();
    int[] entries =
        IntStream.of(used)
            .map(
                k ->
                    Arrays.binarySearch(
                        indices, rowStarts[rows[k]], rowStarts[rows[k] + 1], places[k]))
            .toArray();
    int[] ends = new int[indices.length + 1];
    for (int entry : entries) ends[entry]++;
    Arrays.parallelPrefix(ends, Integer::sum);
    int[] sorted = new int[used.length];
    for (int k = used.length - 1; k >= 0; k--) sorted[--ends[entries[k]]] = used[k] % first.length;

    starts = I32Array.of(device, rowStarts);
    columns = I32Array.of(device, indices);
    termStarts = I32Array.of(device, ends);
    terms = I32Array.of(device, sorted);
    values = F64Array.zeros(device, indices.length);
    triplets = F64Array.zeros(device, first.length);
  }

  void evaluate(F64Array x, F64Array multipliers) {
    int split = problem.shape().hessian.count();
    problem.hessian(x, 1, multipliers, triplets.slice(0, split));
    problem.jacobian(x, triplets.slice(split, triplets.length()));
    problem
        .device()
        .forEach(
            values.length(),
            entry -> {
              double sum = 0;
              for (int k = termStarts.get(entry); k < termStarts.get(entry + 1); k++)
                sum += triplets.get(terms.get(k));
              values.set(entry, sum);
            });
  }

  /** A row's part from column {@code first} on, times a vector that may end before the row does. */
  double rowTimes(long row, int first, F64Array vector) {
    double sum = 0;
    for (int entry = starts.get(row); entry < starts.get(row + 1); entry++) {
      int place = columns.get(entry) - first;
      if (place >= 0 && place < vector.length()) sum += values.get(entry) * vector.get(place);
    }
    return sum;
  }
}
