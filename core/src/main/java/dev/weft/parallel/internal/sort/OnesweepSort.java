package dev.weft.parallel.internal.sort;

import static dev.weft.parallel.internal.sort.DigitCounts.LANES;
import static dev.weft.parallel.internal.sort.KeyOrder.RADIX;

import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Grid;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.KernelThread;
import dev.weft.Kernels;
import dev.weft.Lanes;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;

/**
 * The radix sort for devices with hardware lanes. One kernel counts all digits. After that a pass
 * reads and writes each key once, since a tile finds its place by looking back at earlier tiles.
 */
@Unchecked
public final class OnesweepSort {
  /** The most tiles in one launch. Their keys must be fewer than 2^30, to fit a status word. */
  public static final int PORTION_TILES = 1 << 15;

  private static final int BLOCK_SIZE = Tuning.RADIX_SORT.blockSize();
  private static final int BLOCKS_PER_MULTIPROCESSOR = 3;
  private static final int KEYS_PER_THREAD = 18;
  private static final int WIDE_KEYS_PER_THREAD = 9;

  /** The earlier tiles whose status is read at once, to wait for memory less often. */
  private static final int LOOK_BACK_WINDOW = 4;

  private static final int COUNTING_BLOCK_SIZE = Tuning.DIGIT_COUNT.blockSize();
  private static final int COUNTING_KEYS_PER_THREAD = 8;

  private OnesweepSort() {}

  public static <B, V> void sort(
      KeyOrder<B> order, Pairs<B, V> source, Pairs<B, V> target, int portionTiles) {
    Device device = source.device();
    long tiles = Math.ceilDiv(source.length(), keysPerThread(order) * BLOCK_SIZE);
    long portions = Math.ceilDiv(tiles, portionTiles);
    // Where each digit's keys start, for each portion and place.
    try (I64Array starts = I64Array.zeros(device, (portions + 1) * order.digits() * RADIX);
        I32Array status = I32Array.uninitialized(device, Math.min(tiles, portionTiles) * RADIX)) {
      findStarts(order, source.keys(), source.length(), starts);
      RadixPass.forEachDigit(
          order,
          order.digits(),
          source,
          target,
          pass -> {
            for (long portion = 0; portion < portions; portion++) {
              long firstTile = portion * portionTiles;
              I32Array words = status.slice(0, Math.min(portionTiles, tiles - firstTile) * RADIX);
              // Portions differ in length, so only a sole one finds every word as it left it.
              int uses = portions == 1 ? pass.place() : 0;
              if (uses == 0) words.fill(0);
              movePortion(pass, starts, words, uses, portion, firstTile);
            }
          });
    }
  }

  /** Whether one launch has room for the tiles of all rows. */
  public static boolean takesRows(KeyOrder<?> order, long rows, long width) {
    long tiles = Math.ceilDiv(width, keysPerThread(order) * BLOCK_SIZE);
    return tiles <= PORTION_TILES && rows * tiles * RADIX <= Integer.MAX_VALUE;
  }

  /** Sorts all rows in place, in as many launches as one takes. */
  public static <B, V> void sortRows(KeyOrder<B> order, Pairs<B, V> pairs, long width) {
    Device device = pairs.device();
    long rows = pairs.length() / width;
    int tiles = (int) Math.ceilDiv(width, keysPerThread(order) * BLOCK_SIZE);
    try (I64Array starts = I64Array.zeros(device, rows * order.digits() * RADIX);
        I32Array status = I32Array.zeros(device, rows * tiles * RADIX)) {
      findStarts(order, pairs.keys(), width, starts);
      RadixPass.forEachDigit(
          order,
          order.digits(),
          pairs,
          pairs,
          pass -> moveRows(pass, starts, status, width, tiles));
    }
  }

  private static <B, V> void moveRows(
      RadixPass<B, V> pass, I64Array starts, I32Array status, long width, int tiles) {
    int stale = LookBack.staleAfter(pass.place());
    starts
        .device()
        .launch(
            passGrid(status),
            t -> {
              int items = keysPerThread(pass.order());
              int row = t.ticket() / tiles;
              int tile = t.ticket() - row * tiles;
              long firstStart = ((long) row * pass.order().digits() + pass.place()) * RADIX;
              pass.moveTile(
                  t,
                  items,
                  row * width + (long) tile * items * BLOCK_SIZE,
                  (row + 1) * width,
                  new LookBack(
                      status, stale, row * tiles, t.ticket(), false, starts, firstStart, 0));
            });
  }

  private static Grid passGrid(I32Array status) {
    return Grid.of(status.length() / RADIX, BLOCK_SIZE)
        .withBlocksPerMultiprocessor(BLOCKS_PER_MULTIPROCESSOR);
  }

  private static int keysPerThread(KeyOrder<?> order) {
    return order.isWide() ? WIDE_KEYS_PER_THREAD : KEYS_PER_THREAD;
  }

