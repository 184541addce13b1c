package dev.weft.parallel.internal.sort;

import static dev.weft.internal.tuning.Tuning.VECTOR;
import static dev.weft.parallel.internal.sort.DigitCounts.LANES;
import static dev.weft.parallel.internal.sort.KeyOrder.DIGIT_BITS;
import static dev.weft.parallel.internal.sort.KeyOrder.RADIX;

import dev.weft.Const;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Grid;
import dev.weft.I16Array;
import dev.weft.I32Array;
import dev.weft.KernelThread;
import dev.weft.Kernels;
import dev.weft.Lanes;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.parallel.internal.lanes.Vectors;

/**
 * Keeps the k first keys of each tile of each row, with their columns. Equal keys stay in the order
 * in which they stand. The k-th key is found digit by digit from the top, unless a {@link
 * Shortlist} does. A block holds its tile in registers, and reads it from memory once.
 *
 * @param input keys, and their columns unless those are their places in the row
 */
@Unchecked
public record TileSelection<B, I>(
    KeyOrder<B> order, Pairs<B, I> input, long width, int k, int tileSize, long tilesPerRow) {
  /** At most a quarter of a large tile, so that each round shrinks a row well. */
  public static final int MAX_K = 2048;

  private static final int BLOCK_SIZE = Tuning.TOP_K.blockSize();
  private static final int THREADS_PER_MULTIPROCESSOR = 1024;
  private static final int KEYS_PER_THREAD = 32;
  private static final int WIDE_KEYS_PER_THREAD = 16;

  /** For rows that would leave most of a large tile empty. */
  private static final int SMALL_BLOCK_SIZE = RADIX;

  private static final int MIN_TILE_SIZE = 1024;
  private static final long MAX_BLOCKS = 1 << 22;

  /**
   * The last key to keep, as far as its digits are known.
   *
   * @param ties how many of the keys with those digits are kept
   */
  private record Threshold(long ordinal, int ties) {}

  public static <B, I> TileSelection<B, I> of(
      KeyOrder<B> order, Pairs<B, I> input, long width, int k) {
    int needed = Integer.highestOneBit(2 * (int) Math.min(width, largeTile(order)) - 1);
    int tileSize = Math.max(needed, MIN_TILE_SIZE);
    return new TileSelection<>(order, input, width, k, tileSize, Math.ceilDiv(width, tileSize));
  }

  private static int largeTile(KeyOrder<?> order) {
    return BLOCK_SIZE * (order.isWide() ? WIDE_KEYS_PER_THREAD : KEYS_PER_THREAD);
  }

  /** A row's last tile may have fewer than k keys. */
  public long keptPerRow() {
    return (tilesPerRow - 1) * k + Math.min(k, width - (tilesPerRow - 1) * tileSize);
  }

  /** Whether each tile's keys come out sorted, as they do from a vector. */
  public boolean isInOrder() {
    return Tuning.hasVectors(input.device()) && k <= VECTOR && tiles() <= Vectors.MAX_BLOCKS;
  }

  private long tiles() {
    return input.length() / width * tilesPerRow;
  }

  public void into(Pairs<B, I> output) {
    Device device = input.device();
    long tiles = tiles();
    if (isInOrder()) {
      device.launch(
          Grid.of(tiles, VECTOR), t -> selectByVector(t.lanes(VECTOR), tile(t.block()), output));
      return;
    }
    if (!Tuning.TOP_K.cooperates(device)) {
      device.forEachLong(tiles, number -> selectByThread(tile(number), output));
      return;
    }
    int blockSize = tileSize < largeTile(order) ? SMALL_BLOCK_SIZE : BLOCK_SIZE;
    Const<Integer> items = Const.of(tileSize / blockSize);
    for (long done = 0; done < tiles; done += MAX_BLOCKS) {
      long first = done;
      device.launch(
          Grid.of(Math.min(MAX_BLOCKS, tiles - done), blockSize)
              .withBlocksPerMultiprocessor(THREADS_PER_MULTIPROCESSOR / blockSize),
          t -> selectByBlock(t, items.get(), tile(first + t.block()), output));
    }
  }

  private record Tile(long first, long firstColumn, int count, int kept, long firstOutput) {}

  private Tile tile(long number) {
    long row = tilesPerRow == 1 ? number : number / tilesPerRow;
    long inRow = number - row * tilesPerRow;
    long column = inRow * tileSize;
    int count = (int) Math.min(tileSize, width - column);
    return new Tile(
        row * width + column, column, count, Math.min(k, count), row * keptPerRow() + inRow * k);
  }

  private void keep(Tile tile, int item, int slot, Pairs<B, I> output) {
    long from = tile.first + item;
    output.put(tile.firstOutput + slot, input.keys().load(from), input, from);
    DeviceArray<I> columns = output.values();
    if (input.values() == null && columns != null)
      columns.store(tile.firstOutput + slot, columns.type().fromLong(tile.firstColumn + item));
  }

  private boolean isCandidate(long ordinal, Threshold threshold, int place) {
    return place == order.digits() - 1 || order.agreeFrom(place + 1, ordinal, threshold.ordinal);
  }

  private static Threshold refine(Threshold threshold, int place, int digit, int before) {
    return new Threshold(
        threshold.ordinal | ((long) digit << (place * DIGIT_BITS)), threshold.ties - before);
  }

  private void selectByVector(Lanes lanes, Tile tile, Pairs<B, I> output) {
    int item = Leaders.find(lanes, order, input.keys(), tile.first, tile.count, tile.kept);
    if (lanes.rank() < tile.kept) keep(tile, item, lanes.rank(), output);
  }

  private void selectByThread(Tile tile, Pairs<B, I> output) {
    Threshold threshold = new Threshold(0, tile.kept);
    for (int place = order.digits() - 1; place >= 0; place--) {
      int[] counts = new int[RADIX];
      for (int item = 0; item < tile.count; item++) {
        long ordinal = order.ordinal(input.keys().load(tile.first + item));
        if (isCandidate(ordinal, threshold, place)) counts[order.digitOf(ordinal, place)]++;
      }
      int digit = 0;
      int before = 0;
      while (digit < RADIX - 1 && before + counts[digit] < threshold.ties)
        before += counts[digit++];
      threshold = refine(threshold, place, digit, before);
    }
    int ties = threshold.ties;
    int slot = 0;
    for (int item = 0; item < tile.count && slot < tile.kept; item++) {
      long ordinal = order.ordinal(input.keys().load(tile.first + item));
      if (order.less(ordinal, threshold.ordinal) || (ordinal == threshold.ordinal && ties-- > 0))
        keep(tile, item, slot++, output);
    }
  }

  /** The keys that fill up a tile come last and lose all ties, so they are never kept. */
  private void selectByBlock(KernelThread t, int items, Tile tile, Pairs<B, I> output) {
    DeviceArray<B> keys = StripedTile.load(t, order, input.keys(), tile.first, items, tile.count);
    Ordinals<?> ordinals = Ordinals.of(order, keys);
    I16Array winners = t.sharedI16(MAX_K);
    if (k > Shortlist.MAX_K || !Shortlist.select(t, order, ordinals, tile.kept, winners))
      listWinners(t, ordinals, findThreshold(t, ordinals, tile.kept), winners);
    t.barrier();
    for (int slot = t.indexInBlock(); slot < tile.kept; slot += t.blockSize())
      keep(tile, winners.get(slot), slot, output);
  }

  private Threshold findThreshold(KernelThread t, Ordinals<?> ordinals, int kept) {
    int thread = t.indexInBlock();
    I32Array counts = t.sharedI32(RADIX);
    DeviceArray<Threshold> found = t.shared(Threshold.class, 1);
    if (thread < RADIX) counts.set(thread, 0);
    t.barrier();
    Threshold threshold = new Threshold(0, kept);
    for (int place = order.digits() - 1; place >= 0; place--) {
      Kernels.unroll();
      for (int i = 0; i < ordinals.count(); i++) {
        Kernels.unroll();
        long ordinal = ordinals.get(i);
        if (isCandidate(ordinal, threshold, place))
          counts.atomicAdd(order.digitOf(ordinal, place), 1);
      }
      t.barrier();
      int count = 0;
      if (thread < RADIX) {
        count = counts.get(thread);
        counts.set(thread, 0);
      }
      int before = DigitCounts.before(t, DType.I32, count);
      if (before < threshold.ties && threshold.ties <= before + count)
        found.store(0, refine(threshold, place, thread, before));
      t.barrier();
      threshold = found.load(0);
    }
    return threshold;
  }

  /** Keys before the threshold are counted in the low half of an int, and ties in the high half. */
  private void listWinners(
      KernelThread t, Ordinals<?> ordinals, Threshold threshold, I16Array winners) {
    Lanes lanes = t.lanes(LANES);
    // A bit for each of this thread's keys.
    int better = 0;
    int tied = 0;
    for (int i = 0; i < ordinals.count(); i++) {
      Kernels.unroll();
      if (order.less(ordinals.get(i), threshold.ordinal)) better |= 1 << i;
      if (order.agreeFrom(0, ordinals.get(i), threshold.ordinal)) tied |= 1 << i;
    }
    int group = t.indexInBlock() / LANES;
    I32Array totals = t.sharedI32(t.blockSize() / LANES);
    int total = lanes.sum(packCounts(better, tied));
    if (lanes.rank() == 0) totals.set(group, total);
    t.barrier();
    int passed = lanes.sum(lanes.rank() < group ? totals.get(lanes.rank()) : 0);
    int lower = (1 << lanes.rank()) - 1;
    int steps = lanes.reduce(DType.I32, better | tied, (a, b) -> a | b);
    for (; steps != 0; steps &= steps - 1) {
      int i = Integer.numberOfTrailingZeros(steps);
      boolean isBetter = ((better >>> i) & 1) != 0;
      boolean isTied = ((tied >>> i) & 1) != 0;
      int betterLanes = (int) lanes.ballot(isBetter);
      int tiedLanes = (int) lanes.ballot(isTied);
      int before = passed + packCounts(betterLanes & lower, tiedLanes & lower);
      int tiesBefore = before >>> Short.SIZE;
      if (isBetter || (isTied && tiesBefore < threshold.ties)) {
        int slot = (before & 0xFFFF) + Math.min(tiesBefore, threshold.ties);
        winners.set(slot, (short) (StripedTile.firstItem(t, ordinals.count()) + i * LANES));
      }
      passed += packCounts(betterLanes, tiedLanes);
    }
  }

  private static int packCounts(int betterBits, int tiedBits) {
    return Integer.bitCount(betterBits) + (Integer.bitCount(tiedBits) << Short.SIZE);
  }
}
