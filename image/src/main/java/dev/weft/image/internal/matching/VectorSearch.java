package dev.weft.image.internal.matching;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Grid;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.KernelThread;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;

/**
 * Finds the nearest points on a CPU without storing the distances. Each lane of a vector has a
 * query, and keeps its nearest points in order while all of them go by.
 */
@Unchecked
record VectorSearch(DistanceTable table, DeviceArray<Object> distances, I64Array indices) {
  /** Beyond it, moving a list for each newcomer costs more than selecting from a stored row. */
  private static final int MAX_K = 32;

  private static final int MAX_LENGTH = 1024;
  private static final int TILE = 8;

  static boolean suits(DistanceTable table, long queries, int k) {
    Device device = table.points().device();
    return Tuning.hasVectorsOutsideGraph(device)
        && queries >= Tuning.VECTOR / 2
        && queries <= Integer.MAX_VALUE
        && table.count() >= TILE
        && k <= MAX_K
        && table.length() <= MAX_LENGTH;
  }

  void run() {
    Device device = indices.device();
    device.launch(
        Grid.covering(indices.extent(0), device.capabilities().vectorLanes()), this::search);
  }

  private void search(KernelThread t) {
    long query = t.longIndex();
    if (query >= indices.extent(0)) return;
    DType<Object> type = distances.type();
    int k = (int) indices.extent(1);
    DeviceArray<Object> own = Kernels.uninitializedLocal(type, MAX_LENGTH);
    I64Array keys = (I64Array) Kernels.uninitializedLocal(DType.I64, MAX_K);
    I32Array points = (I32Array) Kernels.uninitializedLocal(DType.I32, MAX_K);
    DeviceArray<Object> tile = Kernels.uninitializedLocal(type, TILE);
    for (long i = 0; i < table.length(); i++)
      own.store(i, table.queries().load(query * table.length() + i));
    for (int place = 0; place < k; place++) keys.set(place, Long.MAX_VALUE);
    for (long next = 0; next < table.count(); next += TILE) {
      // The last tile moves back, and skips the points that it has again.
      long first = Math.min(next, table.count() - TILE);
      DeviceArray<Object> sums = Kernels.local(type, TILE);
      for (long i = 0; i < table.length(); i++) {
        Object element = own.load(i);
        for (long j = 0; j < TILE; j++) {
          Kernels.unroll();
          Object other = table.points().load(i * table.count() + first + j);
          sums.store(j, table.addTerm(type, sums.load(j), element, other));
        }
      }
      for (int j = 0; j < TILE; j++) {
        Kernels.unroll();
        tile.store(j, sums.load(j));
      }
      for (long j = next - first; j < TILE; j++) {
        long key = DistanceTable.key(tile.load(j));
        if (key < keys.get(k - 1)) insert(keys, points, k, key, (int) (first + j));
      }
    }
    for (int place = 0; place < k; place++) {
      distances.store(query, place, table.distanceOf(keys.get(place)));
      indices.set(query, place, points.get(place));
    }
  }

  /** Passes the whole list, so that the lanes stay together. */
  private static void insert(I64Array keys, I32Array points, int k, long key, int point) {
    long moving = key;
    int movingPoint = point;
    for (long place = 0; place < k; place++) {
      long held = keys.get(place);
      int heldPoint = points.get(place);
      boolean yields = key < held;
      keys.set(place, yields ? moving : held);
      points.set(place, yields ? movingPoint : heldPoint);
      moving = yields ? held : moving;
      movingPoint = yields ? heldPoint : movingPoint;
    }
  }
}
