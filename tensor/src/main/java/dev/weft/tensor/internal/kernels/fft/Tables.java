package dev.weft.tensor.internal.kernels.fft;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.F32Array;
import dev.weft.F64Array;
import dev.weft.Scope;
import dev.weft.internal.runtime.AllocationSites;
import java.util.LinkedHashMap;
import java.util.function.IntToLongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The constants of recent transforms on one device. The collector frees those that drop out. */
record Tables(Device device, DType<Object> type) {
  private static final long MAX_BYTES = 1 << 27;
  private static final int MAX_TABLES = 128;

  /** From the least recently used on. */
  private static final LinkedHashMap<Key, DeviceArray<?>> KEPT =
      new LinkedHashMap<>(MAX_TABLES, 0.75f, true);

  private static long keptBytes;

  /** A record's own methods are slow until HotSpot compiles them. */
  private record Key(Device device, int bytes, String name, int size, int detail) {
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Key that
          && device.equals(that.device)
          && bytes == that.bytes
          && name.equals(that.name)
          && size == that.size
          && detail == that.detail;
    }

    @Override
    public int hashCode() {
      return (name.hashCode() + size) * 31 + detail;
    }
  }

  /** The table with this name and these numbers, which is made if it is not kept. */
  @SuppressWarnings("unchecked") // The name decides the type.
  <A extends DeviceArray<?>> A get(String name, int size, int detail, Supplier<A> make) {
    Key key = new Key(device, type.bytes(), name, size, detail);
    DeviceArray<?> table;
    synchronized (KEPT) {
      table = KEPT.get(key);
    }
    if (table != null) return (A) table;
    try (var _ = Scope.open()) {
      table = AllocationSites.untracked(make).share();
    }
    synchronized (KEPT) {
      if (KEPT.putIfAbsent(key, table) == null) keptBytes += bytes(table);
      while (keptBytes > MAX_BYTES || KEPT.size() > MAX_TABLES)
        keptBytes -= bytes(KEPT.pollFirstEntry().getValue());
    }
    return (A) table;
  }

  private static long bytes(DeviceArray<?> table) {
    return table.length() * table.type().bytes();
  }

  /** The real and then the imaginary parts of {@code exp(-2 pi i power(j) / order)}. */
  DeviceArray<Object> roots(
      String name, int size, int detail, long order, IntToLongFunction power) {
    return get(
        name,
        size,
        detail,
        () -> {
          double[] parts = new double[2 * size];
          for (int j = 0; j < size; j++) {
            // Whole quarter turns are taken out, so that they are exact.
            long quarters = 4 * Math.floorMod(power.applyAsLong(j), order);
            double angle = Math.PI / 2 * (double) (quarters % order) / (double) order;
            int turns = (int) (quarters / order);
            double cos = turns % 2 == 0 ? Math.cos(angle) : -Math.sin(angle);
            double sin = turns % 2 == 0 ? Math.sin(angle) : Math.cos(angle);
            parts[j] = turns < 2 ? cos : -cos;
            parts[size + j] = turns < 2 ? -sin : sin;
          }
          if (type.bytes() == Double.BYTES) return F64Array.of(device, parts).reinterpret(type);
          float[] rounded = new float[parts.length];
          for (int j = 0; j < parts.length; j++) rounded[j] = (float) parts[j];
          return F32Array.of(device, rounded).reinterpret(type);
        });
  }
}
