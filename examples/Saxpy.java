import dev.weft.*;

/** Computes y = a x + y: the smallest useful kernel. */
void main(String[] arguments) {
  Device device = Device.best();
  int n = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 1_000_000;
  float a = 2;
  try (var _ = Scope.open()) {
    F32Array x = F32Array.zeros(device, n);
    F32Array y = F32Array.zeros(device, n);
    device.forEach(n, i -> x.set(i, (float) i));
    y.fill(1f);

    device.forEach(n, i -> y.set(i, a * x.get(i) + y.get(i)));

    float[] result = y.toArray();
    for (int i = 0; i < n; i++) {
      if (result[i] != a * (float) i + 1) throw new AssertionError("y[" + i + "] is " + result[i]);
    }
    IO.println("On " + device + ", y runs from " + result[0] + " to " + result[n - 1]);
  }
}
