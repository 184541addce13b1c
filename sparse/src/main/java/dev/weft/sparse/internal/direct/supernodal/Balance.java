package dev.weft.sparse.internal.direct.supernodal;

import org.jspecify.annotations.Nullable;

/** How a matrix that is not definite is scaled, and where its rows go. */
public final class Balance {
  final double[] rowScales;
  final double[] columnScales;

  /** The column on whose diagonal element each row is put. Null keeps the matrix Hermitian. */
  final int @Nullable [] columnOfRow;

  public Balance(double[] rowScales, double[] columnScales, int @Nullable [] columnOfRow) {
    this.rowScales = rowScales;
    this.columnScales = columnScales;
    this.columnOfRow = columnOfRow;
  }
}
