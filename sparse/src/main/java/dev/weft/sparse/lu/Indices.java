package dev.weft.sparse.lu;

import java.util.Arrays;

/** Permutations and other arrays of indices, on the host. */
final class Indices {
  private Indices() {}

  static int[] inverse(int[] permutation) {
    int[] inverse = new int[permutation.length];
    for (int i = 0; i < permutation.length; i++) inverse[permutation[i]] = i;
    return inverse;
  }

  /** The places of keys below a limit, in a stable ascending order of the keys. */
  static int[] sortedBy(int[] keys, int limit) {
    int[] next = new int[limit + 1];
    for (int key : keys) next[key + 1]++;
    for (int key = 0; key < limit; key++) next[key + 1] += next[key];
    int[] order = new int[keys.length];
    for (int i = 0; i < keys.length; i++) order[next[keys[i]]++] = i;
    return order;
  }

  static int[] filled(int length, int value) {
    int[] array = new int[length];
    Arrays.fill(array, value);
    return array;
  }

  static int[] pick(int[] values, int[] places) {
    int[] picked = new int[places.length];
    for (int i = 0; i < picked.length; i++) picked[i] = values[places[i]];
    return picked;
  }
}
