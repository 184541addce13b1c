package dev.weft.gnn.internal.pattern;

import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.Owner;
import dev.weft.Scope;
import dev.weft.sparse.internal.pattern.DeviceIndices;
import dev.weft.sparse.internal.pattern.DevicePattern;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The {@link DevicePattern} of sparse tensors, with no room to spare. Columns ascend within a row,
 * and may repeat. It never changes, so tensors share it, and what is worked out from it is kept.
 *
 * <p>The scope that it is made in has one hold on it, and the last {@link #release} frees it.
 */
public final class SharedPattern {
  public final DevicePattern csr;
  public final Device device;
  public final int rows;
  public final int columns;
  public final int entries;

  private final List<Runnable> owned = new ArrayList<>();
  private int holds = 1;
  private @Nullable I32Array rowIndices;
  private @Nullable Segments segments;
  private @Nullable Derived transposed;
  private @Nullable SharedPattern entriesByRow;
  private @Nullable SharedPattern entriesByColumn;
  private @Nullable SharedPattern allEntries;
  private @Nullable Merge merge;

  /**
   * How entries at one place are merged. Both are the pattern itself if it has no such entries.
   *
   * @param groups the matrix of ones whose product with the values gathers each place's
   */
  public record Merge(SharedPattern distinct, SharedPattern groups) {}

  /** A pattern, and for each of its entries the one that it came from. */
  public record Derived(SharedPattern pattern, I32Array sources) {
    /** Takes over the result of one of {@link DevicePattern}'s operations. */
    static Derived of(DevicePattern.Derived derived) {
      return new Derived(new SharedPattern(derived.pattern()), derived.sources());
    }

    Derived then(Function<SharedPattern, Derived> step) {
      Derived next = step.apply(pattern);
      return new Derived(next.pattern, DeviceIndices.take(sources, next.sources));
    }
  }

  /** The arrays are trusted, and nobody may write them again. */
  public SharedPattern(DevicePattern pattern) {
    device = pattern.device();
    checkNotRecording(device);
    rows = pattern.rows();
    columns = pattern.columns();
    entries = pattern.capacity();
    csr =
        new DevicePattern(
            columns, (I32Array) own(pattern.starts()), (I32Array) own(pattern.indices()));
    Owner.open(device).onClose(this::release);
  }

  public SharedPattern(int columns, I32Array rowStarts, I32Array columnIndices) {
    this(new DevicePattern(columns, rowStarts, columnIndices));
  }

  public static void checkNotRecording(Device device) {
    if (device.isRecording())
      throw new IllegalStateException(
          "A new sparse pattern needs the host. Make it before recording, and record withValues");
  }

  public synchronized I32Array rowIndices() {
    if (rowIndices == null) rowIndices = once(() -> (I32Array) own(csr.rowIndices()));
    return rowIndices;
  }

  public synchronized Segments segments() {
    if (segments == null) {
      segments =
          once(
              () -> {
                Segments plan = Segments.of(csr.starts(), entries);
                return new Segments(
                    own(plan.all()), own(plan.longRows()), plan.pieces(), plan.longest());
              });
    }
    return segments;
  }

  public synchronized Derived transposed() {
    if (transposed == null) {
      transposed =
          once(
              () -> {
                Derived fresh = Patterns.transposed(this);
                return new Derived(own(fresh.pattern), (I32Array) own(fresh.sources));
              });
    }
    return transposed;
  }

  /** The matrix of ones whose product with the values gathers each row's. */
  public synchronized SharedPattern entriesByRow() {
    if (entriesByRow == null)
      entriesByRow =
          once(
              () ->
                  own(
                      new SharedPattern(
                          entries, csr.starts(), DeviceIndices.range(device, entries))));
    return entriesByRow;
  }

  /** The matrix of ones whose product with the values gathers each column's. */
  public synchronized SharedPattern entriesByColumn() {
    Derived other = transposed();
    if (entriesByColumn == null)
      entriesByColumn =
          once(() -> own(new SharedPattern(entries, other.pattern.csr.starts(), other.sources)));
    return entriesByColumn;
  }

  /** The row of ones whose product with the values gathers them all. */
  public synchronized SharedPattern allEntries() {
    I32Array all = entriesByRow().csr.indices();
    if (allEntries == null)
      allEntries =
          once(
              () ->
                  own(
                      new SharedPattern(
                          entries, I32Array.of(device, new int[] {0, entries}), all)));
    return allEntries;
  }

  public synchronized Merge merge() {
    if (merge == null) {
      merge =
          once(
              () -> {
                I32Array firsts = Patterns.distinctEntries(this);
                if (firsts.length() == entries) return new Merge(this, this);
                I32Array starts =
                    DeviceIndices.concatenate(
                        List.of(firsts, I32Array.of(device, new int[] {entries})));
                return new Merge(
                    own(Patterns.keepEntries(this, firsts).pattern),
                    own(new SharedPattern(entries, starts, DeviceIndices.range(device, entries))));
              });
    }
    return merge;
  }

  public boolean hasRepeats() {
    return merge().distinct.entries < entries;
  }

  public synchronized SharedPattern retain() {
    if (holds == 0) throw new IllegalStateException("The sparse tensor has been closed");
    holds++;
    return this;
  }

  public synchronized void release() {
    if (--holds == 0) owned.forEach(Runnable::run);
  }

  /** What is kept has to be computed now, and not at each replay of a graph. */
  private <R> R once(Supplier<R> work) {
    try (var _ = device.pauseRecording();
        var _ = Scope.open()) {
      return work.get();
    }
  }

  private <T> DeviceArray<T> own(DeviceArray<T> array) {
    DeviceArray<T> share = array.share();
    owned.add(share::close);
    return share;
  }

  private SharedPattern own(SharedPattern other) {
    owned.add(other.retain()::release);
    return other;
  }
}
