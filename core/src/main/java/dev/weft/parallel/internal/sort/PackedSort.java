package dev.weft.parallel.internal.sort;

import static dev.weft.internal.tuning.Tuning.VECTOR;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.Grid;
import dev.weft.KernelThread;
import dev.weft.Unchecked;

/**
 * Sorts short rows in a CPU's vectors. A word holds an ordinal above its column, so no two are
 * equal and a network is stable. Ordinals of 64 bits take a pass for each half.
 */
@Unchecked
public final class PackedSort {
  private static final int COLUMN_BITS = 12;

  /** A radix sort is faster for longer rows. */
  public static final int MAX_WIDTH = 1 << COLUMN_BITS;

  private PackedSort() {}

  public static <B, V> void sort(
      KeyOrder<B> order, Pairs<B, V> source, Pairs<B, V> target, int width) {
    DType<?> words = order.digits() < Integer.BYTES ? DType.I32 : DType.I64;
    Grid grid = Grid.of(source.length() / width, VECTOR);
    RadixPass.forEachDigit(
        order,
        order.isWide() ? 2 : 1,
        source,
        target,
        pass -> source.device().launch(grid, t -> move(t, words, pass, width)));
  }

  private static <W, B, V> void move(
      KernelThread t, DType<W> type, RadixPass<B, V> pass, int width) {
    Pairs<B, V> from = pass.from();
    long start = (long) t.block() * width;
    DeviceArray<W> words = t.shared(type, MAX_WIDTH);
    new Bitonic<>(t.lanes(VECTOR), type)
        .sort(width, column -> word(type, pass, from.keys().load(start + column), column), words);
    for (int at = 0; at < width; at += VECTOR) {
      int place = at + t.indexInBlock();
      long origin = start + ((int) type.toLong(words.load(place)) & (MAX_WIDTH - 1));
      if (place < width) pass.to().put(start + place, from.keys().load(origin), from, origin);
    }
  }

  private static <W, B> W word(DType<W> type, RadixPass<B, ?> pass, B key, int column) {
    long ordinal = pass.order().ordinal(key);
    if (type.bytes() == Integer.BYTES)
      return type.fromLong(((int) ordinal << COLUMN_BITS) | column);
    if (pass.order().isWide()) ordinal = (ordinal >>> (Integer.SIZE * pass.place())) & 0xFFFF_FFFFL;
    return type.fromLong((ordinal << COLUMN_BITS) | column);
  }
}
