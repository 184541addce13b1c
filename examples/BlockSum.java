import dev.weft.*;

static final int BLOCK = 256;
static final int LANES = 32;

/** A sum by threads that work together: lanes, then shared memory, then one atomic per block. */
void main() {
  Device device = Device.best();
  int n = 10_000;
  try (var _ = Scope.open()) {
    I64Array values = I64Array.of(device, LongStream.rangeClosed(1, n).toArray());
    I64Array total = I64Array.zeros(device, 1);

    device.launch(
        Grid.covering(n, BLOCK),
        t -> {
          I64Array partial = t.sharedI64(BLOCK / LANES);
          Lanes lanes = t.lanes(LANES);
          long sum = lanes.sum(t.index() < n ? values.get(t.index()) : 0);
          if (lanes.rank() == 0) partial.set(t.indexInBlock() / LANES, sum);
          t.barrier();
          if (t.indexInBlock() == 0) {
            long ofBlock = 0;
            for (int i = 0; i < partial.length(); i++) ofBlock += partial.get(i);
            total.atomicAdd(0, ofBlock);
          }
        });

    long sum = total.get(0);
    if (sum != n * (n + 1L) / 2) throw new AssertionError("The sum is " + sum);
    IO.println("On %s, 1 + ... + %d = %d".formatted(device, n, sum));
  }
}
