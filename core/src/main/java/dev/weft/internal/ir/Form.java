package dev.weft.internal.ir;

/**
 * The part of a launch's geometry that is compiled in.
 *
 * @param blockSize threads in a block of a cooperative kernel, else 0
 * @param minBlocks blocks that must fit on a multiprocessor at once, or 0 for no bound
 * @param resident whether all blocks run at the same time
 */
public record Form(Domain domain, int blockSize, int minBlocks, boolean resident) {
  /** What a kernel runs over. */
  public enum Domain {
    LINE(1),
    LONG_LINE(1),
    PLANE(2),
    VOLUME(3),
    COOPERATIVE(0);

    private final int rank;

    Domain(int rank) {
      this.rank = rank;
    }

    public int rank() {
      return rank;
    }

    public Type indexType() {
      return this == LONG_LINE ? Type.I64 : Type.I32;
    }
  }

  public static Form forEach(Domain domain) {
    return new Form(domain, 0, 0, false);
  }

  public boolean cooperative() {
    return domain == Domain.COOPERATIVE;
  }
}
