package dev.weft.sparse;

/** A kind of approximate inverse, which a solver builds from its matrix. */
public final class Preconditioner {
  private static final Preconditioner NONE = new Preconditioner("none");
  private static final Preconditioner JACOBI = new Preconditioner("jacobi");

  private final String name;

  private Preconditioner(String name) {
    this.name = name;
  }

  /** The identity. */
  public static Preconditioner none() {
    return NONE;
  }

  /** The inverse of the diagonal, which must have no zero. */
  public static Preconditioner jacobi() {
    return JACOBI;
  }

  /** The name, such as {@code jacobi}. */
  @Override
  public String toString() {
    return name;
  }
}
