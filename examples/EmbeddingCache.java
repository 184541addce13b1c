import dev.weft.*;

static final int SETS = 32;
static final int WAYS = 4;
static final int WIDTH = 8;

/** What one lookup did: its place in its set's history, and whether it hit. */
record Visit(int time, boolean hit) {}

/** A set-associative cache of rows with a lock for each set. It evicts the least recently used. */
record Cache(
    SemaphoreArray locks, I32Array clocks, I32Array tags, I32Array lastUse, F32Array rows) {
  Visit lookUp(int id, F32Array table, F32Array out) {
    int set = id % SETS;
    DeviceSemaphore lock = locks.get(set);
    lock.acquire();
    int way = wayFor(set, id);
    boolean hit = tags.get(set, way) == id;
    if (!hit) {
      tags.set(set, way, id);
      for (int k = 0; k < WIDTH; k++) rows.set(set, way, k, table.get(id, k));
    }
    int time = clocks.get(set) + 1;
    clocks.set(set, time);
    lastUse.set(set, way, time);
    for (int k = 0; k < WIDTH; k++) out.set(k, rows.get(set, way, k));
    lock.release();
    return new Visit(time, hit);
  }

  private int wayFor(int set, int id) {
    int oldest = 0;
    for (int way = 0; way < WAYS; way++) {
      if (tags.get(set, way) == id) return way;
      if (lastUse.get(set, way) < lastUse.get(set, oldest)) oldest = way;
    }
    return oldest;
  }
}

/** Looks up embeddings from many threads at once, and checks the cache against a sequential one. */
void main(String[] arguments) {
  Device device = Device.best();
  int lookups = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 4000;
  int vocabulary = 1000;
  int[] ids =
      new Random(1).doubles(lookups).mapToInt(u -> (int) (u * u * u * vocabulary)).toArray();
  try (var _ = Scope.open()) {
    F32Array table = F32Array.uninitialized(device, vocabulary, WIDTH);
    device.forEach(table.length(), i -> table.set(i, (float) i));
    Cache cache =
        new Cache(
            SemaphoreArray.binary(device, MemoryScope.DEVICE, SETS, 1),
            I32Array.zeros(device, SETS),
            I32Array.zeros(device, SETS, WAYS),
            I32Array.zeros(device, SETS, WAYS),
            F32Array.zeros(device, SETS, WAYS, WIDTH));
    cache.tags().fill(-1);
    F32Array out = F32Array.uninitialized(device, lookups, WIDTH);
    RecordArray<Visit> visits = RecordArray.uninitialized(device, Visit.class, lookups);

    device.forEach(lookups, i -> visits.set(i, cache.lookUp(ids[i], table, out.select(0, i))));

    float[] rows = out.toArray();
    for (int i = 0; i < rows.length; i++) {
      if (rows[i] != (float) (ids[i / WIDTH] * WIDTH + i % WIDTH))
        throw new AssertionError("row " + i / WIDTH);
    }
    replay(ids, visits.toArray());
    IO.println("On " + device + ", " + lookups + " lookups agree with a sequential LRU cache");
  }
}

/** Repeats the lookups in the order in which they held their locks. */
void replay(int[] ids, Visit[] visits) {
  List<LinkedHashSet<Integer>> sets =
      Stream.generate(LinkedHashSet<Integer>::new).limit(SETS).toList();
  int[] clocks = new int[SETS];
  for (int i :
      IntStream.range(0, ids.length)
          .boxed()
          .sorted(Comparator.comparingInt(k -> visits[k].time()))
          .toList()) {
    LinkedHashSet<Integer> set = sets.get(ids[i] % SETS);
    if (!visits[i].equals(new Visit(++clocks[ids[i] % SETS], set.contains(ids[i]))))
      throw new AssertionError("lookup " + i);
    set.addLast(ids[i]);
    if (set.size() > WAYS) set.removeFirst();
  }
}
