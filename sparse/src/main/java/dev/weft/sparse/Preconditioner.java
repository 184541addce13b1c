package dev.weft.sparse;

import java.util.Objects;

/** An approximate inverse: a kind that a solver builds from its matrix, or an operator. */
public final class Preconditioner {
  /** Where BiCGSTAB and GMRES apply a preconditioner M. */
  public enum Side {
    /** They solve M A x = M b, and follow the preconditioned residual. */
    LEFT,
    /** They solve A M y = b, and follow the residual itself. */
    RIGHT
  }

  private static final int MAX_BLOCK = 64;
  private static final String CUSTOM = "custom";

  private interface Builder {
    <T> Inverse<T> build(Preconditioner self, Buffers buffers, Operand<T> operand);
  }

  private static final Preconditioner NONE =
      new Preconditioner("none", 1, Preconditioner::identity);
  private static final Preconditioner JACOBI =
      new Preconditioner("jacobi", 1, Preconditioner::diagonal);
  private static final Preconditioner ABSOLUTE_JACOBI =
      new Preconditioner("absolute jacobi", 1, Preconditioner::diagonal);
  private static final Preconditioner ILU0 = new Preconditioner("ilu0", 1, Preconditioner::factors);

  private final String name;
  private final Builder builder;

  /** The rows that it treats as a unit. */
  final int width;

  private Preconditioner(String name, int width, Builder builder) {
    this.name = name;
    this.width = width;
    this.builder = builder;
  }

  /** The identity. */
  public static Preconditioner none() {
    return NONE;
  }

  /** The inverse of the diagonal, which must have no zero. */
  public static Preconditioner jacobi() {
    return JACOBI;
  }

  /** The inverse of the diagonal's magnitudes, which is definite even if the matrix is not. */
  public static Preconditioner absoluteJacobi() {
    return ABSOLUTE_JACOBI;
  }

  /**
   * The inverses of the diagonal's blocks of {@code size} rows, none of which may be singular. The
   * last block may be smaller.
   *
   * @throws IllegalArgumentException unless the size is from 1 to 64
   */
  public static Preconditioner blockJacobi(int size) {
    if (size < 1 || size > MAX_BLOCK)
      throw new IllegalArgumentException(
          "Block Jacobi takes blocks of 1 to " + MAX_BLOCK + " rows, not " + size);
    return new Preconditioner("block jacobi", size, Preconditioner::blocks);
  }

  /** Incomplete LU factors with the matrix's own pattern, which must include the diagonal. */
  public static Preconditioner ilu0() {
    return ILU0;
  }

  /**
   * An operator that approximates the inverse. Only FGMRES allows one that is not the same linear
   * map each time. It is applied to scaled vectors, and the solver does not close it.
   */
  public static Preconditioner of(LinearOperator<?> inverse) {
    Objects.requireNonNull(inverse, "inverse");
    return new Preconditioner(
        CUSTOM,
        1,
        new Builder() {
          @Override
          public <T> Inverse<T> build(Preconditioner self, Buffers buffers, Operand<T> operand) {
            return new Inverse.Custom<>(matching(inverse, operand.operator()));
          }
        });
  }

  /** The name, such as {@code jacobi}. */
  @Override
  public String toString() {
    return name;
  }

  boolean isCustom() {
    return name.equals(CUSTOM);
  }

  <T> Inverse<T> build(Buffers buffers, Operand<T> operand) {
    Inverse<T> inverse = builder.build(this, buffers, operand);
    inverse.compute();
    inverse.check();
    return inverse;
  }

  private <T> Inverse<T> identity(Buffers unusedBuffers, Operand<T> unusedOperand) {
    return new Inverse.Identity<>();
  }

  private <T> Inverse<T> diagonal(Buffers buffers, Operand<T> operand) {
    return new Inverse.Jacobi<>(
        operand.rowsFor(this),
        equals(ABSOLUTE_JACOBI),
        buffers.zeros(operand.type(), operand.size()));
  }

  private <T> Inverse<T> blocks(Buffers buffers, Operand<T> operand) {
    return BlockJacobi.of(buffers, operand.rowsFor(this), operand.size(), width);
  }

  private <T> Inverse<T> factors(Buffers buffers, Operand<T> operand) {
    return IncompleteLu.of(buffers, operand, operand.rowsFor(this));
  }

  @SuppressWarnings("unchecked") // The descriptions include the type.
  private static <T> LinearOperator<T> matching(LinearOperator<?> inverse, LinearOperator<T> a) {
    if (!inverse.device().equals(a.device()) || !describe(inverse).equals(describe(a)))
      throw new IllegalArgumentException(
          "The preconditioner is " + describe(inverse) + ", but the operator is " + describe(a));
    return (LinearOperator<T>) inverse;
  }

  private static String describe(LinearOperator<?> a) {
    return a.rows() + " x " + a.columns() + " " + a.type() + " on " + a.device();
  }
}
