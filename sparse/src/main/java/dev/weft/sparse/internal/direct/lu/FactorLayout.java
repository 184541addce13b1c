package dev.weft.sparse.internal.direct.lu;

import dev.weft.sparse.internal.ordering.PivotOrder;
import dev.weft.sparse.internal.pattern.HostIndices;
import dev.weft.sparse.internal.pattern.HostPattern;
import java.util.Arrays;

/**
 * Where each entry of the factors lives. A column holds its part of U, its pivot and its part of L
 * in ascending rows. The entries between blocks follow the last column, and then a constant -1.
 *
 * <p>Steps are numbered by their depth in the graph of dependencies, so that neighbours can run
 * side by side. The light ones go first: those that are short and depend only on light ones.
 */
public final class FactorLayout {
  static final int LIGHT_LENGTH = 128;

  final HostPattern columns;
  final int[] diagonals;
  final int lightSteps;
  final int[] rowOfStep;
  final int[] columnOfStep;
  final boolean oddPermutation;

  /** The row and the column, as steps, of each entry between blocks. */
  final int[] couplingRows;

  final int[] couplingColumns;

  /** For each of the matrix's entries, row by row, its place and what it is multiplied by. */
  final int[] slotOfEntry;

  final double[] scaleOfEntry;
  final double[] rowScales;
  final double[] columnScales;

  FactorLayout(Analysis analysis, Elimination factors) {
    int n = factors.columnOfStep.length;
    HostPattern byOldStep = joinTriangles(factors);
    int[] ranks = ranks(byOldStep);
    lightSteps = (int) Arrays.stream(ranks).filter(rank -> rank < n).count();
    int[] oldStep = HostPattern.grouping(ranks, 2 * n).indices;
    int[] newStep = HostIndices.inverse(oldStep);
    columns = byOldStep.transposed(oldStep, newStep).pattern.transposed().pattern;
    diagonals = new int[n];
    Arrays.setAll(diagonals, step -> columns.find(step, step));

    int[] stepOfRow = new int[n];
    Arrays.setAll(stepOfRow, row -> newStep[factors.stepOfRow[row]]);
    rowOfStep = HostIndices.inverse(stepOfRow);
    columnOfStep = new int[n];
    Arrays.setAll(columnOfStep, step -> factors.columnOfStep[oldStep[step]]);
    rowScales = analysis.rowScales;
    columnScales = analysis.columnScales;

    HostPattern matrix = analysis.matrix.pattern;
    couplingRows = new int[analysis.couplings.length];
    couplingColumns = new int[analysis.couplings.length];
    slotOfEntry = new int[matrix.entries()];
    scaleOfEntry = new double[matrix.entries()];
    int[] stepOfColumn = HostIndices.inverse(columnOfStep);
    oddPermutation = PivotOrder.isOdd(HostIndices.pick(rowOfStep, stepOfColumn));
    int coupling = 0;
    for (int column = 0; column < n; column++) {
      for (int entry = matrix.starts[column]; entry < matrix.starts[column + 1]; entry++) {
        int row = matrix.indices[entry];
        int source = analysis.matrix.sources[entry];
        scaleOfEntry[source] = rowScales[row] * columnScales[column];
        if (coupling < couplingRows.length && analysis.couplings[coupling] == entry) {
          couplingRows[coupling] = stepOfRow[row];
          couplingColumns[coupling] = stepOfColumn[column];
          slotOfEntry[source] = columns.entries() + coupling++;
        } else {
          slotOfEntry[source] = columns.find(stepOfColumn[column], stepOfRow[row]);
        }
      }
    }
  }

  int size() {
    return columns.rows();
  }

  /** Those of L, of U with the pivots, and between the blocks. It is also the slot of the -1. */
  public int entries() {
    return columns.entries() + couplingRows.length;
  }

  int slots() {
    return entries() + 1;
  }

  private static HostPattern joinTriangles(Elimination factors) {
    int n = factors.columnOfStep.length;
    HostPattern joined = HostPattern.square(n, factors.entries());
    int next = 0;
    for (int step = 0; step < n; step++) {
      for (int k = factors.upperStarts[step]; k < factors.upperStarts[step + 1]; k++)
        joined.indices[next++] = factors.upperSteps[k];
      joined.indices[next++] = step;
      for (int k = factors.lowerStarts[step]; k < factors.lowerStarts[step + 1]; k++)
        joined.indices[next++] = factors.stepOfRow[factors.lowerRows[k]];
      joined.starts[step + 1] = next;
    }
    return joined;
  }

  /** Depths that start at n for heavy steps. Both L and U count, so both stay triangular. */
  private static int[] ranks(HostPattern columns) {
    int n = columns.rows();
    int[] ranks = new int[n];
    for (int step = 0; step < n; step++) {
      int rank = Math.max(ranks[step], columns.length(step) > LIGHT_LENGTH ? n : 0);
      int entry = columns.starts[step];
      for (; columns.indices[entry] != step; entry++)
        rank = Math.max(rank, ranks[columns.indices[entry]] + 1);
      ranks[step] = rank;
      while (++entry < columns.starts[step + 1])
        ranks[columns.indices[entry]] = Math.max(ranks[columns.indices[entry]], rank + 1);
    }
    return ranks;
  }
}
