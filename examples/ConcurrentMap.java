import dev.weft.*;

/** A hash map with open addressing, in which threads claim slots by compare-and-set. */
record LongMap(I64Array keys, I64Array values) {
  /** Keys must not be zero, which marks a free slot. */
  static LongMap withCapacity(Device device, int capacity) {
    return new LongMap(I64Array.zeros(device, capacity), I64Array.zeros(device, capacity));
  }

  void add(long key, long amount) {
    values.atomicAdd(slotFor(key, true), amount);
  }

  long getOrZero(long key) {
    long slot = slotFor(key, false);
    return slot < 0 ? 0 : values.get(slot);
  }

  private long slotFor(long key, boolean claim) {
    long home = (key * 0x9E3779B97F4A7C15L) >>> 32;
    for (long probe = 0; probe < keys.length(); probe++) {
      long slot = (home + probe) % keys.length();
      long found = claim ? keys.compareAndExchange(slot, 0, key) : keys.get(slot);
      if (found == key || (found == 0 && claim)) return slot;
      if (found == 0) return -1;
    }
    if (claim) throw new IllegalStateException("The map is full, so " + key + " has no slot");
    return -1;
  }
}

/** Sums amounts by key from many threads at once, and checks the map against a HashMap. */
void main(String[] arguments) {
  Device device = Device.best();
  int updates = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 20_000;
  int distinct = updates / 4 + 1;
  CounterRandom random = CounterRandom.of(1);
  IndexFn<Long> keyOf = i -> 1L + Math.floorMod(random.longAt(i), distinct);
  try (var _ = Scope.open()) {
    LongMap map = LongMap.withCapacity(device, 2 * distinct);
    device.forEach(updates, i -> map.add(keyOf.apply(i), i));
    long[] sums = new long[2 * distinct];
    device.forEach(sums.length, i -> sums[i] = map.getOrZero(i + 1L));

    Map<Long, Long> model = new HashMap<>();
    for (long i = 0; i < updates; i++) model.merge(keyOf.apply(i), i, Long::sum);
    for (int i = 0; i < sums.length; i++) {
      if (sums[i] != model.getOrDefault(i + 1L, 0L)) throw new AssertionError("key " + (i + 1));
    }
    IO.println("On " + device + ", " + updates + " updates made " + model.size() + " entries");
  }
}