  /** Each block adds how many of its keys have a lower digit, and the sums are the starts. */
  private static <B> void findStarts(
      KeyOrder<B> order, DeviceArray<B> keys, long width, I64Array starts) {
    int tileSize = COUNTING_BLOCK_SIZE * COUNTING_KEYS_PER_THREAD;
    Device device = keys.device();
    long rows = keys.length() / width;
    long tiles = Math.ceilDiv(width, tileSize);
    int blocksPerRow =
        (int) Math.max(1, Striding.blocks(device, rows * tiles, COUNTING_BLOCK_SIZE) / rows);
    device.launch(
        Grid.of(rows * blocksPerRow, COUNTING_BLOCK_SIZE),
        t -> {
          int row = t.block() / blocksPerRow;
          int inRow = t.block() - row * blocksPerRow;
          int bins = order.digits() * RADIX;
          I32Array counts = t.sharedI32(bins);
          for (int i = t.indexInBlock(); i < bins; i += t.blockSize()) counts.set(i, 0);
          t.barrier();
          long step = (long) blocksPerRow * tileSize;
          long end = (row + 1) * width;
          for (long first = row * width + (long) inRow * tileSize; first < end; first += step)
            countTile(t, order, keys, first, end, counts);
          t.barrier();
          int place = t.indexInBlock() / LANES;
          I64Array own = starts.slice((long) row * bins, (row + 1L) * bins);
          if (place < order.digits())
            addStarts(t.lanes(LANES), counts, place * RADIX, own, inRow == 0 ? row * width : 0);
        });
  }

  private static void addStarts(
      Lanes lanes, I32Array counts, int first, I64Array starts, long offset) {
    int earlier = 0;
    for (int k = 0; k < RADIX / LANES; k++) {
      Kernels.unroll();
      int bin = first + k * LANES + lanes.rank();
      int count = counts.get(bin);
      int through = earlier + lanes.inclusiveSum(count);
      long before = offset + through - count;
      if (before != 0) starts.atomicAdd(bin, before);
      earlier = lanes.shuffle(through, LANES - 1);
    }
  }

  /** The keys that fill up the last tile add to the greatest digit, which no start depends on. */
  private static <B> void countTile(
      KernelThread t,
      KeyOrder<B> order,
      DeviceArray<B> source,
      long first,
      long end,
      I32Array counts) {
    int items = COUNTING_KEYS_PER_THREAD;
    int tileSize = items * t.blockSize();
    int count = (int) Math.min(tileSize, end - first);
    DeviceArray<B> keys = StripedTile.load(t, order, source, first, items, count);
    for (int k = 0; k < items; k++) {
      Kernels.unroll();
      long ordinal = order.ordinal(keys.load(k));
      for (int place = 0; place < order.digits(); place++) {
        Kernels.unroll();
        counts.atomicAdd(place * RADIX + order.digitOf(ordinal, place), 1);
      }
    }
  }

  private static <B, V> void movePortion(
      RadixPass<B, V> pass,
      I64Array starts,
      I32Array status,
      int earlierUses,
      long portion,
      long firstTile) {
    int portionStride = pass.order().digits() * RADIX;
    long firstStart = portion * portionStride + (long) pass.place() * RADIX;
    int stale = LookBack.staleAfter(earlierUses);
    starts
        .device()
        .launch(
            passGrid(status),
            t -> {
              int items = keysPerThread(pass.order());
              int tile = t.ticket();
              boolean last = tile == t.blockCount() - 1;
              pass.moveTile(
                  t,
                  items,
                  (firstTile + tile) * items * BLOCK_SIZE,
                  pass.from().length(),
                  new LookBack(status, stale, 0, tile, last, starts, firstStart, portionStride));
            });
  }

  /**
   * A status word has no flag until its tile has counted, and holds flag and count together, so it
   * needs no fence. Every tile publishes its own count before it waits, and those counts are enough
   * for any later tile to finish: no lane depends on a wave that is itself polling.
   *
   * @param stale the flags that the pass before left in every word. This one's are relative to
   *     them, so that the words need no zeroing in between
   * @param firstTile where looking back ends
   */
  private record LookBack(
      I32Array status,
      int stale,
      int firstTile,
      int tile,
      boolean last,
      I64Array starts,
      long firstStart,
      int portionStride)
      implements RadixPass.Placement {
    private static final int OWN_COUNT = 1 << 30;
    private static final int RUNNING_COUNT = 1 << 31;
    private static final int COUNT_MASK = OWN_COUNT - 1;

    static int staleAfter(int uses) {
      return uses % 2 == 0 ? 0 : RUNNING_COUNT;
    }

    @Override
    public void announce(int digit, int count) {
      status.setOpaque(tile * RADIX + digit, (stale ^ OWN_COUNT) | count);
    }

    @Override
    public long locate(int digit, int count) {
      long start = starts.get(firstStart + digit);
      int before = 0;
      int[] words = new int[LOOK_BACK_WINDOW];
      int next = tile - 1;
      while (next >= firstTile) {
        for (int k = 0; k < LOOK_BACK_WINDOW; k++) {
          Kernels.unroll();
          words[k] = stale ^ status.getOpaque(Math.max(next - k, firstTile) * RADIX + digit);
        }
        boolean usable = true;
        for (int k = 0; k < LOOK_BACK_WINDOW; k++) {
          Kernels.unroll();
          usable = usable && next >= firstTile && (words[k] & ~COUNT_MASK) != 0;
          if (usable) {
            before += words[k] & COUNT_MASK;
            next = (words[k] & RUNNING_COUNT) != 0 ? -1 : next - 1;
          }
        }
      }
      status.setOpaque(tile * RADIX + digit, (stale ^ RUNNING_COUNT) | (before + count));
      if (last) starts.set(firstStart + portionStride + digit, start + before + count);
      return start + before;
    }
  }
}
