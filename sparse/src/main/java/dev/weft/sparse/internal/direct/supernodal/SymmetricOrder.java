package dev.weft.sparse.internal.direct.supernodal;

/** The order in which a symmetric matrix's columns are eliminated. */
public final class SymmetricOrder {
  public final int[] columns;

  /** Whether each step forms a 2 x 2 pivot with the next, to which an entry or fill joins it. */
  public final boolean[] paired;

  public SymmetricOrder(int[] columns, boolean[] paired) {
    this.columns = columns;
    this.paired = paired;
  }
}
