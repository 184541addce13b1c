import dev.weft.*;
import dev.weft.tensor.*;

/** Finds the principal components of noisy points near a plane, without writing a kernel. */
void main(String[] arguments) {
  Device device = Device.best();
  int n = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 100_000;
  try (var _ = Scope.open()) {
    RandomTensors random = RandomTensors.of(device, 1);
    Tensor plane = random.normal(ScalarType.F32, 2, 8);
    Tensor noise = random.normal(ScalarType.F32, n, 8).multiply(0.01);
    Tensor points = random.normal(ScalarType.F32, n, 2).matmul(plane).add(noise);

    Eigen eigen = LinearAlgebra.symmetricEigen(Statistics.covariance(points.transpose()));
    Tensor axes = eigen.vectors().get(Index.all(), Index.from(-2));
    Tensor projected = points.matmul(axes).matmul(axes.transpose());
    double error = points.subtract(projected).map(x -> x * x).mean().sqrt().doubleValue();

    if (!(error < 0.01)) throw new AssertionError("Two components leave an error of " + error);
    IO.println("Variances on " + device + ": " + Shapes.flip(eigen.values()));
    IO.println("Two components leave an error of %.4f".formatted(error));
  }
}
