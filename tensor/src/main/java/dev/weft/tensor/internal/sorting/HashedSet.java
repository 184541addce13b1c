package dev.weft.tensor.internal.sorting;

import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.I64Array;
import dev.weft.IndexFn;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.elements.ElementType;
import org.jspecify.annotations.Nullable;

/**
 * Real numbers of one type in a hash table with linear probing, which is at most half full.
 *
 * @param slots the bits of each number, or zero for none. The last says whether zero is in the set
 * @param bits where they are exact, they stand in for the table
 */
@Unchecked
record HashedSet(ElementType type, I64Array slots, @Nullable WrappedBits bits) {
  /** For a test of so many numbers. The table goes to the current scope. */
  static HashedSet of(ElementType type, DeviceArray<Object> members, long numbers) {
    Device device = members.device();
    IndexFn<Long> member = i -> type.boxes().toLong(type.fromMemory(members.load(i)));
    WrappedBits bits =
        type.isExact() && Tuning.hasVectors(device)
            ? WrappedBits.of(device, members.length(), member, numbers)
            : null;
    HashedSet set = new HashedSet(type, I64Array.zeros(device, 2 * members.length() + 2), bits);
    device.forEachLong(members.length(), i -> set.add(type.fromMemory(members.load(i))));
    return set;
  }

  /** Stores 1 for each number that is in the set, and 0 for the others. */
  void test(DeviceArray<Object> numbers, DeviceArray<Object> found) {
    found
        .device()
        .forEachLong(
            found.length(),
            i -> found.store(i, (byte) (contains(type.fromMemory(numbers.load(i))) ? 1 : 0)));
  }

  private void add(Object number) {
    if (bits != null && bits.isExact()) return;
    if (!type.isExact() && Double.isNaN(type.toDouble(number))) return;
    long key = key(number);
    if (key == 0) {
      slots.setOpaque(capacity(), 1);
      return;
    }
    for (long slot = home(key); ; slot = next(slot)) {
      long held = slots.getOpaque(slot);
      if (held == 0) held = slots.compareAndExchange(slot, 0, key);
      if (held == 0 || held == key) return;
    }
  }

  private boolean contains(Object number) {
    long key = key(number);
    if (bits != null && bits.isExact()) return bits.contains(key);
    if (key == 0) return slots.get(capacity()) != 0;
    for (long slot = home(key); ; slot = next(slot)) {
      long held = slots.get(slot);
      if (held == 0 || held == key) return held != 0;
    }
  }

  /** Adding zero makes -0.0 positive. */
  private long key(Object number) {
    return type.isExact()
        ? type.boxes().toLong(number)
        : Double.doubleToRawLongBits(type.toDouble(number) + 0.0);
  }

  /** By SplitMix64's mixer, whose high bits depend on all of the key. */
  private long home(long key) {
    long hash = (key ^ (key >>> 30)) * 0xBF58476D1CE4E5B9L;
    return Math.unsignedMultiplyHigh((hash ^ (hash >>> 27)) * 0x94D049BB133111EBL, capacity());
  }

  private long next(long slot) {
    return slot + 1 == capacity() ? 0 : slot + 1;
  }

  private long capacity() {
    return slots.length() - 1;
  }
}
