package dev.weft.sparse;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.Scope;
import dev.weft.Tape;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The gradients of products and solves, which are the same whatever a device's schedule is. */
final class TapeRules {
  private TapeRules() {}

  /** Runs work that the device's tape, if it has one, does not see. */
  static void ignoring(Device device, Runnable work) {
    Tape.current(device).ifPresentOrElse(tape -> tape.ignoring(work), work);
  }

  /** Makes something that no result's derivative depends on, such as a preconditioner. */
  static <R> R unseen(Device device, Supplier<R> work) {
    List<R> made = new ArrayList<>();
    ignoring(device, () -> made.add(work.get()));
    return made.getFirst();
  }

  /** Runs a fast product, whose derivative under a tape is that of one thread for each row. */
  static <V> void multiply(
      Rows<?> matrix, int rows, DeviceArray<V> x, BlockProduct.Sink<V> sink, Runnable fast) {
    Tape tape = Tape.current(x.device()).orElse(null);
    if (tape == null) {
      fast.run();
      return;
    }
    tape.ignoring(fast);
    tape.addEquivalent(
        () -> x.device().forEach(rows, row -> sink.accept(row, matrix.times(row, x))));
  }

  /**
   * Runs a solve, and under a tape gives it a rule. To first order the solution moves by the
   * inverse times the change in b - A x, so the rule solves with the adjoint, and leaves it to the
   * derivatives of that residual to reach b and whatever the operator is made of.
   *
   * @param solve improves the guess in the vector that it is given
   */
  static <T> void solve(
      KrylovMethod method,
      LinearOperator<T> a,
      SolveOptions options,
      DeviceArray<T> b,
      DeviceArray<T> x,
      Consumer<DeviceArray<T>> solve) {
    Device device = a.device();
    Tape tape = Tape.current(device).orElse(null);
    if (tape == null) {
      solve.accept(x);
      return;
    }
    DType<T> type = a.type();
    int n = a.rows();

    try (var _ = Scope.open()) {
      DeviceArray<T> found = DeviceArray.uninitialized(device, type, n);
      DeviceArray<T> result = DeviceArray.uninitialized(device, type, n);
      tape.ignoring(
          () -> {
            device.forEach(n, i -> found.store(i, x.load(i)));
            solve.accept(found);
            result.copyFrom(found);
          });
      DeviceArray<T> residual = DeviceArray.uninitialized(device, type, n);
      a.multiply(found, residual);
      device.forEach(n, i -> residual.store(i, type.subtract(b.load(i), residual.load(i))));
      if (tape.tracks(residual)) {
        Rows<T> stored = Operand.of(a).rows();
        if (stored != null) tape.save(stored.values());
        else if (!method.isSelfAdjoint())
          throw new IllegalStateException(
              "The gradient of a solve by "
                  + method
                  + " needs the transpose, and this operator has no matrix");
        tape.addRule(
            () ->
                addAdjointSolution(
                    method, a, options, tape.gradient(result), tape.gradient(residual)),
            result);
      }
      device.forEach(n, i -> x.store(i, result.load(i)));
    }
  }

  /** The solver is a new one, so that the caller's still has the result of the forward solve. */
  private static <T> void addAdjointSolution(
      KrylovMethod method,
      LinearOperator<T> a,
      SolveOptions options,
      DeviceArray<T> seed,
      DeviceArray<T> target) {
    Device device = a.device();
    DType<T> type = a.type();
    LinearOperator<T> adjoint = a;
    Solver<T> solver;
    try (var _ = device.pauseRecording()) {
      if (!method.isSelfAdjoint()) adjoint = conjugated(BlockAlgebra.transposed(inBlocks(a)));
      solver = Solver.of(method, adjoint, options.forAdjoint(method.isSelfAdjoint()));
    }
    if (device.isRecording()) {
      // Each replay takes the values as they are then.
      if (!method.isSelfAdjoint() && adjoint instanceof BlockCsrMatrix<T> copy) {
        BlockAlgebra.transpose(inBlocks(a), copy, Sparsity.KEEP);
        conjugated(copy);
      }
      solver.update();
    }
    DeviceArray<T> solution = DeviceArray.zeros(device, type, a.rows());
    I32Array failed = I32Array.uninitialized(device, 1);
    solver.enqueue(seed, solution);
    solver.storeFailed(failed);
    device.forEach(
        a.rows(),
        i -> {
          if (failed.get(0) != 0)
            throw new ArithmeticException("The solve for the gradient did not converge");
          target.store(i, type.add(target.load(i), solution.load(i)));
        });
  }

  private static <T> BlockCsrMatrix<T> inBlocks(LinearOperator<T> stored) {
    return stored instanceof CsrMatrix<T> plain
        ? BlockCsrMatrix.of(plain)
        : (BlockCsrMatrix<T>) stored;
  }

  private static <T> BlockCsrMatrix<T> conjugated(BlockCsrMatrix<T> matrix) {
    DeviceArray<T> values = matrix.arrays.values();
    if (values.type().isComplex())
      matrix
          .device()
          .forEach(values.length(), i -> values.store(i, values.type().conjugate(values.load(i))));
    return matrix;
  }
}
