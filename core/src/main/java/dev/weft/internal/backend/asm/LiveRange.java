package dev.weft.internal.backend.asm;

/**
 * A set of points in the code. Instruction n reads its operands at 2n, and writes at 2n + 1. Unlike
 * a {@code BitSet}, it takes no room for the code before its first point.
 */
final class LiveRange {
  private final int firstWord;
  private final long[] words;

  /** An empty one with room for these points and all between them. */
  LiveRange(int first, int last) {
    firstWord = first >> 6;
    words = new long[(last >> 6) - firstWord + 1];
  }

  static LiveRange of(int first, int last) {
    LiveRange range = new LiveRange(first, last);
    range.add(first, last);
    return range;
  }

  void add(int first, int last) {
    for (int word = first >> 6; word <= last >> 6; word++) {
      long bits = word == first >> 6 ? -1L << first : -1L;
      words[word - firstWord] |= word == last >> 6 ? bits & (-1L >>> ~last) : bits;
    }
  }

  /** Adds a range that has no point in common with this, or removes one that it holds. */
  void toggle(LiveRange inner) {
    int shift = inner.firstWord - firstWord;
    for (int word = 0; word < inner.words.length; word++) words[word + shift] ^= inner.words[word];
  }

  LiveRange joined(LiveRange other) {
    LiveRange both =
        new LiveRange(
            Math.min(firstWord, other.firstWord) << 6, (Math.max(end(), other.end()) << 6) - 1);
    both.toggle(this);
    both.toggle(other);
    return both;
  }

  boolean meets(LiveRange other) {
    int end = Math.min(end(), other.end());
    for (int word = Math.max(firstWord, other.firstWord); word < end; word++) {
      if ((words[word - firstWord] & other.words[word - other.firstWord]) != 0) return true;
    }
    return false;
  }

  boolean contains(int point) {
    int word = (point >> 6) - firstWord;
    return word >= 0 && word < words.length && (words[word] >>> point & 1) != 0;
  }

  int size() {
    int size = 0;
    for (long word : words) size += Long.bitCount(word);
    return size;
  }

  private int end() {
    return firstWord + words.length;
  }
}
