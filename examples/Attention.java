import dev.weft.*;

/** Attention that never stores its scores, written with tiles. */
void main(String[] arguments) {
  Device device = Device.best();
  boolean roomy =
      device.capabilities().hardwareLanes() && device.capabilities().maxSharedBytes() >= 160 << 10;
  int length = arguments.length > 0 ? Integer.parseInt(arguments[0]) : roomy ? 4096 : 256;
  int heads = length >= 1024 ? 64 : 2;
  int size = roomy ? 128 : 32;
  Shape shape = new Shape(Const.of(roomy ? 128 : 32), Const.of(size));
  try (var _ = Scope.open()) {
    BF16Array q = random(device, 1, heads, length, size);
    BF16Array k = random(device, 2, heads, length, size);
    BF16Array v = random(device, 3, heads, length, size);
    BF16Array result = BF16Array.zeros(device, heads, length, size);
    int bands = Math.ceilDiv(length, shape.side.get());
    Runnable attention =
        () ->
            device.launch(
                Grid.of((long) heads * bands, 2 * shape.side.get()),
                t -> {
                  int head = t.block() / bands;
                  long row = (long) (t.block() % bands) * shape.side.get();
                  attend(
                      t,
                      shape,
                      q.select(0, head),
                      k.select(0, head),
                      v.select(0, head),
                      result.select(0, head),
                      row);
                });
    attention.run();
    check(
        q.select(0, heads - 1),
        k.select(0, heads - 1),
        v.select(0, heads - 1),
        result.select(0, heads - 1));
    int calls = roomy ? 20 : 1;
    long start = System.nanoTime();
    for (int i = 0; i < calls; i++) attention.run();
    device.synchronize();
    IO.println(
        heads
            + " heads of "
            + length
            + " x "
            + size
            + ": "
            + (System.nanoTime() - start) / 1000 / calls
            + " us");
  }
}

/** A block takes {@code side} queries, and as many keys at a time. */
record Shape(Const<Integer> side, Const<Integer> size) {}

/** Keeps the greatest score of each row so far, and rescales the sums whenever that rises. */
@FastMath
static void attend(
    KernelThread t,
    Shape shape,
    BF16Array q,
    BF16Array k,
    BF16Array v,
    BF16Array result,
    long row) {
  int side = shape.side.get();
  int size = shape.size.get();
  // Powers of two are what a GPU computes, so the scores are scaled to that base.
  float scale = (float) (1 / Math.sqrt(size) / Math.log(2));
  SharedTile<Float> queries = SharedTile.of(t, DType.BF16, side, size);
  SharedTile<Float> keys = SharedTile.of(t, DType.BF16, side, size);
  SharedTile<Float> values = SharedTile.of(t, DType.BF16, side, size);
  RegisterTile<Float> sums = RegisterTile.accumulator(t, side, size);
  TileColumn<Float> top = TileColumn.of(t, side, Float.NEGATIVE_INFINITY);
  TileColumn<Float> total = TileColumn.of(t, side, 0);
  queries.load(q, row, 0);
  for (long first = 0; first < k.extent(0); first += side) {
    RegisterTile<Float> scores = RegisterTile.accumulator(t, side, side);
    keys.load(k, first, 0);
    scores.addProduct(queries, keys.transpose());
    int present = (int) Math.min(side, k.extent(0) - first);
    if (present < side)
      scores.update((_, j, score) -> j < present ? score : Float.NEGATIVE_INFINITY);

    TileColumn<Float> newTop = scores.reduceRows(Float.NEGATIVE_INFINITY, Math::max);
    newTop.combine(top, (own, old) -> Math.max(own * scale, old));
    scores.combineRows(newTop, (score, most) -> (float) Math.pow(2, score * scale - most));
    top.combine(newTop, (old, most) -> (float) Math.pow(2, old - most));
    total.combine(top, (sum, shrink) -> sum * shrink);
    total.combine(scores.reduceRows(0f, Float::sum), Float::sum);
    // Last, since the product of the round before may still be adding to them.
    sums.combineRows(top, (sum, shrink) -> sum * shrink);
    top.copyFrom(newTop);

    values.load(v, first, 0);
    sums.addProduct(scores, values);
  }
  sums.combineRows(total, (sum, weight) -> sum / weight);
  sums.store(result, row, 0);
}

static BF16Array random(Device device, int seed, long... shape) {
  BF16Array x = BF16Array.uninitialized(device, shape);
  CounterRandom random = CounterRandom.of(seed);
  device.forEach(x.length(), i -> x.set(i, 4 * random.floatAt(i) - 2));
  return x;
}

/** Compares a few rows with the definition. */
static void check(BF16Array q, BF16Array k, BF16Array v, BF16Array result) {
  int length = (int) k.extent(0);
  int size = (int) k.extent(1);
  float[] queries = q.toArray();
  float[] keys = k.toArray();
  float[] values = v.toArray();
  float[] found = result.toArray();
  for (int i = length - 1; i >= 0; i -= 1 + length / 20) {
    double[] sums = new double[size];
    double total = 0;
    for (int j = 0; j < length; j++) {
      double score = 0;
      for (int c = 0; c < size; c++) score += queries[i * size + c] * keys[j * size + c];
      double weight = Math.exp(score / Math.sqrt(size));
      total += weight;
      for (int c = 0; c < size; c++) sums[c] += weight * values[j * size + c];
    }
    for (int c = 0; c < size; c++) {
      if (!(Math.abs(found[i * size + c] - sums[c] / total) < 0.01))
        throw new AssertionError(
            "Row " + i + " has " + found[i * size + c] + ", not " + sums[c] / total);
    }
  }
}
