package dev.weft.parallel;

import static dev.weft.parallel.KeyOrder.RADIX;

import dev.weft.I64Array;
import dev.weft.Unchecked;

/** The radix sort for devices without hardware lanes: a thread counts and moves a whole chunk. */
@Unchecked
final class ChunkedSort {
  private ChunkedSort() {}

  static <B, V> void sort(KeyOrder<B> order, Pairs<B, V> source, Pairs<B, V> target) {
    long chunkLength = Striding.chunkLength(source.device(), source.length());
    long chunks = Math.ceilDiv(source.length(), chunkLength);
    try (I64Array table = I64Array.uninitialized(source.device(), chunks, RADIX)) {
      RadixPass.forEachDigit(
          order,
          source,
          target,
          pass -> {
            count(pass, chunkLength, table);
            turnCountsIntoStarts(table);
            move(pass, chunkLength, table);
          });
    }
  }

  private static void count(RadixPass<?, ?> pass, long chunkLength, I64Array table) {
    table
        .device()
        .forEach(
            table.extent(0),
            chunk -> {
              long[] counts = new long[RADIX];
              long start = chunk * chunkLength;
              pass.countRange(start, Math.min(start + chunkLength, pass.from().length()), counts);
              for (int digit = 0; digit < RADIX; digit++) table.set(chunk, digit, counts[digit]);
            });
  }

  private static void turnCountsIntoStarts(I64Array table) {
    table
        .device()
        .forEach(
            1,
            _ -> {
              long start = 0;
              for (int digit = 0; digit < RADIX; digit++) {
                for (long chunk = 0; chunk < table.extent(0); chunk++) {
                  long count = table.get(chunk, digit);
                  table.set(chunk, digit, start);
                  start += count;
                }
              }
            });
  }

  private static void move(RadixPass<?, ?> pass, long chunkLength, I64Array table) {
    table
        .device()
        .forEach(
            table.extent(0),
            chunk -> {
              long[] positions = new long[RADIX];
              for (int digit = 0; digit < RADIX; digit++)
                positions[digit] = table.get(chunk, digit);
              long start = chunk * chunkLength;
              long length = pass.from().length();
              pass.moveRange(start, Math.min(start + chunkLength, length), positions, length);
            });
  }
}
