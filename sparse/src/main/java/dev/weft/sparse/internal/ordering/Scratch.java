package dev.weft.sparse.internal.ordering;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A stack of arrays that one thread uses again and again. Fresh ones would come to kilobytes for
 * each vertex, and touching new pages takes longer than dissection itself.
 */
final class Scratch {
  private final List<int[]> arrays = new ArrayList<>();
  private int taken;

  /** An array of at least this length, with any contents. */
  int[] take(int length) {
    if (taken == arrays.size()) arrays.add(new int[length]);
    if (arrays.get(taken).length < length) arrays.set(taken, new int[length]);
    return arrays.get(taken++);
  }

  int[] filled(int length, int value) {
    int[] array = take(length);
    Arrays.fill(array, 0, length, value);
    return array;
  }

  int mark() {
    return taken;
  }

  /** Takes back all that was given out since a mark. */
  void release(int mark) {
    taken = mark;
  }
}
