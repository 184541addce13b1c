package dev.weft.bench.batched;

import static dev.weft.bench.timing.WrongResultException.requireClose;

import dev.weft.Device;
import dev.weft.bench.dense.TensorTrials;
import dev.weft.bench.timing.Inputs;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import dev.weft.tensor.LinearAlgebra;
import dev.weft.tensor.Svd;
import dev.weft.tensor.Tensor;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;

/** Batches of square f32 matrices. Each check multiplies a result back on the host. */
public record Factorizations(String name, Target target, Function<Device, Trial> trial)
    implements Workload {
  public static final Workload SOLVE =
      new Factorizations("solve-batch", new Target.Ratio(0.4), device -> solve(device, 4096, 16));
  public static final Workload CHOLESKY =
      new Factorizations(
          "cholesky-batch", new Target.Ratio(0.4), device -> cholesky(device, 4096, 32));
  public static final Workload SVD =
      new Factorizations("svd-batch", new Target.Ratio(0.2), device -> svd(device, 2048, 3));

  private static final int CALLS = 50;
  private static final double TOLERANCE = 1e-5;

  @Override
  public Trial prepare(Device device) {
    return trial.apply(device);
  }

  private static Trial solve(Device device, int count, int n) {
    Tensor a = random(device, count, n, n);
    Tensor b = random(device, count, n, 1);
    return TensorTrials.of(
        size(count, n),
        CALLS,
        () -> LinearAlgebra.solve(a, b),
        x -> {
          float[] matrices = a.toFloatArray();
          float[] sides = b.toFloatArray();
          for (int i = 0; i < sides.length; i++) {
            int row = i;
            int first = i - i % n;
            double size = sum(n, k -> Math.abs(x[first + k]));
            double found = sum(n, k -> (double) matrices[row * n + k] * x[first + k]);
            requireClose(i, found, sides[i], TOLERANCE * size);
          }
        });
  }

  private static Trial cholesky(Device device, int count, int n) {
    Tensor root = random(device, count, n, 2 * n);
    Tensor a = root.matmul(LinearAlgebra.adjoint(root)).eval();
    return TensorTrials.of(
        size(count, n),
        CALLS,
        () -> LinearAlgebra.cholesky(a),
        l -> checkProducts(a, n, l, l, _ -> 1));
  }

  private static Trial svd(Device device, int count, int n) {
    Tensor a = random(device, count, n, n);
    return TensorTrials.of(
        size(count, n),
        CALLS,
        () -> LinearAlgebra.svd(a).s(),
        s -> {
          Svd factors = LinearAlgebra.svd(a);
          float[] v = LinearAlgebra.adjoint(factors.vh()).toFloatArray();
          checkProducts(a, n, factors.u().toFloatArray(), v, k -> s[k]);
        });
  }

  /** That each matrix is left times a diagonal times the transpose of right. */
  private static void checkProducts(
      Tensor a, int n, float[] left, float[] right, IntToDoubleFunction diagonals) {
    float[] expected = a.toFloatArray();
    for (int e = 0; e < expected.length; e++) {
      int first = e / (n * n) * n;
      int i = e / n * n;
      int j = (first + e % n) * n;
      double found = sum(n, k -> left[i + k] * diagonals.applyAsDouble(first + k) * right[j + k]);
      requireClose(e, found, expected[e], TOLERANCE * Math.max(1, expected[e]));
    }
  }

  private static double sum(int n, IntToDoubleFunction term) {
    double total = 0;
    for (int k = 0; k < n; k++) total += term.applyAsDouble(k);
    return total;
  }

  private static Tensor random(Device device, int count, int rows, int columns) {
    return Tensor.of(
        Inputs.floats(device, Inputs.fresh(), count * rows * columns)
            .reshape(count, rows, columns));
  }

  private static String size(int count, int n) {
    return count + " of " + n + " x " + n + " f32";
  }
}
