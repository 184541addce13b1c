package dev.weft.parallel.internal.sort;

import static dev.weft.internal.tuning.Tuning.VECTOR;
import static dev.weft.parallel.internal.lanes.Vectors.chosenFirst;
import static dev.weft.parallel.internal.lanes.Vectors.isBefore;
import static dev.weft.parallel.internal.lanes.Vectors.present;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Grid;
import dev.weft.KernelThread;
import dev.weft.Lanes;
import dev.weft.Unchecked;

/**
 * Sorts rows of keys of 32 or 64 bits, without values, in a CPU's vectors. Equal numbers have equal
 * bits, so only the NaNs need a stable order, and they are set aside first.
 *
 * <p>A block copies the {@link KeyOrder#encode codes} of its row, and partitions them until a
 * network can sort each piece into the target. With fewer rows than cores, several blocks read the
 * whole row, and each takes the codes between two quantiles of a sample.
 */
@Unchecked
public record QuickSort<B>(
    KeyOrder<B> order,
    DeviceArray<B> source,
    DeviceArray<B> codes,
    DeviceArray<B> target,
    long width) {
  private static final int LEAF = 512;

  /** Beyond this, reading all of a row in each part costs as much as sorting the part. */
  private static final int MAX_PARTS = 16;

  private static final int MIN_PART_LENGTH = 2048;

  /** From this depth on a pivot halves the range of codes, so that no input takes long. */
  private static final int MAX_SAMPLED_DEPTH = 40;

  private static final int STACK = MAX_SAMPLED_DEPTH + Long.SIZE + 2;

  /** Codes from {@code low} to {@code high}. If those are equal, the piece is in order. */
  record Piece(long start, long end, long low, long high, int depth) {}

  record Part(Piece numbers, Piece nans) {}

  /** The target is the source itself, unless there is one row. */
  public static <B> void sort(
      KeyOrder<B> order, DeviceArray<B> source, DeviceArray<B> target, long width) {
    Device device = source.device();
    long rows = source.length() / width;
    long wanted = Math.ceilDiv(device.capabilities().multiprocessors(), rows);
    int parts = Math.clamp(Math.min(wanted, width / MIN_PART_LENGTH), 1, MAX_PARTS);
    Grid grid = Grid.of(rows * parts, VECTOR);
    try (DeviceArray<B> codes = DeviceArray.uninitialized(device, source.type(), source.length())) {
      QuickSort<B> sort = new QuickSort<>(order, source, codes, target, width);
      if (parts == 1) {
        device.launch(grid, t -> sort.finish(t, sort.takeRow(t)));
        return;
      }
      try (DeviceArray<Part> taken =
          DeviceArray.uninitialized(device, DType.of(Part.class), rows * parts)) {
        device.launch(grid, t -> sort.takePart(t, parts, taken));
        device.launch(grid, t -> sort.finish(t, taken.load(t.block())));
      }
    }
  }

  /** A row without NaNs is copied as it is. */
  private Part takeRow(KernelThread t) {
    Lanes lanes = t.lanes(VECTOR);
    long row = t.block() * width;
    long low = order.firstCode();
    long high = order.lastCode();
    B least = type().zero();
    B most = least;
    for (long at = row; at < row + width; at += VECTOR) {
      if (!isBefore(lanes, at, row + width)) continue;
      B code = code(at + lanes.rank());
      codes.store(at + lanes.rank(), code);
      least = type().min(least, code);
      most = type().max(most, code);
    }
    lanes.barrier();
    if ((below(lanes, least, low) | above(lanes, most, high)) != 0)
      return take(lanes, row, low, high);
    return new Part(new Piece(row, row + width, low, high, 0), new Piece(0, 0, 0, 0, 0));
  }

  private void takePart(KernelThread t, int parts, DeviceArray<Part> taken) {
    Lanes lanes = t.lanes(VECTOR);
    long row = t.block() / parts * width;
    int part = t.block() % parts;
    DeviceArray<B> sample = t.shared(type(), LEAF);
    new Bitonic<>(lanes, type()).sort(LEAF, i -> code(row + i * width / LEAF), sample);
    long low = part == 0 ? order.firstCode() : splitter(sample, part * LEAF / parts);
    long high =
        part == parts - 1 ? order.lastCode() : splitter(sample, (part + 1) * LEAF / parts) - 1;
    Part own = take(lanes, row, low, high);
    if (lanes.rank() == 0) taken.store(t.block(), own);
  }

  private long splitter(DeviceArray<B> sample, int place) {
    long code = type().toLong(sample.load(place));
    return Math.max(order.firstCode() + 1, Math.min(code, order.lastCode()));
  }

  /** Copies a row's codes of a range to their place, and the NaNs too if those are next to it. */
  private Part take(Lanes lanes, long row, long low, long high) {
    long start = row;
    long end = row + width;
    for (long at = row; at < row + width; at += VECTOR) {
      B code = type().zero();
      if (isBefore(lanes, at, row + width)) code = code(at + lanes.rank());
      int present = present(at, row + width);
      start += Integer.bitCount(present & below(lanes, code, low));
      end -= Integer.bitCount(present & above(lanes, code, high));
    }
    Piece numbers = new Piece(start, end, low, high, 0);
    boolean nansLead = order.flip() != 0;
    long nanStart = nansLead ? row : end;
    long nanEnd = nansLead ? start : row + width;
    if (nansLead ? low != order.firstCode() : high != order.lastCode()) nanEnd = nanStart;
    copy(lanes, row, start, end, low, high, 0);
    copy(lanes, row, nanStart, nanEnd, order.firstCode(), order.lastCode(), -1);
    return new Part(numbers, new Piece(nanStart, nanEnd, 0, 0, 0));
  }

  /**
   * Fills the places up to {@code end} with a row's codes in a range, in their order.
   *
   * @param invert all ones to take those outside the range instead
   */
  private void copy(Lanes lanes, long row, long place, long end, long low, long high, int invert) {
    for (long at = row; at < row + width && place < end; at += VECTOR) {
      B code = isBefore(lanes, at, row + width) ? code(at + lanes.rank()) : type().zero();
      int outside = below(lanes, code, low) | above(lanes, code, high);
      int chosen = (~outside ^ invert) & ((1 << VECTOR) - 1);
      B moved = lanes.shuffle(type(), code, chosenFirst(lanes, chosen));
      if (isBefore(lanes, place, end)) codes.store(place + lanes.rank(), moved);
      place += Integer.bitCount(chosen);
    }
  }

  private void finish(KernelThread t, Part part) {
    Lanes lanes = t.lanes(VECTOR);
    int rank = lanes.rank();
    Bitonic<B> network = new Bitonic<>(lanes, type());
    DeviceArray<B> leaf = t.shared(type(), LEAF);
    DeviceArray<Piece> stack = t.shared(Piece.class, STACK);
    int waiting = part.nans.start < part.nans.end ? 1 : 0;
    if (rank == 0) stack.store(0, part.nans);
    Piece piece = part.numbers;
    while (true) {
      lanes.barrier();
      long start = piece.start;
      long length = piece.end - start;
      if (piece.low >= piece.high) {
        for (long at = start; at < piece.end; at += VECTOR) {
          if (isBefore(lanes, at, piece.end))
            target.store(at + rank, order.decode(codes.load(at + rank)));
        }
      } else if (length <= LEAF) {
        network.sort((int) length, i -> codes.load(start + i), leaf);
        for (int at = 0; at < length; at += VECTOR) {
          if (isBefore(lanes, at, length))
            target.store(start + at + rank, order.decode(leaf.load(at + rank)));
        }
      } else {
        long pivot = pivot(network, piece);
        long middle = partition(lanes, start, piece.end, pivot);
        int depth = piece.depth + 1;
        if (rank == 0)
          stack.store(waiting, new Piece(middle, piece.end, pivot + 1, piece.high, depth));
        waiting++;
        piece = new Piece(start, middle, piece.low, pivot, depth);
        continue;
      }
      if (waiting == 0) return;
      piece = stack.load(--waiting);
    }
  }

  /** Below the piece's {@code high}, so that either side has a smaller range. */
  private long pivot(Bitonic<B> network, Piece piece) {
    if (piece.depth >= MAX_SAMPLED_DEPTH) return piece.low + ((piece.high - piece.low) >>> 1);
    Lanes lanes = network.lanes();
    long step = (piece.end - piece.start) / VECTOR;
    B sample = network.sorted(codes.load(piece.start + step / 2 + step * lanes.rank()));
    long median = type().toLong(lanes.shuffle(type(), sample, VECTOR / 2 - 1));
    return Math.max(piece.low, Math.min(median, piece.high - 1));
  }

  /**
   * Moves the codes up to the pivot before the others, and gives where those start. They wait in
   * the target meanwhile. Whole vectors are stored on both sides, and their excess overwritten.
   */
  private long partition(Lanes lanes, long start, long end, long pivot) {
    int rank = lanes.rank();
    long left = start;
    long right = end - VECTOR;
    long at = start;
    for (; at <= end - VECTOR; at += VECTOR) {
      B code = codes.load(at + rank);
      int lesser = above(lanes, code, pivot) ^ ((1 << VECTOR) - 1);
      B moved = lanes.shuffle(type(), code, chosenFirst(lanes, lesser));
      codes.store(left + rank, moved);
      target.store(right + rank, moved);
      lanes.barrier();
      left += Integer.bitCount(lesser);
      right -= VECTOR - Integer.bitCount(lesser);
    }
    // Lanes past the end count as lesser, and come last among those.
    B code = isBefore(lanes, at, end) ? codes.load(at + rank) : type().fromLong(pivot);
    int lesser = above(lanes, code, pivot) ^ ((1 << VECTOR) - 1);
    B moved = lanes.shuffle(type(), code, chosenFirst(lanes, lesser));
    long middle = right + Integer.bitCount(lesser);
    if (isBefore(lanes, left, middle)) codes.store(left + rank, moved);
    if (rank >= Integer.bitCount(lesser)) target.store(right + rank, moved);
    lanes.barrier();
    for (at = middle; at < end; at += VECTOR) {
      if (isBefore(lanes, at, end)) codes.store(at + rank, target.load(at + rank));
    }
    return middle;
  }

  private int below(Lanes lanes, B code, long limit) {
    return (int) lanes.ballot(type().lessThan(code, type().fromLong(limit)));
  }

  private int above(Lanes lanes, B code, long limit) {
    return (int) lanes.ballot(type().lessThan(type().fromLong(limit), code));
  }

  private B code(long index) {
    return order.encode(source.load(index));
  }

  private DType<B> type() {
    return order.bitsType();
  }
}
