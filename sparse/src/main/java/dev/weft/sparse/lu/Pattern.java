package dev.weft.sparse.lu;

import java.util.Arrays;
import java.util.stream.IntStream;

/** Where the entries of a square matrix are, line by line. The lines are its rows or columns. */
final class Pattern {
  final int[] starts;
  final int[] indices;

  /** The transpose, with each line in ascending order, and the entry that each entry came from. */
  static final class Transposed {
    final Pattern pattern;
    final int[] sources;

    private Transposed(Pattern pattern, int[] sources) {
      this.pattern = pattern;
      this.sources = sources;
    }
  }

  Pattern(int[] starts, int[] indices) {
    this.starts = starts;
    this.indices = indices;
  }

  int size() {
    return starts.length - 1;
  }

  int entries() {
    return starts[size()];
  }

  int length(int line) {
    return starts[line + 1] - starts[line];
  }

  /** The entry at a place in a line that is in ascending order, or a negative number. */
  int find(int line, int index) {
    return Arrays.binarySearch(indices, starts[line], starts[line + 1], index);
  }

  Transposed transpose() {
    int[] same = IntStream.range(0, size()).toArray();
    return transpose(same, same);
  }

  /** The transpose after rows and columns are both renumbered, by a permutation and its inverse. */
  Transposed transpose(int[] oldOf, int[] newOf) {
    int n = size();
    int[] newStarts = new int[n + 1];
    for (int entry = 0; entry < entries(); entry++) newStarts[newOf[indices[entry]] + 1]++;
    for (int line = 0; line < n; line++) newStarts[line + 1] += newStarts[line];
    int[] next = new int[n];
    Arrays.setAll(next, old -> newStarts[newOf[old]]);
    int[] newIndices = new int[entries()];
    int[] sources = new int[entries()];
    for (int line = 0; line < n; line++) {
      for (int entry = starts[oldOf[line]]; entry < starts[oldOf[line] + 1]; entry++) {
        int slot = next[indices[entry]]++;
        newIndices[slot] = line;
        sources[slot] = entry;
      }
    }
    return new Transposed(new Pattern(newStarts, newIndices), sources);
  }

  /** The share of the entries whose mirror image is an entry too. */
  double symmetry() {
    int mirrored = 0;
    for (int line = 0; line < size(); line++) {
      for (int entry = starts[line]; entry < starts[line + 1]; entry++)
        if (find(indices[entry], line) >= 0) mirrored++;
    }
    return entries() == 0 ? 1 : (double) mirrored / entries();
  }
}
