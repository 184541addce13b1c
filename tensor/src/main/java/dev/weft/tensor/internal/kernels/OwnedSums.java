package dev.weft.tensor.internal.kernels;

import static dev.weft.internal.tuning.Tuning.VECTOR;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Grid;
import dev.weft.I64Array;
import dev.weft.KernelThread;
import dev.weft.Lanes;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;

/**
 * Adds values at positions on a CPU, without atomics. Each of a few cores goes through all of them
 * in order, and adds those for its own range of the sums.
 *
 * @param length of the rows in which the program goes
 */
@Unchecked
record OwnedSums(Program program, DeviceArray<Object> sums, long count, int length) {
  /** More would mostly repeat each other's loads. */
  private static final int MAX_OWNERS = 4;

  private static final int MIN_VALUES_PER_OWNER = 1 << 13;
  private static final int MAX_LENGTH = 1 << 30;

  static boolean suit(Device device) {
    return Tuning.hasVectorsOutsideGraph(device) && !Derivatives.inForwardMode(device);
  }

  /** The program's results are a position and a value. Positions outside the sums are skipped. */
  static void add(Program program, DeviceArray<Object> sums, long count) {
    long row = program.rowLength(count);
    OwnedSums work =
        row >= Program.MIN_ROW && row <= MAX_LENGTH
            ? new OwnedSums(program.inRows(), sums, count, (int) row)
            : new OwnedSums(program, sums, count, MAX_LENGTH);
    Device device = sums.device();
    int cores = Math.min(MAX_OWNERS, device.capabilities().multiprocessors());
    device.launch(Grid.of(Math.clamp(count / MIN_VALUES_PER_OWNER, 1, cores), VECTOR), work::run);
  }

  @SuppressWarnings("ShortCircuitBoolean") // After a branch, the places would need a gather.
  private void run(KernelThread t) {
    Lanes lanes = t.lanes(VECTOR);
    DType<Object> type = sums.type();
    I64Array places = t.sharedI64(VECTOR);
    DeviceArray<Object> values = t.shared(type, VECTOR);
    long from = sums.length() * t.block() / t.blockCount();
    long to = sums.length() * (t.block() + 1) / t.blockCount();
    int lane = lanes.rank();
    for (long start = 0; start < count; start += length) {
      int end = (int) Math.min(length, count - start);
      for (int done = 0; done < end; done += VECTOR) {
        long place = -1;
        Object value = type.zero();
        if (done + lane < end) {
          Object[] both = program.inRow(start, done + lane);
          place = (Long) both[0];
          value = both[1];
        }
        boolean own = from <= place && place < to;
        long owned = lanes.ballot(own);
        if (owned == 0) continue;
        long beside = lanes.shuffle(place, 0) + lane;
        if (lanes.ballot(own & (place == beside)) == owned) {
          if (own) sums.store(beside, type.add(sums.load(beside), value));
        } else {
          places.set(lane, place);
          values.store(lane, value);
          lanes.barrier();
          if (lane == 0) addEach(owned, places, values);
        }
        lanes.barrier();
      }
    }
  }

  private void addEach(long owned, I64Array places, DeviceArray<Object> values) {
    for (; owned != 0; owned &= owned - 1) {
      int lane = Long.numberOfTrailingZeros(owned);
      long place = places.get(lane);
      sums.store(place, sums.type().add(sums.load(place), values.load(lane)));
    }
  }
}
