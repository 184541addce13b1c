package dev.weft.geometry;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Fn2;
import dev.weft.IndexFn;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import dev.weft.geometry.Topology.Span;
import java.io.Serializable;

/**
 * Gives each node of a tree the total of its slots, such as the union of their boxes.
 *
 * <p>A node's leaves are consecutive, so its total is a few entries from a pyramid of partial
 * totals. Unlike a climb from the leaves, this needs no atomics or fences, stores the nodes in
 * order, and takes as long for a deep tree as for a shallow one.
 *
 * @param combine must give a valid total in any order and grouping
 */
@Unchecked
record NodeTotals<T>(Topology tree, DType<T> type, Fn2<T, T, T> combine) {
  /** An entry of the pyramid totals {@code 2^FAN_BITS} of the level below. */
  private static final int FAN_BITS = 2;

  private static final int FAN = 1 << FAN_BITS;

  interface Sink<T> extends Serializable {
    void accept(int node, Span span, T total);
  }

  /** Calls {@code ofSlot} exactly once for each slot, and {@code sink} once for each node. */
  void compute(IndexFn<T> ofSlot, Sink<T> sink) {
    int capacity = tree.count;
    if (capacity == 0) return;
    Device device = tree.order.device();
    try (DeviceArray<T> pyramid =
        DeviceArray.uninitialized(device, type, capacity + capacity / (FAN - 1))) {
      device.forEach(
          capacity,
          leaf -> {
            if (leaf < leafCount()) pyramid.store(leaf, leafTotal(tree.leaves.get(leaf), ofSlot));
          });
      int start = 0;
      for (int shift = FAN_BITS; capacity >> shift > 0; shift += FAN_BITS) {
        int size = capacity >> (shift - FAN_BITS);
        addLevel(pyramid, start, start + size, shift);
        start += size;
      }
      device.forEach(
          2L * capacity,
          node -> {
            if (node >= 2 * leafCount()) return;
            Span span = tree.spans.get(node);
            sink.accept(node, span, rangeTotal(pyramid, span.firstLeaf(), span.endLeaf()));
          });
    }
  }

  private int leafCount() {
    return (int) tree.leafCount.get(0);
  }

  private T leafTotal(int leaf, IndexFn<T> ofSlot) {
    T total = ofSlot.apply(Links.firstSlot(leaf));
    for (int slot = Links.firstSlot(leaf) + 1; slot < Links.endSlot(leaf); slot++)
      total = combine.apply(total, ofSlot.apply(slot));
    return total;
  }

  /** Only whole groups get an entry, since no range can hold another. */
  private void addLevel(DeviceArray<T> pyramid, int below, int start, int shift) {
    pyramid
        .device()
        .forEach(
            tree.count >> shift,
            i -> {
              if (i >= leafCount() >> shift) return;
              T total = pyramid.load(below + FAN * i);
              for (int k = 1; k < FAN; k++) {
                Kernels.unroll();
                total = combine.apply(total, pyramid.load(below + FAN * i + k));
              }
              pyramid.store(start + i, total);
            });
  }

  private T rangeTotal(DeviceArray<T> pyramid, int firstLeaf, int endLeaf) {
    T total = pyramid.load(firstLeaf);
    int first = firstLeaf + 1;
    int end = endLeaf;
    int start = 0;
    for (int size = tree.count; first < end; size >>= FAN_BITS) {
      while (first < end && (first & (FAN - 1)) != 0)
        total = combine.apply(total, pyramid.load(start + first++));
      while (first < end && (end & (FAN - 1)) != 0)
        total = combine.apply(total, pyramid.load(start + --end));
      first >>= FAN_BITS;
      end >>= FAN_BITS;
      start += size;
    }
    return total;
  }
}
