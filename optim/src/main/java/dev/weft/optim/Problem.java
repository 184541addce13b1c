package dev.weft.optim;

/**
 * Minimize f(x) with bounds on x and on the constraints c(x). Implement {@link HostProblem} or
 * {@link DeviceProblem}.
 *
 * <p>x and the gradient have an element for each variable, and c and the multipliers one for each
 * constraint. The solver owns all vectors. Each method sets all of its output, and neither changes
 * nor keeps its inputs. Where a function is undefined it may give NaN, and the solver then takes a
 * shorter step.
 *
 * @param <V> the type of a vector
 */
public interface Problem<V> {
  /** The sizes, bounds, starting point, and places of the derivatives. */
  ProblemShape shape();

  /** f(x). */
  double objective(V x);

  /** The gradient of f. */
  void gradient(V x, V gradient);

  /** c(x). */
  void constraints(V x, V values);

  /** The derivatives of c, in the order of {@link ProblemShape#withJacobian}. */
  void jacobian(V x, V values);

  /**
   * The second derivatives of {@code weight} f + Σ {@code multipliers}ⱼ cⱼ, in the order of {@link
   * ProblemShape#withHessian}. It is called only if the shape lists some.
   *
   * @throws UnsupportedOperationException unless it is overridden
   */
  default void hessian(V x, double weight, V multipliers, V values) {
    throw new UnsupportedOperationException(
        "The shape lists second derivatives. Override hessian, or leave out withHessian to have them estimated");
  }
}
