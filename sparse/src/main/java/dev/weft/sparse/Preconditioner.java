package dev.weft.sparse;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.Owner;
import dev.weft.sparse.internal.multigrid.Multigrid;
import dev.weft.sparse.internal.preconditioners.ApproximateInverse;
import dev.weft.sparse.internal.preconditioners.BlockJacobi;
import dev.weft.sparse.internal.preconditioners.Custom;
import dev.weft.sparse.internal.preconditioners.Identity;
import dev.weft.sparse.internal.preconditioners.IncompleteLu;
import dev.weft.sparse.internal.preconditioners.Jacobi;
import dev.weft.sparse.internal.products.Operator;
import dev.weft.sparse.internal.storage.MatrixRows;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An approximate inverse, which saves a {@link Solver} iterations. This only names one: each solver
 * builds it from its own matrix, owns its memory, and throws {@link IllegalArgumentException} from
 * {@link Solver#of} if the matrix does not suit it.
 */
public final class Preconditioner {
  /** Where BiCGSTAB and GMRES apply a preconditioner M. */
  public enum Side {
    /** They solve M A x = M b, and follow the preconditioned residual. */
    LEFT,
    /** They solve A M y = b, and follow the residual itself. */
    RIGHT
  }

  private static final int MAX_BLOCK = 64;

  private enum Kind {
    NONE,
    JACOBI,
    ABSOLUTE_JACOBI,
    BLOCK_JACOBI,
    ILU0,
    MULTIGRID,
    CUSTOM
  }

  private static final Preconditioner NONE = new Preconditioner(Kind.NONE, 1, null);
  private static final Preconditioner JACOBI = new Preconditioner(Kind.JACOBI, 1, null);
  private static final Preconditioner ABSOLUTE_JACOBI =
      new Preconditioner(Kind.ABSOLUTE_JACOBI, 1, null);
  private static final Preconditioner ILU0 = new Preconditioner(Kind.ILU0, 1, null);

  private final Kind kind;
  private final @Nullable LinearOperator<?> custom;
  private final MultigridOptions multigrid;

  /** The rows that it treats as a unit. */
  final int width;

  private Preconditioner(Kind kind, int width, @Nullable LinearOperator<?> custom) {
    this(kind, width, custom, MultigridOptions.defaults());
  }

  private Preconditioner(
      Kind kind, int width, @Nullable LinearOperator<?> custom, MultigridOptions multigrid) {
    this.multigrid = multigrid;
    this.kind = kind;
    this.width = width;
    this.custom = custom;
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
    return new Preconditioner(Kind.BLOCK_JACOBI, size, null);
  }

  /** Incomplete LU factors with the matrix's own pattern, which must include the diagonal. */
  public static Preconditioner ilu0() {
    return ILU0;
  }

  /** {@link #multigrid(MultigridOptions)} with the default options. */
  public static Preconditioner multigrid() {
    return multigrid(MultigridOptions.defaults());
  }

  /**
   * A cycle of algebraic multigrid by smoothed aggregation. It suits the definite and semidefinite
   * matrices of diffusion and elasticity, where the iterations then hardly grow with the mesh. The
   * values must be finite, and the diagonal must have no zero. The unknowns of a square block stay
   * together. {@link Solver#update} keeps the aggregates and the patterns.
   */
  public static Preconditioner multigrid(MultigridOptions options) {
    return new Preconditioner(Kind.MULTIGRID, 1, null, Objects.requireNonNull(options, "options"));
  }

  /**
   * An operator that approximates the inverse. Only FGMRES allows one that is not the same linear
   * map each time. It is applied to scaled vectors, and the solver does not close it.
   */
  public static Preconditioner of(LinearOperator<?> inverse) {
    return new Preconditioner(Kind.CUSTOM, 1, Objects.requireNonNull(inverse, "inverse"));
  }

  /** The name, such as {@code jacobi}. */
  @Override
  public String toString() {
    return kind.name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  boolean isCustom() {
    return kind == Kind.CUSTOM;
  }

  <T> ApproximateInverse<T> build(Owner owner, Operator<T> a) {
    ApproximateInverse<T> inverse =
        switch (kind) {
          case NONE -> new Identity<>();
          case JACOBI, ABSOLUTE_JACOBI ->
              new Jacobi<>(
                  matrixOf(a), kind == Kind.ABSOLUTE_JACOBI, owner.zeros(a.type(), a.size()));
          case BLOCK_JACOBI -> BlockJacobi.of(owner, matrixOf(a), a.size(), width);
          case ILU0 -> IncompleteLu.of(owner, matrixOf(a), a.size(), a.cooperative());
          case MULTIGRID ->
              new Multigrid<>(
                  owner,
                  matrixOf(a),
                  a.size(),
                  multigrid.nearNullSpace().orElse(null),
                  multigrid.smoothingDegree(),
                  multigrid.strength());
          case CUSTOM -> new Custom<>(matching(Objects.requireNonNull(custom), a)::multiply);
        };
    // Multigrid's patterns follow from its values, so it has those already.
    if (kind != Kind.MULTIGRID) inverse.compute();
    inverse.check();
    return inverse;
  }

  private <T> MatrixRows<T> matrixOf(Operator<T> a) {
    MatrixRows<T> matrix = a.matrix();
    if (matrix == null)
      throw new IllegalArgumentException(
          "The preconditioner " + this + " needs a matrix, but this operator has none");
    return matrix;
  }

  @SuppressWarnings("unchecked") // The descriptions include the type.
  private static <T> LinearOperator<T> matching(LinearOperator<?> inverse, Operator<T> a) {
    String given = describe(inverse.rows(), inverse.columns(), inverse.type(), inverse.device());
    String needed = describe(a.size(), a.size(), a.type(), a.device());
    if (!inverse.device().equals(a.device()) || !given.equals(needed))
      throw new IllegalArgumentException(
          "The preconditioner is " + given + ", but the operator is " + needed);
    return (LinearOperator<T>) inverse;
  }

  private static String describe(int rows, int columns, DType<?> type, Device device) {
    return rows + " x " + columns + " " + type + " on " + device;
  }
}
