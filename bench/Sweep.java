import dev.weft.*;
import dev.weft.parallel.*;
import dev.weft.tensor.*;

/// Looks for what the benchmarks' one size hides: `./weft run bench/Sweep.java [ELEMENTS]`. For each
/// operation, prints the GB/s of the bytes that it must move, on inputs of other sizes and kinds.
void main(String[] arguments) {
  Device device = Device.best();
  int n = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 1 << 26;
  List<Case> cases =
      List.of(
          new Case("f32", ScalarType.F32, n / 4096, 4096, 1),
          new Case("tenth", ScalarType.F32, n / 40960, 4096, 1),
          new Case("ten times", ScalarType.F32, n / 4096 * 10, 4096, 1),
          new Case("odd", ScalarType.F32, n / 4096 - 1, 4093, 1),
          new Case("narrow", ScalarType.F32, n / 67, 67, 1),
          new Case("f64", ScalarType.F64, n / 4096, 4096, 1),
          new Case("f16", ScalarType.F16, n / 4096, 4096, 1),
          new Case("strided", ScalarType.F32, n / 4096, 4096, 2));
  IO.print("%-12s".formatted("GB/s"));
  for (Case each : cases) IO.print("%10s".formatted(each.name));
  for (Operation operation : OPERATIONS) {
    IO.print("%n%-12s".formatted(operation.name));
    for (Case each : cases) {
      try (var _ = Scope.open()) {
        Tensor x = each.input(device);
        if (each == cases.getFirst()) warmUp(operation, Tensor.of(F32Array.zeros(device, 64, 4096)));
        double bytes = operation.passes * x.size() * each.type.bytes();
        IO.print("%10.0f".formatted(bytes / nanos(device, () -> operation.on.apply(x).eval())));
      }
    }
    device.trim();
  }
  IO.println();
}

record Operation(String name, double passes, UnaryOperator<Tensor> on) {}

static final List<Operation> OPERATIONS =
    List.of(
        new Operation("2x + 1", 2, x -> x.multiply(2).add(1)),
        new Operation("sum", 1, x -> x.sum()),
        new Operation("row sums", 1, x -> x.sum(1)),
        new Operation("column sums", 1, x -> x.sum(0)),
        new Operation("scan", 2, x -> Scans.cumulativeSum(x.flatten(), 0)),
        new Operation("row scans", 2, x -> Scans.cumulativeSum(x, 1)),
        new Operation("softmax", 2, x -> Reductions.softmax(x, 1)),
        new Operation("transpose", 2, x -> x.transpose()),
        new Operation("sort", 2, x -> Sorting.sort(x.flatten(), 0)),
        new Operation("row sorts", 2, x -> Sorting.sort(x, 1)),
        new Operation("topk", 1, x -> Sorting.largest(x, 32, 1).values()));

record Case(String name, ScalarType type, int rows, int columns, int step) {
  Tensor input(Device device) {
    F32Array values = F32Array.uninitialized(device, rows, (long) columns * step);
    CounterRandom random = CounterRandom.of(1);
    device.forEach(values.length(), i -> values.set(i, random.floatAt(i)));
    // Cast first, since a cast of the view would be a contiguous copy.
    DeviceArray<?> cast = Tensor.of(values).cast(type).array();
    return Tensor.of(cast.slice(1, 0, cast.extent(1), step));
  }
}

/// Until the JVM has compiled the launching code, that is what a small input would time.
static void warmUp(Operation operation, Tensor x) {
  for (long end = System.nanoTime() + 700_000_000; System.nanoTime() < end; )
    nanos(x.device(), () -> operation.on.apply(x).eval());
}

/// The best of five batches of four calls.
static double nanos(Device device, Runnable call) {
  long best = Long.MAX_VALUE;
  for (int batch = 0; batch < 5; batch++) {
    long start = System.nanoTime();
    for (int i = 0; i < 4; i++) {
      try (var _ = Scope.open()) {
        call.run();
      }
    }
    device.synchronize();
    best = Math.min(best, System.nanoTime() - start);
  }
  return best / 4.0;
}
