import dev.weft.*;

/** Horner's rule, written once. It is compiled for each element type, without boxes. */
static <T> void evaluate(DeviceArray<T> coefficients, DeviceArray<T> points) {
  DType<T> type = points.type();
  points
      .device()
      .forEach(
          points.length(),
          i -> {
            T value = type.zero();
            for (int k = 0; k < coefficients.length(); k++) {
              value = type.add(type.multiply(value, points.load(i)), coefficients.load(k));
            }
            points.store(i, value);
          });
}

static <T> DeviceArray<T> array(Device device, DType<T> type, long... values) {
  DeviceArray<T> array = DeviceArray.zeros(device, type, values.length);
  for (int i = 0; i < values.length; i++) array.store(i, type.fromLong(values[i]));
  return array;
}

static <T> void cube(Device device, DType<T> type) {
  try (var _ = Scope.open()) {
    DeviceArray<T> points = array(device, type, 0, 1, 2, 3);
    evaluate(array(device, type, 1, 3, 3, 1), points);

    List<T> values = new ArrayList<>();
    for (int x = 0; x < points.length(); x++) {
      values.add(points.load(x));
      if (type.toDouble(values.getLast()) != Math.pow(x + 1, 3))
        throw new AssertionError(type + " gives " + values);
    }
    IO.println("On %s in %s, (x + 1)^3 = %s".formatted(device, type, values));
  }
}

void main() {
  for (DType<?> type : List.of(DType.I32, DType.F16, DType.F64)) cube(Device.best(), type);
}
